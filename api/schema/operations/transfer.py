"""Exporting and importing an agent's memory."""

from datetime import datetime
from typing import Annotated

from strawberry.scalars import JSON

from api.schema import scoping
from api.schema.context import Info
from api.schema.fields import AgentName, argument, attribute, output, returns
from models.transfer import export, importing


@output
class ExportPage:
    """A part of an agent's memory."""

    version: int = attribute("The version of the records' format.")
    records: list[JSON] = attribute(
        "Up to 250 objects, each with a `type`: note, noteVersion, experience, message, pitfall, reflection, link, "
        "studiedScope or timeZone. They are the lines of `elysium export`, and `memoryImport` takes them as they are."
    )
    note_schema: JSON = attribute("The JSON Schema of a note's record, for a program that writes or reads a table.")
    next: str | None = attribute("Pass it as `after` for the next page; null on the last.")


@output
class ImportedScope:
    """What an import added to one scope."""

    name: str = attribute("The scope's name.")
    notes: int = attribute("Its new notes.")
    experience: int = attribute("Its new pieces of experience.")
    messages: int = attribute("Its new messages.")


@output
class Imported:
    """What an import added, or in a dry run would add."""

    notes: int = attribute("The new notes.")
    experience: int = attribute("The new pieces of experience.")
    messages: int = attribute("The new messages.")
    reflections: int = attribute("The new reflections.")
    known: int = attribute("How many of those four kinds the agent already had. They are not changed.")
    skipped_reflections: int = attribute("The agent's reflections, which an import into a scope leaves out.")
    scopes: list[ImportedScope] = attribute("The scopes that got something new, by name. The rest has none.")
    archived_lessons: int = attribute("The lessons, old or new, that a full book had no room for. 0 in a dry run.")
    loose_links: int = attribute("The links and versions left out because the agent lacks their rows. 0 in a dry run.")
    time_zone: str | None = attribute("The export's time zone, if an operator imported it into an empty agent.")
    now: datetime = attribute("The server's time. Only a due date may be later.")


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
        view, mask = await scoping.root_view(info, agent, scope), info.context.mask_secrets
        return await importing.add(info.context.access, view, records, dry_run, mask_secrets=mask)
