"""Markdown such as `MEMORY.md`. Each bullet, paragraph and table row is a note, and headings say what it is about."""

import re
import tomllib
import unicodedata
from collections.abc import Callable
from functools import partial
from itertools import zip_longest
from pathlib import PurePath
from typing import IO, Any, NamedTuple

import yaml
from frontmatter import detect_format
from frontmatter.default_handlers import BaseHandler, YAMLHandler

from elysium_cli.transfer import markdown_export
from elysium_cli.transfer.errors import FileRefused
from elysium_cli.transfer.readers import dates, decoding, markdown_blocks, rows, vocabulary
from elysium_cli.transfer.readers.collector import Collector
from elysium_cli.transfer.readers.markdown_blocks import Block
from elysium_cli.transfer.spool import JsonObject
from elysium_client._api import bounds

MAX_LABEL_WORDS = 3
MAX_SUBJECTS = 2
_FRONT_MATTER: dict[BaseHandler, Callable[[str], Any]] = {
    # BaseLoader builds only strings, lists and dicts, so `title: No` stays a word.
    YAMLHandler(): partial(yaml.load, Loader=yaml.BaseLoader),
    BaseHandler(re.compile(r"^\+{3}$", re.MULTILINE)): tomllib.loads,
}
_SETTING = re.compile(r".*\n(?:\s*# .*\n)*\s*[\w-]+[ \t]*[:=]")
_FILE_TITLE = re.compile(r"\b(memory|memories|notes)\b|\.md$", re.IGNORECASE)


class _Label(NamedTuple):
    """A heading, or a line that introduces a list, with the date that it holds."""

    text: str
    date: str | None = None


def read(text: IO[str], collector: Collector) -> None:
    collector.source, collector.place = "Markdown", "front matter"
    lines = [line.rstrip().lstrip("\ufeff").replace("\xa0", " ") for line in decoding.lines(text)]
    add_lines(lines, collector, *_front_matter(lines, collector))


def add_lines(lines: list[str], collector: Collector, title: str, defaults: JsonObject) -> None:
    document, blocks = _Document(collector, title, defaults), markdown_blocks.parse(lines)
    for block, following in zip_longest(blocks, blocks[1:]):
        if block.type == "comment" and block.text == markdown_export.HISTORY:
            collector.warnings.append("Markdown restores only notes. JSON Lines also has experience and reflections.")
            return
        with collector.at(f"line {block.line}"):
            document.add(block, following)


class _Document:
    def __init__(self, collector: Collector, title: str, defaults: JsonObject) -> None:
        self.collector, self.defaults = collector, defaults
        self.title = self._label(title)
        collector.place = "file name"
        named_date = self._label(PurePath(collector.file_name).stem).date
        defaults["createdAt"] = defaults.get("createdAt") or self.title.date or named_date
        self.headings: list[tuple[Block, _Label]] = []
        self.lead_ins: list[tuple[Block, _Label]] = []
        self.column_names: list[str] = []

    def add(self, block: Block, following: Block | None) -> None:
        self.lead_ins = [above for above in self.lead_ins if block.type == "bullet" and above[0].depth < block.depth]
        if block.type != "row":
            self.column_names = _cells(block) if block.type == "columns" else []
        if block.type == "heading":
            self.headings = [above for above in self.headings if above[0].depth < block.depth]
            self.headings.append((block, self._label(block.text)))
        elif block.type == "row":
            self._add_row(_cells(block))
        elif block.type in ("bullet", "comment") and (exported := markdown_export.records_in(block.text)):
            for record in exported:
                self.collector.add_record(record)
        elif block.type in ("bullet", "paragraph") and block.text:
            if following and _introduces_list(block, following):
                block.depth = block.depth if block.type == "bullet" else -1
                self.lead_ins.append((block, self._label(block.text)))
            else:
                self._add_text(block.text, block.checkbox)

    def _label(self, text: str) -> _Label:
        text = _plain(text)
        found = dates.IN_TEXT.search(text)
        if found and (date := self.collector.optional_date(found["date"], "heading")):
            # A label such as "Lease signed 2026-01-05" is kept whole, because the date is part of what it says.
            rest = vocabulary.normalize(text.replace(found[0], ""))
            return _Label(rest if not rest or rest in vocabulary.KINDS or rest in vocabulary.NO_KIND else text, date)
        return _Label(text)

    def _add_text(self, text: str, checkbox: str | None = None) -> None:
        status = "KEPT" if checkbox and checkbox.strip() else "OPEN"
        task = {} if checkbox is None else {"kind": "PROMISE", "status": status}
        self.collector.add_note(self._in_context(text) | task, text)

    def _add_row(self, cells: list[str]) -> None:
        if not any(cells):
            return
        columns = rows.Columns(self.column_names, self.collector.options)
        cells += [""] * (len(columns.names) - len(cells))
        named = [f"{name}: {cell}" if name else cell for name, cell in zip_longest(self.column_names, cells)]
        text = "; ".join(part for part, cell in zip(named, cells, strict=True) if cell)
        if "text" not in columns.fields or len(cells) > len(columns.names):
            self.collector.add_note(self._in_context(text) | rows.scope(columns, cells, self.collector), text)
        elif columns.is_export or self.collector.options.text_column:
            rows.read(columns, cells, self.collector)
        else:
            fields, source_id = rows.note_fields(columns, cells, self.collector)
            # A status or an importance that is changed in the file must not make the row a new note.
            changing = {columns.fields.get(field) for field in ("status", "done", "importance")}
            lasting = "; ".join(part for at, part in enumerate(named) if cells[at] and at not in changing)
            if all(at == columns.fields["text"] or cell.upper() == fields.get("kind") for at, cell in enumerate(cells)):
                text = lasting = fields["text"]
            note = self._in_context(text)
            note |= fields | {"text": note["text"], "tags": list(dict.fromkeys(note["tags"] + fields["tags"]))}
            self.collector.add_note(note, fields["text"], source_id, self._in_context(lasting)["text"])

    def _in_context(self, text: str) -> JsonObject:
        """The note with what its headings and the front matter say about it. Headings take precedence."""
        note = _under_labels(text, [label for _, label in (*self.headings, *self.lead_ins)])
        titled = _under_labels(note["text"], [_Label(""), self.title])
        added = [tag for tag in dict.fromkeys(titled["tags"] + self.defaults["tags"]) if tag not in note["tags"]]
        return titled | self.defaults | note | {"text": titled["text"], "tags": added + note["tags"]}


def _under_labels(text: str, labels: list[_Label]) -> JsonObject:
    note: JsonObject = {"tags": []}
    subjects: list[str] = []
    for at, label in enumerate(labels):
        word = vocabulary.normalize(label.text)
        if label.date:
            note["createdAt"] = label.date
        if word in vocabulary.KINDS:
            note["kind"], subjects = vocabulary.KINDS[word], []
        elif label.text and word not in vocabulary.NO_KIND and not (at == 0 and _FILE_TITLE.search(label.text)):
            subjects.append(label.text)
            note["tags"].append(label.text[: bounds.NAME].strip())
    # Tags are not searched, so "likes tea" under "Priya" has to say whom it is about.
    for subject in reversed(subjects[-MAX_SUBJECTS:]):
        name = re.escape(unicodedata.normalize("NFC", subject))
        if not re.search(rf"(?<!\w){name}(?!\w)", unicodedata.normalize("NFC", text), re.IGNORECASE):
            text = f"{subject}: {text}"
    return note | {"text": text}


def _introduces_list(block: Block, following: Block) -> bool:
    """A name or a lead-in above a list says what the list is about, and is not a note itself."""
    if following.type != "bullet" or block.checkbox is not None or len(block.text) > bounds.NAME:
        return False
    leads_in = block.text.rstrip("*_").endswith(":")
    if block.type == "paragraph":
        return leads_in or bool(re.fullmatch(r"\*\*[^*]+\*\*", block.text))
    return following.depth > block.depth and (leads_in or len(block.text.split()) <= MAX_LABEL_WORDS)


def _plain(text: str) -> str:
    return " ".join(text.split()).strip("*_`: ")


def _cells(row: Block) -> list[str]:
    inner = re.sub(r"^\||(?<!\\)\|$", "", row.text)
    return [cell.strip().replace("\\|", "|") for cell in re.split(r"(?<!\\)\|", inner)]


def _front_matter(lines: list[str], collector: Collector) -> tuple[str, JsonObject]:
    """Blanks the front matter in `lines`. Returns its title, and the kind, tags and date that it gives each note."""
    settings = _settings(lines)
    fields: dict[str | None, list[str]] = {}
    # A `title` is written for people and a `name` is often an identifier, so the title comes first.
    for name, value in sorted(settings.items(), key=lambda setting: setting[0].lower() != "title"):
        values = value if isinstance(value, list) else [value]
        if text := ", ".join(str(one) for one in values if rows.clean(one) and not isinstance(one, dict | list)):
            fields.setdefault(vocabulary.COLUMNS.get(vocabulary.normalize(name)), []).append(text)
    note: JsonObject = {}
    tags = [tag for value in fields.get("tags", []) for tag in rows.tags(value)]
    for value in fields.get("kind", []) + fields.get("category", []):
        if kind := vocabulary.KINDS.get(vocabulary.normalize(value)):
            note.setdefault("kind", kind)
        elif vocabulary.normalize(value) not in vocabulary.NO_KIND:
            tags += rows.tags(value)
    if written := fields.get("createdAt") or fields.get("updatedAt"):
        note["createdAt"] = collector.optional_date(written[0], "date")
    with collector.at("front matter"):
        note |= rows.scope(rows.Columns(list(settings), collector.options), list(settings.values()), collector)
    return fields.get("about", [""])[0], note | {"tags": [tag for tag in tags if len(str(tag)) <= bounds.NAME]}


def _settings(lines: list[str]) -> JsonObject:
    text = "\n".join(lines).lstrip("\n")
    handler = detect_format(text, _FRONT_MATTER)
    # Without a setting and a closing line, it is a rule that opens the file.
    if not (handler and _SETTING.match(text) and any(map(handler.detect, text.split("\n")[1:]))):
        return {}
    settings, content = handler.split(text)
    end = len(lines) - content.count("\n")
    lines[:end] = [""] * end
    try:
        return dict(_FRONT_MATTER[handler](settings))
    except (yaml.YAMLError, ValueError, TypeError, RecursionError) as error:
        raise FileRefused(f"front matter: is not valid. Put quotes around a value with a colon. {error}") from None
