"""A lesson's track record: how often it was shown as a match, and how those thoughts ended.

The counts are columns of the lesson and last as long as it does. Which thought was shown which lesson is kept only for
`RETENTION`, so that storage does not grow with the years.
"""

from collections import defaultdict
from collections.abc import Collection
from datetime import datetime, timedelta

from models.db import ids
from models.db.store import AgentTransaction
from models.notes import storage
from models.tables.notes import Note, Showing
from models.tables.reflections import Experience

RETENTION = timedelta(days=90)


async def record_shown(
    tx: AgentTransaction, thought: Experience, matches: Collection[int], closest: Collection[int]
) -> None:
    """Count the lessons as shown to a new thought. Those that were just erased are passed over."""
    if tx.by_bound_key or not matches:
        return
    lessons = f"id IN ({ids.sql_list(matches)})"
    query = f"""INSERT INTO showing (thought_id, note_id, shown_at, is_incidental)
        SELECT thought.id, note.id, thought.created_at, note.id NOT IN ({ids.sql_list([0, *closest])})
        FROM experience AS thought CROSS JOIN note WHERE thought.id = ? AND note.{lessons}"""
    await tx.store.sql(query, thought.id)
    await tx.store.sql(f"UPDATE note SET shown = shown + 1, last_shown_at = ? WHERE {lessons}", tx.now)


async def credit(tx: AgentTransaction, settled: Experience) -> None:
    """Credit a thought's lessons with its outcome, or that of an experience which names it. The last one counts."""
    if tx.by_bound_key:
        return
    outcome, thought_id = settled.outcome, settled.thought_id or settled.id
    showings = await tx.store.rows(Showing, "SELECT * FROM showing WHERE thought_id = ?", thought_id)
    # Without an outcome, an experience can only take back the credit that it gave itself.
    showings = [one for one in showings if outcome is not None or one.credited_by == settled.id]
    if not showings:
        return
    lessons = await ids.found(Note, (one.note_id for one in showings))
    corrected = [one for one in showings if one.succeeded != outcome]
    for showing in corrected:
        await _take_back(showing, lessons[showing.note_id])
        _give(showing, lessons[showing.note_id], outcome, tx.now)
    for showing in showings:
        showing.credited_by = settled.id
        await showing.save()
    await storage.write_notes(tx, [lessons[one.note_id] for one in corrected], is_edit=False)


async def shown_to(thought_ids: Collection[int]) -> dict[int, list[int]]:
    """The ids of the lessons that were shown to each of these thoughts."""
    found = defaultdict(list)
    for showing in await Showing.filter(thought_id__in=thought_ids).order_by("id"):
        found[showing.thought_id].append(showing.note_id)
    return found


def _give(showing: Showing, lesson: Note, outcome: bool | None, now: datetime) -> None:
    showing.update_from_dict({"succeeded": outcome, "reinforced_from": None, "reinforced_to": None})
    if outcome:
        lesson.succeeded += 1
        lesson.incidental += showing.is_incidental
    elif outcome is not None:
        lesson.failed += 1
    if outcome and not showing.is_incidental:
        showing.reinforced_from, showing.reinforced_to, lesson.reinforced_at = lesson.reinforced_at, now, now


async def _take_back(showing: Showing, lesson: Note) -> None:
    if showing.succeeded:
        lesson.succeeded -= 1
        lesson.incidental -= showing.is_incidental
    elif showing.succeeded is not None:
        lesson.failed -= 1
    if showing.reinforced_from:
        # The next success, if there was one, now counts as having followed the one before this.
        later = Showing.filter(note_id=lesson.id, reinforced_from=showing.reinforced_to).exclude(id=showing.id)
        if successor := await later.first():
            await Showing.filter(id=successor.id).update(reinforced_from=showing.reinforced_from)
        elif lesson.reinforced_at == showing.reinforced_to:
            lesson.reinforced_at = showing.reinforced_from
