"""Picking sentences that outlast their conversation: what users say of themselves, and what is to be done later."""

import re
from collections.abc import Iterator
from datetime import datetime, timedelta
from functools import lru_cache
from typing import NamedTuple

from search.text import cues, sentences
from search.text.dates import later_time

# Of a longer message only this much of each end is read. What lies between is mostly pasted.
EDGE = 600
# A time counts if it follows the undertaking, or opens the sentence within this many characters: "On Friday, I'll".
OPENING = 25
_NOT_SAID = re.compile(r'```.*?(?:```|\Z)|^>[^\n]*|["“][^"“”]{40,}["”]', re.DOTALL | re.MULTILINE)


class Standing(NamedTuple):
    """A message's standing sentences. `priority` is 0 without any, and higher the worse they are to forget."""

    sentences: tuple[str, ...]
    priority: int


class Undertaking(NamedTuple):
    sentence: str
    # A week after it is due.
    until: datetime


@lru_cache(maxsize=1024)
def standing(text: str, removed: str | None = None) -> Standing:
    """Find what a user says about themselves and about how to be treated. `removed` has a sentence on each line."""
    picked: dict[str, int] = {}
    priority = 0
    for sentence, lower in _own_sentences(text):
        if (asking := cues.ASKING.search(lower)) or lower.endswith("?"):
            end = asking.start() if asking and not cues.is_question(lower[: asking.start()]) else 0
            sentence, lower = sentence[:end], lower[:end]
        continues = priority and cues.REFERS_BACK.match(lower)
        if sentence in (removed or "").split("\n"):
            priority = 0
        elif (priority := _priority(lower)) or continues:
            picked[sentence] = priority
    return Standing(tuple(picked), max(picked.values(), default=0))


def undertakings(text: str, by_user: bool, said: datetime, removed: str | None = None) -> list[Undertaking]:
    """Find what the assistant says that it will do at a later time, or what the user asks to be reminded of."""
    cue, ends = cues.REMIND_ME if by_user else cues.UNDERTAKES, "\n".join(_ends(text)).lower()
    if not ("remind me" in ends if by_user else cue.search(ends) and not cues.LETTER.search(ends)):
        return []
    found = []
    for sentence, lower in _own_sentences(text):
        match = cue.search(lower)
        if match and (by_user or not lower.endswith("?")) and sentence not in (removed or "").split("\n"):
            due = later_time(sentence if match.start() <= OPENING else sentence[match.start() :], said)
            # "Remind me to call Ann" needs no time.
            if due or (by_user and match[1]):
                found.append(Undertaking(sentence, (due or said) + timedelta(weeks=1)))
    return found


def _priority(sentence: str) -> int:
    starts = [subject.start() for subject in cues.SUBJECT.finditer(sentence)]
    for position, cue in enumerate(cues.STANDING):
        if any(cue.match(sentence, start) for start in starts):
            return len(cues.STANDING) - position
    return 0


def _own_sentences(text: str) -> Iterator[tuple[str, str]]:
    """Yield each sentence that is neither code, a quotation nor a supposition, and its form for the cues."""
    ends = _ends(_NOT_SAID.sub("\n", text))
    # The cut leaves half a sentence at the inner side of each end.
    for part, whole in zip(ends, [slice(-1), slice(1, None)] if len(ends) > 1 else [slice(None)], strict=True):
        for start, end in sentences.spans(part)[whole]:
            if not cues.SUPPOSES.match(lower := part[start:end].lower().replace("’", "'")):
                yield part[start:end], lower


def _ends(text: str) -> list[str]:
    return [text] if len(text) <= 2 * EDGE else [text[:EDGE], text[-EDGE:]]
