"""A tool's arguments over MCP: their JSON Schema, and reading them as models send them. The API checks their limits."""

import ast
import json
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import is_dataclass
from functools import cache
from typing import Annotated, Any, Literal, get_args, get_origin

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    WithJsonSchema,
    create_model,
    model_validator,
)
from pydantic.alias_generators import to_snake

from elysium_client._api import bounds
from elysium_client._tools.tool import Id, Signature, Tool
from elysium_client.errors import InvalidError

MAX_PROBLEMS = 5


def read(tool: Tool, given: dict[str, Any]) -> dict[str, Any]:
    try:
        return dict(_model(tool.function).model_validate(given))
    except ValidationError as invalid:
        problems = []
        for error in invalid.errors()[:MAX_PROBLEMS]:
            problem = error["msg"].removeprefix("Value error, ").replace("Field required", "is required")
            problems.append(f"`{'.'.join(map(str, error['loc'])) or tool.name}` {problem.removeprefix('Input ')}.")
        raise InvalidError(" ".join(problems)) from None


def json_schema(tool: Tool) -> dict[str, Any]:
    schema = _model(tool.function).model_json_schema()
    return _simplified(schema, schema.pop("$defs", {}))


class Arguments(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    @model_validator(mode="before")
    @classmethod
    def _normalize_names(cls, given: object) -> object:
        """Null counts as omitted. An unknown name is refused, because ignoring it would lose its value."""
        if not isinstance(given, dict):
            return {"text": given} if isinstance(given, str) and "text" in cls.model_fields else given
        named = {to_snake(name): value for name, value in given.items() if value is not None}
        if unknown := [name for name in named if name not in cls.model_fields]:
            raise ValueError(f"has no argument {unknown[0][:40]!a}. It takes {', '.join(cls.model_fields)}")
        # Models that fill in every argument send "" for those that they do not need.
        blank = {name for name, value in named.items() if isinstance(value, str) and not value.strip()}
        return {name: named[name] for name in named if name not in blank or cls.model_fields[name].is_required()}


@cache
def _model(source: Callable[..., Any]) -> type[Arguments]:
    fields: dict[str, Any] = {
        one.name: (_lenient(one.annotation), Field(... if one.default is one.empty else one.default, description=text))
        for one, text in Signature.of(source).arguments
    }
    return create_model(source.__name__, __base__=Arguments, **fields)


def _lenient(wanted: Any) -> Any:
    """A type that also takes what models send in its place."""
    origin, parts = get_origin(wanted), get_args(wanted)
    if origin is Annotated:
        return Annotated[_lenient(parts[0]), Field(json_schema_extra=dict(parts[1:]))]
    if type(None) in parts:
        return _lenient(parts[0])
    if origin is Literal:
        return _choice([name.lower() for name in parts])
    if origin is list:
        items: Any = _lenient(parts[0])
        return Annotated[list[items], BeforeValidator(_as_list if is_dataclass(parts[0]) else _split)]
    if isinstance(wanted, type) and is_dataclass(wanted):
        return Annotated[_model(wanted), AfterValidator(lambda model: wanted(**dict(model)))]
    return {
        int: Annotated[int, BeforeValidator(_not_bool)],
        # An amount stays text, which keeps all its digits.
        float: Annotated[str, WithJsonSchema({"type": "number"})],
        Id: Annotated[str, BeforeValidator(_as_id)],
    }.get(wanted, wanted)


def _choice(names: list[str]) -> Any:
    def normalize(given: str) -> str:
        if given.strip().lower() not in names:
            raise ValueError(f"must be one of {', '.join(names)}")
        return given.strip().upper()

    return Annotated[str, AfterValidator(normalize), WithJsonSchema({"type": "string", "enum": names})]


def _not_bool(value: object) -> object:
    if isinstance(value, bool):
        raise ValueError("must be a number, not true or false")
    return value


def _as_id(value: object) -> object:
    if isinstance(value, float) and value.is_integer():
        return int(value)
    return value.strip() if isinstance(value, str) else value


def _as_list(value: object) -> object:
    """Models also send one item alone, and a list as its text in JSON or in Python."""
    if isinstance(value, str) and len(value) <= bounds.LONG_TEXT and value.lstrip().startswith("["):
        for parse in (json.loads, ast.literal_eval):
            with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
                return parse(value.strip())
    return value if isinstance(value, list) else [value]


def _split(value: object) -> object:
    """Names and ids also come as one text with commas. An item of a real list may hold a comma, and is kept whole."""
    items = _as_list(
        value[0] if isinstance(value, list) and len(value) == 1 and str(value[0])[:2] in ("['", '["') else value
    )
    if isinstance(value, str) and items == [value]:
        listed = value.strip()[1:-1] if re.fullmatch(r"\s*\[[^][]*]\s*", value) else value
        return [item.strip() for item in listed.split(",") if item.strip()]
    return items


def _simplified(schema: dict[str, Any], definitions: dict[str, Any]) -> dict[str, Any]:
    """Removes titles, and what some model APIs reject: references, and null as a default."""
    schema = {keyword: value for keyword, value in schema.items() if keyword != "title" and value is not None}
    if reference := schema.pop("$ref", None):
        return _simplified(definitions[reference.rpartition("/")[2]] | schema, definitions)
    if "enum" in schema and "default" in schema:
        schema["default"] = schema["default"].lower()
    if "items" in schema:
        schema["items"] = _simplified(schema["items"], definitions)
    if "properties" in schema:
        schema["properties"] = {name: _simplified(part, definitions) for name, part in schema["properties"].items()}
    return schema
