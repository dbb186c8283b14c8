"""Loading a model in the background, while the server answers without it."""

import asyncio
import logging
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import dataclass
from importlib.util import find_spec
from typing import Any, Generic, TypeVar

from models.plumbing.health import ComponentHealth
from search.vectors.files import ModelError

log = logging.getLogger(__name__)

M = TypeVar("M")

RELOAD_SECONDS = 60
# A search just after the start waits for a model that is only being read from the disk.
START_SECONDS = 3

_loads: dict[tuple[object, str], Future[Any]] = {}


@dataclass(frozen=True)
class Role:
    """How messages speak of a model: its title, its setting, and what search does without it."""

    title: str
    variable: str
    fallback: str


class ModelLoader(Generic[M]):
    """Holds a model once it has loaded.

    `name` is None if this process will never have the model. Doing without it is then normal, and not degraded.
    """

    def __init__(self, kind: Callable[[str], M], name: str, role: Role) -> None:
        self._kind, self._role = kind, role
        self._health = _first_health(name, role)
        self.name = None if self._health.state == "off" else name
        self.model: M | None = None
        self._attempted = asyncio.Event()
        self._startup_deadline = time.monotonic() + START_SECONDS

    def health(self) -> ComponentHealth:
        return self._health

    async def ready(self) -> M | None:
        if self.name and not self._attempted.is_set():
            with suppress(TimeoutError):
                await asyncio.wait_for(self._attempted.wait(), self._startup_deadline - time.monotonic())
        return self.model

    async def load(self) -> None:
        """Keep trying until the model has loaded."""
        role = self._role
        while self.name and not self.model:
            try:
                self.model = await asyncio.wrap_future(load(self._kind, self.name))
                self._health = ComponentHealth("ok", f"The {role.title} is loaded.")
            except Exception as error:
                if self._health.state != "down":
                    log.warning("Without the %s %s, %s: %s", role.title, self.name, role.fallback, error)
                reason = error if isinstance(error, ModelError) else f"loading it failed with {type(error).__name__}"
                detail = f"{role.fallback.capitalize()}, because {reason}. Check {role.variable}."
                self._health = ComponentHealth("down", detail)
            self._attempted.set()
            await asyncio.sleep(0 if self.model else RELOAD_SECONDS)


def is_none(name: str) -> bool:
    return name.strip().lower() in ("", "none")


def load(kind: Callable[[str], M], name: str) -> Future[M]:
    """Load a model once in a process, and again after a failure. A download in progress does not delay an exit."""
    known = _loads.get((kind, name))
    if known and not (known.done() and known.exception()):
        return known
    future = _loads[kind, name] = Future[M]()
    future.set_running_or_notify_cancel()

    def work() -> None:
        try:
            future.set_result(kind(name))
        except Exception as error:
            future.set_exception(error)

    threading.Thread(target=work, name="load-model", daemon=True).start()
    return future


def _first_health(name: str, role: Role) -> ComponentHealth:
    if is_none(name):
        return ComponentHealth("off", f"No {role.title} is set, so {role.fallback}.")
    if not find_spec("onnxruntime"):
        reason = (
            f"{role.fallback.capitalize()}, because onnxruntime is not installed. "
            "If it has no build for this Python, reinstall with Python 3.12."
        )
        log.warning(reason)
        return ComponentHealth("off", reason)
    return ComponentHealth("loading", f"The {role.title} is loading. Until then {role.fallback}.")
