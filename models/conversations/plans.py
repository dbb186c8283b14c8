"""Working out what a transcript changes in a conversation, while reading as few of its messages as will do."""

import math
import zlib
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from models.conversations import alignment, digests
from models.conversations.alignment import Change, turns
from models.conversations.digests import CONTENT, TEXT
from models.db.store import Store
from models.plumbing.pacing import offload, paced
from models.tables.conversations import Conversation

CHECKPOINTS = 4
# A shorter start could be that of another window, by coincidence.
LONG_CHECKPOINT = 100
# At first, only the conversation's opening is read, and this many more of its last messages than the list has.
OPENING, MARGIN = 20, 50
_SELECT = """SELECT id, position, replaced, role, listed_as, external_id, CASE WHEN listed_as IS NULL THEN text END
    FROM message WHERE conversation_id = ? AND position > ? ORDER BY position {0}, id {0} LIMIT {1:d}"""


class Checkpoint(NamedTuple):
    """The first `size` messages of a transcript with this checksum are stored, up to `position`."""

    size: int = 0
    checksum: int = 0
    position: float = 0


class Row(NamedTuple):
    id: int
    position: float
    digest: str
    id_digest: str


@dataclass
class Plan:
    """The indexes in `matches` and `changes` are those of `rows`, and of the list after the last of `checkpoints`."""

    checkpoints: list[Checkpoint]
    rows: list[Row] = field(default_factory=list)
    # How many deleted messages came just before each row, and then how many follow the last.
    holes: list[int] = field(default_factory=list)
    matches: alignment.Matches = field(default_factory=dict)
    changes: list[Change] = field(default_factory=list)


def checkpoint(listed: Sequence[str], position: float) -> Checkpoint:
    return Checkpoint(len(listed), zlib.crc32(" ".join(listed).encode()), position)


async def make(
    store: Store, conversation: Conversation | None, known: Sequence[Checkpoint], given: list[str], new: int
) -> Plan:
    """Plan for a list, `given` as the digests of all but its system messages. From the index `new` on they are new."""
    if not conversation or not new:
        return Plan([Checkpoint()], changes=[Change(list(range(len(given))), [], 0)])
    plan = Plan(_passed(known, given, new))
    start = plan.checkpoints[-1]
    if start.size == len(given):
        return plan
    limit = len(given) - start.size + MARGIN
    plan.rows, plan.holes = await _read(store, conversation, start.position, limit)
    if plan.rows and 0 < start.size < LONG_CHECKPOINT:
        return await make(store, conversation, [], given, new)
    await _align(plan, given[start.size :], new - start.size)
    # What was left unread matters if it would be withdrawn, or if several turns were not found.
    is_cut = any(not row.id for row in plan.rows)
    added = [given[start.size + index] for change in plan.changes for index in change.new if not change.is_summary]
    if is_cut and (turns(added) > 1 or any(not plan.rows[place].id for one in plan.changes for place in one.old)):
        plan.rows, plan.holes = await _read(store, conversation, start.position, 2**62)
        await _align(plan, given[start.size :], new - start.size)
    return plan


def _passed(known: Sequence[Checkpoint], given: list[str], new: int) -> list[Checkpoint]:
    """The checkpoints up to the last that the list starts with. That spares reading what it repeats."""
    turn = given[max((index for index in range(-min(len(given), MARGIN), 0) if given[index][0] == "u"), default=0) :]
    # One turn, or a window full of copies of it, is the same again if the user repeats it.
    may_recur = len(given[0]) == CONTENT and given[: len(turn)] == turn and given[len(turn) :] == given[: -len(turn)]
    for count in range(len(known), 0, -1):
        one = known[count - 1]
        is_usable = one.size >= LONG_CHECKPOINT or (count == len(known) and not (may_recur and one.size == len(given)))
        if is_usable and one.size <= new and checkpoint(given[: one.size], one.position) == one:
            return list(known[:count])
    return [Checkpoint()]


async def _read(store: Store, conversation: Conversation, after: float, limit: int) -> tuple[list[Row], list[int]]:
    """The spoken messages and tools' results that the host may have. A row without an id stands for those left out."""
    found = (await store.sql(_SELECT.format("DESC", limit + OPENING), conversation.id, float(after)))[::-1]
    parts = [found]
    if len(found) == limit + OPENING:
        opening = await store.sql(_SELECT.format("ASC", OPENING), conversation.id, float(after))
        first_ids = {row[0] for row in opening}
        parts = [opening, [row for row in found if row[0] not in first_ids]]
    rows, holes, gone = [], [], 0
    for part in parts:
        if part is not parts[0] and len(part) == len(found):
            rows.append(Row(0, after := part[0][1], "u" + "-" * CONTENT, "-"))
            holes.append(0)
        async for id, position, replaced, role, digest, external_id, text in paced(part):
            gone, after = gone + max(math.ceil(position) - math.floor(after) - 1, 0), position
            if not replaced and (digest := digest or digests.of_text(role, text))[0] != "s":
                rows.append(Row(id, position, digest, digests.of_id(external_id)))
                holes.append(gone)
                gone = 0
    return rows, [*holes, gone + conversation.last_position - math.floor(after)]


async def _align(plan: Plan, given: list[str], new: int) -> None:
    is_long = len(plan.rows) + len(given) > 1_000
    plan.matches, plan.changes = await offload(_aligned, plan, given, new) if is_long else _aligned(plan, given, new)


def _aligned(plan: Plan, given: list[str], new: int) -> tuple[alignment.Matches, list[Change]]:
    rows, continues = plan.rows, plan.checkpoints[-1].size > 0
    texts = {one[:TEXT] for one in given}
    named = [row.digest.partition(" ") for row in rows]
    held = [other + one[TEXT:] if other in texts and one[:TEXT] not in texts else one for one, _, other in named]
    # Of a message that came in no transcript, only the role and the text are known.
    width = min([CONTENT, *map(len, held)])
    stored = [digest[:width] for digest in held]
    sent = [one[:width] if index < new else one[0] for index, one in enumerate(given)]
    places = {row.id_digest: place for place, row in enumerate(rows) if row.id_digest}
    by_id = {index: places[one[CONTENT:]] for index, one in enumerate(given[:new]) if one[CONTENT:] in places}
    matches = by_id or alignment.by_content(stored, sent, continues)
    # Some hosts make new ids for a whole transcript each time. Otherwise, a new id is a new message.
    if not by_id and len(given[0]) > CONTENT and not (turns(sent) > 1 and matches.get(0) == 0):
        matches = {}
    changes = alignment.changes(stored, sent, matches, plan.holes, continues or bool(by_id))
    for index, place in by_id.items():
        if not given[index].startswith(held[place][:CONTENT]):
            changes.append(Change([index], [place], place + 1))
    changes = sorted((one for one in changes if one.new), key=lambda one: one.new[0])
    # If the user's last message was edited, the list ends where the conversation now does.
    last = changes[-1] if changes else None
    if last and last.old and last.before < len(rows) and (continues or last.new[0]):
        is_last_question = sent[last.new[0]][0] == "u" and turns(sent[last.new[0] :]) == 1
        last.old.extend(range(max(matches.values()) + 1, len(rows)) if is_last_question else ())
    return matches, changes
