"""One agent's memory as the tools reach it: through GraphQL operations, whatever carries them."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any

from elysium_client import ElysiumError
from models.errors import not_found

# Takes a document and its variables. Returns the `data`, or raises the first error as an ElysiumError.
Execute = Callable[[str, dict[str, Any]], Awaitable[dict[str, Any]]]

_OWNER = "query($agent: String, $id: ID!) { agent(name: $agent) { id } note(id: $id) { agent { id } } }"
_DOER = "query($agent: String, $id: ID!) { agent(name: $agent) { id } experience(id: $id) { agentId } }"


@dataclass(frozen=True)
class Memory:
    """To an operator key the API opens every agent's ids. The checks here keep a mistaken id from crossing over."""

    execute: Execute
    agent: str | None

    async def __call__(self, document: str, /, **variables: Any) -> dict[str, Any]:
        return await self.execute(document, {"agent": self.agent, **variables})

    async def require_note(self, id: str, field: str = "id") -> None:
        found = await self(_OWNER, id=id)
        if not found["note"] or found["note"]["agent"] != found["agent"]:
            raise _missing("note", field)

    async def require_experience(self, id: str) -> None:
        found = await self(_DOER, id=id)
        if found["experience"] != {"agentId": found["agent"]["id"]}:
            raise _missing("experience", "id")


def _missing(what: str, field: str) -> ElysiumError:
    refusal = not_found(what, field)
    return ElysiumError(str(refusal), refusal.extensions)
