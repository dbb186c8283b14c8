"""From a row of named values to a note. A row of a table and an item of mem0's are both read here."""

import json
import re
from collections.abc import Mapping, Sequence
from typing import Any, TypeVar

from api.cli.transfer import formulas, words
from api.cli.transfer.faults import fault, shown
from api.cli.transfer.intake import Intake
from api.cli.transfer.spool import Plain
from models import bounds
from models.tables.notes import NoteKind
from models.transfer.records import LinkKind

T = TypeVar("T")

KEY_COLUMN = "elysiumKey"
# In a table of anyone else's, columns of these names mean something else.
_OWN = {words.folded(name): name for name in (KEY_COLUMN, "origin", "version", "archiveReason", "supersededBy")}
_RANK = {word: rank for rank, word in enumerate(words.COLUMNS)}
# What mem0 derives from a memory or a query.
_DERIVED = {"hash", "score"}


class Columns:
    """What each name means. `fields` has the position of each field, and `others` those of the other names."""

    def __init__(self, names: Sequence[str], text_column: str | None) -> None:
        self.names = [" ".join(name.split()) for name in names]
        self.folded = [words.folded(name) for name in names]
        self.is_own = words.folded(KEY_COLUMN) in self.folded
        meanings = words.COLUMNS | _OWN if self.is_own else words.COLUMNS
        self.fields: dict[str, int] = {}
        for at in sorted(range(len(names)), key=lambda at: _RANK.get(self.folded[at], 0)):
            if text_column and self.names[at].casefold() == text_column.strip().casefold():
                self.fields["text"] = at
            elif (field := meanings.get(self.folded[at])) and not (text_column and field == "text"):
                self.fields.setdefault(field, at)
        self.text_name = self.folded[self.fields["text"]] if "text" in self.fields else ""
        if self.text_name not in words.DETAILS or text_column:
            self.fields.pop("about", None)
        taken = set(self.fields.values())
        skipped = _DERIVED if self.text_name == "memory" else ()
        self.others = [at for at in range(len(names)) if at not in taken and self.folded[at] not in skipped]


def read(columns: Columns, values: Sequence[Any], intake: Intake) -> None:
    if columns.is_own:
        values = [formulas.unguarded(value) if isinstance(value, str) else value for value in values]
    cells = {field: _cell(values[at]) for field, at in columns.fields.items()}
    cells = {field: value for field, value in cells.items() if value is not None}
    name = {field: columns.names[at] for field, at in columns.fields.items()}
    note: Plain = {"text": _text(columns, values, cells.get("about")), "tags": tags(cells.get("tags", []))}
    others = {columns.names[at]: value for at in columns.others if (value := _cell(values[at])) is not None}

    if "category" in cells:
        if "kind" not in cells and words.folded(str(cells["category"])) in words.KINDS:
            cells["kind"], name["kind"] = cells["category"], name["category"]
        else:
            note["tags"] += tags(cells["category"])
    if "kind" in cells and words.folded(str(cells["kind"])) not in words.NO_KIND:
        note["kind"] = _one_of(words.KINDS, cells["kind"], name["kind"])
    elif columns.text_name in words.KINDS and not intake.options.kind:
        note["kind"] = words.KINDS[columns.text_name]
    if "status" in cells:
        note["status"] = _one_of(words.STATUSES, cells["status"], name["status"])
    if "done" in cells:
        if "status" not in note and (tick := words.TICKS.get(str(cells["done"]).casefold())):
            note["status"] = tick
        else:
            others[name["done"]] = cells["done"]
    if "importance" in cells:
        note["importance"] = _importance(cells["importance"], name["importance"])
    for field in ("helpful", "harmful", "version"):
        if field in cells:
            note[field] = _whole(cells[field], name[field], "a whole number")
    for field in ("createdAt", "updatedAt", "reinforcedAt", "dueAt"):
        if field in cells:
            note[field] = intake.dates.read(cells[field], name[field])
    if "createdAt" not in note and "updatedAt" in note:
        note["createdAt"] = note["updatedAt"]
    for field in ("user", "agent", "run"):
        if field in cells:
            if len(tag := f"{field}:{cells[field]}") <= bounds.NAME:
                note["tags"].append(tag)
            else:
                others[name[field]] = cells[field]
    note |= {field: str(cells[field]).upper() for field in ("origin", "archiveReason") if field in cells}
    note["metadata"] = _metadata(cells.get("metadata"), others)
    note["key"] = key = cells.get(KEY_COLUMN)

    likely = NoteKind.PERSON if "user" in cells else NoteKind.WORLDVIEW
    intake.note(note, str(cells["id"]).removesuffix(".0") if "id" in cells else None, likely)
    if key and "supersededBy" in cells:
        intake.record({"type": "link", "source": key, "kind": LinkKind.SUPERSEDED_BY, "target": cells["supersededBy"]})


def tags(value: Any) -> list[Any]:
    """`a, b`, `a; b`, `a | b`, `#a #b`, or a list in JSON or as Python prints it."""
    if isinstance(value, list):
        return [str(tag) if type(tag) is int else tag for tag in value]
    if isinstance(value, dict):
        raise fault("`tags` must be a list, or names with commas between them.")
    text = str(_cell(value) or "")
    if text.startswith("[") and text.endswith("]"):
        if isinstance(listed := _json(text), list):
            return listed
        text = re.sub(r"""['"]?\s*,\s*['"]?""", ",", text[1:-1].strip("'\" "))
    if text.startswith("#"):
        text = re.sub(r"(?:^|(?<=[\s,;]))#", ",", text)
    return [tag.strip() for tag in re.split(r"[,;|\r\n，、]", text) if tag.strip()]


def _cell(value: Any) -> Any:
    if isinstance(value, str):
        return None if value.strip().casefold() in words.NOTHING else value.strip()
    return value


def _text(columns: Columns, values: Sequence[Any], about: object) -> str:
    text = values[columns.fields["text"]]
    if isinstance(text, dict | list | bool):
        raise fault(f"`{columns.names[columns.fields['text']]}` must be text.")
    text = "" if text is None else str(text)
    if columns.is_own:
        return text
    return ": ".join(filter(None, [str(about or ""), re.sub(r"\r\n?", "\n", text).strip()]))


def _one_of(spellings: Mapping[str, T], value: object, column: str) -> T:
    if meaning := spellings.get(words.folded(str(value))):
        return meaning
    names = ", ".join(dict.fromkeys(str(meaning).lower() for meaning in spellings.values()))
    raise fault(f"`{column}` is {shown(value)}. Use one of {names}.")


def _importance(value: object, column: str) -> int:
    text = str(value).replace("\ufe0f", "")
    if stars := re.fullmatch(r"([*★⭐]+)☆*", text):
        return len(stars[1])
    named = words.IMPORTANCES.get(words.folded(text))
    return named or _whole(re.sub(r" ?/ ?5$", "", text), column, "a whole number from 1 to 5, or low, medium or high")


def _whole(value: object, column: str, wanted: str) -> int:
    # Not three decimals: 1.000 may be a thousand.
    match = re.fullmatch(r"'?([+-]?\d{1,12}(?:[.,]\d\d?|(?:[.,]\d+)?[eE][+-]?\d\d?)?)", str(value))
    if match and (number := float(match[1].replace(",", "."))).is_integer():
        return int(number)
    raise fault(f"`{column}` is {shown(value)}. Use {wanted}.")


def _metadata(cell: object, others: Plain) -> object:
    """Columns that a note has no field for are kept here."""
    given = _json(cell) if isinstance(cell, str) else cell
    if not others:
        return given
    if isinstance(given, dict) and not given.keys() & others.keys():
        return given | others
    return others if given is None else {"metadata": given, **others}


def _json(text: str) -> object:
    """The value, if the text is JSON, and else the text."""
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return text
