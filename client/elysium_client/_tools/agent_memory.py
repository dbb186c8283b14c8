"""The tools' access to one agent's memory, through GraphQL operations on any transport."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, TypeVar

from elysium_client._api import bounds, operations
from elysium_client._operation import Execute, Operation
from elysium_client.errors import ForbiddenError, NotFoundError

T = TypeVar("T")


class LessonRefusedError(ForbiddenError):
    """The model tried to write a lesson where only a reflection may."""


@dataclass(frozen=True)
class AgentMemory:
    """An operator key can use any agent's ids, so these checks keep a mistaken id from touching another agent."""

    execute: Execute
    agent: str | None
    # Whether the host or the key has fixed a scope. The server confines every operation of `execute` to it.
    is_scoped: bool = False
    # Whether it is the key that has.
    is_bound: bool = False
    # False where the model talks to users whatever its scope, so that none can talk it into writing a lesson.
    writes_lessons: bool = True
    # The idempotency keys of claims that got no answer. They are shared by the tool calls of a connection.
    unanswered_claims: list[str] = field(default_factory=list)

    async def __call__(self, operation: Operation[T], /, **variables: Any) -> T:
        return await operation.run(self.execute, self.agent, variables, retry=False)

    async def require_note(self, id: str, field: str = "id") -> dict[str, Any]:
        """The kind and the scope of a note of this agent."""
        found = await self(operations.TOOL_NOTE_OWNER, id=id)
        if not found["note"] or found["note"]["agent"] != found["agent"]:
            raise NotFoundError(f"There is no such note. Check `{field}`.", {"field": field})
        return dict(found["note"])

    async def require_may_write(self, kind: str, supersedes: Sequence[str] = ()) -> None:
        """One user steers a scoped model, so outside a reflection it has no say in the lesson book."""
        if self.writes_lessons and not self.is_scoped:
            return
        replaced = [(await self.require_note(id, "supersedes"))["kind"] for id in supersedes[: bounds.LINKS]]
        if "LESSON" in (kind, *replaced):
            raise LessonRefusedError("Only a reflection adds or changes a lesson here. Use record_experience instead.")

    async def require_experience(self, id: str) -> None:
        found = await self(operations.TOOL_EXPERIENCE_OWNER, id=id)
        if found["experience"] != {"agentId": found["agent"]["id"]}:
            raise NotFoundError("There is no such experience. Check `id`.", {"field": "id"})
