import resource
import sqlite3
from contextlib import closing, suppress
from functools import partial

import pytest

from elysium_client import Client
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
