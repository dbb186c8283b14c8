"""Meilisearch as a supervised child process."""

import asyncio
import logging
import os
import secrets
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from pathlib import Path

from models.db.reserve import START_BYTES
from models.errors import StartupError
from search.config import SearchConfig
from search.index.binary import meilisearch_binary
from search.index.client import REQUEST_SECONDS, Address, Meili, MeiliError, open_meili
from search.workers import running

log = logging.getLogger(__name__)

START_SECONDS = 30
WATCH_SECONDS = 0.5
FROZEN_SECONDS = 30
RETRY_SECONDS = 3
# The shell becomes Meilisearch and leaves a watcher on the server's pipe. However the server ends, the pipe closes and
# the watcher kills its process group. Linux's parent-death signal would do the same, but macOS has none.
WRAPPER = 'exec 3<&0; (read -r _ <&3; kill -s KILL 0) & exec "$0" 3<&- </dev/null'


class MeiliProcess:
    def __init__(self, binary: Path, folder: Path, meili: Meili) -> None:
        self._binary = binary
        self._folder = folder
        self._meili = meili
        self._process: subprocess.Popen[bytes] | None = None

    async def start(self) -> None:
        """Start it, unless the disk is full. The server then goes on without it, and `supervise` tries again."""
        problem = f"Meilisearch ({self._binary}) does not start; see {self._folder / 'log'}."
        # The last try is for data that is corrupt or of another version.
        for wipe in (False, False, True):
            self.stop()
            if wipe and self._disk_is_full():
                log.error("Meilisearch cannot start until the disk has room.")
                return
            if wipe:
                shutil.rmtree(self._folder, ignore_errors=True)
            try:
                index_folders = self._clear_leftovers()
                self._process = self._spawn()
                if await self._wait_until_ready(self._process) and await self._delete_abandoned(index_folders):
                    return
            except OSError as error:
                problem = f"Could not run Meilisearch in {self._folder}: {error.strerror}."
        advice = "Put another `meilisearch` on PATH, or set ELYSIUM_MEILI_URL to one that is running."
        raise StartupError(f"{problem} {advice}")

    def stop(self) -> None:
        """Kill it, which is safe because its writes are transactions. A frozen process would ignore SIGTERM."""
        if process := self._process:
            self._process = None
            if process.poll() is None:
                with suppress(ProcessLookupError, PermissionError):
                    os.killpg(process.pid, signal.SIGKILL)
            process.communicate()

    async def supervise(self) -> None:
        while True:
            log.warning("Restarting Meilisearch: %s", await self._wait_for_failure())
            try:
                await self.start()
            except StartupError as error:
                log.error("%s", error)
            await asyncio.sleep(0 if self._process and self._process.poll() is None else RETRY_SECONDS)

    async def _wait_for_failure(self) -> str:
        answered = time.monotonic()
        while True:
            await asyncio.sleep(WATCH_SECONDS)
            if not self._process or self._process.poll() is not None:
                return "it stopped"
            if not os.access(self._folder / "data" / "VERSION", os.F_OK):
                return "its folder is gone"
            if not self._meili.stalled:
                answered = time.monotonic()
            elif time.monotonic() - answered > FROZEN_SECONDS:
                return "it does not answer"

    def _disk_is_full(self) -> bool:
        with suppress(OSError), tempfile.TemporaryFile(dir=self._folder.parent) as trial:
            trial.write(bytes(START_BYTES))
            return False
        return True

    def _clear_leftovers(self) -> list[Path]:
        """Delete the batches that were under way and the indexes' lock files. Returns the indexes' folders.

        A kill can leave a batch's file behind for ever. The indexer sends an unfinished batch again in any case.
        """
        data = self._folder / "data"
        for file in (*data.glob("update_files/*"), *data.glob("indexes/*/lock.mdb")):
            file.unlink()
        return list(data.glob("indexes/*"))

    async def _delete_abandoned(self, index_folders: list[Path]) -> bool:
        """Delete the folders, with their erased words, of indexes that a kill caught in the middle of a deletion.

        It does not tell which folder is whose, but opening an index makes its lock file anew.
        """
        try:
            for uid in await self._meili.index_names() if index_folders else []:
                try:
                    await self._meili.search([{"indexUid": uid, "limit": 0}], REQUEST_SECONDS)
                except MeiliError as error:
                    if error.code != "index_not_found":
                        raise
        except MeiliError:
            return False
        for folder in index_folders:
            if not (folder / "lock.mdb").exists():
                shutil.rmtree(folder, ignore_errors=True)
        return True

    def _spawn(self) -> subprocess.Popen[bytes]:
        self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        # The settings go in the environment, because other users can read a command line.
        settings = {
            "MEILI_HTTP_ADDR": self._meili.address.url.removeprefix("http://"),
            "MEILI_MASTER_KEY": self._meili.address.key or "",
            "MEILI_DB_PATH": "data",
            "MEILI_ENV": "production",
            "MEILI_NO_ANALYTICS": "true",
            "MEILI_LOG_LEVEL": "ERROR",
            "MEILI_MAX_INDEXING_MEMORY": "256MiB",
            # A batch is too small to gain from more threads, and the other cores stay free for searches.
            "MEILI_MAX_INDEXING_THREADS": "1",
        }
        inherited = {name: value for name, value in os.environ.items() if not name.startswith(("MEILI_", "ELYSIUM_"))}
        with (self._folder / "log").open("wb") as output:
            return subprocess.Popen(
                ["/bin/sh", "-c", WRAPPER, self._binary],
                cwd=self._folder,
                env=inherited | settings,
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                stderr=output,
                start_new_session=True,
            )

    async def _wait_until_ready(self, process: subprocess.Popen[bytes]) -> bool:
        deadline = time.monotonic() + START_SECONDS
        while process.poll() is None and time.monotonic() < deadline:
            with suppress(MeiliError):
                await self._meili.search([], seconds=1)
                return True
            await asyncio.sleep(0.02)
        return False


@asynccontextmanager
async def meilisearch_for(config: SearchConfig, data_dir: Path) -> AsyncIterator[Meili]:
    """Connect to the Meilisearch of the settings, or else run one, which keeps its address across restarts."""
    if config.meili_url:
        key = config.meili_key.get_secret_value() if config.meili_key else None
        async with open_meili(Address(config.meili_url, key)) as meili:
            yield meili
        return
    binary = await meilisearch_binary()
    with socket.create_server(("127.0.0.1", 0)) as free:
        address = Address(f"http://127.0.0.1:{free.getsockname()[1]}", secrets.token_urlsafe(32))
    async with open_meili(address) as meili:
        process = MeiliProcess(binary, data_dir / "meilisearch", meili)
        try:
            await process.start()
            async with running(process.supervise()):
                yield meili
        finally:
            process.stop()
