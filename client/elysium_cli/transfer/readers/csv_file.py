"""CSV and TSV, as spreadsheets save them."""

import csv
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import count, islice
from typing import IO

from elysium_cli.transfer.errors import FileRefused, RowRefused, quoted
from elysium_cli.transfer.readers import chats, rows, vocabulary
from elysium_cli.transfer.readers.collector import Collector, Options
from elysium_cli.transfer.readers.decoding import MAX_LINE_LENGTH, lines
from elysium_cli.transfer.readers.rows import Columns

SEPARATORS = ",;\t|"
HEAD_LINES = 50
# A table of one column has no separator, so a comma in it is text.
_NO_SEPARATOR = "\x1f"


@dataclass(frozen=True)
class Header:
    line: int
    separator: str
    columns: Columns


def cells(line: str, separator: str) -> list[str]:
    """The cells of a single line."""
    csv.field_size_limit(MAX_LINE_LENGTH)
    return next(csv.reader([line.rstrip("\r\n")], delimiter=separator, skipinitialspace=True), [])


def find_header(head: Sequence[str], options: Options) -> Header | None:
    """Finds the line that names a text column and the most other fields. The lines above it are a title."""
    best, best_score, text_column = None, (0, 0, False), options.text_column
    for separator in SEPARATORS:
        widest = 0
        for number, line in enumerate(head, 1):
            names = cells(line, separator)
            columns, width = Columns(names, options), sum(bool(name.strip()) for name in names)
            known = len(columns.fields)
            if "text" in columns.fields and (known > 1 or text_column or _could_be_header(columns, width, widest)):
                score = (known, width, columns.text_name == "text")
                if score > best_score:
                    best = Header(number, separator if len(names) > 1 else _NO_SEPARATOR, columns)
                    best_score = score
            widest = max(widest, width)
    if best is None:
        return None
    # A lone "Notes" above a table whose own header is not understood is a title.
    below = [line for line in head[best.line :] if line.strip()]
    _, width, _ = best_score
    is_title = width == 1 and not text_column and len(below) > 2 and is_regular(below)
    return None if is_title else best


def is_regular(head: Sequence[str]) -> bool:
    """Whether nearly all the lines have the same number of cells, and more than one."""
    filled = [line for line in head if line.strip()]
    for separator in SEPARATORS:
        # In prose a space follows a comma.
        widths = [len(cells(line.replace(f"{separator} ", " "), separator)) for line in filled]
        if any(width > 1 and widths.count(width) >= max(2, 0.7 * len(widths)) for width in set(widths)):
            return True
    return False


def read(text: IO[str], header: Header | None, collector: Collector) -> None:
    if header is None:
        asked = collector.options.text_column
        raise FileRefused(
            f"No column is named {quoted(asked)}. Check --text-column."
            if asked
            else "Found no header with a text column. Name that column `text`, or pass --text-column with its name. "
            "If the file is no table, pass --format markdown."
        )
    columns = header.columns
    collector.source = "an Elysium table" if columns.is_export else "a table"
    if header.line > 1:
        collector.warnings.append(f"The header is in row {header.line}. The rows above it were skipped.")
    named = [name.casefold() for name in columns.names if name]
    if len(set(named)) < len(named):
        twice = max(named, key=named.count)
        raise FileRefused(f"row {header.line}: two columns are named {quoted(twice)}. Rename or remove one.")
    # Data frames save their row numbers in a first column without a name.
    numbered = columns.normalized[0] in ("", "unnamed0")
    if numbered:
        columns.others = [at for at in columns.others if at]

    def by_name(row: list[str]) -> dict[str, str]:
        return {name: cell.strip() for name, cell in zip(columns.names, row, strict=False)}

    head = [by_name(cells(line, header.separator)) for line in islice(lines(text), header.line, header.line + 10)]
    if not (columns.is_export or collector.options.means_notes) and any(map(chats.is_chat, head)):
        collector.source = "a table of messages"
        chats.read(((place, by_name(row)) for place, row in _rows(text, header, collector)), collector, is_table=True)
        return
    for place, row in _rows(text, header, collector):
        with collector.at(place):
            # In a table such as `Vendor,Phone,Notes`, the first cell says what the row is about.
            is_details = columns.text_name in vocabulary.DETAILS and not collector.options.text_column
            has_subject = is_details and "about" not in columns.fields and 0 in columns.others
            rows.read(columns, row, collector, row[0].strip() if has_subject and re.search(r"[^\W\d]", row[0]) else "")


def _could_be_header(columns: Columns, width: int, widest_above: int) -> bool:
    """A row of data can also have one cell that reads `note` or `idea`."""
    has_number = any(re.fullmatch(r"[\d\W]*\d[\d\W]*", name) for name in columns.names)
    names_a_kind = width > 1 and columns.text_name in vocabulary.KINDS
    return widest_above < max(width, 2) and not has_number and not names_a_kind


def _rows(text: IO[str], header: Header, collector: Collector) -> Iterator[tuple[str, list[str]]]:
    """The rows below the header that hold something, numbered as a spreadsheet shows them."""
    columns, width = header.columns, len(header.columns.names)
    unnamed = [at for at in columns.others if not columns.names[at]]
    below = islice(lines(text), header.line, None)
    reader = csv.reader(below, delimiter=header.separator, skipinitialspace=True, strict=True)
    for number in count(header.line + 1):
        line = header.line + reader.line_num + 1
        with collector.at(place := f"row {number}" if line == number else f"row {number} (line {line})"):
            try:
                if (row := next(reader, None)) is None:
                    return
            except csv.Error:
                raise RowRefused('a cell opens with " and does not close. Inside quotes, write " as "".') from None
            if (
                "".join(row).strip() in ("", "```", "\x1a")
                or list(map(vocabulary.normalize, row)) == columns.normalized
            ):
                continue
            row += [""] * (width - len(row))
            if stray := next((at for at in (*unnamed, *range(width, len(row))) if row[at].strip()), None):
                cause = f"column {stray + 1} holds {quoted(row[stray])} and has no name in the header."
                raise RowRefused(f"{cause} Name it, or put quotes around text that holds {header.separator!r}.")
            yield place, row
