import json
import os
import pty
import select
import signal
import socket
import subprocess
import sys
from contextlib import suppress

import pytest

from tests.support.api import WAIT


def test_the_local_key_goes_to_the_local_server_alone(elysium, server):
    port = server.http.base_url.port
    assert elysium.json("status", "--url", f"http://localhost:{port}/graphql")["url"] == server.url
    with socket.create_server(("127.0.0.1", 0)) as other:
        elsewhere = f"http://127.0.0.1:{other.getsockname()[1]}"
        for url in (elsewhere, f"http://127.0.0.1:{port}@{elsewhere[7:]}", f"https://127.0.0.1:{port}", "http://["):
            assert "needs a key" in elysium("status", "--url", url, code=4).stderr
            elysium("status", ELYSIUM_URL=url, code=4)
        assert select.select([other], [], [], 0)[0] == []


def test_an_address_and_a_key_need_no_data_folder(command, server, operator, reader):
    operator.new_agent("ann")
    remote = {"ELYSIUM_URL": server.url, "ELYSIUM_KEY": operator.key}
    assert command.json("remember", "Hers", ELYSIUM_AGENT="ann", **remote)["note"]["agent"] == "ann"
    command("notes", "--agent", "nobody", **remote, code=5)
    command("remember", "No", "--key", reader.key, **remote, code=4)
    command("notes", "--key", "", **remote, code=4)
    command("notes", "--url", "nonsense", **remote, code=2)


def test_a_missing_or_stopped_server_is_one_line(command, server):
    (line,) = command("status", code=3).stderr.splitlines()
    assert "elysium serve" in line
    server.stop()
    (line,) = command("lessons", "--data-dir", server.data_dir, code=3).stderr.splitlines()
    assert server.url in line


@pytest.mark.slow
def test_help_imports_nothing_slow():
    program = "import sys; from elysium_cli import main; main(['--help'], standalone_mode=False); print(*sys.modules)"
    output = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True).stdout
    assert "remember" in output
    assert not set(output.splitlines()[-1].split()) & {"pydantic", "tortoise", "strawberry", "mcp", "yaml", "chardet"}


@pytest.mark.process
def test_watch_outlasts_a_restart_and_ends_on_ctrl_c(launch, server, operator):
    operator.save("Before", "LESSON")
    # A shell starts background jobs with SIGINT ignored, and children inherit that.
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    watching = launch("watch", "--json")
    signal.signal(signal.SIGINT, before)
    assert "Watching" in watching.stderr.readline()
    operator.save("First", "LESSON")
    assert json.loads(watching.stdout.readline())["text"] == "First"
    server.restart()
    operator.save("Second", "LESSON")
    assert json.loads(watching.stdout.readline())["text"] == "Second"
    watching.send_signal(signal.SIGINT)
    rest, errors = watching.communicate(timeout=WAIT)
    assert (watching.returncode, rest, "Traceback" in errors) == (130, "", False)


@pytest.mark.parametrize("words", [["notes"], ["watch", "--after", "0"]])
@pytest.mark.process
def test_a_closed_pipe_ends_quietly(launch, operator, words):
    operator.save("A lesson", "LESSON")
    reading, writing = os.pipe()
    os.close(reading)
    process = launch(*words, stdout=writing)
    os.close(writing)
    assert process.wait(WAIT) == 141
    assert process.stderr.read().replace("Watching for lessons. Ctrl-C stops.\n", "") == ""


@pytest.mark.process
def test_a_terminal_gets_wrapped_text_in_its_own_zone_and_encoding(launch, operator):
    operator.save("café 报告 " + "word " * 30, createdAt="2026-03-01T20:00Z")
    ours, theirs = pty.openpty()
    process = launch("notes", stdout=theirs, variables={"COLUMNS": "60", "TZ": "JST-9", "PYTHONIOENCODING": "latin-1"})
    os.close(theirs)
    shown = b""
    with suppress(OSError):
        while chunk := os.read(ours, 4096):
            shown += chunk
    os.close(ours)
    assert process.wait(WAIT) == 0
    _, first, *rest = shown.decode("latin-1").splitlines()
    assert "2026-03-02  café \\u62a5\\u544a" in first
    assert len(rest) > 3
    assert all(len(line) <= 60 and line.index("word") == first.index("café") for line in rest)
