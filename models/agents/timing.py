"""When an agent reflects: the two settings, and where each value comes from."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from enum import auto

from models import bounds
from models.db.database import installation
from models.db.events import Topic
from models.db.store import Store, Transaction
from models.errors import NameEnum
from models.tables.agents import Agent, Installation, Scope, Timed

MAX_HOURS = 24 * 366
MAX_THOUGHTS = 1_000_000


class SettingSource(NameEnum):
    BUILT_IN = auto()
    ENVIRONMENT = auto()
    SERVER = auto()
    AGENT = auto()


@dataclass(frozen=True)
class Timing:
    hours: float = 24
    hours_source: SettingSource = SettingSource.BUILT_IN
    min_thoughts: int = 6
    min_thoughts_source: SettingSource = SettingSource.BUILT_IN

    def overridden(self, source: SettingSource, hours: float | None, min_thoughts: int | None) -> "Timing":
        """These settings, overridden by those of `source` that are set."""
        return Timing(
            *((self.hours, self.hours_source) if hours is None else (hours, source)),
            *((self.min_thoughts, self.min_thoughts_source) if min_thoughts is None else (min_thoughts, source)),
        )

    def of(self, agent: Agent) -> "Timing":
        return self.overridden(SettingSource.AGENT, agent.reflection_hours, agent.reflection_min_thoughts)

    def earliest(self, scope: Scope) -> datetime:
        """The first moment at which the scope's next reflection can fall due, given its agent's timing."""
        after_period = scope.period_started_at + timedelta(hours=self.hours)
        return max(after_period, scope.retry_at or after_period)


# By column. A value of None makes the setting inherit again.
Changes = dict[str, float | None]


async def of_server(environment: Timing) -> Timing:
    row = await installation()
    return environment.overridden(SettingSource.SERVER, row.reflection_hours, row.reflection_min_thoughts)


async def update_server(store: Store, changes: Changes) -> None:
    async def work(transaction: Transaction) -> None:
        await apply(await Installation.get(id=1), changes)
        transaction.emit(Topic.SETTINGS)

    await store.transact(work)


async def apply(row: Timed, changes: Changes) -> None:
    if (hours := changes.get("reflection_hours")) is not None:
        bounds.between(hours, "reflectionHours", 0, MAX_HOURS)
    if (thoughts := changes.get("reflection_min_thoughts")) is not None:
        bounds.between(thoughts, "reflectionMinThoughts", 1, MAX_THOUGHTS)
    if changes:
        await row.update_from_dict(changes).save(update_fields=list(changes))
