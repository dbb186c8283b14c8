"""The data folder. The command line reads it too, so this module stays quick to import."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import platformdirs

from models.errors import StartupError


def default_folder() -> Path:
    return platformdirs.user_data_path("elysium", appauthor=False)


@dataclass(frozen=True)
class Folder:
    path: Path

    @property
    def database(self) -> Path:
        return self.path / "elysium.db"

    @property
    def key_file(self) -> Path:
        """The operator's key."""
        return self.path / "operator.key"

    @property
    def url_file(self) -> Path:
        """Where the server last listened."""
        return self.path / "server.url"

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

    @contextmanager
    def locked(self) -> Iterator[None]:
        """The operating system releases the lock when the process ends, so a killed server leaves no stale lock."""
        from filelock import FileLock, Timeout

        lock = FileLock(self.path / "server.lock", thread_local=False)
        try:
            lock.acquire(blocking=False)
        except Timeout:
            message = (
                f"Another server is already using the data folder {self.path}. Stop it, or pass another --data-dir."
            )
            raise StartupError(message) from None
        try:
            yield
        finally:
            lock.release()
