"""A memory as Markdown, for reading. Each note's exact fields follow it in a comment, from which it can be imported."""

import json
import re
from collections.abc import Iterator
from itertools import chain, groupby

from elysium_cli.transfer.errors import RowRefused
from elysium_cli.transfer.formats import LESSON_LINKS, superseded_by
from elysium_cli.transfer.spool import JsonObject, Spool

HISTORY = "<!-- elysium history -->"
SECTIONS = {
    "PROMISE": "Promises",
    "LESSON": "Lessons",
    "PERSON": "People",
    "THREAD": "Threads",
    "WORLDVIEW": "Worldview",
    "IDEA": "Ideas",
    "OUTCOME": "Outcomes",
}
_MARKUP = re.compile(r"[\\`*_\[\]<>&~|$]|^[-+#=]|(?<=\d)[.)](?= |$)")
_INVISIBLE = re.compile(r"[^\S ]|[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]|^ | $")
_ESCAPE = re.compile(r"\\([^\w\s]|_)|&#(\d{1,5});|<br>")
_FIELDS = " <!-- elysium "


def write(spool: Spool) -> Iterator[str]:
    yield "# Memory\n"
    yield from (f"\n{_comment(zone).lstrip()}\n" for zone in spool.records("timeZone"))
    for kind, title in SECTIONS.items():
        yield from _section(title, (_note(note, spool) for note in spool.records("note", kind=kind)))
    yield f"\n{HISTORY}\n"
    yield from _section("Experience", map(_experience, spool.records("experience")))
    yield from _section("Reflections", (_reflection(one, spool) for one in spool.records("reflection")))
    yield from _section("Conversations", _conversations(spool))


def records_in(block: str) -> list[JsonObject]:
    """Reads an export's bullet back into its note and link, or its comment into a record. Other text gives none."""
    visible, marked, comment = f" {block}".partition(_FIELDS)
    if not marked:
        return []
    try:
        fields = dict(json.loads(comment.removesuffix("-->")))
    except (ValueError, TypeError, RecursionError):
        raise RowRefused("the comment with this note's fields is damaged. Remove it, or export again.") from None
    text = _ESCAPE.sub(lambda found: found[1] or chr(int(found[2] or 10)), visible[1:].rsplit(" *(", 1)[0])
    links = [superseded_by(fields.get("key"), newer)] if (newer := fields.pop("supersededBy", None)) else []
    return [fields if "type" in fields else fields | {"type": "note", "text": text}, *links]


def _comment(fields: JsonObject) -> str:
    text = json.dumps(fields, separators=(",", ":")).replace(">", "\\u003e").replace("<", "\\u003c")
    return f"{_FIELDS}{text} -->"


def _section(title: str, entries: Iterator[str]) -> Iterator[str]:
    if first := next(entries, None):
        yield from chain([f"\n## {title}\n\n", first], entries)


def _escaped(text: str) -> str:
    """One line in which nothing is markup."""
    plain = _MARKUP.sub(r"\\\g<0>", text)
    return _INVISIBLE.sub(lambda found: "<br>" if found[0] == "\n" else f"&#{ord(found[0])};", plain)


def _annotation(*facts: object) -> str:
    return f"*({_escaped('; '.join(str(fact) for fact in facts if fact))})*"


def _scope(record: JsonObject) -> object:
    return record.get("scope") and f"scope: {record['scope']}"


def _note(note: JsonObject, spool: Spool) -> str:
    box = {"OPEN": "[ ] ", "KEPT": "[x] "}.get(note["status"], "") if note["kind"] == "PROMISE" else ""
    annotation = _annotation(
        note["status"] != "OPEN" and note["status"].lower(),
        note["createdAt"][:10],
        f"importance {note['importance']}",
        note["dueAt"] and f"due {note['dueAt'][:10]}",
        note.get("pinned") and "pinned",
        note.get("expiresAt") and f"expires {note['expiresAt'][:10]}",
        (note["helpful"] or note["harmful"]) and f"{note['helpful']} helpful, {note['harmful']} harmful",
        note["tags"] and f"tags: {', '.join(note['tags'])}",
        note.get("noteKey") and f"key: {note['noteKey']}",
        _scope(note),
        not note.get("scope") and note.get("shared") is False and "private",
    )
    fields = {name: value for name, value in note.items() if name not in ("type", "text") and value is not None}
    if newer := spool.targets(note["key"], "SUPERSEDED_BY"):
        fields["supersededBy"] = newer[0]
    return f"- {box}{_escaped(note['text'])} {annotation}{_comment(fields)}\n"


def _experience(one: JsonObject) -> str:
    outcome = {True: "succeeded", False: "failed", None: None}[one["succeeded"]]
    annotation = _annotation(one["kind"].lower(), one["createdAt"][:10], one["status"].lower(), outcome, _scope(one))
    return f"- {_escaped(one['text'])} {annotation}\n{_details(Result=[one['result']])}"


def _reflection(one: JsonObject, spool: Spool) -> str:
    lessons = [
        note["text"] for key in spool.targets(one["key"], *LESSON_LINKS) for note in spool.records("note", key=key)
    ]
    details = _details(Lesson=lessons, Closing=[one["closing"]], Error=[one["lastError"]])
    return f"- {one['endedAt'][:10]} {_annotation(one['status'].lower(), one['model'], _scope(one))}\n{details}"


def _conversations(spool: Spool) -> Iterator[str]:
    for (scope, name), messages in groupby(
        spool.records("message", "scope, conversation, rowid"), lambda one: (one.get("scope"), one["conversation"])
    ):
        yield f"- {_escaped(name)} {_annotation(f'scope: {scope}')}\n" if scope else f"- {_escaped(name)}\n"
        for one in messages:
            # The role always comes first, since a user may go by the name "Assistant".
            speaker = one["role"].capitalize() + (f" ({one['speaker']})" if one["speaker"] else "")
            speaker += ", withdrawn" * one["withdrawn"]
            yield f"  - {_escaped(speaker)}: {_escaped(one['text'])} {_annotation(one['createdAt'][:10])}\n"


def _details(**labelled: list[str]) -> str:
    return "".join(f"  - {label}: {_escaped(text)}\n" for label, texts in labelled.items() for text in texts if text)
