"""The body and the headers of a delivery, as the Standard Webhooks specification lays them out."""

import base64
import hmac
import json
from dataclasses import dataclass
from datetime import datetime

from models.webhooks.outbox import Claimed
from models.webhooks.registry import SECRET_PREFIX


@dataclass(frozen=True)
class Message:
    """Its id and its body are the same in every attempt."""

    id: str
    type: str
    timestamp: datetime
    data: dict[str, str]

    @property
    def body(self) -> bytes:
        payload = {"type": self.type, "timestamp": self.timestamp.isoformat(), "data": self.data}
        return json.dumps(payload, separators=(",", ":")).encode()

    def headers(self, secret: str, now: datetime) -> dict[str, str]:
        timestamp = str(int(now.timestamp()))
        key = base64.b64decode(secret.removeprefix(SECRET_PREFIX))
        signature = hmac.digest(key, f"{self.id}.{timestamp}.".encode() + self.body, "sha256")
        return {
            "Content-Type": "application/json",
            "User-Agent": "Elysium-Memory",
            "webhook-id": self.id,
            "webhook-timestamp": timestamp,
            "webhook-signature": f"v1,{base64.b64encode(signature).decode()}",
        }


def of_delivery(claimed: Claimed) -> Message:
    delivery = claimed.delivery
    ids = {"noteId": delivery.note_id, "reflectionId": delivery.reflection_id}
    data = {"agent": claimed.agent_name} | {name: str(id) for name, id in ids.items() if id}
    return Message(delivery.message_id, delivery.event.lower().replace("_", "."), delivery.created_at, data)
