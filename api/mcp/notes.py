"""The tools for notes and lessons."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Annotated, Any
from zoneinfo import ZoneInfo

from api.mcp import episodes
from api.mcp.agent_memory import AgentMemory
from api.mcp.tool import ADDS, OVERWRITES, READS, Id, Importance, Integer, SplitList, Tool, choice, schema_hint
from elysium_client import InvalidError
from models import bounds, days
from models.tables.notes import NoteKind, NoteStatus
from search.text.quoting import quoted

NOTE = "id kind status importance text tags key createdAt dueAt dueDate overdue isDiscredited agent { timeZone }"
EARLIER_VERSIONS = 5
RECALLED = f"{NOTE} history(last: {EARLIER_VERSIONS + 1}) @include(if: $history) {{ text status since until }}"
# The length to which a note is shortened when a result only refers to it.
PREVIEW_CHARACTERS = 160
NO_MATCH = "No note matches."

Kind = Annotated[str, *choice(*NoteKind)]
Status = Annotated[str, *choice(*NoteStatus)]
Text = Annotated[str, schema_hint(maxLength=bounds.NOTE_TEXT)]
Tags = Annotated[list[str], SplitList, schema_hint(maxItems=bounds.TAGS)]
Key = Annotated[str, schema_hint(maxLength=bounds.NOTE_KEY)]
Ids = Annotated[list[Id], SplitList, schema_hint(maxItems=bounds.LINKS)]


def note_line(note: Mapping[str, Any], width: int | None = None) -> str:
    """One line, with whatever a user wrote in quotation marks."""
    facts = [f"id {note['id']}", note["kind"].lower()]
    if note["status"] != NoteStatus.OPEN or note["kind"] == NoteKind.PROMISE:
        facts.append(note["status"].lower())
    facts += [f"importance {note['importance']}", f"{_local(note['createdAt'], note):%Y-%m-%d}"]
    if note["dueAt"]:
        due = note["dueDate"] or f"{_local(note['dueAt'], note):%Y-%m-%d %H:%M %Z}"
        facts.append(f"due {due}{', overdue' if note['overdue'] else ''}")
    if note["isDiscredited"]:
        facts.append("DISCREDITED: rated harmful")
    if note["tags"]:
        facts.append(f"tags {' '.join(map(quoted, note['tags']))}")
    if note["key"]:
        facts.append(f"key {quoted(note['key'])}")
    return f"- [{', '.join(facts)}] {quoted(note['text'], width)}"


def _with_history(note: Mapping[str, Any]) -> str:
    lines = [note_line(note)]
    for version in reversed(note.get("history", ())[:-1]):
        period = f"{_local(version['since'], note):%Y-%m-%d} to {_local(version['until'], note):%Y-%m-%d}"
        lines.append(f"  - [{period}, {version['status'].lower()}] {quoted(version['text'])}")
    return "\n".join(lines)


def _local(time: str, note: Mapping[str, Any]) -> datetime:
    return days.local(datetime.fromisoformat(time), ZoneInfo(note["agent"]["timeZone"]))


def previews(heading: str, notes: Sequence[Mapping[str, Any]]) -> list[str]:
    return [heading, *(note_line(note, PREVIEW_CHARACTERS) for note in notes)] if notes else []


class Remember(Tool):
    """Save something to long-term memory: a promise you made, a fact about a person or the world, an outcome, a
    matter under way, an idea or a lesson. Call it as soon as you learn what a later conversation will need. Saving
    the same note again strengthens it. To correct a fact, save the new one with `supersedes`."""

    hints = ADDS

    text: Text
    """One fact that stands alone, with names and dates spelled out. A lesson takes up to 1,000 characters."""
    kind: Kind = "WORLDVIEW"
    """promise: something you undertook, shown in every briefing until it is kept or broken. person: a fact about
    someone. outcome: something that happened. worldview: any other fact or belief. thread: a matter under way.
    idea: something that might be worth doing. lesson: reusable advice."""
    importance: Importance = 3
    """From 1 (trivial) to 5 (vital)."""
    due_at: str | None = None
    """When it is due: a date such as 2026-03-24, which means by the end of that day, or a time such as
    2026-03-24T09:30:00+01:00. A time without an offset is UTC."""
    tags: Tags | None = None
    """Labels that `recall` can filter by."""
    supersedes: Ids | None = None
    """The ids of notes that this one replaces. They are archived, which can be undone."""
    key: Key | None = None
    """A name for a fact that has one value at a time, such as home-address. The note with the same key is archived."""

    async def run(self, memory: AgentMemory) -> str:
        memory.require_may_save(self.kind)
        document = f"""mutation($agent: String, $note: NoteInput!) {{ noteSave(agent: $agent, note: $note) {{
            outcome note {{ {NOTE} }} archived {{ {NOTE} }} similar {{ {NOTE} }} }} }}"""
        note = self.inputs() | {"dueAt": self.due_at or None, "key": self.key or None}
        saved = (await memory(document, note=note))["noteSave"]
        outcome = "Saved:" if saved["outcome"] == "ADDED" else "Already known, and now stronger:"
        similar = "Similar notes. If one no longer holds, archive it with update_note:"
        lines = previews(outcome, [saved["note"]]) + previews("Archived:", saved["archived"])
        return "\n".join(lines + previews(similar, saved["similar"]))


class Recall(Tool):
    """Search long-term memory. Call it before you answer about people, earlier work or past decisions. Matching
    lessons come first, then other notes by relevance, importance and recency, then what was said in conversations and
    what was tried before. A filter leaves only notes. Without `query`, it lists the notes of the kinds or tags that you
    give, the newest first."""

    hints = READS

    query: Annotated[str, schema_hint(maxLength=bounds.LONG_TEXT)] | None = None
    """Words or a whole question, in plain text. Leave it out to list notes."""
    kinds: Annotated[list[Kind], SplitList] | None = None
    """Only notes of these kinds."""
    statuses: Annotated[list[Status], SplitList] | None = None
    """Only notes with these statuses. Left out: all but archived."""
    tags: Tags | None = None
    """Only notes with all of these tags, in any letter case."""
    key: Key | None = None
    """Only the note that was saved with this key."""
    limit: Annotated[Integer, schema_hint(minimum=1, maximum=bounds.PAGE)] = 10
    """The most notes to return, and the most messages."""
    after: str | None = None
    """To continue a list, the value that its last line gave."""
    as_of: str | None = None
    """A past date, such as 2026-03-03, to get the notes as they were on that day. Use it to learn what was true
    then, even if it has been changed or replaced since."""
    history: bool = False
    """True also shows the last five earlier versions of each note."""

    async def run(self, memory: AgentMemory) -> str:
        # Models that fill in every argument send an empty list to mean no filter.
        filter = {name: values for name, values in self.inputs("kinds", "statuses", "tags", "key").items() if values}
        filter["ignoreTagCase"] = bool(self.tags)
        find = self._search if (self.query or "").strip() else self._list
        variables = {"filter": filter, "first": self.limit, "asOf": self.as_of or None, "history": self.history}
        return "\n".join(await find(memory, variables))

    async def _search(self, memory: AgentMemory, variables: Mapping[str, Any]) -> list[str]:
        if self.after:
            raise InvalidError("`after` continues a list, which has no `query`. For more matches, raise `limit`.")
        document = f"""query($agent: String, $query: String!, $filter: NoteFilter, $first: Int!, $asOf: DateTime,
                $history: Boolean!, $episodes: Boolean!) {{
            search(agent: $agent, query: $query, filter: $filter, first: $first, thorough: true, asOf: $asOf) {{
                degraded hits {{ note {{ {RECALLED} }} }} {episodes.FIELDS} }}
            agent(name: $agent) {{ timeZone }} }}"""
        is_filtered = any(variables["filter"].values())
        data = await memory(document, query=self.query, episodes=not is_filtered, **variables)
        found = data["search"]
        lines = [_with_history(hit["note"]) for hit in found["hits"]] or [NO_MATCH]
        lines += episodes.lines(found, ZoneInfo(data["agent"]["timeZone"]))
        if found["degraded"]:
            lines.append("Search is degraded, so notes that match may be missing.")
        return lines

    async def _list(self, memory: AgentMemory, variables: Mapping[str, Any]) -> list[str]:
        document = f"""query($agent: String, $filter: NoteFilter, $first: Int!, $after: String, $asOf: DateTime,
                $history: Boolean!) {{
            notes(agent: $agent, filter: $filter, first: $first, after: $after, asOf: $asOf) {{
                nodes {{ {RECALLED} }} pageInfo {{ hasNextPage endCursor }} }} }}"""
        page = (await memory(document, after=self.after or None, **variables))["notes"]
        return (list(map(_with_history, page["nodes"])) or [NO_MATCH]) + episodes.continuation(page)


class UpdateNote(Tool):
    """Change a note: mark a promise kept or broken, archive or restore a note, or edit it. What you leave out stays
    as it is. The version before stays in the note's history. For a fact that has changed, use `remember` with
    `supersedes`."""

    hints = OVERWRITES

    id: Id
    """The note's id, from a briefing, `recall` or `remember`."""
    status: Status | None = None
    """kept: fulfilled or borne out. broken: not fulfilled, or proved wrong. archived: hidden. open: current again."""
    text: Text | None = None
    """The new text."""
    importance: Importance | None = None
    """From 1 (trivial) to 5 (vital)."""
    due_at: str | None = None
    """The new due date or time, such as 2026-03-24, or "none" to remove it."""
    tags: Tags | None = None
    """Replaces all the tags."""
    restore: bool = False
    """True brings an archived note back with the status that it had."""

    async def run(self, memory: AgentMemory) -> str:
        changes = self.inputs("status", "text", "importance", "tags")
        if self.due_at:
            changes["dueAt"] = None if self.due_at.lower() == "none" else self.due_at
        if not changes and not self.restore:
            raise InvalidError("There is nothing to change. Give `status`, `text`, `importance`, `due_at` or `tags`.")
        await memory.require_note(self.id)
        # Any new status may restore the note, and only `noteRestore` tells what gave way to it.
        document = f"""mutation($id: ID!, $changes: NoteChanges!, $restores: Boolean!) {{
            noteRestore(id: $id, changes: $changes) @include(if: $restores) {{
                note {{ {NOTE} }} archived {{ {NOTE} }} }}
            noteUpdate(id: $id, changes: $changes) @skip(if: $restores) {{ {NOTE} }} }}"""
        data = await memory(document, id=self.id, changes=changes, restores=self.restore or "status" in changes)
        result = data.get("noteRestore") or {"note": data["noteUpdate"], "archived": []}
        return "\n".join(previews("Updated:", [result["note"]]) + previews("Archived:", result["archived"]))


class RateLesson(Tool):
    """Say whether a lesson that you followed helped or misled you. Helpful lessons stay in the lesson book, and
    harmful ones leave it sooner. Rate once for each time that a lesson was put to the test."""

    hints = ADDS
    in_scopes = False

    id: Id
    """The lesson's id."""
    helpful: bool
    """True if following it helped; false if it misled."""

    async def run(self, memory: AgentMemory) -> str:
        await memory.require_note(self.id)
        document = (
            "mutation($id: ID!, $helpful: Boolean!) { lessonRate(id: $id, helpful: $helpful) { id helpful harmful } }"
        )
        lesson = (await memory(document, **self.inputs()))["lessonRate"]
        return f"Rated. Lesson id {lesson['id']}: helped {lesson['helpful']}, harmed {lesson['harmful']}."
