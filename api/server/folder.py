"""The data folder."""

import os
from contextlib import AbstractContextManager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from models.errors import StartupError


class Folder:
    def __init__(self, path: Path) -> None:
        self.path, self.database = path, path / "elysium.db"
        # The command finds the server by these: the operator's key, and where the server last listened.
        self.key_file, self.url_file = path / "operator.key", path / "server.url"

    def read(self, file: Path) -> str | None:
        try:
            return file.read_text(encoding="utf-8-sig").strip() or None
        except OSError:
            return None
        except UnicodeDecodeError:
            raise StartupError(
                f"{file} is not UTF-8 text. Save it as UTF-8, or delete it and restart the server."
            ) from None

    def write(self, file: Path, line: str) -> None:
        """Writes atomically, to a file that only its owner can read."""
        with suppress(StartupError):
            if self.read(file) == line:
                return
        temporary = file.with_name(f"{file.name}.{os.getpid()}")
        temporary.touch(mode=0o600)
        temporary.write_text(line + "\n", encoding="utf-8")
        temporary.replace(file)

    def create(self) -> None:
        try:
            self.path.mkdir(mode=0o700, parents=True, exist_ok=True)
        except OSError as error:
            raise StartupError(f"ELYSIUM_DATA_DIR: cannot make {self.path} ({error.strerror})") from None
        if not os.access(self.path, os.W_OK):
            raise StartupError(f"ELYSIUM_DATA_DIR: this user cannot write to {self.path}")

    def locked(self) -> AbstractContextManager[object]:
        """The operating system releases the lock when the process ends, so a killed server leaves no stale lock."""
        try:
            return FileLock(self.path / "server.lock", thread_local=False).acquire(blocking=False)
        except Timeout:
            advice = "Stop it, or pass another --data-dir."
            raise StartupError(f"Another server is already using the data folder {self.path}. {advice}") from None
