"""What the server downloads once, into the user's cache."""

import asyncio
import shutil
import sys
from collections.abc import Awaitable, Callable
from pathlib import Path

from filelock import AsyncFileLock
from platformdirs import user_cache_path

FOLDER = "elysium-memory"
# An image keeps downloads here, since a volume would hide what it had put in the cache.
PREINSTALLED = Path(sys.prefix, "share", FOLDER)

# It is given a scratch folder, and returns the folder inside it that is to be kept.
Download = Callable[[Path], Awaitable[Path]]


class DownloadError(Exception):
    """Its message is the cause, in one line."""


async def downloaded(name: str, file: str, download: Download, seconds: float) -> Path:
    """A file in the folder of this name. If it is missing, all processes share one download of the folder."""
    home = user_cache_path(FOLDER) / name
    try:
        if found := next(filter(Path.exists, [PREINSTALLED / name / file, home / file]), None):
            return found
        home.parent.mkdir(parents=True, exist_ok=True)
        async with asyncio.timeout(seconds), AsyncFileLock(f"{home}.lock"):
            if not (home / file).exists():
                await _install(home, download)
    except Exception as error:  # The errors of the libraries that download share no base class.
        raise DownloadError(str(error).strip().partition("\n")[0] or type(error).__name__) from error
    return home / file


async def _install(home: Path, download: Download) -> None:
    """`home` appears by a rename, so an interrupted download is never mistaken for an installation."""
    scratch = Path(f"{home}.partial")
    shutil.rmtree(scratch, ignore_errors=True)
    scratch.mkdir()
    try:
        folder = await download(scratch)
        shutil.rmtree(home, ignore_errors=True)
        folder.rename(home)
    finally:
        shutil.rmtree(scratch, ignore_errors=True)
