"""The base class of tools. Pydantic checks the types of the arguments, and the API checks their limits."""

import json
from collections.abc import Callable
from contextlib import suppress
from enum import StrEnum
from typing import Annotated, Any, ClassVar

from mcp import types
from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    ValidationInfo,
    WithJsonSchema,
    field_validator,
    model_validator,
)
from pydantic.alias_generators import to_camel, to_snake
from pydantic_core import PydanticUseDefault

from api.mcp.agent_memory import AgentMemory
from models import bounds

READS = types.ToolAnnotations(read_only_hint=True, open_world_hint=False)
ADDS = types.ToolAnnotations(read_only_hint=False, destructive_hint=False, idempotent_hint=False, open_world_hint=False)
OVERWRITES = ADDS.model_copy(update={"destructive_hint": True, "idempotent_hint": True})


def _reject_bool(value: object) -> object:
    if isinstance(value, bool):
        raise ValueError("must be a number, not true or false")
    return value


def _coerce_id(value: object) -> object:
    if isinstance(value, float) and value.is_integer():
        return int(value)
    return value.strip() if isinstance(value, str) else value


def _coerce_list(value: object) -> object:
    """Models also send one item alone, and some clients send a list as its JSON text."""
    if isinstance(value, str) and len(value) <= bounds.LONG_TEXT and value.lstrip().startswith("["):
        with suppress(ValueError, RecursionError):
            return json.loads(value)
    return value if isinstance(value, list) else [value]


def _split_list(value: object) -> object:
    """Names and ids also come as one text with commas. An item of a real list may hold a comma, and is kept whole."""
    items = _coerce_list(value)
    if isinstance(value, str) and items == [value]:
        return [item.strip() for item in value.split(",") if item.strip()]
    return items


def choice(*values: StrEnum) -> tuple[Any, ...]:
    """Annotations for an enum argument, which is accepted in any letter case and converted to upper case."""
    names = [value.lower() for value in values]

    def normalize(given: str) -> str:
        if given.strip().lower() not in names:
            raise ValueError(f"must be one of {', '.join(names)}")
        return given.strip().upper()

    return AfterValidator(normalize), WithJsonSchema({"type": "string", "enum": names})


def schema_hint(**keywords: int) -> Any:
    """An annotation that puts a bound in the JSON Schema, and leaves it to the API to enforce."""
    return Field(json_schema_extra=dict(keywords))


CoerceList = BeforeValidator(_coerce_list)
SplitList = BeforeValidator(_split_list)
Integer = Annotated[int, BeforeValidator(_reject_bool)]
Id = Annotated[str, BeforeValidator(_coerce_id)]
Importance = Annotated[Integer, schema_hint(minimum=1, maximum=5)]


class Arguments(BaseModel):
    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True, use_attribute_docstrings=True)

    @model_validator(mode="before")
    @classmethod
    def _normalize_names(cls, given: object) -> object:
        """Null counts as omitted. An unknown name is refused, because ignoring it would lose its value."""
        if not isinstance(given, dict):
            return given
        named = {to_snake(name): value for name, value in given.items() if value is not None}
        if unknown := [name for name in named if name not in cls.model_fields]:
            raise ValueError(f"has no argument {unknown[0][:40]!a}. It takes {', '.join(cls.model_fields)}")
        return named

    @field_validator("*", mode="wrap")
    @classmethod
    def _omit_blank(cls, value: object, validate: Callable[[object], object], info: ValidationInfo) -> object:
        """Models that fill in every argument send "" for those that they do not need. Only a text can be blank."""
        if not isinstance(value, str) or value.strip() or cls.model_fields[info.field_name or ""].is_required():
            return validate(value)
        with suppress(ValidationError):
            if isinstance(text := validate(value), str):
                return text
        raise PydanticUseDefault

    def inputs(self, *names: str) -> dict[str, Any]:
        """These arguments, or all, under the API's names and without those that were left out."""
        values = self.model_dump(include=set(names) or None, exclude_none=True)
        return {to_camel(name): value for name, value in values.items()}


class Tool(Arguments):
    """A subclass's name is the tool's, and its docstrings are what the model reads."""

    hints: ClassVar[types.ToolAnnotations]
    # False for a tool that concerns all scopes, which a scoped connection does not have.
    in_scopes: ClassVar[bool] = True

    async def run(self, memory: AgentMemory) -> str:
        raise NotImplementedError

    @classmethod
    def definition(cls) -> types.Tool:
        schema = cls.model_json_schema()
        schema = _simplify(schema, schema.pop("$defs", {}))
        name = to_snake(cls.__name__)
        return types.Tool(
            name=name,
            title=name.replace("_", " ").capitalize(),
            description=schema.pop("description"),
            input_schema=schema,
            annotations=cls.hints,
        )


def _simplify(schema: dict[str, Any], definitions: dict[str, Any]) -> dict[str, Any]:
    """Removes titles, and what some model APIs reject: references, nullable unions and `additionalProperties`."""
    unwanted = ("title", "additionalProperties")
    schema = {keyword: value for keyword, value in schema.items() if keyword not in unwanted and value is not None}
    if reference := schema.pop("$ref", None):
        return _simplify(definitions[reference.rpartition("/")[2]] | schema, definitions)
    if {"type": "null"} in schema.get("anyOf", ()):
        return _simplify(schema.pop("anyOf")[0] | schema, definitions)
    if "description" in schema:
        schema["description"] = " ".join(schema["description"].split())
    if "enum" in schema and "default" in schema:
        schema["default"] = schema["default"].lower()
    if "items" in schema:
        schema["items"] = _simplify(schema["items"], definitions)
    if "properties" in schema:
        schema["properties"] = {name: _simplify(part, definitions) for name, part in schema["properties"].items()}
    return schema
