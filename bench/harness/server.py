"""A real `elysium serve`, started for a benchmark."""

import os
import secrets
import socket
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import psutil

from bench.harness.client import BenchError, Client

# The first start downloads Meilisearch.
START_SECONDS = 600


class Server(Client):
    """A client of the server, with the operator's key, that also knows the server's process."""

    def __init__(self, url: str, key: str, process: subprocess.Popen[bytes], data_dir: Path) -> None:
        super().__init__(url, key)
        self.key, self.process, self.data_dir = key, process, data_dir

    def rss(self) -> int:
        """The resident bytes of the server and its Meilisearch."""
        return resident_bytes(self.process.pid)

    def work(self) -> tuple[float, int]:
        """The CPU seconds that the server and its Meilisearch have used, and the bytes that they have written."""
        family = [parent := psutil.Process(self.process.pid), *parent.children()]
        return sum(sum(one.cpu_times()[:2]) for one in family), sum(one.io_counters().write_bytes for one in family)


def resident_bytes(pid: int) -> int:
    """The resident set of a process and its descendants, mapped files included."""
    parent, total = psutil.Process(pid), 0
    for process in [parent, *parent.children(recursive=True)]:
        with suppress(psutil.NoSuchProcess):
            total += process.memory_info().rss
    return total


def python_path(source: Path) -> str:
    return os.pathsep.join([str(source), str(source / "client")])


def free_port() -> int:
    with socket.socket() as listener:
        listener.bind(("127.0.0.1", 0))
        return int(listener.getsockname()[1])


def stop(process: subprocess.Popen[bytes]) -> None:
    process.terminate()
    try:
        process.wait(30)
    except subprocess.TimeoutExpired:
        process.kill()
        process.wait()


@contextmanager
def serve(
    data_dir: Path, source: Path | None = None, program: Sequence[str] = (), /, **variables: str
) -> Iterator[Server]:
    """A settled server on a free loopback port, with `variables` in its environment and its log beside `data_dir`.

    To run other code than today's, give its `source` folder and the `program` as arguments of Python.
    """
    data_dir.mkdir(parents=True, exist_ok=True)
    port, log = free_port(), data_dir.with_name(f"{data_dir.name}.log")
    environment = {
        # The shell's own settings could point a benchmark at a database that is in use.
        **{name: value for name, value in os.environ.items() if not name.startswith("ELYSIUM_")},
        "ELYSIUM_OPERATOR_KEY": secrets.token_urlsafe(32),
        "ELYSIUM_RATE_LIMIT": "0",
        **variables,
    }
    if source:
        environment["PYTHONPATH"] = python_path(source)
    elysium = [sys.executable, *program] if source else [str(Path(sys.executable).with_name("elysium"))]
    command = [*elysium, "serve", "--port", str(port), "--data-dir", str(data_dir)]
    with log.open("wb") as output:
        process = subprocess.Popen(command, env=environment, cwd=source, stdout=output, stderr=subprocess.STDOUT)
    try:
        url = f"http://127.0.0.1:{port}"
        with closing(Server(url, environment["ELYSIUM_OPERATOR_KEY"], process, data_dir)) as server:
            _await_start(server, log)
            server.settle()
            yield server
    finally:
        stop(process)


def _await_start(server: Server, log: Path) -> None:
    deadline = time.monotonic() + START_SECONDS
    while server.process.poll() is None and time.monotonic() < deadline:
        with suppress(BenchError):
            if server.request("GET", "/health")[0] == 200:
                return
        time.sleep(0.1)
    raise BenchError(f"The server did not start:\n{log.read_text(errors='replace')[-2000:]}")
