"""What ChatGPT and Claude remember of their user. It becomes private notes."""

import re
from collections.abc import Sequence
from difflib import get_close_matches
from pathlib import PurePosixPath

from pydantic import BaseModel

from elysium_cli.transfer.readers import markdown_file
from elysium_cli.transfer.readers.collector import Collector, content_key
from elysium_cli.transfer.readers.downloads import Listed, Text, parsed
from elysium_cli.transfer.spool import JsonObject
from elysium_client._conversations.shapes import storable

_PRIVATE = {"kind": "PERSON", "shared": False}
# An entry of ChatGPT's list starts as `2. [2025-03-24]. ` does.
_ENTRY = re.compile(r"^\d+\. (?:\[(\d{4}-\d\d-\d\d)]\.? )?", re.MULTILINE)
_FORGET = re.compile(r"(?:please )?forget\b(?: that| about)?(?: the)?", re.IGNORECASE)
# Claude's front matter is often not valid YAML, and its bullets start with how it came to know them.
_CLAUDES_OWN = re.compile(r"\A\s*---\n.*?\n---$|(?<=- )\[(?:stated|observed|inferred)] ", re.DOTALL | re.MULTILINE)
_BOLD_HEADING = re.compile(r"^\*\*?([^*\s][^*\n]{0,60})(?<![.!?])\*\*?$(?=\s*\S)", re.MULTILINE)


class _File(BaseModel):
    path: Text = ""
    content: Text = ""


class _ClaudeMemory(BaseModel):
    conversations_memory: Text = ""
    project_memories: dict[str, Text] | None = None
    memory_files: Listed[_File] = []


CLAUDES_FIELDS = set(_ClaudeMemory.model_fields)


def add_claudes(item: JsonObject, collector: Collector) -> None:
    """Adds Claude's memory, whose parts are Markdown. A file's name says what it is about."""
    collector.source, memory = "Claude's download", parsed(_ClaudeMemory, item)
    parts = [("", "PERSON", memory.conversations_memory)]
    parts += [("", "THREAD", text) for text in (memory.project_memories or {}).values()]
    parts += [(PurePosixPath(file.path).stem.replace("-", " "), "PERSON", file.content) for file in memory.memory_files]
    for title, kind, text in parts:
        lines = _BOLD_HEADING.sub(r"## \1", _CLAUDES_OWN.sub("", storable(text))).splitlines()
        markdown_file.add_lines(lines, collector, title, _PRIVATE | {"kind": kind, "tags": []})


def add_chatgpts(collectors: Sequence[Collector]) -> None:
    """Replays what all the files of a download tell of the memory, so that what the user deleted stays deleted.

    A chat can hold the whole list as it then was, a new entry, or an order to forget one.
    """
    told = [(*one, collector) for collector in collectors for one in collector.remembered]
    known: dict[str, tuple[object, Collector]] = {}
    for _, is_list, text, time, collector in sorted(told, key=lambda one: (one[0], not one[1])):
        if is_list and len(parts := _ENTRY.split(text)) > 1:
            known = {one.strip(): (date, collector) for date, one in zip(parts[1::2], parts[2::2], strict=True)}
        elif order := _FORGET.match(text):
            for forgotten in get_close_matches(text[order.end() :], known, n=1):
                del known[forgotten]
        elif not is_list:
            known.setdefault(text.strip(), (time, collector))
    for text, (time, collector) in known.items():
        with collector.at("a memory"):
            note = _PRIVATE | {"text": storable(text)}
            # The key leaves out the date, which a later download may give differently.
            date = time and collector.optional_date(time, "create_time")
            collector.add_note(note | {"key": content_key(note), "createdAt": date})
