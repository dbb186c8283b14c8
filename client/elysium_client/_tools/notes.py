"""The tools for notes and lessons."""

from collections.abc import Mapping, Sequence
from typing import Annotated, Any

from elysium_client._api import bounds, operations
from elysium_client._api.results import NoteKind, NoteStatus
from elysium_client._tools.agent_memory import AgentMemory
from elysium_client._tools.tool import Hint, Id, Ids, Importance, LongText, PageSize, continuation, given, section, tool
from elysium_client.errors import InvalidError

NO_MATCH = "No note matches."
MAX_EXPERIENCE = 5
MAX_MESSAGES = 20
# The messages of one result share about this many characters.
MESSAGE_CHARACTERS = 8_000

Text = Annotated[str, Hint("maxLength", bounds.NOTE_TEXT)]
Tags = Annotated[list[str], Hint("maxItems", bounds.TAGS)]
Key = Annotated[str, Hint("maxLength", bounds.NOTE_KEY)]


def previews(heading: str, notes: Sequence[Mapping[str, str]]) -> list[str]:
    return section(heading, (note["line"] for note in notes))


@tool("adds")
async def remember(
    memory: AgentMemory,
    text: Text,
    kind: NoteKind = "WORLDVIEW",
    importance: Importance | None = None,
    due_at: str | None = None,
    supersedes: Ids | None = None,
    pinned: bool | None = None,
    expires_at: str | None = None,
    *,
    tags: Tags | None = None,
    key: Key | None = None,
) -> str:
    """Save a fact or a promise to long-term memory. Call it as soon as you learn what a later conversation will need.
    Saving the same note again strengthens it. To correct a fact, save the new one with `supersedes`.

    Args:
        text: One fact that stands alone, with names and dates spelled out.
        kind: A promise is something you undertook, shown in every briefing until it is kept or broken. Use person for
            a fact about someone, outcome for something that happened, thread for a matter under way, idea for
            something that might be worth doing, and worldview for any other fact or belief.
        importance: From 1 (trivial) to 5 (vital). Leave it out for an ordinary note.
        due_at: When it is due. A date such as 2026-03-24 means by the end of that day. A time such as
            2026-03-24T09:30 is in your own time zone, unless you add an offset.
        supersedes: The ids of notes that this one replaces. They are archived, which can be undone.
        pinned: True shows it in every briefing. Only for what must never be missed, such as an allergy or a rule.
        expires_at: For a fact that holds only for a while, its last day or time, such as 2026-03-24.
        tags: Labels that `recall` can filter by.
        key: A name for a fact that has one value at a time, such as home-address. The note with the same key is
            archived.
    """
    await memory.require_may_write(kind, supersedes or ())
    fields = given(importance=importance, due_at=due_at, supersedes=supersedes, tags=tags, key=key)
    # Models that fill in every argument send false, which must not unpin what this note replaces.
    fields |= given(pinned=pinned or None, expires_at=expires_at)
    saved = await memory(operations.TOOL_REMEMBER, note={"text": text, "kind": kind, **fields}, idempotency_key=None)
    lines = previews("Saved:" if saved["outcome"] == "ADDED" else "Already known, and now stronger:", [saved["note"]])
    lines += previews("Archived:", saved["archived"])
    lines += previews("Similar notes. If one no longer holds, archive it with update_note:", saved["similar"])
    return "\n".join(lines)


@tool("reads")
async def recall(
    memory: AgentMemory,
    query: LongText | None = None,
    kinds: list[NoteKind] | None = None,
    after: str | None = None,
    *,
    statuses: list[NoteStatus] | None = None,
    tags: Tags | None = None,
    key: Key | None = None,
    limit: PageSize = 10,
    as_of: str | None = None,
    history: bool = False,
) -> str:
    """Search long-term memory. Call it before you answer about people, earlier work or past decisions. Matching
    lessons come first, then other notes by relevance, importance and recency, then what was said in conversations and
    what was tried before. A filter leaves only notes. Without `query`, it lists notes, the newest first.

    Args:
        query: Words or a whole question, in plain text. Leave it out to list notes.
        kinds: Only notes of these kinds. Usually leave it out.
        after: To continue a list, the value that its last line gave.
        statuses: Only notes with these statuses. Left out, all but archived.
        tags: Only notes with all of these tags, in any letter case.
        key: Only the note that was saved with this key.
        limit: The most notes to return, and the most messages.
        as_of: A past date, such as 2026-03-03, to get the notes as they were on that day. Use it to learn what was
            true then, even if it has been changed or replaced since.
        history: True also shows the last five earlier versions of each note.
    """
    # Models that fill in every argument send an empty list to mean no filter.
    filter = given(kinds=kinds or None, statuses=statuses or None, tags=tags or None, key=key)
    variables = given(filter=filter | {"ignore_tag_case": bool(tags)}, first=limit, as_of=as_of, history=history)
    if not (query or "").strip():
        page = await memory(operations.TOOL_NOTES, after=after or None, **variables)
        return "\n".join(_notes(page["nodes"]) + continuation(page))
    if after:
        raise InvalidError("`after` continues a list, which has no `query`. For more matches, narrow the search.")
    found = await memory(operations.TOOL_SEARCH, query=query, notes_only=bool(filter), **variables)
    lines = _notes([hit["note"] | hit for hit in found["hits"]])
    lines += section("Said in conversations:", _messages(found.get("messages", ())))
    lines += section("Experience:", (hit["line"] for hit in found.get("experience", ())[:MAX_EXPERIENCE]))
    if found["degraded"]:
        lines.append("Search is degraded, so notes that match may be missing.")
    return "\n".join(lines)


def _notes(notes: Sequence[Mapping[str, Any]]) -> list[str]:
    """Each note, and indented below it any earlier versions, the latest first."""
    entries = ((note, *reversed(note.get("history", ())[:-1])) for note in notes)
    return ["\n  ".join(one["line"] for one in entry) for entry in entries] or [NO_MATCH]


def _messages(messages: Sequence[Mapping[str, str]]) -> list[str]:
    """The best matches are shown at greater length, as far as there is room."""
    lines = [message["line"] for message in messages[:MAX_MESSAGES]]
    for position, message in enumerate(messages[:MAX_MESSAGES]):
        if sum(map(len, lines)) + len(message["long"]) - len(message["line"]) <= MESSAGE_CHARACTERS:
            lines[position] = message["long"]
    return lines


@tool("overwrites")
async def update_note(
    memory: AgentMemory,
    id: Id,
    status: NoteStatus | None = None,
    text: Text | None = None,
    due_at: str | None = None,
    pinned: bool | None = None,
    expires_at: str | None = None,
    *,
    importance: Importance | None = None,
    tags: Tags | None = None,
    restore: bool = False,
) -> str:
    """Change a note, as to mark a promise kept or broken, to archive or restore a note, or to edit it. What you leave
    out stays as it is. The version before stays in the note's history. For a fact that has changed, use `remember`
    with `supersedes`.

    Args:
        id: The note's id, from a briefing, `recall` or `remember`.
        status: Use kept if it was fulfilled or borne out, broken if it was not fulfilled or proved wrong, archived to
            hide it, and open to make it current again.
        text: The new text.
        due_at: The new due date or time, such as 2026-03-24, or "none" to remove it.
        pinned: True shows it in every briefing, and false ends that.
        expires_at: The last day or time at which it holds, such as 2026-03-24, or "none" to remove it.
        importance: From 1 (trivial) to 5 (vital).
        tags: Replaces all the tags.
        restore: True brings an archived note back with the status that it had.
    """
    changes = given(status=status, text=text, importance=importance, tags=tags, pinned=pinned)
    for name, time in given(due_at=due_at, expires_at=expires_at).items():
        changes[name] = None if time.lower() == "none" else time
    if not changes and not restore:
        raise InvalidError("There is nothing to change. Give `status`, `text` or another argument beside `id`.")
    await memory.require_may_write((await memory.require_note(id))["kind"])
    # Any new status may restore the note, and only `noteRestore` tells what gave way to it.
    if restore or status:
        result = await memory(operations.TOOL_RESTORE, id=id, changes=changes)
    else:
        result = {"note": await memory(operations.TOOL_UPDATE, id=id, changes=changes), "archived": []}
    return "\n".join(previews("Updated:", [result["note"]]) + previews("Archived:", result["archived"]))


@tool("adds")
async def rate_lesson(memory: AgentMemory, id: Id, helpful: bool) -> str:
    """Say whether a lesson that you followed helped or misled you. Helpful lessons stay in the lesson book, and
    harmful ones leave it sooner. Rate once for each time that a lesson was put to the test.

    Args:
        id: The lesson's id.
        helpful: True if following it helped; false if it misled.
    """
    await memory.require_note(id)
    lesson = await memory(operations.TOOL_RATE, id=id, helpful=helpful)
    return f"Rated. Lesson id {lesson['id']}: helped {lesson['helpful']}, harmed {lesson['harmful']}."
