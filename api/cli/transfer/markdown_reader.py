"""`MEMORY.md` and the like: each bullet, paragraph and table row is a note, and headings say what it is about."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime
from typing import IO

from api.cli.transfer import markdown_writer, rows, words
from api.cli.transfer.decoding import lines
from api.cli.transfer.intake import Intake
from api.cli.transfer.markdown_blocks import Block, blocks
from api.cli.transfer.rows import Columns
from api.cli.transfer.spool import Plain
from models import bounds
from models.tables.notes import NoteKind, NoteStatus

LABEL_WORDS = 3
SUBJECTS = 2
_FILE_TITLE = re.compile(r"\b(memory|memories|notes)\b|\.md$", re.IGNORECASE)


def read(text: IO[str], intake: Intake) -> None:
    intake.source = "Markdown"
    headings: list[Block] = []
    parents: list[Block] = []
    names: list[str] = []
    for block, following in _with_next(blocks(lines(text))):
        if block.type == "comment" and block.text == markdown_writer.HISTORY:
            intake.remarks.append(
                "Markdown brings back notes alone. JSON Lines also brings experience and reflections."
            )
            return
        if block.type == "heading":
            headings = [*(above for above in headings if above.depth < block.depth), block]
        parents = [above for above in parents if block.type == "bullet" and above.depth < block.depth]
        if block.type != "row":
            names = _cells(block) if block.type == "columns" else []
        context = [_label(above.text) for above in (*headings, *parents)]
        with intake.at(f"line {block.line}"):
            if block.type == "row":
                _row(names, _cells(block), context, intake)
            elif block.type == "bullet" and (exported := markdown_writer.records_in(block.text)):
                for record in exported:
                    intake.record(record)
            elif block.type in ("bullet", "paragraph") and block.text:
                if following and _is_label(block, following):
                    block.depth = block.depth if block.type == "bullet" else -1
                    parents.append(block)
                else:
                    _note(block.text, block.box, context, intake)


def _with_next(found: Iterator[Block]) -> Iterator[tuple[Block, Block | None]]:
    block = next(found, None)
    while block:
        following = next(found, None)
        yield block, following
        block = following


def _is_label(block: Block, following: Block) -> bool:
    """A name or a lead-in above a list says what the list is about, and is no note itself."""
    if following.type != "bullet" or block.box is not None or len(block.text) > bounds.NAME:
        return False
    leads_in = block.text.rstrip("*_").endswith(":")
    if block.type == "paragraph":
        return leads_in or bool(re.fullmatch(r"\*\*[^*]+\*\*", block.text))
    return following.depth > block.depth and (leads_in or len(block.text.split()) <= LABEL_WORDS)


def _label(text: str) -> str:
    return " ".join(text.split()).strip("*_`: ")


def _note(text: str, box: str | None, context: list[str], intake: Intake) -> None:
    note: Plain = {}
    topics: list[str] = []
    subjects: list[str] = []
    for label in filter(None, context):
        word = words.folded(label)
        if word in words.KINDS:
            note["kind"], subjects = words.KINDS[word], []
        elif day := _past_day(label, intake.now):
            note["createdAt"] = day
        elif word not in words.NO_KIND and not (label is context[0] and _FILE_TITLE.search(label)):
            subjects.append(label)
            topics.append(label[: bounds.NAME].strip())
    if box is not None:
        note |= {"kind": NoteKind.PROMISE, "status": NoteStatus.KEPT if box.strip() else NoteStatus.OPEN}
    # Tags are not searched, so "likes tea" under "Priya" has to say whom it is about.
    for subject in reversed(subjects[-SUBJECTS:]):
        if not re.search(rf"(?<!\w){re.escape(subject)}(?!\w)", text, re.IGNORECASE):
            text = f"{subject}: {text}"
    intake.note({"text": text, "tags": topics, **note})


def _past_day(label: str, now: datetime) -> datetime | None:
    if re.fullmatch(r"\d{4}-\d\d-\d\d", label):
        with suppress(ValueError):
            day = datetime.fromisoformat(label).replace(tzinfo=UTC)
            return day if day <= now else None
    return None


def _cells(row: Block) -> list[str]:
    inner = re.sub(r"^\||(?<!\\)\|$", "", row.text)
    return [cell.strip().replace("\\|", "|") for cell in re.split(r"(?<!\\)\|", inner)]


def _row(names: list[str], cells: list[str], context: list[str], intake: Intake) -> None:
    if not any(cells):
        return
    columns = Columns(names, intake.options.text_column)
    cells += [""] * (len(names) - len(cells))
    if "text" in columns.fields and len(cells) == len(names):
        rows.read(columns, cells, intake)
    else:
        labels = names + [""] * (len(cells) - len(names))
        named = (f"{name}: {cell}" if name else cell for name, cell in zip(labels, cells, strict=True) if cell)
        _note("; ".join(named), None, context, intake)
