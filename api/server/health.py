"""The health report behind `/health`, the `health` query and `/metrics`."""

import asyncio
from dataclasses import dataclass, replace
from datetime import timedelta
from importlib.metadata import version

from api.server.services import Services
from models.db.outages import DISK_FULL, outage
from models.plumbing.health import ComponentHealth
from search.engine import SearchHealth

CHECK_SECONDS = 5
CLEANING_SECONDS = 10


@dataclass(frozen=True, kw_only=True)
class Health(SearchHealth):
    ready: bool
    database: ComponentHealth
    llm: ComponentHealth
    version: str = version("elysium-memory")


async def check(services: Services) -> Health:
    database = ComponentHealth("ok", "PostgreSQL" if services.store.cluster else "SQLite")
    try:
        async with asyncio.timeout(CHECK_SECONDS):
            await services.store.sql("SELECT 1")
            if await services.store.disk_is_full():
                database = ComponentHealth("down", DISK_FULL)
        search = await services.engine.health()
    except Exception as error:
        if not (cause := outage(error)):
            raise
        unknown = ComponentHealth("down", "Unknown while the database is out of reach.")
        database, search = ComponentHealth("down", str(cause)), SearchHealth(unknown, unknown, unknown, 0, 0, False)
    # The index and the database are cleaned apart, and the later counts.
    if due := services.store.erased_traces_removed_at():
        due += timedelta(seconds=services.config.tick_seconds + CLEANING_SECONDS)
        search = replace(search, clean_by=max(due, search.clean_by or due))
    return Health(**vars(search), ready=database.state == "ok", database=database, llm=services.model_worker.health())
