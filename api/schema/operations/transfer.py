"""Exporting and importing an agent's memory."""

from typing import Annotated

import strawberry
from strawberry.scalars import JSON

from api.schema import scoping
from api.schema.context import Info
from api.schema.fields import AgentName, argument, returns
from api.schema.types.transfer import ExportPage, Imported
from models.transfer import export, importing


@strawberry.type
class Queries:
    @returns(ExportPage, cost=50_000)
    async def memory_export(
        info: Info,
        agent: AgentName = None,
        after: Annotated[str | None, argument("The `next` of the previous page.")] = None,
        scope: Annotated[
            str | None,
            argument("Only what is this scope's own. Left out: the key's scope, or everything."),
        ] = None,
    ) -> export.ExportPage:
        """An agent's whole memory, a page at a time: its notes, archived ones too, its experience, the reflections
        that have ended, its messages, and then the links between them. No limit or key, and of the settings only
        the time zone."""
        view = await scoping.root_view(info, agent, scope, all_scopes=scope is None)
        return await export.page(info.context.store, view, after)


@strawberry.type
class Mutations:
    @returns(Imported, cost=100_000)
    async def memory_import(
        info: Info,
        *,
        agent: AgentName = None,
        records: Annotated[
            list[JSON],
            argument(
                'Up to 1,000, as `memoryExport` gives them. The minimum is `{"type": "note", "kind": "IDEA", "text": '
                '"..."}`. Send a link with or after its two ends.'
            ),
        ],
        dry_run: Annotated[bool, argument("Check each record and count the new ones, but store nothing.")] = False,
        scope: Annotated[
            str | None, argument("The scope for every record. Left out: the key's scope, or the one that each names.")
        ] = None,
    ) -> importing.Imported:
        """Adds records with their dates, ratings and links, all or none. Safe to repeat: a record is known by its
        `key`, a note without one by its content, and a message also by its `externalId`. Nothing is reinforced. If the
        book overflows, the strongest 60 lessons stay. An error's `extensions.index` names the record. Only an operator
        key can import the origin OPERATOR, or a reflection's `model` and token counts."""
        view, mask = await scoping.root_view(info, agent, scope), info.context.services.config.mask_secrets
        return await importing.add(info.context.access, view, records, dry_run, mask_secrets=mask)
