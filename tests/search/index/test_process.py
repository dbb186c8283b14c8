"""The server's own Meilisearch, and how its program is found."""

import asyncio
import os
import shutil

import httpx
import psutil
import pytest
import rattler

from models.errors import StartupError
from models.plumbing import downloads
from search.index import binary
from search.index import process as supervisor
from tests.support.waiting import eventually

OWN = {"meili_url": None, "meili_key": None}


def alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def meilisearch_of(server, parent=None):
    folder = str((server.data_dir / "meilisearch").resolve())
    [process] = [child for child in psutil.Process(parent).children() if alive(child) and child.cwd() == folder]
    return process


def delete(folder):
    """All at once, or the server could restart Meilisearch in a folder that is half deleted."""
    shutil.rmtree(folder.rename(folder.with_name("deleted")), ignore_errors=True)


def recovers(server):
    def found():
        body = server.operator.post('{ search(query: "walrus") { degraded hits { score } } }').json()
        return body["data"] and not body["data"]["search"]["degraded"] and len(body["data"]["search"]["hits"]) == 2

    return eventually(found)


def test_it_is_private_and_ends_with_the_server(start, monkeypatch):
    monkeypatch.setenv("MEILI_IMPORT_DUMP", "meant for another Meilisearch")
    server = start(**OWN)
    process = meilisearch_of(server)
    family, variables = [process, *process.children()], process.environ()
    [address] = [link.laddr for link in process.net_connections() if link.status == psutil.CONN_LISTEN]
    assert address.ip == "127.0.0.1" and variables["MEILI_NO_ANALYTICS"] == "true"
    assert not any(variables["MEILI_MASTER_KEY"] in " ".join(member.cmdline()) for member in family)
    assert httpx.get(f"http://127.0.0.1:{address.port}/indexes", verify=False).status_code == 401
    server.stop()
    eventually(lambda: not any(map(alive, family)))


@pytest.mark.parametrize("fault", ["killed", "frozen", "folder deleted", "data corrupt"])
@pytest.mark.sqlite_only
@pytest.mark.slow
def test_it_is_restarted_and_its_index_recovers(start, monkeypatch, impatient, fault):
    monkeypatch.setattr(supervisor, "FROZEN_SECONDS", 0)
    server = start(**OWN)
    server.operator.save("A walrus")
    server.settle()
    process, folder = meilisearch_of(server), server.data_dir / "meilisearch"
    if fault == "folder deleted":
        delete(folder)
    elif fault == "frozen":
        process.suspend()
        impatient()
    else:
        if fault == "data corrupt":
            (folder / "data/VERSION").write_text("0.1.0")
        process.kill()
    server.operator.save("Another walrus")
    assert server.operator.briefing("walrus")["memories"]
    eventually(lambda: not alive(process))
    assert recovers(server)


@pytest.mark.process
def test_it_neither_outlives_nor_blocks_a_killed_server(spawn):
    server = spawn(**OWN)
    server.operator.save_all(["A walrus", "Another walrus"])
    process = meilisearch_of(server, server.process.pid)
    family = [process, *process.children()]
    process.suspend()
    server.kill()
    eventually(lambda: not any(map(alive, family)))
    assert recovers(server.start())


def test_a_program_that_does_not_start_stops_the_server_with_one_line(start, tmp_path, monkeypatch):
    (tmp_path / "meilisearch").write_text("#!/bin/sh\nexit 1\n")
    (tmp_path / "meilisearch").chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")
    with pytest.raises(StartupError, match=r"^Meilisearch \(.*\) does not start.*ELYSIUM_MEILI_URL.*$"):
        start(**OWN)


@pytest.fixture
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr(downloads, "user_cache_path", lambda _: tmp_path / "cache")
    return tmp_path / "cache"


def test_a_failed_download_says_what_to_do_and_leaves_nothing(empty_cache, monkeypatch):
    async def offline(*_, **__):
        raise OSError("no route\nto the host")

    monkeypatch.setattr(rattler, "solve", offline)
    with pytest.raises(StartupError, match=r"^Could not install .*\(no route\)\. Put `meilisearch` on PATH.*$"):
        asyncio.run(binary.meilisearch_binary())
    assert not [path for path in empty_cache.iterdir() if path.is_dir()]


def test_callers_that_ask_at_once_share_one_download(empty_cache, monkeypatch):
    solved = []

    async def solve(_channels, specs, **_):
        solved.append(specs)

    async def install(_records, target_prefix, **_):
        (target_prefix / "bin").mkdir(parents=True)
        await asyncio.sleep(0)
        (target_prefix / "bin/meilisearch").write_text("the program")

    async def ask():
        return await asyncio.gather(*(binary.meilisearch_binary() for _ in range(3)))

    monkeypatch.setattr(rattler, "solve", solve)
    monkeypatch.setattr(rattler, "install", install)
    assert [path.read_text() for path in asyncio.run(ask())] == ["the program"] * 3
    assert solved == [[f"meilisearch=={binary.VERSION}"]]
