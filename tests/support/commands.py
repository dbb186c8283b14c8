"""The `elysium` command as a process.

Importing the server takes seconds, so each process is forked from one that has already imported it.
"""

import multiprocessing
import os
import subprocess
import sys
import tempfile
from pathlib import Path

ELYSIUM = Path(sys.executable).with_name("elysium")
_context = multiprocessing.get_context("forkserver")
_context.set_forkserver_preload(["elysium_cli.commands.server", "api.runner", "httpx", "pytest"])


def launch(arguments, variables, stdout, stderr, installed=False):
    """Returns the running process, which appends its output to these files.

    `installed` runs the installed program from its start, for a test of how Python itself starts or exits.
    """
    process = _context.Process(target=_run, args=(list(map(str, arguments)), variables, stdout, stderr, installed))
    stdout.touch()
    process.start()
    return process


def run(arguments, variables, seconds=170):
    with tempfile.TemporaryDirectory() as folder:
        stdout, stderr = Path(folder, "stdout"), Path(folder, "stderr")
        process = launch(arguments, variables, stdout, stderr)
        try:
            process.join(seconds)
            assert process.exitcode is not None, f"still running after {seconds} s"
        finally:
            process.kill()
        return subprocess.CompletedProcess(arguments, process.exitcode, stdout.read_text(), stderr.read_text())


def _run(arguments, variables, stdout, stderr, installed):
    for number, path in ((1, stdout), (2, stderr)):
        with path.open("ab") as file:
            os.dup2(file.fileno(), number)
    os.environ.clear()
    os.environ.update(variables)
    if installed:
        os.execv(ELYSIUM, [ELYSIUM, *arguments])
    if arguments[:1] == ["serve"]:
        from tests.support.meili import require_the_index

        require_the_index()
    from elysium_cli import main

    main(arguments, "elysium")
