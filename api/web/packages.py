"""GraphiQL's code, which comes from the npm registry. `python -m api.web.packages` downloads it ahead of time."""

import asyncio
import base64
import hashlib
import io
import os
import sys
import tarfile
from dataclasses import dataclass
from pathlib import Path

import aiohttp
from yarl import URL

from models.plumbing.downloads import DownloadError, downloaded
from scheduler.llm.chat import proxy_for

REGISTRY = "https://registry.npmjs.org"
DOWNLOAD_SECONDS = 120
CONNECT_SECONDS = 10
MAX_BYTES = 16 * 1024 * 1024


@dataclass(frozen=True)
class Package:
    """`sha512` is the package's `dist.integrity` in the registry, and `files` are those that are kept of it."""

    name: str
    version: str
    sha512: str
    files: tuple[str, ...]

    @property
    def tarball(self) -> str:
        return f"{self.name}/-/{self.name.rpartition('/')[2]}-{self.version}.tgz"


# In the order in which their scripts must run.
PACKAGES = (
    Package(
        "react",
        "18.2.0",
        "/3IjMdb2L9QbBdWiW5e3P2/npwMBaU9mHCSCUzNln0ZCYbcfTsGbTJrU/kGemdH2IWmB2ioZ+zkxtmq6g09fGQ==",
        ("LICENSE", "umd/react.production.min.js"),
    ),
    Package(
        "react-dom",
        "18.2.0",
        "6IMTriUmvsjHUjNtEDudZfuDQUoWXVxKHhlEGSk81n4YFS+r/Kl99wXiwlVXtPBtJenozv2P+hxDsw9eA7Xo6g==",
        ("LICENSE", "umd/react-dom.production.min.js"),
    ),
    Package(
        "graphiql",
        "3.8.3",
        "cuPDYtXVKV86Pu5PHBX642Odi/uVEE2y1Jxq5rGO/Qy1G2lRp7ZZ7a/T30RzxhuLSWo9zUbzq0P3U49//H0Ugw==",
        ("LICENSE", "graphiql.min.js", "graphiql.min.css"),
    ),
    Package(
        "@graphiql/plugin-explorer",
        "1.0.2",
        "9j+kg2UjtLZD5EBmGjeWHkoVVxtbShYg2DzbUVebibnZYZM/iMBEF4vaccXJIAm5KaomIPLx0aoNs4LbODyc3Q==",
        ("dist/index.umd.js", "dist/style.css"),
    ),
)
FILES = [f"{package.name}/{file}" for package in PACKAGES for file in package.files]
# It changes with any pin, so neither the cache nor a browser can mix two sets of files.
VERSION = hashlib.sha256(repr(PACKAGES).encode()).hexdigest()[:12]


async def package_file(name: str) -> Path:
    """One of `FILES`. Raises DownloadError."""
    return await downloaded(f"graphiql-{VERSION}", name, _download, DOWNLOAD_SECONDS)


async def _download(scratch: Path) -> Path:
    registry = URL(os.environ.get("npm_config_registry") or os.environ.get("NPM_CONFIG_REGISTRY") or REGISTRY)  # noqa: SIM112
    if registry.scheme not in ("http", "https") or not registry.host:
        raise DownloadError(f"npm_config_registry must be an address such as {REGISTRY}")
    folder = scratch / "files"
    async with aiohttp.ClientSession(timeout=aiohttp.ClientTimeout(connect=CONNECT_SECONDS)) as session:
        for package in PACKAGES:
            tarball = await _fetch(session, registry / package.tarball)
            await asyncio.to_thread(_unpack, package, tarball, folder / package.name)
    return folder


async def _fetch(session: aiohttp.ClientSession, url: URL) -> bytes:
    content = bytearray()
    async with session.get(url, proxy=proxy_for(url)) as response:
        if response.status != 200:
            raise DownloadError(f"{url.with_user(None)} answered HTTP {response.status}")
        async for chunk in response.content.iter_any():
            content += chunk
            if len(content) > MAX_BYTES:
                break  # No package is this long, so the check of its hash refuses it.
    return bytes(content)


def _unpack(package: Package, tarball: bytes, folder: Path) -> None:
    if base64.b64encode(hashlib.sha512(tarball).digest()).decode() != package.sha512:
        raise DownloadError(f"what the registry sent for {package.name} {package.version} does not match its hash")
    with tarfile.open(fileobj=io.BytesIO(tarball)) as archive:
        for name in package.files:
            member = archive.extractfile(f"package/{name}")
            assert member
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(member.read())


if __name__ == "__main__":
    try:
        asyncio.run(package_file(FILES[0]))
    except DownloadError as error:
        sys.exit(f"Could not download GraphiQL: {error}")
