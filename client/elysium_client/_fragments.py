"""Derives GraphQL fragments from the result classes, so that queries and parsing cannot disagree."""

import re
from collections.abc import Mapping
from dataclasses import fields, is_dataclass
from datetime import date, datetime
from decimal import Decimal
from functools import cache
from typing import Any, TypeVar, cast, get_args

from elysium_client import _results

T = TypeVar("T")
_SPREAD = re.compile(r"\.\.\.(\w+)")


@cache
def with_fragments(operation: str) -> str:
    """Defines each `...Name` in the operation from the result class of that name."""
    parts, defined = [operation], set()
    for part in parts:
        for name in _SPREAD.findall(part):
            if name not in defined:
                defined.add(name)
                parts.append(f"fragment {name} on {name} {{ {_selection(getattr(_results, name))} }}")
    return "\n".join(parts)


def build(result_type: type[T], data: Mapping[str, Any]) -> T:
    specs = _field_specs(cast(Any, result_type))
    return result_type(**{name: _value(inner, pick, data[key]) for name, key, inner, pick in specs if key in data})


def camel_keys(values: Mapping[str, Any]) -> dict[str, Any]:
    """Converts only the top-level keys, since nested values may be the user's metadata."""
    return {_camel(name): value for name, value in values.items()}


@cache
def _camel(name: str) -> str:
    return re.sub(r"_([a-z])", lambda found: found[1].upper(), name)


@cache
def _field_specs(result_type: Any) -> list[tuple[str, str, Any, str | None]]:
    """For each field: its name, the API's name, its type inside any `list` or `| None`, and the subfield to pick."""
    return [
        (field.name, _camel(field.name), (get_args(field.type) or [field.type])[0], field.metadata.get("pick"))
        for field in fields(result_type)
    ]


def _selection(result_type: Any) -> str:
    def select(key: str, inner: Any, pick: str | None) -> str:
        below = f"...{inner.__name__}" if isinstance(inner, type) and is_dataclass(inner) else pick
        return f"{key} {{ {below} }}" if below else key

    on_request = {field.name for field in fields(result_type) if field.metadata.get("on_request")}
    return " ".join(select(*spec[1:]) for spec in _field_specs(result_type) if spec[0] not in on_request)


def _value(inner: Any, pick: str | None, value: Any) -> Any:
    if value is None or inner is Any:
        return value
    if isinstance(value, list):
        return [_value(inner, pick, item) for item in value]
    if isinstance(value, dict):
        return value[pick] if pick else build(inner, value)
    if inner in (date, datetime):
        return inner.fromisoformat(value)
    return Decimal(value) if inner is Decimal else value
