"""The services of a running server, opened in order and closed in reverse."""

from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass

from cachetools import LRUCache

from api.server.config import Config
from api.server.metrics import Metrics
from api.server.quotas import ConcurrencyLimit, RateLimit, ReadSlots
from models.agents import keys
from models.agents.access import Access
from models.conversations import backlog
from models.db import reserve
from models.db.database import open_store
from models.db.outages import outage
from models.db.store import Clock, Store
from models.errors import Code, ServiceError
from models.reads.feeds import Feeds
from scheduler.attempt import AnyTask
from scheduler.extraction.task import ExtractionTask
from scheduler.reflection.task import ReflectionTask
from scheduler.ticker import Ticker
from scheduler.webhooks.dispatcher import Dispatcher
from scheduler.worker import ModelWorker
from search.engine import Engine
from search.index.client import Address, Meili, open_meili
from search.index.process import meilisearch_for


@dataclass(frozen=True)
class OperatorKey:
    # None in a worker, and if the key in the environment has been revoked.
    secret: str | None = None
    is_generated: bool = False


class Services:
    def __init__(self, config: Config, store: Store, meili: Meili, operator_key: OperatorKey) -> None:
        self.config, self.store, self.operator_key = config, store, operator_key
        self.engine = engine = Engine(store, config, meili)
        mask = config.mask_secrets
        tasks: list[AnyTask] = [ReflectionTask(engine, mask_secrets=mask), ExtractionTask(engine, mask_secrets=mask)]
        self.model_worker, self.dispatcher = ModelWorker(store, config, tasks), Dispatcher(store, config)
        self.ticker = Ticker(
            store, config.timing, self.model_worker, self.dispatcher, config.wakeups_per_tick, config.folder.database
        )
        self.feeds, self.metrics, self.read_slots = Feeds(self.store), Metrics(), ReadSlots()
        # The names of scopes and conversations, by table and id. No id is used twice.
        self.names = LRUCache[tuple[type, int], str](20_000)
        self.rate_limit = RateLimit(config.rate_limit, self.store.now)
        self.sockets = ConcurrencyLimit(config.max_sockets, "open websockets of a key (ELYSIUM_MAX_SOCKETS)")
        self.subscriptions = ConcurrencyLimit(
            config.max_subscriptions, "open subscriptions of a key (ELYSIUM_MAX_SUBSCRIPTIONS)"
        )

    async def authenticate(self, authorization: str | None) -> Access:
        """Check "Bearer KEY", or the bare key."""
        words = (authorization or "").split()
        if len(words) != 1 and (len(words) != 2 or words[0].lower() != "bearer"):
            message = "Send a key as `Authorization: Bearer KEY`. The operator's is operator.key in the data folder."
            raise ServiceError(Code.UNAUTHENTICATED, message)
        try:
            return Access(self.store, await keys.authenticate(self.store, words[-1]))
        except ServiceError:
            raise
        except Exception as error:
            raise outage(error) or error from None


@asynccontextmanager
async def open_installation(config: Config, clock: Clock) -> AsyncIterator[tuple[Store, OperatorKey]]:
    """What a server does once, however many workers it has: take its locks, migrate, and set up the operator's key."""
    folder = config.folder
    folder.create()
    reserve.release_for_start(folder.database)
    async with AsyncExitStack() as stack:
        # Replicas store only the operator key in the folder, so they may share it without a lock.
        if not (config.database_url and config.meili_url):
            stack.enter_context(folder.locked())
        location = config.database_url.get_secret_value() if config.database_url else folder.database
        store = await stack.enter_async_context(open_store(location, clock, alone=not config.meili_url))
        configured_key = config.operator_key.get_secret_value() if config.operator_key else None
        stored_key = None if configured_key else folder.read(folder.key_file)
        if key := await keys.bootstrap(store, configured_key, stored_key):
            folder.write(folder.key_file, key)
        await backlog.hold_if_model_is_new(store, config.reflects)
        yield store, OperatorKey(key, is_generated=key not in (configured_key, stored_key))


@asynccontextmanager
async def open_services(config: Config, clock: Clock, parent: Address | None = None) -> AsyncIterator[Services]:
    async with AsyncExitStack() as stack:
        enter = stack.enter_async_context
        if parent and config.database_url:
            key = OperatorKey()
            store = await enter(open_store(config.database_url.get_secret_value(), clock, alone=None))
        else:
            store, key = await enter(open_installation(config, clock))
        meili = await enter(open_meili(parent) if parent else meilisearch_for(config, config.data_dir))
        services = Services(config, store, meili, key)
        for part in (services.engine, services.model_worker, services.dispatcher):
            await enter(part.working())
        await enter(services.ticker.running(config.tick_seconds))
        yield services
