"""The tools' access to one agent's memory, through GraphQL operations on any transport."""

import asyncio
import uuid
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from typing import Any

from elysium_client import ClaimExpiredError, ElysiumError, ForbiddenError, UnavailableError
from models.errors import not_found
from models.tables.notes import NoteKind

# Takes a document and its variables. Returns the `data`, or raises the first error as an ElysiumError.
Execute = Callable[[str, dict[str, Any]], Awaitable[dict[str, Any]]]

_NOTE_OWNER = "query($agent: String, $id: ID!) { agent(name: $agent) { id } note(id: $id) { kind agent { id } } }"
_EXPERIENCE_OWNER = "query($agent: String, $id: ID!) { agent(name: $agent) { id } experience(id: $id) { agentId } }"


@dataclass(frozen=True)
class AgentMemory:
    """An operator key can use any agent's ids, so these checks keep a mistaken id from touching another agent."""

    execute: Execute
    agent: str | None
    # Whether the host or the key has fixed a scope. The server confines every operation of `execute` to it.
    is_scoped: bool
    # The idempotency keys of claims that got no answer. They are shared by the tool calls of a connection.
    unanswered_claims: list[str] = field(default_factory=list)

    async def __call__(self, document: str, /, **variables: Any) -> dict[str, Any]:
        return await self.execute(document, {"agent": self.agent, **variables})

    async def claim(self, document: str, /, **variables: Any) -> dict[str, Any]:
        """Runs a claim with `$key`. If the model calls again after a lost answer, it gets the claim that it took."""
        key = self.unanswered_claims.pop() if self.unanswered_claims else uuid.uuid4().hex
        try:
            return await self(document, key=key, **variables)
        except ClaimExpiredError:
            return await self.claim(document, **variables)
        except (UnavailableError, asyncio.CancelledError):
            self.unanswered_claims.append(key)
            raise

    async def require_note(self, id: str, field: str = "id") -> None:
        found = await self(_NOTE_OWNER, id=id)
        if not found["note"] or found["note"]["agent"] != found["agent"]:
            raise _missing("note", field)
        self.require_may_save(found["note"]["kind"])

    def require_may_save(self, kind: str) -> None:
        """One user steers a scoped model, so it has no more influence on the lesson book than a bound key has."""
        if self.is_scoped and kind == NoteKind.LESSON:
            raise ForbiddenError("This connection cannot add or change a lesson. Use record_experience instead.")

    async def require_experience(self, id: str) -> None:
        found = await self(_EXPERIENCE_OWNER, id=id)
        if found["experience"] != {"agentId": found["agent"]["id"]}:
            raise _missing("experience", "id")


def _missing(what: str, field: str) -> ElysiumError:
    error = not_found(what, field)
    return ElysiumError(str(error), error.extensions)
