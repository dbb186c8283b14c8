"""Keeping an answer within its scope. A bound key, or the request's or a root field's `scope`, confines all below."""

import asyncio
from collections.abc import Sequence
from dataclasses import replace
from typing import TypeVar

from api.schema.context import Context, Info
from models import scopes
from models.notes import expiry
from models.scopes import UNWRITTEN, View
from models.tables.agents import Agent, Scoped
from models.tables.notes import Note, NoteVersion
from models.tables.reflections import Experience

S = TypeVar("S", bound=Scoped)
P = TypeVar("P", NoteVersion, Experience)


def confine(info: Info, scope: str | None, all_scopes: bool = False) -> str | None:
    """Check the scope arguments of a root field, and remember them. Returns what `Access.scope` does."""
    if name := info.context.access.scope(scope, all_scopes):
        info.context.root_scopes[info.path.key] = name
    return name


async def root_view(info: Info, agent: str | None, scope: str | None, all_scopes: bool = False) -> View:
    confine(info, scope, all_scopes)
    return await _view(info.context, await info.context.access.agent(agent), scope, all_scopes)


def confined_to(info: Info) -> str | None:
    """The name of the scope that this field may not leave, if there is one."""
    path = info.path
    while path.prev:
        path = path.prev
    return info.context.access.confinement or info.context.root_scopes.get(path.key)


async def nested_view(info: Info, agent: Agent, scope: str | None = None, all_scopes: bool = False) -> View:
    """Asking for more than the confinement allows is no error. Another scope just looks empty."""
    scopes.check_request(scope, all_scopes)
    limit = confined_to(info)
    view = await _view(info.context, agent, limit or scope, all_scopes and not limit)
    return replace(view, scope_id=UNWRITTEN) if limit and scope not in (None, limit) else view


async def view_of(info: Info, row: Scoped) -> View:
    """All that this field may show of the row's agent. The items of a list share one reading of it."""
    return await info.context.load(_views, row.agent_id, info.context, confined_to(info))


async def _views(context: Context, scope: str | None, agent_ids: list[int]) -> list[View]:
    agents = await asyncio.gather(*map(context.agent, agent_ids))
    return [await _view(context, agent, scope, all_scopes=not scope) for agent in agents]


async def _view(context: Context, agent: Agent, scope: str | None, all_scopes: bool) -> View:
    """Notes that have expired are archived first, so that no view shows one as current."""
    await expiry.catch_up(context.store, agent)
    return await context.access.view(agent, scope, all_scopes)


async def visible(info: Info, rows: Sequence[S]) -> list[S]:
    """Those of one agent's rows that this field may show."""
    if not (rows and confined_to(info)):
        return list(rows)
    return list(filter((await view_of(info, rows[0])).sees, rows))


async def visible_past(info: Info, note: Note, rows: Sequence[P]) -> list[P]:
    """Those of a note's versions, or of the experience behind it, that this field may show."""
    if not (rows and confined_to(info)):
        return list(rows)
    view = await view_of(info, note)
    return [row for row in rows if view.sees_in_past_of(note, row)]
