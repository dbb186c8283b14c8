import resource
import sqlite3
from contextlib import closing, suppress
from functools import partial
from types import SimpleNamespace

import pytest

from elysium_client import Client
from models.db import reserve
from tests.support.api import Refused, refused
from tests.support.waiting import at_once


@pytest.mark.linux
def test_a_full_disk_refuses_writes_keeps_reads_and_corrupts_nothing(spawn, times):
    """A cap on the size of the server's files stands in for the disk's end, and needs no privilege."""
    server = spawn(database_url=None, tick_seconds=0.1)
    operator, database = server.operator, server.data_dir / "elysium.db"
    operator.save("Invoices go to Priya")
    stored = 1

    def allow(size):
        resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, (size, resource.RLIM_INFINITY))

    for round in range(times(2, 20)):
        server.settle()
        allow((server.data_dir / "elysium.db-wal").stat().st_size + 200_000 + 7_001 * round)
        with pytest.raises(Refused) as full:
            for _ in range(5000):
                stored += len(operator.save_all(["word " * 1500] * (1 + round % 2 * 20), "OUTCOME"))
        assert (full.value.code, "disk" in full.value.message) == ("UNAVAILABLE", True)
        allow(1)
        with refused("UNAVAILABLE"):
            operator.save("No room for this", key=f"round-{round}")
        assert operator.count() == stored
        assert operator.find("invoices") == ["Invoices go to Priya"]
        assert "Priya" in operator.briefing("invoices")["text"]
        opened = operator(
            'mutation { thoughtOpen(situation: "invoices") { recorded thought { id } briefing { text } } }'
        )
        assert not opened["recorded"] and "Priya" in opened["briefing"]["text"]
        with refused("NOT_FOUND", "id", "disk was full"):
            operator.settle(opened["thought"]["id"])
        with Client(server.url, operator.key) as memory:
            assert not memory.think("invoices").recorded
        for text in (
            operator.tool("open_thought", situation="invoices"),
            operator.command("briefing", "--think", "Priya"),
        ):
            assert "not recorded" in text and "Priya" in text
        health = server.http.get("/health")
        assert health.status_code == 503 and "disk is full" in health.json()["database"]["detail"]

        allow(resource.RLIM_INFINITY)
        assert server.health()["ready"] and server.health()["database"]["state"] == "ok"
        operator.save(f"Room again {round}", key=f"round-{round}")
        stored += 1

    server.kill()
    with closing(sqlite3.connect(database)) as connection:
        assert connection.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
    server.start().settle()
    assert operator.count() == stored
    assert "Room again 1" in operator.find("room again 1")


@pytest.mark.slow
@pytest.mark.own_server(database_url=None)
def test_a_full_disk_is_logged_once_and_fails_every_write_of_its_commit(server, operator, caplog):
    agents = [operator.new_agent(f"agent-{n}") for n in range(6)]
    [(pages,)] = server.sql("PRAGMA page_count")
    server.sql(f"PRAGMA max_page_count = {pages + 40}")

    def save(api, notes):
        with suppress(Refused):
            return len(api.save_all(["word " * 1500] * notes, "OUTCOME"))
        return 0

    saved = at_once([partial(save, api, 100 if n % 2 else 1) for n, api in enumerate(agents)])
    assert saved[1::2] == [0, 0, 0] and [api.count() for api in agents] == saved
    assert not server.health()["ready"] and caplog.text.count("disk is full") == 1
    server.sql("PRAGMA max_page_count = 1000000")
    assert server.health()["ready"] and save(agents[1], 100) == 100


@pytest.mark.linux
def test_the_server_starts_and_serves_reads_when_no_file_can_grow(spawn):
    server = spawn(database_url=None, meili_url=None, meili_key=None)
    server.operator.save("Invoices go to Priya")
    server.settle()
    server.stop()
    (server.data_dir / "server.url").unlink()
    server.launch()
    # This leaves room for the log and for SQLite's shared memory, as the reserve does on a real disk.
    resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, (2**15, resource.RLIM_INFINITY))
    server.wait()
    assert server.operator.count() == 1 and "Priya" in server.operator.briefing("invoices")["text"]
    with refused("UNAVAILABLE"):
        server.operator.save("No room for this")
    resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY, resource.RLIM_INFINITY))
    server.settle()
    assert server.operator.find("invoices") == ["Invoices go to Priya"]


@pytest.mark.own_server(database_url=None)
def test_the_reserve_makes_room_for_an_erasure_and_for_a_start(server, operator, monkeypatch):
    """The disk is full for as long as the reserve exists."""
    note, file = operator.save("A walrus")["id"], server.data_dir / "reserve"
    assert file.stat().st_size > reserve.START_BYTES
    client = server.services.store._client
    begin = client._begin

    async def begin_if_there_is_room():
        if file.exists():
            error = sqlite3.OperationalError("database or disk is full")
            error.sqlite_errorcode = sqlite3.SQLITE_FULL
            raise error
        await begin()

    monkeypatch.setattr(client, "_begin", begin_if_there_is_room)
    operator.erase(note)
    server.call(server.services.store.remove_erased_traces())
    assert operator.count() == 0 and server.sql("SELECT * FROM pragma_user_version") == [(0,)]
    with refused("UNAVAILABLE"):
        operator.save("The reserve is not for this")

    before = file.read_bytes()[:64]
    monkeypatch.setattr(reserve.shutil, "disk_usage", lambda _: SimpleNamespace(free=0))
    server.restart()
    assert file.read_bytes()[:64] != before
