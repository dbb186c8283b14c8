"""Claude Code's transcripts. Each session is stored where and as the hook stores it, so neither repeats the other."""

from functools import cache
from pathlib import Path, PurePath
from typing import IO

from elysium_cli.hook import repository, transcript
from elysium_cli.hook.events import CONVERSATION_PREFIX
from elysium_cli.transfer.readers.collector import Collector, digest

_scope_of = cache(repository.scope_of)


def is_entry(item: object) -> bool:
    match item:
        case {"type": "user" | "assistant", "uuid": str(), "message": dict()} | {"type": "summary", "leafUuid": _}:
            return True
    return False


def read(file: IO[bytes], collector: Collector) -> None:
    collector.source = "a Claude Code transcript"
    session, folder = PurePath(collector.file_name).stem, ""
    # A resumed session starts with another's entries, and `cwd` follows Claude from the project into other folders.
    for number, line in enumerate(file, 1):
        if is_entry(entry := transcript.parsed(line)):
            session, folder = entry.get("sessionId") or session, folder or str(entry.get("cwd") or "")
        elif entry is None and line.strip():
            collector.warnings.append(f"line {number}: is not valid JSON, and was left out.")
    is_placed = folder and folder.isprintable() and not collector.options.scope
    scope = _scope_of(Path("/", folder)) if is_placed else None
    file.seek(0)
    for message in transcript.messages(file):
        with collector.at(f"entry {message['externalId']}"):
            time = message["createdAt"] and collector.optional_date(message["createdAt"], "timestamp")
            # A session that was forked starts with a copy of another's messages, so the key leaves out the session.
            own = {"key": digest(CONVERSATION_PREFIX, message["externalId"]), "scope": scope, "createdAt": time}
            collector.add_message(message | own | {"conversation": f"{CONVERSATION_PREFIX}{session}"})
