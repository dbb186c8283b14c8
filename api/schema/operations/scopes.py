"""Changing a scope, moving notes into one, and erasing one."""

from typing import Annotated

import strawberry

from api.schema import scoping
from api.schema.context import Info
from api.schema.fields import AgentName, argument, returns
from api.schema.types.scopes import Scope, ScopeErased
from models import agent_settings
from models.erasing import operations as erasing
from models.tables import agents as tables
from models.transfer import moving

ScopeName = Annotated[str, argument("The scope's name, letter for letter.")]
DryRun = Annotated[bool, argument("Only count, and change nothing.")]


class Mutations:
    @returns(Scope)
    async def scope_update(
        info: Info,
        *,
        agent: AgentName = None,
        scope: ScopeName,
        time_zone: Annotated[
            strawberry.Maybe[str | None], argument("An IANA name, such as `Asia/Tokyo`. Null is the agent's zone.")
        ] = None,
    ) -> tables.Scope:
        """Changes a scope, and creates it if it is new. What is left out is kept. Any key that writes to it may."""
        view, columns = await scoping.root_view(info, agent, scope), {"time_zone": time_zone.value} if time_zone else {}
        return await agent_settings.update_scope(info.context.store, view, columns)

    @returns(ScopeErased)
    async def scope_erase(
        info: Info, *, agent: AgentName = None, scope: ScopeName, dry_run: DryRun = False
    ) -> erasing.ScopeErased:
        """Forgets a scope for good: all that it holds, its keys, the private lessons that came from it, and the
        closing texts of the agent's reflections since it was first studied. Backups keep what they hold. It needs an
        operator key, or one with `mayErase`."""
        info.context.access.require_eraser()
        return await erasing.erase_scope(info.context.store, await scoping.root_view(info, agent, scope), dry_run)

    @returns(int, cost=2_000)
    async def notes_move(
        info: Info,
        *,
        agent: AgentName = None,
        tag: Annotated[str, argument("The tag that the notes have, letter for letter. They keep it.")],
        scope: ScopeName,
        dry_run: DryRun = False,
    ) -> int:
        """Moves the unscoped notes with a tag into a scope, archived ones too, and returns how many. They move 100 at a
        time, so after a failure call it again for the rest. Operator keys only."""
        info.context.access.require_operator()
        info.context.access.require_unconfined("change what is shared or private")
        return await moving.move_by_tag(info.context.store, await scoping.root_view(info, agent, scope), tag, dry_run)
