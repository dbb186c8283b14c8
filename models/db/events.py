"""Events that tell listeners in this process about commits. Events carry ids; listeners read the rows."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from enum import auto

from models.errors import NameEnum


class Topic(NameEnum):
    NOTES = auto()  # `ids` were saved, changed or erased
    LESSON_ADDED = auto()
    EXPERIENCE = auto()
    REFLECTIONS = auto()
    REFLECTION_DUE = auto()
    LIMITS = auto()
    SETTINGS = auto()
    KEYS = auto()
    AGENTS = auto()
    INDEXED = auto()  # the search index caught up with some writes


@dataclass(frozen=True)
class Event:
    """Without `agent_id` it may concern any agent."""

    topic: Topic
    agent_id: int | None = None
    ids: tuple[int, ...] = ()


Watcher = Callable[[Event], None]


class Events:
    def __init__(self) -> None:
        self.published = 0
        self._watchers: dict[int | None, set[Watcher]] = defaultdict(set)

    @contextmanager
    def watching(self, watcher: Watcher, agent_id: int | None = None) -> Iterator[None]:
        """Call `watcher`, which must not block, with each event of one agent or of all."""
        self._watchers[agent_id].add(watcher)
        try:
            yield
        finally:
            self._watchers[agent_id].discard(watcher)
            if not self._watchers[agent_id]:
                del self._watchers[agent_id]

    def publish(self, event: Event) -> None:
        self.published += 1
        for agent_id in list(self._watchers) if event.agent_id is None else (event.agent_id, None):
            for watcher in list(self._watchers.get(agent_id, ())):
                watcher(event)
