"""The fields of a model's reply, read leniently: models spell the same answer in many ways."""

import re
from typing import Annotated, Any

from pydantic import AliasChoices, BaseModel, BeforeValidator, Field, model_validator

from models import bounds

MAX_ITEMS = 200
DEFAULT_IMPORTANCE = 3
_IMPORTANCE = {"trivial": 1, "low": 2, "minor": 2, "high": 4, "major": 4, "very high": 5, "critical": 5}
_ID = re.compile(r"(?:[A-Za-z]{1,12}[ :_]{0,2})?#?([0-9]{1,18})")


def known_as(default: object, *names: str) -> Any:
    return Field(default, validation_alias=AliasChoices(*names))


def _rank(value: object) -> float:
    text = str(value).strip().lower()
    number = re.match(r"-?[0-9]{1,6}(?:\.[0-9]+)?(?:e[+-][0-9]+)?", text)
    return float(number[0]) if number else _IMPORTANCE.get(text, DEFAULT_IMPORTANCE)


def _ids(value: object) -> list[int]:
    items = as_list(value.split(",") if isinstance(value, str) else value)
    return list(dict.fromkeys(int(match[1]) for item in items if (match := _ID.fullmatch(str(item).strip()))))


# The ids are as the model gave them, and may not exist.
Ids = Annotated[list[int], BeforeValidator(_ids)]


def normalize(key: str) -> str:
    return key.lower().replace("_", "")


def as_text(value: object) -> str:
    """Blank unless the value is text with a letter in it, which excludes placeholders such as "..."."""
    text = bounds.made_storable(value.strip()[: bounds.LONG_TEXT]) if isinstance(value, str) else ""
    return text if any(map(str.isalpha, text[: bounds.LESSON_TEXT])) else ""


def as_list(value: object) -> list[Any]:
    return value[:MAX_ITEMS] if isinstance(value, list) else [value]


Text = Annotated[str, BeforeValidator(as_text)]


class LenientModel(BaseModel):
    """Keys are matched in lower case without underscores, null counts as missing, and a bare value is the `text`."""

    @model_validator(mode="before")
    @classmethod
    def _normalize_keys(cls, value: object) -> dict[str, Any]:
        fields = value if isinstance(value, dict) else {"text": value}
        return {normalize(key): item for key, item in fields.items() if item is not None}


class Ranked(LenientModel):
    # The importance before it is clamped, which keeps the order of a model that counts to ten.
    rank: Annotated[float, BeforeValidator(_rank)] = known_as(DEFAULT_IMPORTANCE, "importance")

    @property
    def importance(self) -> int:
        return round(min(max(self.rank, 1), 5))
