"""The health report behind `/health`, the `health` query and `/metrics`."""

import asyncio
from dataclasses import dataclass
from importlib.metadata import version

from api.server.services import Services
from models.db.outages import DISK_FULL, outage
from models.plumbing.health import ComponentHealth

VERSION = version("elysium-memory")
CHECK_SECONDS = 5


@dataclass(frozen=True)
class Health:
    version: str
    ready: bool
    settled: bool
    database: ComponentHealth
    index: ComponentHealth
    embedding: ComponentHealth
    reranker: ComponentHealth
    llm: ComponentHealth
    index_lag: int
    embedding_lag: int


async def check(services: Services) -> Health:
    llm = services.model_worker.health()
    try:
        async with asyncio.timeout(CHECK_SECONDS):
            await services.store.sql("SELECT 1")
            disk_full = await services.store.disk_is_full()
        search = await services.engine.health()
    except Exception as error:
        if not (cause := outage(error)):
            raise
        unknown = ComponentHealth("down", "Unknown while the database is out of reach.")
        return Health(VERSION, False, False, ComponentHealth("down", str(cause)), unknown, unknown, unknown, llm, 0, 0)
    database = ComponentHealth("ok", "PostgreSQL" if services.store.cluster else "SQLite")
    return Health(
        VERSION,
        not disk_full,
        search.settled,
        ComponentHealth("down", DISK_FULL) if disk_full else database,
        search.index,
        search.embedding,
        search.reranker,
        llm,
        search.index_lag,
        search.embedding_lag,
    )
