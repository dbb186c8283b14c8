"""Exporting and importing an agent's memory."""

from datetime import datetime
from typing import Annotated

import strawberry
from strawberry.scalars import JSON

from api.schema.context import Info
from api.schema.fields import AgentName, argument, attribute, output, returns
from models.transfer import export, importing


@output
class ExportPage:
    """A part of an agent's memory."""

    version: int = attribute("The version of the records' format.")
    records: list[JSON] = attribute(
        "Up to 250 objects, each with a `type`: note, experience, reflection or link. They are the lines of "
        "`elysium export`, and `memoryImport` takes them as they are."
    )
    next: str | None = attribute("Pass it as `after` for the next page; null on the last.")


@output
class Imported:
    """What an import added, or in a dry run would add."""

    notes: int = attribute("The new notes.")
    experience: int = attribute("The new pieces of experience.")
    reflections: int = attribute("The new reflections.")
    known: int = attribute("The notes, experience and reflections that the agent held already. They are not changed.")
    archived_lessons: int = attribute("The lessons, old or new, that a full book had no room for. 0 in a dry run.")
    loose_links: int = attribute("The links left out because the agent lacks one of their ends. 0 in a dry run.")
    now: datetime = attribute("The server's time. Only a due date may be later.")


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
                'Up to 1,000, as `memoryExport` gives them. The least is `{"type": "note", "kind": "IDEA", "text": '
                '"..."}`. Send a link with or after its two ends.'
            ),
        ],
        dry_run: Annotated[bool, argument("Check each record and count the new ones, but store nothing.")] = False,
    ) -> importing.Imported:
        """Adds records with their dates, ratings and links, all or none. Safe to repeat: a record is known by its
        `key`, or a note without one by its content, and nothing is reinforced. If the book overflows, the strongest 60
        lessons stay. An error's `extensions.index` names the record."""
        owner = await info.context.access.agent(agent)
        return await importing.add(info.context.store, owner.id, records, dry_run)
