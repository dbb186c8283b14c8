"""Parts of the JSON Schemas that constrain a model's reply."""

from typing import Any

ID = {"type": "integer"}


def strict_object(**properties: object) -> dict[str, Any]:
    """OpenAI's strict mode wants every property required, and no others allowed."""
    return {"type": "object", "properties": properties, "required": list(properties), "additionalProperties": False}
