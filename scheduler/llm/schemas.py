"""Parts of the JSON Schemas that constrain a model's reply."""

from collections.abc import Collection
from typing import Any

ID = {"type": "integer", "minimum": 1}


def id_among(ids: Collection[int]) -> dict[str, Any]:
    """Left free, a small model cites 11 and 12 as -11 and -12, or as 1 and 2. APIs limit the length of an enum."""
    return {**ID, "minimum": min(ids), "maximum": max(ids)} if ids else {**ID}


def strict_object(**properties: object) -> dict[str, Any]:
    """OpenAI's strict mode wants every property required, and no others allowed."""
    return {"type": "object", "properties": properties, "required": list(properties), "additionalProperties": False}
