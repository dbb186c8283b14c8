"""The body and the headers of a delivery, as the Standard Webhooks specification lays them out."""

import base64
import hmac
import json
from datetime import datetime

from models.webhooks.registry import SECRET_PREFIX


def body(event: str, happened_at: datetime, agent: str, **ids: int | None) -> bytes:
    """The body is the same in every attempt, as is the id that the headers give it."""
    data = {"agent": agent} | {name: str(id) for name, id in ids.items() if id}
    payload = {"type": event.lower().replace("_", "."), "timestamp": happened_at.isoformat(), "data": data}
    return json.dumps(payload, separators=(",", ":")).encode()


def headers(id: str, body: bytes, secret: str, now: datetime) -> dict[str, str]:
    timestamp = str(int(now.timestamp()))
    key = base64.b64decode(secret.removeprefix(SECRET_PREFIX))
    signature = hmac.digest(key, f"{id}.{timestamp}.".encode() + body, "sha256")
    return {
        "Content-Type": "application/json",
        "User-Agent": "Elysium-Memory",
        "webhook-id": id,
        "webhook-timestamp": timestamp,
        "webhook-signature": f"v1,{base64.b64encode(signature).decode()}",
    }
