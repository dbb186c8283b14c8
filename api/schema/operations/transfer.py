"""Exporting and importing an agent's memory."""

from typing import Annotated

import strawberry
from strawberry.scalars import JSON

from api.schema.context import Info
from api.schema.fields import AgentName, argument, returns
from api.schema.types.transfer import ExportPage, Imported
from models.transfer import export, importing


@strawberry.type
class TransferQueries:
    @returns(ExportPage)
    async def memory_export(
        self,
        info: Info,
        agent: AgentName = None,
        after: Annotated[str | None, argument("The `next` of the previous page.")] = None,
    ) -> export.ExportPage:
        """An agent's whole memory, a page at a time: its notes, archived ones too, its experience, the reflections
        that have ended, and then the links between them. No limit, key or setting."""
        return await export.page(info.context.store, (await info.context.access.agent(agent)).id, after)


@strawberry.type
class TransferMutations:
    @returns(Imported)
    async def memory_import(
        self,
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
    ) -> importing.Imported:
        """Adds records with their dates, ratings and links, all or none. Safe to repeat: a record is known by its
        `key`, or a note without one by its content, and nothing is reinforced. If the book overflows, the strongest 60
        lessons stay. An error's `extensions.index` names the record. Only an operator key can import the origin
        OPERATOR, or a reflection's `model` and token counts."""
        access = info.context.access
        owner = await access.agent(agent)
        return await importing.add(info.context.store, owner.id, records, dry_run, by_operator=access.is_operator)
