"""Makes mem0's environment, once."""

import asyncio
import shutil
import subprocess
import sys
import sysconfig
import tempfile
import venv
from pathlib import Path

from filelock import FileLock
from rattler.networking import Client
from rattler.package_streaming import download_and_extract

from bench.harness.client import BenchError

ROOT = Path(__file__).parents[2]
FOLDER = ROOT / ".cache" / "bench" / "mem0"
REQUIREMENTS = Path(__file__).with_name("requirements.txt")

# spaCy's models are not on PyPI. conda-forge's package of this one is plain Python, so it suits any environment.
SPACY_MODEL = "https://conda.anaconda.org/conda-forge/noarch/spacy-model-en_core_web_sm-3.8.0-pyhd8ed1ab_0.conda"
SPACY_MODEL_SHA256 = "27649bd0e680285e186c71d8e3e7ac393a6ead2b857b5fb45e391579280e4121"


def python() -> Path:
    """The environment's interpreter."""
    paths = sysconfig.get_paths("venv", vars={"base": str(FOLDER), "platbase": str(FOLDER)})
    interpreter, stamp = Path(paths["scripts"]) / "python", FOLDER / "installed.txt"
    wanted = REQUIREMENTS.read_text() + SPACY_MODEL
    FOLDER.mkdir(parents=True, exist_ok=True)
    with FileLock(FOLDER.with_suffix(".lock")):
        if not (interpreter.exists() and stamp.exists() and stamp.read_text() == wanted):
            print(f"Installing mem0 into {FOLDER}", file=sys.stderr)
            venv.create(FOLDER, with_pip=True, symlinks=True)
            pip = [str(interpreter), "-m", "pip", "install", "--requirement", str(REQUIREMENTS)]
            if subprocess.run(pip, stdout=sys.stderr, check=False).returncode:
                raise BenchError("pip could not install mem0. Pass --no-mem0 to run without it.")
            _install_spacy_model(Path(paths["purelib"]))
            stamp.write_text(wanted)
    return interpreter


def _install_spacy_model(site_packages: Path) -> None:
    with tempfile.TemporaryDirectory() as folder:
        package = Path(folder, "package")
        try:
            digest, _ = asyncio.run(download_and_extract(Client(), SPACY_MODEL, package))
        except Exception as error:  # rattler's errors share no base class
            raise BenchError(f"Could not fetch {SPACY_MODEL}: {error}. Pass --no-mem0 to run without it.") from error
        if digest.hex() != SPACY_MODEL_SHA256:
            raise BenchError(f"{SPACY_MODEL} has not the expected checksum.")
        shutil.copytree(package / "site-packages", site_packages, dirs_exist_ok=True)
