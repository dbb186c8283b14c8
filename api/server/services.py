"""The services of a running server, opened in order and closed in reverse."""

from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass

from api.server.config import Config
from api.server.folder import Folder
from api.server.metrics import Metrics
from api.server.parent import Parent
from api.server.quotas import ConcurrencyLimit, RateLimit, ReadSlots
from models.agents import keys
from models.conversations import backlog
from models.db.database import open_store
from models.db.store import Clock, Store
from models.reads.feeds import Feeds
from scheduler.extraction.task import ExtractionTask
from scheduler.reflection.task import ReflectionTask
from scheduler.ticker import Ticker
from scheduler.webhooks.dispatcher import Dispatcher
from scheduler.worker import AnyTask, ModelWorker
from search.engine import Engine, open_engine


@dataclass(frozen=True)
class OperatorKey:
    # None if the key in the environment has been revoked.
    secret: str | None = None
    is_new: bool = False


@dataclass(frozen=True)
class Services:
    config: Config
    store: Store
    engine: Engine
    model_worker: ModelWorker
    dispatcher: Dispatcher
    ticker: Ticker
    feeds: Feeds
    metrics: Metrics
    rate_limit: RateLimit
    read_slots: ReadSlots
    sockets: ConcurrencyLimit
    subscriptions: ConcurrencyLimit
    # A worker does not know it.
    operator_key: OperatorKey


@asynccontextmanager
async def open_installation(config: Config, clock: Clock) -> AsyncIterator[tuple[Store, OperatorKey]]:
    """What a server does once, however many workers it has: take its locks, migrate, and set up the operator's key."""
    folder = Folder(config.data_dir)
    folder.create()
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
        yield store, OperatorKey(key, is_new=key != stored_key)


@asynccontextmanager
async def open_services(config: Config, clock: Clock, parent: Parent | None = None) -> AsyncIterator[Services]:
    async with AsyncExitStack() as stack:
        if parent and config.database_url:
            url, key = config.database_url.get_secret_value(), OperatorKey()
            store = await stack.enter_async_context(open_store(url, clock, alone=None))
        else:
            store, key = await stack.enter_async_context(open_installation(config, clock))
        meili = parent.meilisearch() if parent and parent.meili_url else None
        engine = await stack.enter_async_context(open_engine(store, config, config.data_dir, meili))
        tasks: list[AnyTask] = [ReflectionTask(engine), ExtractionTask(engine, mask_secrets=config.mask_secrets)]
        worker = await stack.enter_async_context(ModelWorker(store, config, tasks).working())
        dispatcher = await stack.enter_async_context(Dispatcher(store, config).working())
        ticker = Ticker(
            store, config.timing, worker, dispatcher, config.wakeups_per_tick, Folder(config.data_dir).database
        )
        await stack.enter_async_context(ticker.running(config.tick_seconds))
        yield Services(
            config=config,
            store=store,
            engine=engine,
            model_worker=worker,
            dispatcher=dispatcher,
            ticker=ticker,
            feeds=Feeds(store),
            metrics=Metrics(),
            rate_limit=RateLimit(config.rate_limit, clock),
            read_slots=ReadSlots(),
            sockets=ConcurrencyLimit(config.max_sockets, "open websockets of a key (ELYSIUM_MAX_SOCKETS)"),
            subscriptions=ConcurrencyLimit(
                config.max_subscriptions, "open subscriptions of a key (ELYSIUM_MAX_SUBSCRIPTIONS)"
            ),
            operator_key=key,
        )
