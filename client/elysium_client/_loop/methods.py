"""The methods that connect a model's loop."""

from collections.abc import Callable
from typing import Any
from uuid import UUID

from elysium_client._base import Base
from elysium_client._loop import tools
from elysium_client._loop.runner import Runner
from elysium_client._loop.turn import Turn


class Looping(Base):
    def turn(
        self,
        situation: str,
        conversation: str | None,
        *,
        max_characters: int | None = None,
        thorough: bool = False,
        idempotency_key: str | UUID | None = None,
    ) -> Turn:
        """A context manager for `with` or `async with`. It opens a thought, and gives you its briefing.

        On the way out it stores the turn's messages, unless `conversation` is None, and settles the thought.
        """
        return Turn(Runner(self), situation, conversation, max_characters, thorough, idempotency_key)

    def tools(self) -> list[Callable[..., Any]]:
        """Typed functions for a model to call, bound to this client's scope. Those of an `AsyncClient` are async."""
        return tools.functions(Runner(self))
