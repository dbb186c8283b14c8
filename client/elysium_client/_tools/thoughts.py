"""The tools for briefings, experience and limits."""

import json
import re
from collections.abc import Mapping
from typing import Annotated, Any, Literal

from elysium_client._api import bounds, operations
from elysium_client._api.results import Experience, ExperienceKind, ExperienceStatus
from elysium_client._tools.agent_memory import AgentMemory
from elysium_client._tools.tool import Hint, Id, LongText, PageSize, continuation, given, tool

WAITING = "A reflection is waiting. Call start_reflection, then finish_reflection."
UNRECORDED = "The server's disk is full, so this thought was not recorded and nothing can be saved. Tell the user."
# The notice ends the briefing's last part, and may be all of it.
_NOTICE = re.compile(rf"<[\w-]+>\n{bounds.REFLECTION_NOTICE}\n</[\w-]+>$|\n+{bounds.REFLECTION_NOTICE}(?=\n</[\w-]+>$)")

Budget = Annotated[int, Hint("minimum", 1), Hint("maximum", bounds.BUDGET)]


def _briefing(briefing: Mapping[str, Any], memory: AgentMemory) -> str:
    """The server's own notice of a waiting reflection names a mutation, which a model with tools cannot call."""
    text = _NOTICE.sub("", briefing["text"]).strip() or "There is nothing to show."
    pending = briefing["pendingReflection"]
    # A scope may be told of the agent's reflection, which it cannot carry out.
    return f"{text}\n\n{WAITING}" if pending and (pending["scope"] or not memory.is_scoped) else text


def _receipt(experience: Experience) -> str:
    outcome = {True: ", succeeded", False: ", failed", None: ""}[experience.succeeded]
    return f"{experience.kind.lower()} id {experience.id}: {experience.status.lower()}{outcome}."


@tool("adds")
async def open_thought(memory: AgentMemory, situation: LongText, max_characters: Budget | None = None) -> str:
    """Call this first, at the start of each task or conversation. It records the thought for your next reflection,
    and returns your briefing: your limits, every open promise, the lessons and memories that bear on the situation,
    and whether a reflection is waiting.

    Args:
        situation: What you face now, with the names and subjects involved.
        max_characters: The maximum length of the briefing. Limits and open promises are shown even if they exceed it.
    """
    opened = await memory(operations.TOOL_THINK, situation=situation, max_characters=max_characters)
    head = f"Opened thought id {opened['thought']['id']}. Pass what it concludes to settle_experience."
    return f"{head if opened['recorded'] else UNRECORDED}\n\n{_briefing(opened['briefing'], memory)}"


@tool("reads")
async def read_briefing(
    memory: AgentMemory, situation: LongText | None = None, max_characters: Budget | None = None
) -> str:
    """Read your briefing without recording a thought, for instance to list your open promises, limits or strongest
    lessons. To start a task, use `open_thought`.

    Args:
        situation: What the briefing should bear on. Left out, it has the strongest memories.
        max_characters: The maximum length of the briefing. Limits and open promises are shown even if they exceed it.
    """
    return _briefing(await memory(operations.TOOL_BRIEFING, situation=situation, max_characters=max_characters), memory)


@tool("adds")
async def record_experience(
    memory: AgentMemory,
    text: LongText,
    succeeded: bool | None = None,
    result: LongText | None = None,
    *,
    kind: ExperienceKind = "MOVE",
    status: ExperienceStatus | None = None,
    thought: Id | None = None,
) -> str:
    """Record something you did or tried, for your next reflection to learn from. Failures teach most. Later briefings
    show it as tried before. For a fact or a promise, use `remember`.

    Args:
        text: What you did, tried or aim at.
        succeeded: Whether it went well.
        result: What came of it, and why if you know.
        kind: A move is an action, studied once it is confirmed. An experiment is something tried to see what happens,
            a goal something aimed at, and a thought a turn of thinking that needs no briefing.
        status: Use confirmed if it is over, well or badly, and open if you will settle it later. Left out, it is
            confirmed if you give `succeeded`.
        thought: The id from `open_thought`, if that thought led to it. The lessons that it showed you are credited
            with the outcome.
    """
    experience = {"text": text, **given(kind=kind, succeeded=succeeded, result=result, status=status, thought=thought)}
    recorded = await memory(operations.RECORD, experience=experience, idempotency_key=None)
    reminder = " Call settle_experience when it ends." if recorded.status == "OPEN" else ""
    return f"Recorded {_receipt(recorded)}{reminder}"


@tool("overwrites")
async def settle_experience(
    memory: AgentMemory,
    id: Id,
    status: Literal["CONFIRMED", "DROPPED"] | None = None,
    succeeded: bool | None = None,
    result: LongText | None = None,
) -> str:
    """Say what a thought concluded, or how a move, experiment or goal ended. Settling again corrects it. For a
    promise, use `update_note`.

    Args:
        id: The id from `open_thought` or `record_experience`. A note's id is not one.
        status: Leave it out if it happened or was concluded, well or badly. Use dropped if it never did, and no
            reflection studies it.
        succeeded: Whether it went well.
        result: What came of it.
    """
    await memory.require_experience(id)
    settled = await memory(operations.SETTLE, id=id, status=status, succeeded=succeeded, result=result)
    return f"Settled {_receipt(settled)}"


@tool("reads")
async def list_experience(
    memory: AgentMemory,
    kinds: list[ExperienceKind] | None = None,
    statuses: list[ExperienceStatus] | None = None,
    succeeded: bool | None = None,
    limit: PageSize = 10,
    after: str | None = None,
) -> str:
    """List your thoughts, moves, experiments and goals, the newest first: for instance what failed, or the goals that
    are still open. To find experience by its subject, use `recall`.

    Args:
        kinds: Only experience of these kinds.
        statuses: Only experience with these statuses.
        succeeded: True for only what went well, false for only what failed. Leave it out for all.
        limit: The most to return.
        after: To continue a list, the value that its last line gave.
    """
    variables = given(kinds=kinds or None, statuses=statuses or None, succeeded=succeeded, first=limit, after=after)
    page = await memory(operations.TOOL_EXPERIENCE, **variables)
    return "\n".join(([one["line"] for one in page["nodes"]] or ["No experience matches."]) + continuation(page))


@tool("reads")
async def check_pitfalls(
    memory: AgentMemory, tool: str | None = None, input: LongText | None = None, error: LongText | None = None
) -> str:
    """After a call of any tool has failed, get the fix that worked before. Without `error`, check a call that you are
    about to make. With no arguments, list the commonest failures. It is advice, and blocks nothing.

    Args:
        tool: The name of the tool, such as Bash.
        input: Its arguments as JSON, or a shell's command.
        error: What it returned, if it failed.
    """
    found = await memory(operations.PITFALLS, **given(tool=tool, input=input, error=error))
    return "\n".join(pitfall.text for pitfall in found) or "No pitfall is known."


@tool("reads")
async def check_limit(memory: AgentMemory, name: str, amount: float) -> str:
    """Before you spend or do something that the operator may have limited, check the amount. It compares this one
    amount with the limit and keeps no running total. What has no limit is not allowed. No note, lesson or tool can
    change a limit.

    Args:
        name: The limit's name, letter for letter as the briefing shows it.
        amount: What you mean to spend or do, such as 49.90.
    """
    check = await memory(operations.CHECK_LIMIT, name=name, amount=str(amount))
    if not (limit := check.limit):
        names = ", ".join(map(_quoted, await memory(operations.TOOL_LIMIT_NAMES))) or "none"
        return f"Not allowed: the operator has set no limit {_quoted(name)}. You have: {names}."
    ceiling = f"{_quoted(limit.name)} is at most {limit.maximum}" + (f" {_quoted(limit.unit)}" if limit.unit else "")
    return f"Allowed: {ceiling}." if check.allowed else f"Not allowed: {ceiling}. Ask the operator."


def _quoted(name: str) -> str:
    return json.dumps(name, ensure_ascii=not name.isprintable())
