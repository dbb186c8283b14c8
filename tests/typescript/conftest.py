import subprocess
from pathlib import Path

import pytest
from filelock import FileLock

ROOT = Path(__file__).parents[2]


@pytest.fixture(scope="session")
def build():
    """The folder with the compiled client and its tests, and the packed `elysium-client.tgz`."""
    with FileLock(ROOT / ".cache" / "typescript.lock"):
        subprocess.run(["make", "typescript"], cwd=ROOT, check=True)
    return ROOT / "client/typescript/build"
