"""docs/webhooks.md runs as it is written."""

import json
import os
import subprocess
import sys
from ast import literal_eval
from contextlib import suppress
from datetime import UTC, datetime
from socket import create_connection

import pytest

from tests.support.servers import ELYSIUM, environment
from tests.support.waiting import eventually, free_port
from tests.test_docs import blocks


@pytest.mark.process
@pytest.mark.own_server(webhook_private_hosts="localhost")
def test_the_guide_runs(server, operator, clock, tmp_path):
    clock.now, port = datetime.now(UTC), free_port()
    receiver, watcher = blocks("docs/webhooks.md", "python")
    setup, commands = blocks("docs/webhooks.md", "sh")
    (tmp_path / "receiver.py").write_text(receiver.replace("9000", str(port)))
    variables = environment(data_dir=server.data_dir, url=server.url, key=operator.key)
    variables["PATH"] = f"{ELYSIUM.parent}{os.pathsep}{os.environ['PATH']}"
    options = {"env": variables, "cwd": tmp_path, "text": True}

    def listening():
        with suppress(ConnectionError), create_connection(("127.0.0.1", port)):
            return True

    script = setup.replace("9000", str(port)).replace("python ", f"exec {sys.executable} ")
    with subprocess.Popen(["sh", "-ec", script], stdout=subprocess.PIPE, **options) as process:
        try:
            eventually(listening)
            assert "lesson.added" in subprocess.check_output(["sh", "-ec", commands], **options)
            [shown] = map(json.loads, blocks("docs/webhooks.md", "json"))
            assert literal_eval(process.stdout.readline()) == shown | {"timestamp": clock.now.isoformat()}
        finally:
            process.terminate()

    operator.scoped("ann").save("Call Ann", "PROMISE", dueAt=clock.ago(days=2))
    assert subprocess.check_output([sys.executable, "-c", watcher], **options) == "Call Ann\n"
