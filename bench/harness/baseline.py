"""The source of an earlier release, taken from git, so that it can be run beside today's code."""

import io
import subprocess
import sys
import tarfile
from pathlib import Path

from bench.harness.client import BenchError

ROOT = Path(__file__).parents[2]
FIRST_RELEASE, LAST_RELEASE = "39568c8", "5912219"
# The arguments of Python that run the command `elysium` of either.
PROGRAM = ("-c", "from api.cli import main; main()")
# What the last release needs that today's code does not.
DROPPED = "spylls"


def source(commit: str) -> Path:
    folder = ROOT / ".cache" / "bench" / commit
    if not folder.exists():
        archive = subprocess.run(["git", "archive", commit], cwd=ROOT, capture_output=True, check=False)
        if archive.returncode:
            raise BenchError(f"The comparison needs commit {commit}. Run it in a clone with the whole history.")
        with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as files:
            files.extractall(folder.with_suffix(".partial"), filter="data")
        if commit == LAST_RELEASE:
            install = [sys.executable, "-m", "pip", "install", "-q", "--target", ".", "-c", "constraints.txt", DROPPED]
            subprocess.run(install, cwd=folder.with_suffix(".partial"), check=True)
        folder.with_suffix(".partial").rename(folder)
    return folder
