"""Reading and changing the settings, and reading the health report."""

from datetime import datetime
from typing import Annotated

from api.schema.context import Info
from api.schema.fields import argument, returns, sent_fields
from api.schema.types.settings import Health, Settings, SettingsChanges
from api.server import health
from models.agents import timing
from models.agents.timing import Timing
from models.db import safety_copy


class Queries:
    @returns(Settings)
    async def settings(info: Info) -> Timing:
        """The settings of agents that have none of their own."""
        return await info.context.server_timing()

    @returns(Health, cost=2_000)
    async def health(info: Info) -> health.Health:
        """How each part of the server is doing."""
        return await health.check(info.context.services)

    @returns(datetime | None)
    def safety_copy_expires_at(info: Info) -> datetime | None:
        """When the server will delete the copy of its database that it keeps from before an upgrade or a restore, or
        null if it keeps none. Erasing does not reach that copy. It needs an operator key, or one with `mayErase`."""
        info.context.access.require_eraser()
        return safety_copy.expires_at(info.context.services.config.folder.database)


class Mutations:
    @returns(Settings)
    async def settings_update(info: Info, changes: Annotated[SettingsChanges, argument("What to change.")]) -> Timing:
        """Changes the server's settings, with effect from the next tick. Operator keys only."""
        info.context.access.require_operator()
        await timing.update_server(info.context.store, sent_fields(changes))
        return await info.context.server_timing()
