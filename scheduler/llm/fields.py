"""The fields of a model's reply. They are asked for strictly and read leniently, since models spell them many ways."""

import re
from typing import Annotated, Any

from pydantic import AliasChoices, BaseModel, BeforeValidator, Field, WithJsonSchema, model_validator

from models import bounds
from models.leases import Shown

MAX_ITEMS = 200
MAX_CITED = 10
DEFAULT_IMPORTANCE = 3
# APIs limit the values of all a schema's enums together, OpenAI to 1,000.
MAX_ENUM = 250
_IMPORTANCE = {"trivial": 1, "low": 2, "minor": 2, "high": 4, "major": 4, "very high": 5, "critical": 5}
_ID = re.compile(r"(?:[A-Za-z]{1,12}[ :_]{0,2})?#?([0-9]{1,18})")


def known_as(default: object, *names: str, **asked: Any) -> Any:
    """A field that is read under any of these names. `asked` has keywords for its schema, which no reply must meet."""
    return Field(default, validation_alias=AliasChoices(*names), serialization_alias=names[0], json_schema_extra=asked)


def _importance(value: object) -> int:
    text = str(value).strip().lower()
    number = re.match(r"-?[0-9]{1,6}(?:\.[0-9]+)?(?:e[+-][0-9]+)?", text)
    return round(min(max(float(number[0]), 1), 100)) if number else _IMPORTANCE.get(text, DEFAULT_IMPORTANCE)


def _ids(value: object) -> list[int]:
    items = as_list(value.split(",") if isinstance(value, str) else value)
    return list(dict.fromkeys(int(match[1]) for item in items if (match := _ID.fullmatch(str(item).strip()))))


def normalize(key: str) -> str:
    return key.lower().replace("_", "")


def as_text(value: object) -> str:
    """Blank unless the value is text with a letter in it, which excludes placeholders such as "..."."""
    text = bounds.made_storable(value.strip()[: bounds.LONG_TEXT]) if isinstance(value, str) else ""
    return text if any(map(str.isalpha, text[: bounds.LESSON_TEXT])) else ""


def as_list(value: object) -> list[Any]:
    return value[:MAX_ITEMS] if isinstance(value, list) else [value]


Text = Annotated[str, BeforeValidator(as_text)]
# It can be above 5, which keeps the order of a model that counts to ten.
Importance = Annotated[int, BeforeValidator(_importance), WithJsonSchema({"type": "integer", "enum": [1, 2, 3, 4, 5]})]
# The ids are as the model gave them, and may not exist. `among` names the field of `Shown` that they should be from.
_Ids = Annotated[list[int], BeforeValidator(_ids)]
Sources = Annotated[
    _Ids, WithJsonSchema({"type": "array", "items": {"among": "sources"}, "minItems": 1, "maxItems": MAX_CITED})
]
Notes = Annotated[_Ids, WithJsonSchema({"type": "array", "items": {"among": "notes"}})]
OneNote = Annotated[_Ids, WithJsonSchema({"among": "notes"})]


class LenientModel(BaseModel):
    """Keys are matched in lower case without underscores, null counts as missing, and a bare value is the `text`."""

    @model_validator(mode="before")
    @classmethod
    def _normalize_keys(cls, value: object) -> dict[str, Any]:
        fields = value if isinstance(value, dict) else {"text": value}
        return {normalize(key): item for key, item in fields.items() if item is not None}

    @classmethod
    def strict_schema(cls, shown: Shown) -> dict[str, Any]:
        """The JSON Schema to ask for. OpenAI's strict mode wants every property required, and no others allowed."""
        schema = cls.model_json_schema(mode="serialization")

        def strict(part: dict[str, Any]) -> dict[str, Any]:
            if "$ref" in part:  # Not every endpoint follows one.
                return strict(schema["$defs"][part["$ref"].rpartition("/")[2]])
            if "among" in part:
                # Left free, a small model cites 11 and 12 as -11 and -12, or as 1 and 2.
                ids = sorted(getattr(shown, part["among"]))
                return {"type": "integer", **({"enum": ids} if 0 < len(ids) <= MAX_ENUM else {})}
            if "properties" in part:
                fields = {name: strict(field) for name, field in part["properties"].items()}
                return {"type": "object", "properties": fields, "required": [*fields], "additionalProperties": False}
            kept = {keyword: value for keyword, value in part.items() if keyword not in ("title", "default")}
            return kept | {"items": strict(part["items"])} if "items" in part else kept

        return strict(schema)
