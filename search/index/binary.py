"""Getting the Meilisearch program."""

import asyncio
import shutil
import sys
from pathlib import Path

from filelock import AsyncFileLock
from platformdirs import user_cache_path

from models.errors import StartupError

VERSION = "1.5.1"
INSTALL_SECONDS = 900


async def meilisearch_binary() -> Path:
    """Return the program on PATH, or else conda-forge's, which is installed once into the user's cache."""
    if on_path := shutil.which("meilisearch"):
        return Path(on_path).absolute()
    home = user_cache_path("elysium-memory") / f"meilisearch-{VERSION}"
    binary = home / "bin" / "meilisearch"
    if binary.exists():
        return binary
    try:
        home.parent.mkdir(parents=True, exist_ok=True)
        async with asyncio.timeout(INSTALL_SECONDS), AsyncFileLock(f"{home}.lock"):
            if not binary.exists():
                await _install(home)
    except Exception as error:  # rattler's errors share no base class.
        reason = str(error).strip().partition("\n")[0] or type(error).__name__
        raise StartupError(
            f"Could not install Meilisearch {VERSION} from conda-forge ({reason}). "
            "Put `meilisearch` on PATH, or set ELYSIUM_MEILI_URL to one that is running."
        ) from error
    return binary


async def _install(home: Path) -> None:
    import rattler  # It is slow to import, and needed only once.

    print(f"Downloading Meilisearch {VERSION} from conda-forge into {home} (85 MB, once)", file=sys.stderr, flush=True)
    # `home` appears by a rename, so an interrupted download is never mistaken for an installation.
    scratch = Path(f"{home}.partial")
    shutil.rmtree(scratch, ignore_errors=True)
    try:
        records = await rattler.solve(
            ["conda-forge"],
            [f"meilisearch=={VERSION}"],
            gateway=rattler.Gateway(cache_dir=scratch / "repodata", show_progress=True),
            virtual_packages=rattler.VirtualPackage.detect(),
        )
        await rattler.install(records, target_prefix=scratch / "prefix", cache_dir=scratch / "packages")
        shutil.rmtree(home, ignore_errors=True)
        (scratch / "prefix").rename(home)
    finally:
        shutil.rmtree(scratch, ignore_errors=True)
