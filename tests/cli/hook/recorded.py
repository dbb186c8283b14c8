"""Inputs recorded from Claude Code 2.1.358, with model-written prompts and a scripted stand-in for its model.

The recording's paths were replaced, and its long texts and most of its bookkeeping lines were cut. The damaged, very
long and older kinds of entries in the tests are model-written, as is PostToolUseFailure, after the published reference.
"""

import json
import subprocess
import uuid
from pathlib import Path

HERE = Path(__file__).parent
EVENTS = json.loads((HERE / "events.json").read_text())
TRANSCRIPT = (HERE / "transcript.jsonl").read_bytes()
SAID = [
    ("user", "How do I run the tests here?"),
    ("assistant", "I will look at the Makefile."),
    ("tool", ""),
    ("user", "Use the race detector, please."),
    ("assistant", "The tests run with `go test -race ./...`, from the Makefile."),
    ("user", "Where are the migrations?"),
    ("assistant", "A subagent is looking."),
    ("assistant", "The migrations are in db/migrations."),
    ("user", "Rename the package."),
    ("assistant", "Done."),
    ("user", "/release-notes version 2.1"),
    ("assistant", "Version 2.1 fixes the rounding of refunds."),
]


def line(content, role="user", **fields):
    """A further entry of a transcript."""
    entry = {"type": role, "uuid": str(uuid.uuid4()), "message": {"role": role, "content": content}, **fields}
    return json.dumps(entry).encode() + b"\n"


def call(input, output="", tool="Bash", *, failed=False, **details):
    """The two entries of a tool call. A text is a shell's command."""
    id, input = f"toolu_{uuid.uuid4().hex}", {"command": input, "description": "Run"} if tool == "Bash" else input
    result = {"type": "tool_result", "tool_use_id": id, "content": output, "is_error": failed}
    used = line([{"type": "tool_use", "id": id, "name": tool, "input": input}], "assistant")
    return used + line([result], toolUseResult=details)


def git(folder, *arguments):
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com", "-c", "commit.gpgSign=false"]
    subprocess.run(["git", *identity, *map(str, arguments)], cwd=folder, check=True, capture_output=True)


def repository(folder, **remotes):
    folder.mkdir()
    git(folder, "init")
    for name, url in remotes.items():
        git(folder, "remote", "add", name, url)
    return folder
