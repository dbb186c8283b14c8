"""A memory as Markdown, for reading. Each note's exact fields follow it in a comment, from which it can be imported."""

import json
import re
from collections.abc import Iterator
from itertools import chain, groupby

from elysium_cli.transfer.errors import row_error
from elysium_cli.transfer.spool import JsonObject, Spool
from models.transfer.records import LESSON_LINKS, LinkKind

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
    for kind, title in SECTIONS.items():
        yield from _section(title, (_note(note, spool) for note in spool.records("note", kind)))
    yield f"\n{HISTORY}\n"
    yield from _section("Experience", map(_experience, spool.records("experience")))
    yield from _section("Reflections", (_reflection(one, spool) for one in spool.records("reflection")))
    yield from _section("Conversations", _conversations(spool))


def records_in(bullet: str) -> list[JsonObject]:
    """Reads a bullet of an export back into its note and link. Any other bullet gives an empty list."""
    visible, marked, comment = bullet.partition(_FIELDS)
    if not marked:
        return []
    try:
        fields = dict(json.loads(comment.removesuffix("-->")))
    except (ValueError, TypeError, RecursionError):
        raise row_error("the comment with this note's fields is damaged. Remove it, or export again.") from None
    text = _ESCAPE.sub(lambda found: found[1] or chr(int(found[2] or 10)), visible.rsplit(" *(", 1)[0])
    newer = fields.pop("supersededBy", None)
    link = {"type": "link", "source": fields.get("key"), "kind": LinkKind.SUPERSEDED_BY, "target": newer}
    return [fields | {"type": "note", "text": text}, *([link] if newer else [])]


def _section(title: str, entries: Iterator[str]) -> Iterator[str]:
    if first := next(entries, None):
        yield from chain([f"\n## {title}\n\n", first], entries)


def _escaped(text: str) -> str:
    """One line in which nothing is markup."""
    plain = _MARKUP.sub(r"\\\g<0>", text)
    return _INVISIBLE.sub(lambda found: "<br>" if found[0] == "\n" else f"&#{ord(found[0])};", plain)


def _annotation(*facts: object) -> str:
    return f"*({_escaped('; '.join(str(fact) for fact in facts if fact))})*"


def _labelled(label: str, value: str | None) -> str | None:
    return value and f"{label}: {value}"


def _note(note: JsonObject, spool: Spool) -> str:
    box = {"OPEN": "[ ] ", "KEPT": "[x] "}.get(note["status"], "") if note["kind"] == "PROMISE" else ""
    annotation = _annotation(
        note["status"] != "OPEN" and note["status"].lower(),
        note["createdAt"][:10],
        f"importance {note['importance']}",
        note["dueAt"] and f"due {note['dueAt'][:10]}",
        (note["helpful"] or note["harmful"]) and f"{note['helpful']} helpful, {note['harmful']} harmful",
        note["tags"] and f"tags: {', '.join(note['tags'])}",
        _labelled("key", note.get("noteKey")),
        _labelled("scope", note.get("scope")),
    )
    fields = {name: value for name, value in note.items() if name not in ("type", "text") and value is not None}
    if newer := spool.targets(note["key"], LinkKind.SUPERSEDED_BY):
        fields["supersededBy"] = newer[0]
    comment = json.dumps(fields, separators=(",", ":")).replace(">", "\\u003e").replace("<", "\\u003c")
    return f"- {box}{_escaped(note['text'])} {annotation}{_FIELDS}{comment} -->\n"


def _experience(one: JsonObject) -> str:
    outcome = {True: "succeeded", False: "failed", None: None}[one["succeeded"]]
    scope = _labelled("scope", one.get("scope"))
    annotation = _annotation(one["kind"].lower(), one["createdAt"][:10], one["status"].lower(), outcome, scope)
    return f"- {_escaped(one['text'])} {annotation}\n{_details(Result=[one['result']])}"


def _reflection(one: JsonObject, spool: Spool) -> str:
    found = (spool.find("note", key) for key in spool.targets(one["key"], *LESSON_LINKS))
    lessons = [lesson[1]["text"] for lesson in found if lesson]
    details = _details(Lesson=lessons, Closing=[one["closing"]], Error=[one["lastError"]])
    return f"- {one['endedAt'][:10]} {_annotation(one['status'].lower(), one['model'])}\n{details}"


def _conversations(spool: Spool) -> Iterator[str]:
    for (scope, name), messages in groupby(spool.messages(), lambda one: (one.get("scope"), one["conversation"])):
        yield f"- {_escaped(name)} {_annotation(_labelled('scope', scope))}\n" if scope else f"- {_escaped(name)}\n"
        for one in messages:
            speaker = one["speaker"] or one["role"].capitalize()
            yield f"  - {_escaped(speaker)}: {_escaped(one['text'])} {_annotation(one['createdAt'][:10])}\n"


def _details(**labelled: list[str]) -> str:
    return "".join(f"  - {label}: {_escaped(text)}\n" for label, texts in labelled.items() for text in texts if text)
