"""A throw-away PostgreSQL cluster on loopback, for the benchmarks and the tests."""

import os
import pwd
import shutil
import subprocess
import tempfile
from pathlib import Path
from typing import Any, Self

from bench.harness.client import BenchError
from bench.harness.server import free_port


class Postgres:
    def __init__(self, durable: bool = False) -> None:
        found = max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None) or shutil.which("initdb")
        if not found:
            raise BenchError("PostgreSQL is not installed: `initdb` is neither on PATH nor under /usr/lib/postgresql.")
        self._programs = Path(found).parent
        self._port = free_port()
        self._durable = durable
        # PostgreSQL refuses to run as root, so it runs as `nobody`, who needs access to the folder.
        self._folder = Path(tempfile.mkdtemp(prefix="elysium-postgres-"))
        self._user: dict[str, Any] = {}
        if os.geteuid() == 0:
            nobody = pwd.getpwnam("nobody")
            os.chown(self._folder, nobody.pw_uid, nobody.pw_gid)
            self._user = {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}

    def __enter__(self) -> Self:
        self._run("initdb", "-U", "postgres", "-A", "trust", "-E", "UTF8", "--locale=C", "--no-sync")
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        if (self._folder / "data/postmaster.pid").exists():
            self.stop()
        shutil.rmtree(self._folder)

    def start(self) -> None:
        settings = {"port": self._port, "listen_addresses": "127.0.0.1", "unix_socket_directories": "''"}
        settings["fsync"] = "on" if self._durable else "off"
        options = " ".join(f"-c {name}={value}" for name, value in settings.items())
        self._run("pg_ctl", "start", "--wait", "--log", "postgres.log", "--options", options)

    def stop(self) -> None:
        """Stops as in a crash, so the next start has to recover."""
        self._run("pg_ctl", "stop", "--wait", "--mode", "immediate")

    def url(self, name: str = "postgres") -> str:
        return f"postgresql://postgres@127.0.0.1:{self._port}/{name}"

    def _run(self, program: str, *arguments: str) -> None:
        command = [str(self._programs / program), "--pgdata", "data", *arguments]
        subprocess.run(command, check=True, cwd=self._folder, stdout=subprocess.DEVNULL, **self._user)
