"""graphql-core's executor, made cheaper for plain fields, and paced so that no operation holds up the event loop."""

from asyncio import Future
from collections.abc import AsyncIterator, Callable
from functools import cache
from types import CoroutineType, SimpleNamespace
from typing import Any, NamedTuple

from graphql import GraphQLEnumType, GraphQLObjectType, GraphQLScalarType, get_nullable_type
from strawberry.schema.schema import StrawberryGraphQLCoreExecutionContext
from strawberry.schema.schema_converter import GraphQLCoreConverter
from strawberry.types.field import StrawberryField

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
        self._bare_info = SimpleNamespace(context=self.context_value)

    def execute_field(self, type: Any, source: Any, fields: Any, path: Any, position: Any) -> Any:
        """Most fields of an answer are read straight from their row, and need no arguments or `info` built for them."""
        if plain := _plain_fields(type).get(fields[0].node.name.value):
            read, serialize, nullable = plain
            # The usual way takes over for an error, an object or a coroutine, and does as GraphQL requires.
            try:
                if (value := read(source, self._bare_info)) is None:
                    if nullable:
                        return None
                elif isinstance(value, CoroutineType):
                    value.close()
                elif serialize and not isinstance(value, Future):
                    return serialize(value)
            except Exception:
                pass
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


class _Plain(NamedTuple):
    read: Callable[[Any, Any], Any]
    # It is None unless the field is a scalar or an enum.
    serialize: Callable[[Any], Any] | None
    nullable: bool


@cache
def _plain_fields(type: GraphQLObjectType) -> dict[str, _Plain]:
    """The fields that are an attribute of their row, and the scalars that a function computes from it at once."""
    plain = {}
    for name, field in type.fields.items():
        declared, leaf = field.extensions.get(GraphQLCoreConverter.DEFINITION_BACKREF), get_nullable_type(field.type)
        serialize = leaf.coerce_output_value if isinstance(leaf, GraphQLScalarType | GraphQLEnumType) else None
        if declared and (read := _reader(declared)) and (serialize or declared.is_basic_field):
            plain[name] = _Plain(read, serialize, leaf is field.type)
    return plain


def _reader(field: StrawberryField) -> Callable[[Any, Any], Any] | None:
    if not (resolver := field.base_resolver):
        return lambda row, _, name=field.python_name: getattr(row, name)  # type: ignore[misc]
    if resolver.is_async or field.arguments or not resolver.parent_parameter:
        return None
    return resolver if resolver.info_parameter else lambda row, _: resolver(row)


async def _after_a_pause(items: list[Any]) -> AsyncIterator[Any]:
    """Sibling lists become ready at the same moment, and the first pause puts them in line."""
    await pause()
    async for item in paced(items):
        yield item
