"""The messages and the experience that `recall` shows after the notes, and the tool that lists experience."""

from collections.abc import Mapping
from datetime import datetime
from typing import Annotated, Any
from zoneinfo import ZoneInfo

from api.mcp.agent_memory import AgentMemory
from api.mcp.tool import READS, Integer, SplitList, Tool, choice, schema_hint
from models import bounds, days
from models.tables.reflections import ExperienceKind, ExperienceStatus
from search.briefing.episodes import SHORT_REPLY
from search.text.quoting import quoted

EXPERIENCE = "id kind status succeeded text result createdAt settledAt"
FIELDS = f"""experience @include(if: $episodes) {{ experience {{ {EXPERIENCE} }} }}
    messages @include(if: $episodes) {{ message {{ conversation role speaker text createdAt previous {{ text }} }} }}"""
MAX_EXPERIENCE = 5
# The messages of one result share about this many characters, and none takes more than `MAX_WIDTH`.
MESSAGE_CHARACTERS = 8_000
MAX_WIDTH = 2_000
MIN_WIDTH = 400


class ListExperience(Tool):
    """List your thoughts, moves, experiments and goals, the newest first: for instance what failed, or the goals that
    are still open. To find experience by its subject, use `recall`."""

    hints = READS

    kinds: Annotated[list[Annotated[str, *choice(*ExperienceKind)]], SplitList] | None = None
    """Only experience of these kinds."""
    statuses: Annotated[list[Annotated[str, *choice(*ExperienceStatus)]], SplitList] | None = None
    """Only experience with these statuses."""
    succeeded: bool | None = None
    """True for only what went well, false for only what failed. Leave it out for all."""
    limit: Annotated[Integer, schema_hint(minimum=1, maximum=bounds.PAGE)] = 10
    """The most to return."""
    after: str | None = None
    """To continue a list, the value that its last line gave."""

    async def run(self, memory: AgentMemory) -> str:
        document = f"""query($agent: String, $kinds: [ExperienceKind!], $statuses: [ExperienceStatus!],
                $succeeded: Boolean, $limit: Int!, $after: String) {{
            agent(name: $agent) {{ timeZone
                experience(kinds: $kinds, statuses: $statuses, succeeded: $succeeded, first: $limit, after: $after) {{
                    nodes {{ {EXPERIENCE} }} pageInfo {{ hasNextPage endCursor }} }} }} }}"""
        # Models that fill in every argument send an empty list or text to mean none.
        given = {name: value for name, value in self.inputs().items() if value not in ([], "")}
        agent = (await memory(document, **given))["agent"]
        page, zone = agent["experience"], ZoneInfo(agent["timeZone"])
        found = [_experience(one, zone) for one in page["nodes"]] or ["No experience matches."]
        return "\n".join(found + continuation(page))


def continuation(page: Mapping[str, Any]) -> list[str]:
    more = f'There are more. Repeat this call with after "{page["pageInfo"]["endCursor"]}".'
    return [more] if page["pageInfo"]["hasNextPage"] else []


def lines(found: Mapping[str, Any], zone: ZoneInfo) -> list[str]:
    messages = [hit["message"] for hit in found.get("messages", ())][: MESSAGE_CHARACTERS // MIN_WIDTH]
    width = min(MESSAGE_CHARACTERS // max(len(messages), 1), MAX_WIDTH)
    sections = {
        "Said in conversations:": [_message(message, zone, width) for message in messages],
        "Experience:": [_experience(hit["experience"], zone) for hit in found.get("experience", ())[:MAX_EXPERIENCE]],
    }
    return [line for heading, entries in sections.items() if entries for line in (heading, *entries)]


def _message(message: Mapping[str, Any], zone: ZoneInfo, width: int) -> str:
    """It has no id, which a model could mistake for a note's."""
    speaker = message["role"].lower() + (f" {quoted(message['speaker'], SHORT_REPLY)}" if message["speaker"] else "")
    facts = f"{speaker}, {_day(message['createdAt'], zone)}, in {quoted(message['conversation'], SHORT_REPLY)}"
    before = (message["previous"] or {}).get("text", "").strip() if len(message["text"]) <= SHORT_REPLY else ""
    return f"- [{facts}] {quoted(message['text'], width)}" + (f" In reply to: {quoted(before, 200)}" if before else "")


def _experience(one: Mapping[str, Any], zone: ZoneInfo) -> str:
    outcome = {True: "succeeded", False: "FAILED", None: one["status"].lower()}[one["succeeded"]]
    facts = f"id {one['id']}, {one['kind'].lower()}, {outcome}, {_day(one['settledAt'] or one['createdAt'], zone)}"
    result = f" Result: {quoted(one['result'], MIN_WIDTH)}" if one["result"] else ""
    return f"- [{facts}] {quoted(one['text'], MIN_WIDTH)}{result}"


def _day(time: str, zone: ZoneInfo) -> str:
    return f"{days.local(datetime.fromisoformat(time), zone):%Y-%m-%d}"
