"""Executes a large operation a little at a time, so that it cannot hold up the event loop."""

from collections.abc import AsyncIterator
from typing import Any

from strawberry.schema.schema import StrawberryGraphQLCoreExecutionContext

from models.pacing import paced, pause

# An answer's first list items are built without a pause, and so is any list shorter than MIN_PACED_ITEMS.
UNPACED_ITEMS = 200
MIN_PACED_ITEMS = 10


class PacedExecutor(StrawberryGraphQLCoreExecutionContext):
    _items = 0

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


async def _after_a_pause(items: list[Any]) -> AsyncIterator[Any]:
    """Sibling lists become ready at the same moment, and the first pause puts them in line."""
    await pause()
    async for item in paced(items):
        yield item
