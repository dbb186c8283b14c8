"""Keeping an answer within its scope. A bound key, or the request's or a root field's `scope`, confines all below."""

from collections.abc import Sequence
from typing import TypeVar

from api.schema.context import Info
from models import scopes
from models.scopes import UNWRITTEN, View
from models.tables.agents import Agent, Scoped
from models.tables.reflections import Reflection

S = TypeVar("S", bound=Scoped)


def confine(info: Info, scope: str | None, all_scopes: bool = False) -> str | None:
    """Check the scope arguments of a root field, and remember them. Returns what `Access.scope` does."""
    if name := info.context.access.scope(scope, all_scopes):
        info.context.root_scopes[info.path.key] = name
    return name


async def root_view(info: Info, agent: str | None, scope: str | None, all_scopes: bool = False) -> View:
    confine(info, scope, all_scopes)
    access = info.context.access
    return await access.view(await access.agent(agent), scope, all_scopes)


def confined_to(info: Info) -> str | None:
    """The name of the scope that this field may not leave, if there is one."""
    path = info.path
    while path.prev:
        path = path.prev
    return info.context.access.confinement or info.context.root_scopes.get(path.key)


async def nested_view(info: Info, agent: Agent, scope: str | None = None, all_scopes: bool = False) -> View:
    """Asking for more than the confinement allows is no error. Another scope just looks empty."""
    wanted, limit = scopes.requested(scope, all_scopes), confined_to(info)
    if limit and scope not in (None, limit):
        return View(agent, limit, UNWRITTEN)
    return await View.of(info.context.store, agent, limit or wanted)


async def visible(info: Info, rows: Sequence[S]) -> list[S]:
    """Those of one agent's rows that this field may show."""
    if not (rows and confined_to(info)):
        return list(rows)
    view = await nested_view(info, await info.context.agent(rows[0].agent_id))
    return list(filter(view.sees, rows))


def visible_reflection(info: Info, reflection: Reflection | None) -> Reflection | None:
    """Even the times of reflections tell of other scopes, so a bound key is shown none."""
    return None if info.context.access.is_bound else reflection
