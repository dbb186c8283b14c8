"""Getting the Meilisearch program."""

import shutil
import sys
from pathlib import Path

from models.errors import StartupError
from models.plumbing.downloads import DownloadError, downloaded

VERSION = "1.5.1"
INSTALL_SECONDS = 900


async def meilisearch_binary() -> Path:
    """Return the program on PATH, or else conda-forge's, which is installed once into the user's cache."""
    if on_path := shutil.which("meilisearch"):
        return Path(on_path).absolute()
    try:
        return await downloaded(f"meilisearch-{VERSION}", "bin/meilisearch", _install, INSTALL_SECONDS)
    except DownloadError as error:
        raise StartupError(
            f"Could not install Meilisearch {VERSION} from conda-forge ({error}). "
            "Put `meilisearch` on PATH, or set ELYSIUM_MEILI_URL to one that is running."
        ) from error


async def _install(scratch: Path) -> Path:
    import rattler  # It is slow to import, and needed only once.

    cache = scratch.parent
    print(f"Downloading Meilisearch {VERSION} from conda-forge into {cache} (85 MB, once)", file=sys.stderr, flush=True)
    records = await rattler.solve(
        ["conda-forge"],
        [f"meilisearch=={VERSION}"],
        gateway=rattler.Gateway(cache_dir=scratch / "repodata", show_progress=True),
        virtual_packages=rattler.VirtualPackage.detect(),
    )
    await rattler.install(records, target_prefix=scratch / "prefix", cache_dir=scratch / "packages")
    return scratch / "prefix"
