"""What the readers and the writers of an export agree on."""

from dataclasses import dataclass
from typing import Any

# The types of the first and last lines of JSON Lines, and those that the last line counts even if there are none.
HEADER, TRAILER = "elysium", "end"
COUNTED = ("note", "noteVersion", "experience", "message", "pitfall", "reflection", "link", "studiedScope")
# The columns of a table that are no field of a note: its record's `key`, its link, and the agent's time zone.
KEY_COLUMN, SUCCESSOR_COLUMN, ZONE_COLUMNS = "elysiumKey", "supersededBy", ("timeZone", "scopeTimeZone")
LESSON_LINKS = ("LEARNED", "CLOSED_WITH")


@dataclass(frozen=True)
class Format:
    """The server's format of records. The command lists no field of a note itself, so it can lose none."""

    version: int
    # The type of each field: integer, boolean, string, date-time, enum, or any other word for JSON.
    note_fields: dict[str, str]

    @classmethod
    def of(cls, version: int, note_schema: dict[str, Any]) -> "Format":
        types = {}
        for name, field in note_schema["properties"].items():
            one = field.get("anyOf", [field])[0]
            one = note_schema["$defs"][one["$ref"].rpartition("/")[2]] if "$ref" in one else one
            types[name] = "enum" if "enum" in one else one.get("format", one.get("type", "json"))
        return cls(version, {name: type for name, type in types.items() if name not in ("type", "key")})


def superseded_by(key: object, successor: object) -> dict[str, Any]:
    return {"type": "link", "source": key, "kind": "SUPERSEDED_BY", "target": successor}
