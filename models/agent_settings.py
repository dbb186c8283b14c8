"""Changing the settings of an agent or a scope, with what follows from each change."""

from copy import copy
from typing import Any

from models import bounds, days, scopes
from models.agents import timing
from models.conversations import backlog, extractions
from models.db.events import Topic
from models.db.store import AgentTransaction, Store
from models.notes import sharing, storage
from models.reflections import wakeups
from models.scopes import Partition, View
from models.tables.agents import Agent, Scope

MAX_RETENTION_DAYS = 36_500
MAX_INSTRUCTIONS = 2_000


async def update(store: Store, agent_id: int, settings: timing.Changes, columns: dict[str, Any]) -> Agent:
    if (zone := columns.get("time_zone")) is not None:
        days.checked_zone(zone)
    if (age := columns.get("retention_days")) is not None:
        bounds.between(age, "retentionDays", 0, MAX_RETENTION_DAYS)
        columns["retention_days"] = age or None
    if (text := columns.get("extraction_instructions")) is not None:
        checked = bounds.text(text, "extractionInstructions", MAX_INSTRUCTIONS, blank=True)
        columns["extraction_instructions"] = checked.strip() or None

    async def work(tx: AgentTransaction) -> Agent:
        agent, before = tx.agent, copy(tx.agent)
        if columns:
            await agent.update_from_dict(columns).save(update_fields=[*columns])
        if agent.time_zone != before.time_zone:
            await storage.move_deadlines(tx, Partition(agent.id))
        await timing.apply(agent, settings)
        if not agent.extracts:
            await extractions.interrupt(tx)
        if _lets_server_extract(agent) and not _lets_server_extract(before):
            await backlog.hold(tx)
        if agent.trusts_scopes and not before.trusts_scopes:
            await sharing.replace_all_now(tx)
        if before.scopes_reflect and not agent.scopes_reflect:
            await wakeups.cancel_in_scopes(tx)
        tx.emit(Topic.SETTINGS)
        return agent

    return await store.write(agent_id, work)


async def update_scope(store: Store, view: View, columns: dict[str, Any]) -> Scope:
    """The scope is created if it is new, so that its first message can be dated in its zone."""

    async def work(tx: AgentTransaction) -> Scope:
        if "time_zone" in columns:
            await storage.set_zone(tx, tx.scope_id, columns["time_zone"])
        return await Scope.get(id=tx.scope_id)

    return await scopes.write(store, view, work)


def _lets_server_extract(agent: Agent) -> bool:
    return agent.extracts and not agent.self_reflects
