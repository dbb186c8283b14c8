"""The body and the headers of a delivery, as the Standard Webhooks specification lays them out."""

import base64
import hmac
import json
from datetime import datetime

from models.webhooks.outbox import Claimed
from models.webhooks.registry import SECRET_PREFIX


def body(claimed: Claimed) -> bytes:
    """It is the same in every attempt."""
    delivery = claimed.delivery
    ids = {"noteId": delivery.note_id, "reflectionId": delivery.reflection_id}
    payload = {
        "type": delivery.event.lower().replace("_", "."),
        "timestamp": delivery.created_at.isoformat(),
        "data": {"agent": claimed.agent_name} | {name: str(id) for name, id in ids.items() if id},
    }
    return json.dumps(payload, separators=(",", ":")).encode()


def headers(claimed: Claimed, body: bytes, now: datetime) -> dict[str, str]:
    id, timestamp = claimed.delivery.message_id, str(int(now.timestamp()))
    key = base64.b64decode(claimed.secret.removeprefix(SECRET_PREFIX))
    signature = hmac.digest(key, f"{id}.{timestamp}.".encode() + body, "sha256")
    return {
        "Content-Type": "application/json",
        "User-Agent": "Elysium-Memory",
        "webhook-id": id,
        "webhook-timestamp": timestamp,
        "webhook-signature": f"v1,{base64.b64encode(signature).decode()}",
    }
