"""The sources in JSON: an export, the MCP memory server's graph, and lists of memories such as mem0's."""

from collections import Counter
from collections.abc import Iterator
from functools import lru_cache
from itertools import chain
from typing import IO, Any

from api.cli.transfer import rows, words
from api.cli.transfer.faults import FileRefused, fault, shown
from api.cli.transfer.intake import Intake
from api.cli.transfer.json_items import items
from api.cli.transfer.rows import Columns
from api.cli.transfer.spool import Plain
from models import bounds
from models.tables.notes import NoteKind
from models.transfer.records import TYPES, VERSION

HEADER, TRAILER = "elysium", "end"
_GRAPH = "a knowledge graph"
_columns = lru_cache(64)(Columns)


def read(text: IO[str], intake: Intake) -> None:
    found = items(text, intake)
    if (first := next(found, None)) is None:
        return
    found = chain([first], found)
    if _type(first[1]) == HEADER:
        _export(found, intake)
        return
    for place, item in found:
        if _type(item) in (HEADER, TRAILER) or (_type(item) in TYPES and item.keys() & {"key", "target"}):
            raise FileRefused(*intake.faults, f"{place}: belongs to an export whose first line is missing.")
        with intake.at(place):
            _foreign(item, intake)


def _type(item: object) -> str | None:
    return item["type"] if isinstance(item, dict) and isinstance(item.get("type"), str) else None


def _export(found: Iterator[tuple[str, Any]], intake: Intake) -> None:
    """One export, or several that were joined end to end."""
    intake.source = "an Elysium export"
    counts: Counter[str | None] | None = None
    for place, item in found:
        with intake.at(place):
            if _type(item) == HEADER:
                _check_version(item.get("version"))
                before, counts = counts, Counter()
                if before is not None:
                    raise fault("an export starts here, and the one before it was cut short.")
            elif counts is None:
                raise fault("comes after the export's last line.")
            elif _type(item) == TRAILER:
                held, counts = {name: counts[name] for name in TYPES}, None
                if item.get("counts") != held and not intake.faults:
                    listed = ", ".join(f"{name} {number:,}" for name, number in held.items())
                    raise fault(
                        f"lines were lost or added: the file holds {listed}. If you meant it, correct `counts`."
                    )
            else:
                counts[_type(item)] += 1
                intake.record(item)
    if counts is not None:
        intake.faults.append("The export has no last line with its counts, so it was cut short. Export it again.")


def _check_version(version: object) -> None:
    if type(version) is not int or version < 1:
        raise FileRefused("The export's first line has no valid `version`.")
    if version > VERSION:
        raise FileRefused(
            f"The export has format version {version}, and this Elysium reads up to version {VERSION}. Upgrade Elysium."
        )


def _foreign(item: object, intake: Intake) -> None:
    if isinstance(item, str):
        item = {"text": item}
    if not isinstance(item, dict):
        raise fault(f"is {shown(item)}, where an object with a memory should be.")
    columns = _columns(tuple(item), intake.options.text_column)
    named = dict(zip(columns.folded, item.values(), strict=True))
    if "observations" in named or "entitytype" in named or named.get("type") == "entity":
        intake.source = intake.source or _GRAPH
        _entity(named, intake)
    elif "relationtype" in named or named.get("type") == "relation":
        intake.source = intake.source or _GRAPH
        _relation(_name(named, "from"), _name(named, "relationType"), _name(named, "to"), intake)
    elif "text" in columns.fields:
        intake.source = intake.source or ("mem0 memories" if columns.text_name == "memory" else "a list of notes")
        rows.read(columns, list(item.values()), intake)
    elif "relationship" in named:
        target = _name(named, "target" if "target" in named else "destination")
        _relation(_name(named, "source"), _name(named, "relationship"), target, intake)
    else:
        raise fault("has no `memory` or `text`. Pass --text-column with the name of the field that holds the text.")


def _entity(entity: Plain, intake: Intake) -> None:
    """Each observation is a note that starts with the entity's name, so that it stands alone."""
    name, observations = _name(entity, "name"), entity.get("observations") or []
    sort = _name(entity, "entityType") if entity.get("entitytype") else ""
    if not isinstance(observations, list) or not all(isinstance(one, str) for one in observations):
        raise fault("`observations` must be a list of texts.")
    kind = words.KINDS.get(words.folded(sort))
    # The observations of an entity that is a task or a lesson are facts about it, not more tasks or lessons.
    named = {"kind": kind} if kind and kind not in (NoteKind.PROMISE, NoteKind.LESSON) else {}
    fields = {"tags": _tags(name), "metadata": {"entity": name, "entityType": sort}, **named}
    for text in [one.strip() for one in observations if one.strip()] or [sort]:
        intake.note({"text": f"{name}: {text}" if text else name, **fields})


def _relation(source: str, relation: str, target: str, intake: Intake) -> None:
    metadata = {"from": source, "relationType": relation, "to": target}
    text = f"{source} {relation.replace('_', ' ')} {target}"
    intake.note({"text": text, "tags": _tags(source, target), "metadata": metadata})


def _name(item: Plain, field: str) -> str:
    value = item.get(field.lower())
    if not isinstance(value, str) or not value.strip():
        raise fault(f"`{field}` is missing, blank or not text.")
    return value.strip()


def _tags(*names: str) -> list[str]:
    return [name for name in names if len(name) <= bounds.NAME]
