"""Lining a host's list of messages up with the stored ones, to tell what it adds and what it replaces.

Both are lists of digests, each of which starts with its role: `u`, `a` or `t`. The list may be a whole transcript, a
window on it, its start and its end, or only a new turn. In doubt a message is new and replaces nothing, because one
that is stored twice does less harm than one that is lost.
"""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

Digests = Sequence[str]
# For each message of the list that is already stored, its index among the stored ones.
Matches = dict[int, int]

# A run of this many equal messages is no coincidence.
CERTAIN = 4
# Of a digest that recurs, only this many of the nearest and of the last places are tried.
PLACES = 6
LONGEST_OVERLAP = 1_000
# A summary may come with the assistant's acknowledgement.
SUMMARY_MESSAGES = 2


class Change(NamedTuple):
    """The messages `new` of the list take the place of the stored `old`, just before the stored `before`."""

    new: list[int]
    old: list[int]
    before: int
    is_summary: bool = False


def turns(digests: Digests) -> int:
    return sum(digest[0] == "u" for digest in digests)


def last_question(digests: Digests) -> int:
    return next((index for index in reversed(range(len(digests))) if digests[index][0] == "u"), 0)


def by_content(stored: Digests, given: Digests, continues: bool) -> Matches:
    """Match messages that have no ids. `continues` says that both lists follow a message known to be the same."""
    places = defaultdict(list)
    for place, digest in enumerate(stored):
        places[digest].append(place)

    def runs(index: int, start: int, usual: int) -> Iterator[tuple[int, int]]:
        """The length and the place of each run of stored messages that the list repeats from `index` on."""
        found = places[given[index]]
        nearest = bisect_left(found, start)
        for place in {usual, *found[nearest : nearest + PLACES], *found[max(nearest, len(found) - PLACES) :]}:
            length, most = 0, min(len(given) - index, len(stored) - place)
            while length < most and given[index + length] == stored[place + length]:
                length += 1
            if length:
                yield length, place

    if given and not continues and given[: len(stored)] != stored:
        # A window starts with the last stored messages, and goes on.
        longest = max(runs(0, 0, 0), default=(0,))[0]
        for size in range(min(len(given) - 1, len(stored), LONGEST_OVERLAP), max(longest - 1, 0) // 2, -1):
            if given[:size] == stored[-size:]:
                return dict(enumerate(range(len(stored) - size, len(stored))))
        # One turn alone is new, unless the conversation has only one, of which this may be the whole transcript.
        if not turns(given[1:]) and (turns(stored) > 1 or len(given) == 1):
            return {}

    asked = list(accumulate((digest[0] == "u" for digest in stored), initial=0))
    question = last_question(given)
    matches: Matches = {}
    index = after = start = 0

    def is_convincing(length: int, place: int) -> bool:
        in_step, goes_on = place - start == index - after, index < question
        in_last_turn = place + length == len(stored) or asked[place + length] == asked[-1] > asked[place]
        if matches or continues:
            return (
                in_step
                or asked[place] == asked[start]
                or (goes_on and length > 1)
                or (in_last_turn and (goes_on or given[index][0] == "u"))
            )
        is_near = index <= SUMMARY_MESSAGES and len(stored) - place - length <= len(given)
        return index == place == 0 or length >= CERTAIN or (length > 1 and (in_step or is_near))

    while index < len(given):
        usual = start + index - after
        found = sorted(runs(index, start, usual), key=lambda run: (run[0], run[1] == usual, run[1]), reverse=True)
        if run := next((one for one in found if is_convincing(*one)), None):
            matches.update((index + step, run[1] + step) for step in range(run[0]))
            index, start = index + run[0], run[1] + run[0]
            after = index
        else:
            index += max(found[0][0] // 2, 1) if found else 1
    return matches


def changes(stored: Digests, given: Digests, matches: Matches, holes: Sequence[int], is_certain: bool) -> list[Change]:
    """What lies between the matches. `holes` counts the deleted messages around the stored ones, which stay deleted.

    Stored messages that the list merely lacks were trimmed, and stay. `is_certain` says that the matches are no
    coincidence, as when they are by id.
    """
    if not (matches or is_certain):
        return [Change(list(range(len(given))), [], len(stored))]
    anchors, kept, found = [(-1, -1)], set(matches.values()), []
    for index, place in sorted(matches.items()):
        anchors += [(index, place)] * (place > anchors[-1][1])
    for (last, last_place), (index, place) in pairwise([*anchors, (len(given), len(stored))]):
        if not (new := [one for one in range(last + 1, index) if one not in matches]):
            continue
        old = [one for one in range(last_place + 1, place) if one not in kept]
        slots = (slot for one in old for slot in [None] * min(holes[one], len(new)) + [one])
        pairs = list(zip(new, slots, strict=False))
        if (agree := [given[one][0] == stored[slot][0] for one, slot in pairs if slot is not None]) and all(agree):
            new = sorted(set(new).difference(one for one, slot in pairs if slot is None))
        if place == len(stored):
            # What precedes the list's last turn was deleted, if it fills the holes at the end exactly.
            if not old and bisect_left(new, last_question(given)) == holes[place]:
                new = new[holes[place] :]
            # An edit or a regeneration brings one turn, and begins with the same side as what it replaces.
            is_edit = is_certain or len(matches) >= CERTAIN or turns([given[one] for one in new]) < 2
            is_edit = is_edit and bool(old) and turns([given[new[0]]]) == turns([stored[old[0]]])
            found.append(Change(new, old * is_edit, place))
        elif last >= 0 or len(new) > holes[place]:  # Otherwise, a window starts among deleted messages.
            found.append(_between(stored, given, Change(new, old, place), holes[place]))
    return found


def _between(stored: Digests, given: Digests, gap: Change, holes: int) -> Change:
    """A gap that a match follows holds an edit, a summary of what was trimmed, or messages that are inserted."""
    spare = defaultdict(list)
    for place in gap.old:
        spare[stored[place]].append(place)
    new = [index for index in gap.new if not (spare[given[index]] and spare[given[index]].pop(0) >= 0)]
    old = sorted(place for places in spare.values() for place in places)
    now, was = "".join(given[index][0] for index in new), "".join(stored[place][0] for place in old)
    if now and was and (now == was or ((now[0], now[-1]) == (was[0], was[-1]) and "u" not in now[1:] + was[1:])):
        return Change(new, old, gap.before)
    is_summary = len(new) <= SUMMARY_MESSAGES and "u" in was and "t" not in now
    return Change(new[: max(len(new) - holes, 0)], [], gap.before, is_summary)
