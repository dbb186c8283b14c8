"""The context that resolvers receive."""

from collections.abc import Awaitable, Callable, Hashable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, TypeVar
from zoneinfo import ZoneInfo

import strawberry
from graphql import DocumentNode
from starlette.websockets import WebSocket
from strawberry.dataloader import DataLoader

from api.server.services import Services
from models.agents import timing
from models.agents.access import Access
from models.agents.timing import Timing
from models.db import ids
from models.errors import not_found
from models.tables.agents import Agent, Row, Scope, Scoped
from models.tables.conversations import Conversation
from models.tables.notes import NoteVersion

T = TypeVar("T")
R = TypeVar("R", bound=Row)
# SQLite joins at most 500 queries into one.
PARENTS_PER_QUERY = 500


@dataclass
class Caller:
    """One HTTP request or one websocket connection. Pass it to the schema as the context value."""

    services: Services
    authorization: str | None
    socket: WebSocket | None = None
    connection_params: dict[str, Any] | None = None
    # An HTTP request's `extensions`, or a websocket's parameters. Their `scope` confines every operation.
    extensions: Mapping[str, object] = field(default_factory=dict)
    cleanup: ExitStack = field(default_factory=ExitStack)
    _admitted: Access | None = field(default=None, init=False)

    async def admit(self) -> Access:
        """Checks the key and the rate limit: once for an HTTP request, and for every operation on a websocket."""
        if not (access := self._admitted):
            access = await self.services.authenticate(self.authorization)
            self.services.rate_limit.consume(access.key.id)
            if self.socket is None:
                self._admitted = access
        return access.within(self.extensions["scope"]) if "scope" in self.extensions else access


class Context:
    """One operation. Nothing that can change is cached, so a later field or event never shows an earlier state."""

    def __init__(self, services: Services, access: Access, document: DocumentNode) -> None:
        self.services = services
        self.store, self.engine, self.feeds = services.store, services.engine, services.feeds
        self.mask_secrets = services.config.mask_secrets
        self.access = access
        self.document = document
        self.read_slot = services.read_slots.of(access.key.id)
        # The scope that each root field was called with, by its name in the answer.
        self.root_scopes: dict[str | int, str] = {}
        self._now: datetime | None = None
        self._loaders: dict[Hashable, DataLoader[int, Any]] = {}

    @property
    def now(self) -> datetime:
        """The time is fixed for a whole response, so that its scores and recencies agree exactly."""
        self._now = self._now or self.store.now()
        return self._now

    def reset_clock(self) -> None:
        self._now = None

    def load(self, read: Callable[..., Awaitable[Sequence[T]]], id: int, *leading: Any, **options: Any) -> Awaitable[T]:
        """Batch the ids that sibling fields ask for into one call of `read(*leading, ids, **options)`."""
        name = (read, leading, *options.items())
        if name not in self._loaders:

            async def distinct(wanted: list[int]) -> list[T]:
                unique = list(dict.fromkeys(wanted))
                found: list[T] = []
                for start in range(0, len(unique), PARENTS_PER_QUERY):
                    found += await read(*leading, unique[start : start + PARENTS_PER_QUERY], **options)
                by_id = dict(zip(unique, found, strict=True))
                return [by_id[id] for id in wanted]

            self._loaders[name] = DataLoader(distinct, cache=False)
        return self._loaders[name].load(id)

    async def row(self, table: type[R], id: int | None) -> R | None:
        return None if id is None else await self.load(_rows, id, table)

    async def agent(self, id: int) -> Agent:
        if agent := await self.row(Agent, id):
            return agent
        raise not_found("agent", "agent")

    def name(self, table: type[Scope | Conversation], id: int) -> str | Awaitable[str]:
        """Return a row's name, which never changes. A cached one is not awaited, which spares each row a task."""

        async def read() -> str:
            if not (row := await self.row(table, id)):
                return ""
            self.services.names[table, id] = row.name
            return row.name

        return self.services.names.get((table, id)) or read()

    async def zone(self, row: Scoped | NoteVersion) -> ZoneInfo:
        scope = await self.row(Scope, row.scope_id) if row.scope_id > 0 else None
        return (await self.agent(row.agent_id)).zone_or(scope.time_zone if scope else None)

    async def server_timing(self) -> Timing:
        return await self.load(_server_timing, 0, self.services.config.timing)


async def _rows(table: type[R], wanted: list[int]) -> list[R | None]:
    return list(map((await ids.found(table, wanted)).get, wanted))


async def _server_timing(environment: Timing, _: list[int]) -> list[Timing]:
    return [await timing.of_server(environment)]


Info = strawberry.Info[Context, None]
