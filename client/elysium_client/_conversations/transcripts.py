"""Telling which messages of a list are new, when they have no ids.

A message's id is its position in the transcript and the digest of its content. A list may be the whole transcript, a
window on its end, or only new turns, so where it starts is found from the ids that are stored. In doubt, it is new:
a message that is stored twice does less harm than one that is lost.

A system message has no position, because hosts rewrite theirs from turn to turn. It is stored once for each text.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import count

from elysium_client._conversations.shapes import Entry

_DERIVED = re.compile(r"(\d+):[0-9a-f]{16}")
_SYSTEM = "system:"


@dataclass(frozen=True)
class Stored:
    """The external ids at both ends of a conversation, the oldest first, and how many messages it has."""

    opening: Sequence[str | None]
    ending: Sequence[str | None]
    total: int


def has_own_ids(entries: Sequence[Entry]) -> bool:
    """The ids of a provider's replies are not used alone, as a reply often returns without its id in the next turn."""
    own = [entry.own_id for entry in entries if entry.role != "SYSTEM"]
    return all(own) and len(set(own)) == len(own)


def ids(entries: Sequence[Entry], start: int = 0) -> list[str]:
    own, positions = has_own_ids(entries), count(start)

    def external_id(entry: Entry) -> str:
        if own and entry.own_id:
            return entry.own_id
        return _SYSTEM + entry.digest if entry.role == "SYSTEM" else f"{next(positions)}:{entry.digest}"

    return [external_id(entry) for entry in entries]


def unsent(entries: Sequence[Entry], stored: Stored) -> dict[int, str]:
    """The id of each entry that may be new, by its index."""
    known = set(stored.ending)
    positions = {id: position for id in _spoken(stored.ending) if (position := _position(id)) is not None}
    all_ids = ids(entries, _start([entry for entry in entries if entry.role != "SYSTEM"], stored, positions))
    reached, taken = max(positions.get(id, -1) for id in all_ids), set(positions.values())

    def is_new(id: str) -> bool:
        # Before a message that is stored, an empty position is that of an erased message, which is to stay erased.
        position = _position(id)
        return id not in known and (position is None or position > reached or position in taken)

    return {index: id for index, id in enumerate(all_ids) if is_new(id)}


def _start(spoken: Sequence[Entry], stored: Stored, positions: Mapping[str, int]) -> int:
    """The position of the list's first message."""
    whole, last = ids(spoken), next(reversed(_spoken(stored.ending)), "")
    opens_alike = len(whole) > 1 and whole[:2] == _spoken(stored.opening)[:2]
    has_many_turns = sum(entry.role == "USER" for entry in spoken) > 1
    if last in whole and (opens_alike or has_many_turns):
        return 0
    if starts := _window_starts(spoken, positions, last):
        return max(starts, key=lambda start: sum(id in positions for id in ids(spoken, start)))
    if opens_alike and has_many_turns:
        return 0  # The transcript was edited, or a reply was generated again.
    return max(positions.values(), default=-1 if len(stored.ending) == stored.total else stored.total) + 1


def _window_starts(spoken: Sequence[Entry], positions: Mapping[str, int], last: str) -> list[int]:
    """Where the list could start, if it holds the last stored message after the one before that, and goes on."""
    at = positions.get(last, -1)
    return [
        at - index
        for index, entry in enumerate(spoken[: min(at + 1, len(spoken) - 1)])
        if last == f"{at}:{entry.digest}" and (index == 0 or f"{at - 1}:{spoken[index - 1].digest}" in positions)
    ]


def _spoken(external_ids: Sequence[str | None]) -> list[str]:
    return [id or "" for id in external_ids if not (id or "").startswith(_SYSTEM)]


def _position(external_id: str) -> int | None:
    return int(found[1]) if (found := _DERIVED.fullmatch(external_id)) else None
