"""The tools for briefings, experience and limits."""

import re
from collections.abc import Mapping
from typing import Annotated, Any

from pydantic import WithJsonSchema

from api.mcp.agent_memory import AgentMemory
from api.mcp.tool import ADDS, OVERWRITES, READS, Id, Integer, Tool, choice, schema_hint
from models import bounds
from models.tables.reflections import ExperienceKind, ExperienceStatus
from search.text.quoting import quoted

BRIEFING = "text pendingReflection { id }"
EXPERIENCE = "id kind status succeeded"
WAITING = "A reflection is waiting. Call start_reflection, then finish_reflection."
UNRECORDED = "The server's disk is full, so this thought was not recorded and nothing can be saved. Tell the user."
# Matches the briefing's notice of a waiting reflection, which names a GraphQL mutation instead of a tool. It cannot
# match a user's text, because those lines start with "-".
_API_NOTICE = re.compile(r"^[^-\n].*\breflectionClaim\b.*$", re.MULTILINE)

LongText = Annotated[str, schema_hint(maxLength=bounds.LONG_TEXT)]
MaxCharacters = Annotated[Integer, schema_hint(minimum=1, maximum=bounds.BUDGET)]


def _briefing(briefing: Mapping[str, Any], memory: AgentMemory) -> str:
    text = _API_NOTICE.sub("", briefing["text"]).strip() or "There is nothing to show."
    return f"{text}\n\n{WAITING}" if briefing["pendingReflection"] and not memory.is_scoped else text


def _describe(experience: Mapping[str, Any]) -> str:
    outcome = {True: ", succeeded", False: ", failed", None: ""}[experience["succeeded"]]
    return f"{experience['kind'].lower()} id {experience['id']}: {experience['status'].lower()}{outcome}."


class OpenThought(Tool):
    """Call this first, at the start of each task or conversation. It records the thought for your next reflection,
    and returns your briefing: your limits, every open promise, the lessons and memories that bear on the situation,
    and whether a reflection is waiting."""

    hints = ADDS

    situation: LongText
    """What you face now, with the names and subjects involved."""
    max_characters: MaxCharacters = 8000
    """The maximum length of the briefing. Limits and open promises are shown even if they exceed it."""

    async def run(self, memory: AgentMemory) -> str:
        document = f"""mutation($agent: String, $situation: String!, $maxCharacters: Int!) {{
            thoughtOpen(agent: $agent, situation: $situation, maxCharacters: $maxCharacters) {{
                recorded thought {{ id }} briefing {{ {BRIEFING} }} }} }}"""
        opened = (await memory(document, **self.inputs()))["thoughtOpen"]
        head = f"Opened thought id {opened['thought']['id']}. Pass what it concludes to settle_experience."
        return f"{head if opened['recorded'] else UNRECORDED}\n\n{_briefing(opened['briefing'], memory)}"


class ReadBriefing(Tool):
    """Read your briefing without recording a thought, for instance to list your open promises, limits or strongest
    lessons. To start a task, use `open_thought`."""

    hints = READS

    situation: LongText | None = None
    """What the briefing should bear on. Left out: the strongest memories."""
    max_characters: MaxCharacters = 8000
    """The maximum length of the briefing. Limits and open promises are shown even if they exceed it."""

    async def run(self, memory: AgentMemory) -> str:
        document = f"""query($agent: String, $situation: String, $maxCharacters: Int!) {{
            briefing(agent: $agent, situation: $situation, maxCharacters: $maxCharacters) {{ {BRIEFING} }} }}"""
        return _briefing((await memory(document, **self.inputs()))["briefing"], memory)


class RecordExperience(Tool):
    """Record something you did, tried or aim at, for your next reflection to learn from. Failures teach most. Later
    briefings show it as tried before. For a fact or a promise, use `remember`."""

    hints = ADDS

    kind: Annotated[str, *choice(*ExperienceKind)]
    """move: an action, studied once it is confirmed. experiment: something tried to see what happens. goal:
    something aimed at. thought: a turn of thinking that needs no briefing."""
    text: LongText
    """What you did, tried, aim at or thought."""
    status: Annotated[str, *choice(*ExperienceStatus)] | None = None
    """confirmed: it is over, well or badly. open: you will settle it later. Left out: confirmed if you give
    `succeeded` or `result`, else open."""
    succeeded: bool | None = None
    """Whether it went well."""
    result: LongText | None = None
    """What came of it."""
    thought: Id | None = None
    """The id from `open_thought`, if that thought led to it. The lessons that it showed you are credited with the
    outcome."""

    async def run(self, memory: AgentMemory) -> str:
        document = f"""mutation($agent: String, $experience: ExperienceInput!) {{
            experienceRecord(agent: $agent, experience: $experience) {{ {EXPERIENCE} }} }}"""
        finished = self.succeeded is not None or self.result
        experience = {"status": "CONFIRMED" if finished else "OPEN", **self.inputs()}
        recorded = (await memory(document, experience=experience))["experienceRecord"]
        reminder = " Call settle_experience when it ends." if recorded["status"] == ExperienceStatus.OPEN else ""
        return f"Recorded {_describe(recorded)}{reminder}"


class SettleExperience(Tool):
    """Say what a thought concluded, or how a move, experiment or goal ended. Settling again corrects it. For a
    promise, use `update_note`."""

    hints = OVERWRITES

    id: Id
    """The id from `open_thought` or `record_experience`. A note's id is not one."""
    status: Annotated[str, *choice(ExperienceStatus.CONFIRMED, ExperienceStatus.DROPPED)] = "CONFIRMED"
    """confirmed: it happened or was concluded, well or badly. dropped: it never did, and no reflection studies it."""
    succeeded: bool | None = None
    """Whether it went well."""
    result: LongText | None = None
    """What came of it."""

    async def run(self, memory: AgentMemory) -> str:
        await memory.require_experience(self.id)
        document = f"""mutation($id: ID!, $status: ExperienceStatus!, $succeeded: Boolean, $result: String) {{
            experienceSettle(id: $id, status: $status, succeeded: $succeeded, result: $result) {{ {EXPERIENCE} }} }}"""
        return f"Settled {_describe((await memory(document, **self.inputs()))['experienceSettle'])}"


class CheckLimit(Tool):
    """Before you spend or do something that the operator may have limited, check the amount. It compares this one
    amount with the limit and keeps no running total. What has no limit is not allowed. No note, lesson or tool can
    change a limit."""

    hints = READS

    name: str
    """The limit's name, letter for letter as the briefing shows it."""
    amount: Annotated[str, WithJsonSchema({"type": "number"})]
    """What you mean to spend or do, such as 49.90."""

    async def run(self, memory: AgentMemory) -> str:
        document = """query($agent: String, $name: String!, $amount: Decimal!) {
            limitCheck(agent: $agent, name: $name, amount: $amount) { allowed limit { name maximum unit } }
            agent(name: $agent) { limits { name } } }"""
        found = await memory(document, **self.inputs())
        if not (limit := found["limitCheck"]["limit"]):
            names = ", ".join(quoted(other["name"]) for other in found["agent"]["limits"]) or "none"
            return f"Not allowed: the operator has set no limit {quoted(self.name)}. You have: {names}."
        unit = f" {quoted(limit['unit'])}" if limit["unit"] else ""
        ceiling = f"{quoted(limit['name'])} is at most {limit['maximum']}{unit}"
        return (
            f"Allowed: {ceiling}." if found["limitCheck"]["allowed"] else f"Not allowed: {ceiling}. Ask the operator."
        )
