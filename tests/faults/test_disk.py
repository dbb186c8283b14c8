import resource
import sqlite3
from contextlib import closing

import pytest

from tests.support.api import Refused, refused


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
        allow(max(file.stat().st_size for file in server.data_dir.glob("elysium.db*")) + 200_000 + 7_001 * round)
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
        assert server.http.get("/health").status_code == 200

        allow(resource.RLIM_INFINITY)
        operator.save(f"Room again {round}", key=f"round-{round}")
        stored += 1

    server.kill()
    with closing(sqlite3.connect(database)) as connection:
        assert connection.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
    server.start().settle()
    assert operator.count() == stored
    assert "Room again 1" in operator.find("room again 1")
