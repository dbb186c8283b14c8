"""What a briefing showed."""

import asyncio
from collections.abc import Sequence
from types import SimpleNamespace
from typing import cast

from api.schema import scoping
from api.schema.context import Info
from api.schema.fields import attribute, output
from api.schema.types.links import LazyExperience, LazyMessage, LazyNote
from models.reflections import shown
from models.revisions import TABLES, Document, Source


@output
class Shown:
    """An entry of a briefing. One of `note`, `message` and `experience` is set, and has its present text."""

    section: str = attribute('The heading that it stood under, such as "Always known".')
    why: list[str] = attribute("Why it was shown, in phrases for a person. Their wording may change.")
    passages: list[str] = attribute("What was quoted, if a text was not shown whole and has not been edited since.")
    note: LazyNote | None = attribute("The note.")
    message: LazyMessage | None = attribute("The message.")
    experience: LazyExperience | None = attribute("The experience.")


async def resolved(info: Info, entries: Sequence[shown.Shown]) -> list[object]:
    """Load the entries' rows. Those that were erased, or that the caller may not read, are left out."""
    rows = await asyncio.gather(*(info.context.row(TABLES[entry.source], entry.id) for entry in entries))
    visible = set(await scoping.visible(info, [row for row in rows if row]))
    tables = dict.fromkeys(source.table for source in Source)
    return [
        SimpleNamespace(
            **entry._asdict(), passages=entry.passages(cast(Document, row)), **tables | {entry.source.table: row}
        )
        for entry, row in zip(entries, rows, strict=True)
        if row in visible
    ]
