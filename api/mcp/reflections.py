"""The tools for reflecting."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Annotated, Any

from pydantic import Field, model_validator

from api.mcp.agent_memory import AgentMemory
from api.mcp.notes import NOTE, Ids, previews
from api.mcp.thoughts import LongText
from api.mcp.tool import ADDS, Arguments, CoerceList, Id, Importance, Tool, schema_hint
from elysium_client import ClaimExpiredError
from models import bounds
from models.notes import book
from models.reflections.claims import MAX_LESSONS
from scheduler.reflection.prompt import MIN_CHARACTERS

_PROGRESS = """query($agent: String) { agent(name: $agent) { paused
    nextReflection { newThoughts thoughtsNeeded earliestAt current { status retryAt } } } }"""


def _time(value: str) -> str:
    return f"{value[:16].replace('T', ' ')} UTC"


class StartReflection(Tool):
    """Start the reflection that your briefing says is waiting. It returns a claim, and your recent experience with
    your lesson book. Study them, then call `finish_reflection` within 15 minutes. If none is waiting, it says when
    the next one is due."""

    hints = ADDS
    in_scopes = False

    # Enforced here too: the API would take the claim before it refused the prompt. It is a plain `int`, because after
    # a validator Pydantic writes these bounds as `ge` and `le`, which are not JSON Schema.
    max_characters: Annotated[int, Field(ge=MIN_CHARACTERS, le=bounds.BUDGET)] = 24000
    """The maximum length of what you study. A longer period is sampled, failures first."""

    async def run(self, memory: AgentMemory) -> str:
        document = """mutation($agent: String, $maxCharacters: Int!, $key: String) {
            reflectionClaim(agent: $agent, idempotencyKey: $key) {
                id expiresAt prompt(maxCharacters: $maxCharacters) } }"""
        if not (claim := (await memory.claim(document, **self.inputs()))["reflectionClaim"]):
            return f"No reflection is waiting. {_next_due((await memory(_PROGRESS))['agent'])}"
        return (
            f"{claim['prompt']}\n\nDo not write that object as a reply: pass its fields to finish_reflection, "
            f'with claim "{claim["id"]}", before {_time(claim["expiresAt"])}.'
        )


def _next_due(agent: Mapping[str, Any]) -> str:
    progress = agent["nextReflection"]
    if current := progress["current"]:
        if current["retryAt"]:
            return f"The last attempt came to nothing, and it can be started again from {_time(current['retryAt'])}."
        return "One is under way. If you hold its claim, call finish_reflection."
    if agent["paused"]:
        return "The operator has paused this agent's reflections."
    return (
        f"The next is due from {_time(progress['earliestAt'])}, once there are {progress['thoughtsNeeded']} new "
        f"thoughts. There are {progress['newThoughts']}."
    )


class Lesson(Arguments):
    evidence: Ids | None = None
    """The ids of the experience that it comes from."""
    text: Annotated[str, schema_hint(maxLength=bounds.LESSON_TEXT)]
    """When it applies and what to do: specific, reusable, and standing alone."""
    importance: Importance = 3
    """From 1 (a nicety) to 5 (ignoring it does serious harm)."""
    supersedes: Ids | None = None
    """The ids of lessons that it corrects or merges. They are archived."""

    @model_validator(mode="before")
    @classmethod
    def _accept_bare_text(cls, given: object) -> object:
        return {"text": given} if isinstance(given, str) else given


class Verdict(Arguments):
    id: Id
    """A lesson's id."""
    helpful: bool
    """True if following it helped; false if it did harm."""


class FinishReflection(Tool):
    """Finish the reflection that you started, with one to four lessons for your future self. With no lesson, the
    closing text is stored as one. Calling it again with the same claim adds nothing twice."""

    hints = ADDS.model_copy(update={"idempotent_hint": True})
    in_scopes = False

    claim: str
    """The claim from `start_reflection`."""
    lessons: Annotated[list[Lesson], CoerceList, schema_hint(maxItems=MAX_LESSONS)] = []
    """What you learned."""
    verdicts: Annotated[list[Verdict], Field(max_length=book.CAPACITY), CoerceList] = []
    """On lessons in the book that this period put to the test, and that you have not yet rated for it."""
    closing: LongText = ""
    """What you conclude from the period, in a few sentences."""

    async def run(self, memory: AgentMemory) -> str:
        # Verdicts come first, since a good rating may keep a lesson from being evicted from a full book.
        if self.verdicts:
            with suppress(ClaimExpiredError):  # The next call tells an expired claim from a completed one.
                await self._rate(memory)
        document = f"""mutation($claim: ID!, $closing: String!, $lessons: [LessonInput!]!) {{
            reflectionComplete(claim: $claim, closing: $closing, lessons: $lessons) {{ lessons {{ {NOTE} }} }} }}"""
        try:
            completed = await memory(document, **self.inputs("claim", "closing", "lessons"))
        except ClaimExpiredError as error:
            message = "This claim has ended. Call start_reflection for a new one, or save lessons with `remember`."
            raise ClaimExpiredError(message, error.extensions) from None
        return "\n".join(
            ["The reflection is complete.", *previews("Lessons:", completed["reflectionComplete"]["lessons"])]
        )

    async def _rate(self, memory: AgentMemory) -> None:
        """Rates only while the claim is valid, and only once if the call is repeated."""
        await memory("mutation($claim: ID!) { reflectionRenew(claim: $claim) { id } }", claim=self.claim)
        for verdict in self.verdicts:
            await memory.require_note(verdict.id, "verdicts")
        document = """mutation($id: ID!, $helpful: Boolean!, $key: String) {
            lessonRate(id: $id, helpful: $helpful, idempotencyKey: $key) { id } }"""
        for verdict in self.verdicts:
            await memory(document, key=f"{self.claim}:{verdict.id}:{verdict.helpful}", **verdict.inputs())
