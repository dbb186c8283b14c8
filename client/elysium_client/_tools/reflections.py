"""The tools for reflecting."""

import asyncio
import uuid
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Annotated, Any

from elysium_client._api import bounds, operations
from elysium_client._tools.agent_memory import AgentMemory
from elysium_client._tools.notes import previews
from elysium_client._tools.tool import Hint, Id, Ids, Importance, LongText, tool
from elysium_client.errors import ClaimExpiredError, ForbiddenError, InvalidError, UnavailableError

Budget = Annotated[int, Hint("minimum", bounds.MIN_REFLECTION_PROMPT), Hint("maximum", bounds.BUDGET)]


@tool("adds")
async def start_reflection(memory: AgentMemory, max_characters: Budget | None = None) -> str:
    """Start the reflection that your briefing says is waiting. It returns a claim, and your recent experience with
    your lesson book. Study them, then call `finish_reflection` within 15 minutes. If none is waiting, it says when
    the next one is due.

    Args:
        max_characters: The maximum length of what you study. A longer period is sampled, failures first.
    """
    if not (claim := await _claim(memory, max_characters)):
        return f"No reflection is waiting. {_next_due(await memory(operations.TOOL_PROGRESS), memory.is_scoped)}"
    return (
        f"{claim['prompt']}\n\nDo not write that object as a reply: pass its fields to finish_reflection, "
        f'with claim "{claim["id"]}", before {_time(claim["expiresAt"])}.'
    )


async def _claim(memory: AgentMemory, max_characters: int | None) -> Any:
    """If the model calls again after a lost answer, it gets the claim that it took."""
    idempotency_key = memory.unanswered_claims.pop() if memory.unanswered_claims else uuid.uuid4().hex
    try:
        return await memory(operations.TOOL_CLAIM, max_characters=max_characters, idempotency_key=idempotency_key)
    except ClaimExpiredError:
        return await _claim(memory, max_characters)
    except (UnavailableError, asyncio.CancelledError):
        memory.unanswered_claims.append(idempotency_key)
        raise


def _next_due(agent: Mapping[str, Any], is_scoped: bool) -> str:
    progress = agent["nextReflection"]
    if current := progress["current"]:
        if current["retryAt"]:
            return f"The last attempt came to nothing, and it can be started again from {_time(current['retryAt'])}."
        return "One is under way. If you hold its claim, call finish_reflection."
    if agent["paused"]:
        return "The operator has paused this agent's reflections."
    if is_scoped and not agent["scopesReflect"]:
        return "The operator has turned off the reflections of scopes."
    return (
        f"The next is due from {_time(progress['earliestAt'])}, once there are {progress['thoughtsNeeded']} new "
        f"thoughts. There are {progress['newThoughts']}."
    )


def _time(value: str) -> str:
    return f"{value[:16].replace('T', ' ')} UTC"


@dataclass(kw_only=True)
class Lesson:
    """A lesson for your future self.

    Args:
        evidence: The ids of the experience that it comes from.
        text: When it applies and what to do. It must be specific, reusable, and stand alone.
        importance: From 1 (a nicety) to 5 (ignoring it does serious harm).
        supersedes: The ids of lessons that it corrects or merges. They are archived.
    """

    evidence: Ids | None = None
    text: Annotated[str, Hint("maxLength", bounds.LESSON_TEXT)]
    importance: Importance | None = None
    supersedes: Ids | None = None


@dataclass
class Verdict:
    """What following a lesson led to.

    Args:
        id: A lesson's id.
        helpful: True if following it helped; false if it did harm.
    """

    id: Id
    helpful: bool


@tool("adds once")
async def finish_reflection(
    memory: AgentMemory,
    claim: str,
    lessons: Annotated[list[Lesson], Hint("maxItems", bounds.REFLECTION_LESSONS)] | None = None,
    verdicts: Annotated[list[Verdict], Hint("maxItems", bounds.BOOK_CAPACITY)] | None = None,
    closing: LongText | None = None,
) -> str:
    """Finish the reflection that you started, with one to four lessons for your future self. With no lesson, the
    closing text is stored as one. Calling it again with the same claim adds nothing twice.

    Args:
        claim: The claim from `start_reflection`.
        lessons: What you learned.
        verdicts: On lessons in the book that this period put to the test, and that you have not yet rated for it.
        closing: What you conclude from the period, in a few sentences.
    """
    # Verdicts come first, since a good rating may keep a lesson from being evicted from a full book.
    if verdicts:
        with suppress(ClaimExpiredError):  # The next call tells an expired claim from a completed one.
            await _rate(memory, claim, verdicts)
    try:
        saved = await memory(operations.TOOL_COMPLETE, claim=claim, closing=closing, lessons=lessons)
    except ClaimExpiredError as error:
        raise ClaimExpiredError("This claim has ended. Call start_reflection again.", error.extensions) from None
    return "\n".join(["The reflection is complete.", *previews("Lessons:", saved)])


async def _rate(memory: AgentMemory, claim: str, verdicts: Sequence[Verdict]) -> None:
    """Rates only while the claim is valid, and only once if the call is repeated."""
    if len(verdicts) > bounds.BOOK_CAPACITY:
        raise InvalidError(f"`verdicts` has {len(verdicts):,} items; the most is {bounds.BOOK_CAPACITY}.")
    await memory(operations.RENEW_REFLECTION, claim=claim)
    for verdict in verdicts:
        if not (await memory.require_note(verdict.id, "verdicts"))["scope"] and memory.is_scoped:
            raise ForbiddenError(f"Lesson {verdict.id} is not this scope's own. Leave it out of `verdicts`.")
    for verdict in verdicts:
        await memory(operations.TOOL_RATE, **vars(verdict), idempotency_key=f"{claim}:{verdict.id}:{verdict.helpful}")
