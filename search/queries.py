"""Running the named queries of `queries.sql`."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from models.db.ids import sql_list
from models.db.store import Store

_VALUE = re.compile(r":(\w+)")
_, *_PARTS = re.split(r"^-- name: (\w+)$", Path(__file__).with_suffix(".sql").read_text(), flags=re.MULTILINE)
_TEXTS = {name: re.sub("--.*", "", text).strip("\n ;") for name, text in zip(_PARTS[::2], _PARTS[1::2], strict=True)}
_QUERIES = {name: (_VALUE.sub("?", text), _VALUE.findall(text)) for name, text in _TEXTS.items()}


async def run(store: Store, name: str, **values: Any) -> Sequence[Any]:
    """Run a query. The top of `queries.sql` says how it takes its values."""
    text, bound = _QUERIES[name]
    written = {label: _written(value) for label, value in values.items()}
    return await store.sql(text.format_map(written), *(values[label] for label in bound))


def _written(value: object) -> object:
    if isinstance(value, dict):
        return ", ".join(f"({sql_list(pair)})" for pair in value.items())
    return sql_list(value) if isinstance(value, list) else value
