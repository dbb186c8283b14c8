"""graphql-core's executor, made cheaper for plain fields, and paced so that no operation holds up the event loop."""

from asyncio import Future
from collections.abc import AsyncIterator, Callable
from contextlib import suppress
from functools import cache
from types import CoroutineType
from typing import Any

from graphql import GraphQLEnumType, GraphQLObjectType, GraphQLScalarType, get_nullable_type
from strawberry.schema.schema import StrawberryGraphQLCoreExecutionContext
from strawberry.schema.schema_converter import GraphQLCoreConverter

from models.plumbing.pacing import paced, pause

# An answer's first list items are built without a pause, and so is any list shorter than MIN_PACED_ITEMS.
UNPACED_ITEMS = 200
MIN_PACED_ITEMS = 10
_AWAITABLE = (CoroutineType, Future)


class FieldExecutor(StrawberryGraphQLCoreExecutionContext):
    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        # A Tortoise row has `__await__`, so the usual test would start a task for every row of an answer.
        self.is_awaitable = lambda value: isinstance(value, _AWAITABLE)  # type: ignore[assignment]
        # These serve only asynchronous type checks. They refer back to the executor, and that cycle would keep a
        # request's variables, of up to 8 MiB, in memory until the next garbage collection.
        self.async_helpers = None  # type: ignore[assignment]
        self._items = 0

    def execute_field(self, type: Any, source: Any, fields: Any, path: Any, position: Any) -> Any:
        """Most fields of an answer only read an attribute, and need no arguments or `info` built for them."""
        if plain := _plain_fields(type).get(fields[0].node.name.value):
            attribute, serialize = plain
            # The usual way takes over for a null or an error, and reports it as GraphQL requires.
            with suppress(Exception):
                if (value := getattr(source, attribute)) is not None:
                    return serialize(value)
        return super().execute_field(type, source, fields, path, position)

    def execute_root_grouped_field_set(self, type: Any, value: Any, fields: Any, serially: bool, position: Any) -> Any:
        """Root fields run one after another, so an operation with many aliases is still one piece of work."""
        execute = super().execute_root_grouped_field_set

        async def one_by_one() -> dict[str, Any]:
            data: dict[str, Any] = {}
            async for name, field in paced(fields.items()):
                result: Any = execute(type, value, {name: field}, serially, position)
                data |= await result if self.is_awaitable(result) else result
            return data

        return one_by_one() if len(fields) > 1 else execute(type, value, fields, serially, position)

    def complete_list_value(self, type: Any, fields: Any, info: Any, path: Any, result: Any, position: Any) -> Any:
        if isinstance(result, list) and len(result) >= MIN_PACED_ITEMS:
            self._items += len(result)
            if self._items > UNPACED_ITEMS:
                result = _after_a_pause(result)
        return super().complete_list_value(type, fields, info, path, result, position)


@cache
def _plain_fields(type: GraphQLObjectType) -> dict[str, tuple[str, Callable[[Any], Any]]]:
    """The scalar and enum fields that have no resolver, each with its attribute and its serialiser."""
    plain = {}
    for name, field in type.fields.items():
        declared, leaf = field.extensions.get(GraphQLCoreConverter.DEFINITION_BACKREF), get_nullable_type(field.type)
        if declared and declared.is_basic_field and isinstance(leaf, GraphQLScalarType | GraphQLEnumType):
            plain[name] = declared.python_name, leaf.coerce_output_value
    return plain


async def _after_a_pause(items: list[Any]) -> AsyncIterator[Any]:
    """Sibling lists become ready at the same moment, and the first pause puts them in line."""
    await pause()
    async for item in paced(items):
        yield item
