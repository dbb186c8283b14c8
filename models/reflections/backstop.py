"""The backstop that keeps a reflection's lesson about one user from being shared with the others.

A name or an identifier *identifies* the scopes from which the reflection saw it, if those are one or two and it saw it
in nothing shared. A lesson that identifies one scope belongs to it. One that identifies several loses those sentences.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from models.db import ids
from models.db.store import AgentTransaction
from models.notes.saving import Draft
from models.plumbing.pacing import offload
from models.reflections import names, period
from models.reflections.names import Word
from models.reflections.period import Seen
from models.reflections.sentences import sentences
from models.tables.notes import Note
from models.tables.reflections import Reflection, StudiedScope

MAX_SCOPES = 2
_PRONOUN = re.compile(r"\b(?:he|him|his|she|hers?)\b", re.IGNORECASE)

# A word in lower case, and whether it is written with a capital.
Spelling = tuple[str, bool]


class Placed(NamedTuple):
    lesson: Draft
    scope_id: int


async def place(tx: AgentTransaction, reflection: Reflection, lessons: Sequence[Draft]) -> list[Placed]:
    """Give each lesson its scope, and drop those of which nothing is left. A scope that the caller named is kept."""
    if not await StudiedScope.exists(reflection_id=reflection.id):
        return [Placed(lesson, tx.scope_id) for lesson in lessons]
    cited = [ids.parse(id) or 0 for lesson in lessons for id in lesson.evidence]
    seen = await period.seen(tx.store, reflection, cited)
    owners = await offload(identified, [lesson.text for lesson in lessons], seen)
    placed = []
    for lesson in lessons:
        # A lesson of the book that is repeated word for word stays where it is.
        same = sorted(item.scope_id for item in seen if item.is_lesson and item.text == lesson.text)
        scope_ids = set(same[:1]) or _scopes(lesson.text, owners)
        if tx.scope_id == tx.agent.unscoped_id and len(scope_ids) == 1:
            [scope_id] = scope_ids
        else:
            scope_id = tx.scope_id
            if scope_ids - {scope_id}:
                lesson = replace(lesson, text="".join(_sentences_for(scope_id, lesson.text, owners)).strip())
        if lesson.text:
            placed.append(Placed(await _superseding_within(tx, lesson, scope_id), scope_id))
    return placed


def identified(lessons: Sequence[str], seen: Sequence[Seen]) -> dict[Spelling, set[int]]:
    """The scopes that each word of the lessons identifies, for the words that identify any."""
    written = {word for lesson in lessons for word in names.words(lesson) if not names.is_calendar_word(word.text)}
    wanted = frozenset(word.text for word in written)
    sightings: dict[str, dict[Word, set[int]]] = defaultdict(lambda: defaultdict(set))
    for item in seen:
        for word in names.words(item.text, wanted):
            sightings[word.text][word].add(item.scope_id)
    found: dict[Spelling, set[int]] = defaultdict(set)
    for word in written:
        found[word.text, word.capitalised].update(*_as_name(word, sightings[word.text]))
    return {word: scopes for word, scopes in found.items() if 0 < len(scopes) <= MAX_SCOPES and min(scopes) > 0}


def _as_name(word: Word, sightings: Mapping[Word, set[int]]) -> Iterator[set[int]]:
    """If a lesson uses the word as a name or an identifier, the scopes in which it is one."""
    capitalised = [one for one in (word, *sightings) if one.capitalised]
    if names.is_identifier(word.text) or (sightings and capitalised and not names.is_ordinary(word.text)):
        yield from sightings.values()
    elif sightings and word.capitalised:
        with_capital = {id for one, scopes in sightings.items() if one.capitalised for id in scopes}
        # At the start of a sentence "Delivery" is an ordinary word, unless it is only ever seen where it is a name.
        only_there = all(scopes <= with_capital for scopes in sightings.values())
        seen_as_name = only_there and any(one.mid_sentence for one in capitalised)
        if word.mid_sentence or seen_as_name or names.is_proper(word.text):
            yield with_capital


def _scopes(text: str, owners: Mapping[Spelling, set[int]]) -> set[int]:
    return {scope_id for word in names.words(text) for scope_id in owners.get((word.text, word.capitalised), ())}


def _sentences_for(scope_id: int, text: str, owners: Mapping[Spelling, set[int]]) -> Iterator[str]:
    """Those that identify no other scope. One with "he" or "she" goes with the sentence before it."""
    dropped = False
    for sentence in sentences(text):
        dropped = bool(_scopes(sentence, owners) - {scope_id} or (dropped and _PRONOUN.search(sentence)))
        if not dropped:
            yield sentence


async def _superseding_within(tx: AgentTransaction, lesson: Draft, scope_id: int) -> Draft:
    """The author does not know where the lesson will go, so naming a lesson of another scope is no error."""
    older = await ids.named(Note, lesson.supersedes, "supersedes", lambda note: note.agent_id == tx.agent.id)
    return replace(lesson, supersedes=[id for id, note in older.items() if note.scope_id == scope_id])
