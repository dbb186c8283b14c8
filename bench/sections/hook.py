"""`elysium hook` as Claude Code runs it: a new process for each event."""

import json
import os
import socket
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from bench.harness.client import BenchError
from bench.harness.run import Run
from bench.harness.server import free_port
from bench.harness.table import Row, milliseconds
from bench.harness.timing import timed

START_SECONDS = 0.3
GIVE_UP_SECONDS = 1.0
NOTES = 1_000


def hook(run: Run) -> Iterator[Row]:
    folder = run.new_folder()
    inherited = {name: value for name, value in os.environ.items() if not name.startswith(("ELYSIUM_", "CLAUDE_"))}
    command = [str(Path(sys.executable).with_name("elysium")), "hook"]

    def prompt(session: int, url: str, key: str, expected: str) -> None:
        event = {"hook_event_name": "UserPromptSubmit", "session_id": str(session), "prompt": "Who owns service 7?"}
        variables = inherited | {"ELYSIUM_URL": url, "ELYSIUM_KEY": key, "XDG_STATE_HOME": str(folder)}
        ran = subprocess.run(
            command, input=json.dumps(event), env=variables, cwd=folder, capture_output=True, text=True
        )
        if ran.returncode or expected not in ran.stdout + ran.stderr:
            raise BenchError(f"The hook exited with {ran.returncode}: {ran.stderr}")

    def p50(url: str, key: str, expected: str) -> float:
        return median(timed(prompt, session, url, key, expected) for session in range(5 if run.quick else 21))

    seconds = p50(f"http://127.0.0.1:{free_port()}", "unused", "No answer")
    name = "The hook's start-up, timed to a refused connection, p50"
    yield Row(
        name, milliseconds(seconds), target=f"at most {START_SECONDS * 1000:.0f} ms", met=seconds <= START_SECONDS
    )

    with socket.create_server(("127.0.0.1", 0)) as silent:
        seconds = p50(f"http://127.0.0.1:{silent.getsockname()[1]}", "unused", "It took over")
    name = "The hook while the server hangs, p50"
    yield Row(name, milliseconds(seconds), target=f"under {GIVE_UP_SECONDS:.0f} s", met=seconds < GIVE_UP_SECONDS)

    with run.serve() as server:
        notes = [{"kind": "PERSON", "text": f"Team {number} owns service {number}"} for number in range(NOTES)]
        server.call("mutation($notes: [NoteInput!]!) { notesSave(notes: $notes) { outcome } }", notes=notes)
        server.settle()
        seconds = p50(server.url, server.key, "owns service 7")
    yield Row(f"The hook's matches for a prompt among {NOTES:,} notes, p50", milliseconds(seconds))
