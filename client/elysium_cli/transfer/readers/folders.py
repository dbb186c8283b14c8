"""Choosing the files to read from a folder or a zip."""

import json
import re
import zipfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, suppress
from functools import partial
from pathlib import Path, PurePath
from typing import IO, NamedTuple

from elysium_cli.hook import transcript
from elysium_cli.transfer.errors import FileRefused
from elysium_cli.transfer.readers import claude_code
from elysium_cli.transfer.readers.decoding import CHUNK, MAX_BYTES

# In a transcript, entries of other types can come before the first message. Another file may be one huge line.
HEAD_LINES, HEAD_BYTES = 200, 8 * 1024**2
# A large download is split into numbered files, and a browser numbers a file that it has fetched before.
_CHATS = re.compile(r"(?:^|/)conversations(?:-\d+)?(?: \(\d+\))?\.json$")
_MEMORIES = re.compile(r"(?:^|/)memories(?:/[^/]+)?\.json$")
_PART = re.compile(r"(?:^|/)(?:conversations|memories)[^/]*\.zip$", re.IGNORECASE)
_MANIFEST = re.compile(r"(?:^|/)manifest[^/]*\.json$")


class Member(NamedTuple):
    name: str
    open: Callable[[], IO[bytes]]
    # How many bytes come out of a zip for it.
    unpacked: int = 0
    is_transcript: bool = False

    def start(self, size: int = CHUNK) -> bytes:
        with self.open() as file:
            return file.read(size)


def choose(path: Path, zips: ExitStack, warn: Callable[[str], None]) -> list[Member]:
    """A download's chats and memories, or else Claude Code's transcripts, or else a folder's Markdown files.

    The list is empty for a file that is none of these. The members can be read until `zips` is closed.
    """
    if path.is_dir():
        members = list(_in_folder(path, path, zips))
    else:
        alone = Member(path.name, partial(_open, path))
        if not zipfile.is_zipfile(path):
            return _transcripts([alone])
        members = list(_in_zip(alone, "", zips))
    download = [one for one in members if _CHATS.search(one.name) or _MEMORIES.search(one.name)]
    manifests = [one for one in members if _MANIFEST.search(one.name)]
    markdown = [one for one in members if path.is_dir() and one.name.lower().endswith((".md", ".markdown"))]
    if not any(re.search(rb'"(?:mapping|chat_messages)"\s*:', one.start()) for one in download):
        sessions = _transcripts([one for one in members if one.name.endswith(".jsonl")])
        if not sessions and (markdown or not download):
            return markdown or manifests
        download = sessions or download
    if sum(one.unpacked for one in download) > MAX_BYTES:
        raise FileRefused("The zip has over 1 GiB of chats, the most that one import takes. Unpack it.")
    if markdown:
        warn(f"Markdown files beside the chats were left out: {len(markdown):,}. Import them by themselves if wanted.")
    for manifest in manifests:
        with suppress(ValueError, RecursionError):
            for part in named_in_manifest(json.loads(manifest.start())):
                if not any(PurePath(part).stem in one.name for one in download):
                    warn(f"{manifest.name} names {part}, which is not here. Fetch it, and import again.")
    return download


def named_in_manifest(item: object) -> list[str]:
    """The parts that hold chats or memories, if this is the manifest of Claude's download."""
    files = item.get("data_files") if isinstance(item, dict) else None
    names = [str(one.get("filename")) for one in files if isinstance(one, dict)] if isinstance(files, list) else []
    return sorted(filter(_PART.search, names))


def _transcripts(members: list[Member]) -> list[Member]:
    """The members that are transcripts, oldest first. A fork follows the session whose messages it has copied."""
    found = []
    for member in members:
        lines = member.start(HEAD_BYTES).split(b"\n", HEAD_LINES)[:HEAD_LINES]
        head = [entry for entry in map(transcript.parsed, lines) if claude_code.is_entry(entry)]
        if first := next((entry for entry in head if "uuid" in entry), head and head[0]):
            is_copy = "forkedFrom" in first or first.get("sessionId") != PurePath(member.name).stem
            found.append((str(first.get("timestamp")), is_copy, member._replace(is_transcript=True)))
    return [one[2] for one in sorted(found, key=lambda one: one[:2])]


def _open(path: Path) -> IO[bytes]:
    return path.open("rb")


def _in_folder(folder: Path, top: Path, zips: ExitStack) -> Iterator[Member]:
    # Unlike a glob, iterdir reports a folder that cannot be read.
    for path in sorted(path for path in folder.iterdir() if not path.name.startswith(".")):
        if path.is_dir() and not path.is_symlink():
            yield from _in_folder(path, top, zips)
        elif path.is_file():
            member = Member(path.relative_to(top).as_posix(), partial(_open, path))
            yield from _in_zip(member, f"{member.name}/", zips) if _PART.search(member.name) else [member]


def _in_zip(file: Member, prefix: str, zips: ExitStack) -> Iterator[Member]:
    """The files in a zip, and those in the parts of a download that it holds as zips. It goes no deeper."""
    archive = zips.enter_context(zipfile.ZipFile(zips.enter_context(file.open())))
    for info in sorted(archive.infolist(), key=lambda info: info.filename):
        member = Member(prefix + info.filename.replace("\\", "/"), partial(archive.open, info), info.file_size)
        if not PurePath(member.name).name.startswith("."):
            is_part = _PART.search(member.name) and not file.unpacked
            yield from _in_zip(member, f"{member.name}/", zips) if is_part else [member]
