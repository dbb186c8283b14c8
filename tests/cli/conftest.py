import json
import os
import subprocess
from contextlib import ExitStack

import pytest
from click.testing import CliRunner

from elysium_cli import main
from elysium_client import _requests
from tests.support.servers import ELYSIUM, environment


class Command:
    """The real command, run in this process. Calling it asserts the exit code."""

    def __call__(self, *words, code=0, stdin=None, **variables):
        words = [str(word) for word in words]
        result = CliRunner().invoke(main, words, input=stdin, env=variables, catch_exceptions=False, color=True)
        assert result.exit_code == code, result.output
        return result

    def json(self, *words, **options):
        return json.loads(self(*words, "--json", **options).stdout)


@pytest.fixture
def command(monkeypatch, tmp_path):
    """With an empty data folder, so that no test can reach a server that it did not start."""
    for name in list(os.environ):
        if name.startswith("ELYSIUM_"):
            monkeypatch.delenv(name)
    monkeypatch.setenv("ELYSIUM_DATA_DIR", str(tmp_path / "empty"))
    monkeypatch.setattr(_requests, "FIRST_DELAY", 0.005)
    return Command()


@pytest.fixture
def elysium(server, command, monkeypatch):
    """As on the server's machine: no address and no key."""
    monkeypatch.setenv("ELYSIUM_DATA_DIR", str(server.data_dir))
    return command


@pytest.fixture
def launch(server):
    """Starts the installed command as a process."""
    with ExitStack() as stack:

        def launch(*words, variables=None, **options):
            env = environment(data_dir=server.data_dir) | (variables or {})
            options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True, **options}
            process = stack.enter_context(subprocess.Popen([ELYSIUM, *words], env=env, **options))
            stack.callback(process.kill)
            return process

        yield launch
