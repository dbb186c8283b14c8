"""Sharing a prompt's room fairly among lists of lines that may not all fit."""

from collections import deque
from collections.abc import Awaitable, Callable, Sequence

# The lines for some ids, in their order, with each text cut to a width.
Reader = Callable[[Sequence[int], int], Awaitable[dict[int, str]]]

CHUNK = 200
WIDENINGS = 6
CUT = '…"'


def spread(ids: Sequence[int]) -> list[int]:
    """The newest, then the middle, then the quarters and so on: wherever room ends, the whole period is covered."""
    bits = len(ids).bit_length()
    return [ids[-1 - place] for place in sorted(range(len(ids)), key=lambda place: f"{place:0{bits}b}"[::-1])]


class Pool:
    """Candidates in their order of merit. They are read a few at a time, since most may never be shown."""

    def __init__(self, read: Reader, ids: Sequence[int]) -> None:
        self.read = read
        self.lines: dict[int, str] = {}
        self.size = 0
        self._unread = list(ids)
        self._waiting: deque[tuple[int, str]] = deque()

    async def take(self, width: int, within: float) -> int:
        """Show the next candidate if it costs at most `within` characters. Returns the cost, or 0."""
        while self._unread and not self._waiting:
            self._waiting.extend((await self.read(self._unread[:CHUNK], width)).items())
            del self._unread[:CHUNK]
        if not self._waiting or (cost := len(self._waiting[0][1]) + 1) > within:
            return 0
        id, line = self._waiting.popleft()
        self.lines[id] = line
        self.size += cost
        return cost


class Room:
    def __init__(self, characters: int, width: int) -> None:
        self._left = characters
        self._width = width

    async def share(self, pools: Sequence[Pool], part: float = 1) -> None:
        """Give out `part` of what is left, always to the pool that has had least, so that none crowds out another."""
        kept = self._left * (1 - part)
        wanting = list(pools)
        while wanting:
            pool = min(wanting, key=lambda pool: pool.size)
            if cost := await pool.take(self._width, self._left - kept):
                self._left -= cost
            else:
                wanting.remove(pool)

    async def widen(self, pools: Sequence[Pool]) -> None:
        """Share what is left equally among the texts that were cut, and again what the shorter ones did not need."""
        for _ in range(WIDENINGS):
            cuts = sum(line.count(CUT) for pool in pools for line in pool.lines.values())
            if not cuts or self._left < cuts:
                return
            # Escapes make a text longer than its width, so a step leaves them some room.
            self._width += max(self._left * 3 // 4 // cuts, 1)
            for pool in pools:
                ids = [id for id, line in pool.lines.items() if CUT in line]
                for start in range(0, len(ids), CHUNK):
                    for id, line in (await pool.read(ids[start : start + CHUNK], self._width)).items():
                        if (cost := len(line) - len(pool.lines[id])) <= self._left:
                            pool.lines[id] = line
                            self._left -= cost
