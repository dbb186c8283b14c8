"""The source of an earlier release, taken from git, so that it can be run beside today's code."""

import io
import subprocess
import tarfile
from pathlib import Path

from bench.harness.client import BenchError

ROOT = Path(__file__).parents[2]
COMMIT = "39568c8"


def source() -> Path:
    folder = ROOT / ".cache" / "bench" / COMMIT
    if not folder.exists():
        archive = subprocess.run(["git", "archive", COMMIT], cwd=ROOT, capture_output=True, check=False)
        if archive.returncode:
            raise BenchError(f"The comparison needs commit {COMMIT}. Run it in a clone with the whole history.")
        with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as files:
            files.extractall(folder.with_suffix(".partial"), filter="data")
        folder.with_suffix(".partial").rename(folder)
    return folder
