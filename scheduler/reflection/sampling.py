"""Divides a prompt's character budget fairly among lists of lines that may not all fit."""

from collections import deque
from collections.abc import Awaitable, Callable, Sequence

# Returns the lines for some ids, in order, with each text truncated to a width.
Reader = Callable[[Sequence[int], int], Awaitable[dict[int, str]]]

BATCH_SIZE = 200
MAX_EXPANSIONS = 6
TRUNCATED = '…"'


def spread(ids: Sequence[int]) -> list[int]:
    """Orders ids as newest, middle, quarters and so on, so that any prefix samples the whole period evenly."""
    bits = len(ids).bit_length()
    return [ids[-1 - place] for place in sorted(range(len(ids)), key=lambda place: f"{place:0{bits}b}"[::-1])]


class Candidates:
    """Lines in order of priority. They are read in batches, since most may never be shown."""

    def __init__(self, read: Reader, ids: Sequence[int]) -> None:
        self.read = read
        self.lines: dict[int, str] = {}
        self.size = 0
        self._unread = list(ids)
        self._buffer: deque[tuple[int, str]] = deque()

    async def take(self, width: int, limit: float) -> int:
        """Show the next candidate if it costs at most `limit` characters. Returns the cost, or 0."""
        while self._unread and not self._buffer:
            self._buffer.extend((await self.read(self._unread[:BATCH_SIZE], width)).items())
            del self._unread[:BATCH_SIZE]
        if not self._buffer or (cost := len(self._buffer[0][1]) + 1) > limit:
            return 0
        id, line = self._buffer.popleft()
        self.lines[id] = line
        self.size += cost
        return cost


class Budget:
    def __init__(self, characters: int, width: int) -> None:
        self._remaining = characters
        self._width = width

    async def allocate(self, groups: Sequence[Candidates], fraction: float = 1) -> None:
        """Spends `fraction` of the remaining budget, always on the group that has used the least so far."""
        reserved = self._remaining * (1 - fraction)
        active = list(groups)
        while active:
            group = min(active, key=lambda group: group.size)
            if cost := await group.take(self._width, self._remaining - reserved):
                self._remaining -= cost
            else:
                active.remove(group)

    async def expand(self, groups: Sequence[Candidates]) -> None:
        """Divides the remaining budget among the truncated texts, in rounds, since some need less than their share."""
        for _ in range(MAX_EXPANSIONS):
            truncated = sum(line.count(TRUNCATED) for group in groups for line in group.lines.values())
            if not truncated or self._remaining < truncated:
                return
            # A quarter is held back, because escaping makes a text longer than its width.
            self._width += max(self._remaining * 3 // 4 // truncated, 1)
            for group in groups:
                ids = [id for id, line in group.lines.items() if TRUNCATED in line]
                for start in range(0, len(ids), BATCH_SIZE):
                    for id, line in (await group.read(ids[start : start + BATCH_SIZE], self._width)).items():
                        if (cost := len(line) - len(group.lines[id])) <= self._remaining:
                            group.lines[id] = line
                            self._remaining -= cost
