"""The state of one component of the server, as `/health` reports it."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class ComponentHealth:
    state: Literal["ok", "loading", "off", "down"]
    detail: str
