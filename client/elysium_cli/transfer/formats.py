"""What the readers and the writers of an export agree on."""

from dataclasses import dataclass
from typing import Any

# The types of the first and last lines of JSON Lines, and those that the last line counts even if there are none.
HEADER, TRAILER = "elysium", "end"
COUNTED = ("note", "noteVersion", "experience", "message", "reflection", "link", "studiedScope")
# The columns of a table that are no field of a note: its record's `key`, its link, and the agent's time zone.
KEY_COLUMN, SUCCESSOR_COLUMN, ZONE_COLUMN = "elysiumKey", "supersededBy", "timeZone"
LESSON_LINKS = ("LEARNED", "CLOSED_WITH")


@dataclass(frozen=True)
class Format:
    """The server's format of records. The command lists no field of a note itself, so it can lose none."""

    version: int
    # The type of each field: integer, boolean, string, date-time, enum, or any other word for JSON.
    note_fields: dict[str, str]

    @classmethod
    def of(cls, version: int, note_schema: dict[str, Any]) -> "Format":
        schemas = {name: field.get("anyOf", [field])[0] for name, field in note_schema["properties"].items()}
        types = {name: one.get("format", one.get("type", "json")) for name, one in schemas.items()}
        types |= {name: "enum" for name, one in schemas.items() if _is_enum(one, note_schema)}
        return cls(version, {name: type for name, type in types.items() if name not in ("type", "key")})


def _is_enum(field: dict[str, Any], schema: dict[str, Any]) -> bool:
    return "$ref" in field and "enum" in schema["$defs"][field["$ref"].rpartition("/")[2]]


def superseded_by(key: object, successor: object) -> dict[str, Any]:
    return {"type": "link", "source": key, "kind": "SUPERSEDED_BY", "target": successor}
