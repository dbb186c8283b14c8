"""Turning a row of a table, or a JSON object with the same names, into a note."""

import json
import re
from collections.abc import Sequence
from difflib import SequenceMatcher
from typing import Any

from elysium_cli.transfer.errors import RowRefused, quoted
from elysium_cli.transfer.formats import KEY_COLUMN, SUCCESSOR_COLUMN, ZONE_COLUMNS, superseded_by
from elysium_cli.transfer.readers import vocabulary
from elysium_cli.transfer.readers.collector import Collector, Options
from elysium_cli.transfer.spool import JsonObject
from elysium_client._api import bounds

# These fields are read in people's own words. Any other is read by the type that the server gives it.
_WORDED = {"id", "text", "kind", "status", "importance", "tags", "metadata"}
_RANK = {word: rank for rank, word in enumerate(vocabulary.COLUMNS)}
# mem0 computes these from a memory or a query, so they are not kept.
_DERIVED = {"hash", "score"}
# Text that starts with its own apostrophes is escaped too, or `'=1` could not be told from an escaped `=1`.
_FORMULA = re.compile(r"'*(?:[\t\r\n]|\s*[=+\-@＝＋－＠])")


class Columns:
    """What each name means. `fields` has the position of each field, and `others` those of the other names."""

    def __init__(self, names: Sequence[str], options: Options) -> None:
        text_column = options.text_column
        self.names = [" ".join(name.split()) for name in names]
        self.normalized = [vocabulary.normalize(name) for name in names]
        self.is_export = vocabulary.normalize(KEY_COLUMN) in self.normalized
        # An export's names are only recognised in an export, because other tables use them for other things.
        ours = [*options.server.note_fields, KEY_COLUMN, SUCCESSOR_COLUMN, *ZONE_COLUMNS] if self.is_export else []
        meanings = vocabulary.COLUMNS | {vocabulary.normalize(name): name for name in ours}
        self.fields: dict[str, int] = {}
        for at in sorted(range(len(names)), key=lambda at: _RANK.get(self.normalized[at], 0)):
            if text_column and self.names[at].casefold() == text_column.strip().casefold():
                self.fields["text"] = at
            elif (field := meanings.get(self.normalized[at])) and not (text_column and field == "text"):
                self.fields.setdefault(field, at)
        self.text_name = self.normalized[self.fields["text"]] if "text" in self.fields else ""
        if self.text_name not in vocabulary.DETAILS or text_column:
            self.fields.pop("about", None)
        taken = set(self.fields.values())
        skipped = _DERIVED if self.text_name == "memory" else ()
        self.others = [at for at in range(len(names)) if at not in taken and self.normalized[at] not in skipped]


def read(columns: Columns, values: Sequence[Any], collector: Collector, subject: str = "") -> None:
    note, source_id = note_fields(columns, values, collector)
    cells = {field: clean(_unescaped(values[at])) for field, at in columns.fields.items()}
    for column, owner in zip(ZONE_COLUMNS, (None, note.get("scope")), strict=True):
        if (zone := cells.get(column)) and not collector.spool.count_occurrence(column, f"{zone} {owner}"):
            collector.add_record({"type": "timeZone", "name": zone, "scope": owner})
    text = f"{subject}: {note['text']}" if clean(subject) else note["text"]
    collector.add_note(note | {"text": text}, note["text"], source_id)
    if note.get("key") and (successor := cells.get(SUCCESSOR_COLUMN)):
        collector.add_record(superseded_by(note["key"], successor))


def note_fields(columns: Columns, values: Sequence[Any], collector: Collector) -> tuple[JsonObject, str | None]:
    """Returns the fields of the row's note, and the id that the row has in its source."""
    if columns.is_export:
        values = list(map(_unescaped, values))
    cells = {field: clean(values[at]) for field, at in columns.fields.items()}
    cells = {field: value for field, value in cells.items() if value is not None}
    name = {field: columns.names[at] for field, at in columns.fields.items()}
    note: JsonObject = {"text": _text(columns, values, cells.get("about")), "tags": tags(cells.get("tags", []))}
    others = {columns.names[at]: value for at in columns.others if (value := clean(values[at])) is not None}

    if "category" in cells:
        if "kind" not in cells and vocabulary.normalize(str(cells["category"])) in vocabulary.KINDS:
            cells["kind"], name["kind"] = cells["category"], name["category"]
        else:
            note["tags"] += tags(cells["category"])
    if not collector.options.kind and (columns.text_name in vocabulary.KINDS or "user" in cells):
        note["kind"] = vocabulary.KINDS.get(columns.text_name, "PERSON")
    for field, spellings in (("kind", vocabulary.KINDS), ("status", vocabulary.STATUSES)):
        word = vocabulary.normalize(str(cells.get(field)))
        if field not in cells or (field == "kind" and word in vocabulary.NO_KIND):
            continue
        ours = list(dict.fromkeys(meaning.lower() for meaning in spellings.values()))
        if word in spellings:
            note[field] = spellings[word]
        elif columns.is_export or any(_is_typo(word.removesuffix("s"), one) for one in ours):
            raise RowRefused(f"`{name[field]}` is {quoted(cells[field])}. Use one of {', '.join(ours)}.")
        elif isinstance(cells[field], str) and len(cells[field]) <= bounds.NAME:
            note["tags"].append(cells[field])
        else:
            others[name[field]] = cells[field]
    if "done" in cells:
        if "status" not in note and (tick := vocabulary.TICKS.get(str(cells["done"]).casefold())):
            note["status"] = tick
        else:
            others[name["done"]] = cells["done"]
    if "importance" in cells:
        note["importance"] = _importance(cells["importance"], name["importance"])
    for field, type in collector.options.server.note_fields.items():
        if field in columns.fields and field not in _WORDED:
            # Text is read letter for letter, because a scope may be called "none" or "NA".
            value = values[columns.fields[field]] or None if type == "string" else cells.get(field)
            note |= {} if value is None else {field: _typed(value, type, name[field], collector)}
    if "createdAt" not in note and "updatedAt" in note:
        note["createdAt"] = note["updatedAt"]
    for field in ("user", "agent", "run"):
        if field in cells:
            if len(tag := f"{field}:{cells[field]}") <= bounds.NAME:
                note["tags"].append(tag)
            else:
                others[name[field]] = cells[field]
    note["metadata"] = _metadata(cells.get("metadata"), others)
    note |= {"key": cells[KEY_COLUMN]} if KEY_COLUMN in cells else {}
    note |= scope(columns, values, collector)
    return note, str(cells["id"]).removesuffix(".0") if "id" in cells else None


def tags(value: Any) -> list[Any]:
    """`a, b`, `a; b`, `a | b`, `#a #b`, or a list in JSON or as Python prints it."""
    if isinstance(value, list):
        return [str(tag) if type(tag) is int else tag for tag in value]
    if isinstance(value, dict):
        raise RowRefused("`tags` must be a list, or names with commas between them.")
    text = str(clean(value) or "")
    if text.startswith("[") and text.endswith("]"):
        if isinstance(listed := _json(text), list):
            return listed
        text = re.sub(r"""['"]?\s*,\s*['"]?""", ",", text[1:-1].strip("'\" "))
    if text.startswith("#"):
        text = re.sub(r"(?:^|(?<=[\s,;]))#", ",", text)
    return [tag.strip() for tag in re.split(r"[,;|\r\n，、]", text) if tag.strip()]


def escape_formula(cell: str) -> str:
    """Keeps a spreadsheet from running the cell as a formula."""
    return f"'{cell}" if _FORMULA.match(cell) else cell


def _unescaped(cell: Any) -> Any:
    return cell[1:] if isinstance(cell, str) and cell.startswith("'") and _FORMULA.match(cell) else cell


def clean(value: Any) -> Any:
    """None for a cell that is empty or holds a placeholder such as `n/a`."""
    if isinstance(value, str):
        return None if value.strip().casefold() in vocabulary.NOTHING else value.strip()
    return value


def _text(columns: Columns, values: Sequence[Any], about: object) -> str:
    text = values[columns.fields["text"]]
    if isinstance(text, dict | list | bool):
        raise RowRefused(f"`{columns.names[columns.fields['text']]}` must be text.")
    text = "" if text is None else str(text)
    if columns.is_export:
        return text
    return ": ".join(filter(None, [str(about or ""), re.sub(r"\r\n?", "\n", text).strip()]))


def scope(columns: Columns, values: Sequence[Any], collector: Collector) -> JsonObject:
    """The `scope` of the user whom the row names, if it names one and the import has no scope of its own."""
    column = collector.options.scope_column or "user_id"
    name = vocabulary.normalize(column)
    value = clean(values[columns.normalized.index(name)]) if name in columns.normalized else None
    if value is None or collector.options.scope:
        return {}
    if isinstance(value, dict | list | bool):
        raise RowRefused(f"`{column}` must be text or a number, to name a scope.")
    collector.names_users = collector.found_user = True
    return {"scope": collector.options.scope_prefix + identifier(value)}


def identifier(value: object) -> str:
    """An id as text. A data frame writes the id 8 as 8.0 if its column has a gap."""
    return re.sub(r"\A(\d+)\.0\Z", r"\1", str(value))


def _typed(value: object, type: str, column: str, collector: Collector) -> object:
    """Converts a cell to its field's type. What cannot be converted stays as it is, for the server to refuse."""
    match type:
        case "integer":
            return _integer(value, column, "a whole number")
        case "date-time":
            return collector.dates.read(value, column, collector.place)
        case "boolean":
            return {"KEPT": True, "OPEN": False}.get(vocabulary.TICKS.get(str(value).casefold(), ""), value)
        case "enum":
            return str(value).upper()
    return _json(value) if isinstance(value, str) and type != "string" else value


def _is_typo(word: str, ours: str) -> bool:
    """Whether one letter was added, left out, changed or moved."""
    shared = sum(block.size for block in SequenceMatcher(None, word, ours).get_matching_blocks())
    return shared >= max(len(word), len(ours)) - 1


def _importance(value: object, column: str) -> int:
    text = str(value).replace("\ufe0f", "")
    if stars := re.fullmatch(r"([*★⭐]+)☆*", text):
        return len(stars[1])
    named = vocabulary.IMPORTANCES.get(vocabulary.normalize(text))
    return named or _integer(re.sub(r" ?/ ?5$", "", text), column, "a whole number from 1 to 5, or low, medium or high")


def _integer(value: object, column: str, wanted: str) -> int:
    # Three decimals are refused, because 1.000 may be a thousand.
    match = re.fullmatch(r"'?([+-]?\d{1,12}(?:[.,]\d\d?|(?:[.,]\d+)?[eE][+-]?\d\d?)?)", str(value))
    if match and (number := float(match[1].replace(",", "."))).is_integer():
        return int(number)
    raise RowRefused(f"`{column}` is {quoted(value)}. Use {wanted}.")


def _metadata(cell: object, others: JsonObject) -> object:
    """The row's metadata, together with the columns that a note has no field for."""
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
