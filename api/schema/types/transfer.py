"""The results of an export and an import."""

from datetime import datetime

from strawberry.scalars import JSON

from api.schema.fields import attribute, output


@output
class ExportPage:
    """A part of an agent's memory."""

    version: int = attribute("The version of the records' format.")
    records: list[JSON] = attribute(
        "Up to 250 objects, each with a `type`: note, noteVersion, experience, message, reflection, link, "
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
