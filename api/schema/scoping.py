"""Keeping an answer within its scope. A bound key, or the request's or a root field's `scope`, confines all below."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TypeVar

from api.schema.context import Info
from models import scopes
from models.notes import expiry
from models.scopes import UNWRITTEN, View
from models.tables.agents import Agent, Scoped
from models.tables.notes import Note, NoteVersion
from models.tables.reflections import Experience, Reflection

S = TypeVar("S", bound=Scoped)
P = TypeVar("P", NoteVersion, Experience)


def confine(info: Info, scope: str | None, all_scopes: bool = False) -> str | None:
    """Check the scope arguments of a root field, and remember them. Returns what `Access.scope` does."""
    if name := info.context.access.scope(scope, all_scopes):
        info.context.root_scopes[info.path.key] = name
    return name


async def root_view(info: Info, agent: str | None, scope: str | None, all_scopes: bool = False) -> View:
    confine(info, scope, all_scopes)
    access = info.context.access
    await expiry.catch_up(access.store, owner := await access.agent(agent))
    return await access.view(owner, scope, all_scopes)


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
    await expiry.catch_up(info.context.store, agent)
    view = await info.context.access.view(agent, limit or scope, all_scopes and not limit)
    return replace(view, scope_id=UNWRITTEN) if limit and scope not in (None, limit) else view


async def view_of(info: Info, row: Scoped) -> View:
    """All that this field may show of the row's agent."""
    return await nested_view(info, await info.context.agent(row.agent_id), all_scopes=True)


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


def visible_reflection(info: Info, reflection: Reflection | None) -> Reflection | None:
    """A bound key is shown no reflection, not even its own scope's."""
    return None if info.context.access.is_bound else reflection
