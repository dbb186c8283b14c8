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
    MESSAGES = auto()
    EXPERIENCE = auto()
    REFLECTIONS = auto()
    REFLECTION_DUE = auto()
    EXTRACTION_DUE = auto()  # messages may be free to claim
    PROMISE_DUE = auto()  # `ids` have become overdue
    DELIVERIES = auto()  # some were queued for webhooks
    LIMITS = auto()
    SETTINGS = auto()
    KEYS = auto()
    AGENTS = auto()
    INDEXED = auto()  # the search index caught up with some writes


@dataclass(frozen=True)
class Event:
    """Without `agent_id` it may concern any agent, and without `scope` any scope. What is shared has the scope ""."""

    topic: Topic
    agent_id: int | None = None
    ids: tuple[int, ...] = ()
    scope: str | None = None


Watcher = Callable[[Event], None]


class Events:
    def __init__(self) -> None:
        self.published = 0
        self._watchers: dict[int | None, dict[str | None, set[Watcher]]] = defaultdict(lambda: defaultdict(set))

    @contextmanager
    def watching(self, watcher: Watcher, agent_id: int | None = None, scope: str | None = None) -> Iterator[None]:
        """Call `watcher`, which must not block, with each event of one agent or of all.

        With `scope`, it is not called for the events of other named scopes.
        """
        by_scope = self._watchers[agent_id]
        by_scope[scope].add(watcher)
        try:
            yield
        finally:
            by_scope[scope].discard(watcher)
            if not by_scope[scope]:
                del by_scope[scope]
            if not by_scope:
                del self._watchers[agent_id]

    def publish(self, event: Event) -> None:
        self.published += 1
        for agent_id in list(self._watchers) if event.agent_id is None else (event.agent_id, None):
            by_scope = self._watchers.get(agent_id, {})
            for scope in (event.scope, None) if event.scope else list(by_scope):
                for watcher in list(by_scope.get(scope, ())):
                    watcher(event)
