"""One writer with group commit, and read connections beside it."""

import asyncio
import itertools
import random
import re
import sqlite3
from contextlib import closing
from functools import partial

import pytest

from models.db import sqlite
from models.errors import Code, ServiceError
from models.tables.agents import Agent
from tests.support.waiting import at_once

pytestmark = [pytest.mark.own_server, pytest.mark.sqlite_only]

COUNT_TO_A_MILLION = """SELECT COUNT(*) FROM (WITH RECURSIVE n(i) AS
    (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 1000000) SELECT i FROM n)"""


def names_on_disk(server):
    with closing(sqlite3.connect(server.data_dir / "elysium.db")) as other:
        return {name for (name,) in other.execute("SELECT name FROM agent")}


def test_waiting_writes_share_one_commit_and_a_refused_one_undoes_only_itself(server):
    store, seen = server.services.store, []

    async def create(name):
        async def work(transaction):
            await Agent.create(name=name, created_at=transaction.now, period_started_at=transaction.now)
            seen.append(names_on_disk(server))
            if name == "refused":
                raise ServiceError(Code.INVALID, "No.")

        await store.transact(work)
        return name in names_on_disk(server)

    async def together():
        return await asyncio.gather(*map(create, ["a", "refused", "b", "c"]), return_exceptions=True)

    first, refusal, *others = server.call(together())
    assert first is True and others == [True, True] and isinstance(refusal, ServiceError)
    assert names_on_disk(server) == {"default", "a", "b", "c"}
    assert seen[1] == seen[2] == seen[3]


@pytest.mark.slow
def test_reads_go_on_during_a_write_and_do_not_see_it(server, operator):
    operator.save("A walrus")
    server.settle()
    begun, finish = asyncio.Event(), asyncio.Event()

    async def work(_):
        await server.services.store.sql("UPDATE note SET text = 'A narwhal'")
        begun.set()
        await finish.wait()

    async def start():
        task = asyncio.create_task(server.services.store.transact(work))
        await begun.wait()
        return task

    task = server.call(start())
    try:
        assert operator.find("walrus") == ["A walrus"]
    finally:
        server.loop.call_soon_threadsafe(finish.set)
    server.call(asyncio.wait([task]))
    assert server.sql("SELECT text FROM note") == [("A narwhal",)]


@pytest.mark.slow
def test_a_long_read_leaves_the_event_loop_and_keeps_its_transaction(server):
    store = server.services.store

    async def read():
        other_work = asyncio.create_task(asyncio.sleep(0))
        [(count,)] = await store.sql(COUNT_TO_A_MILLION)
        return count, other_work.done()

    async def work(_):
        await store.sql("UPDATE agent SET name = 'renamed'")
        return await read()

    assert server.call(read()) == server.call(store.transact(work)) == (1_000_000, True)
    assert names_on_disk(server) == {"renamed"}


def test_the_tick_after_an_erasure_cleans_the_file_even_after_a_restart(server, operator):
    def files_hold(word):
        return any(word in file.read_bytes() for file in server.data_dir.glob("elysium.db*"))

    note = operator.save("A walrus")
    server.stop()
    # Without `secure_delete` a deleted row stays in its page, as the copies of a moved row do even with it.
    with closing(sqlite3.connect(server.data_dir / "elysium.db")) as other:
        other.executescript("""PRAGMA secure_delete = OFF; CREATE TABLE moved (text);
            INSERT INTO moved VALUES ('a narwhal, long ago'), ('kept'); DELETE FROM moved WHERE text <> 'kept'""")
    server.restart()
    operator.erase(note["id"])
    assert files_hold(b"narwhal") and not files_hold(b"walrus")
    server.restart().tick()
    assert not files_hold(b"narwhal") and server.sql("SELECT * FROM pragma_user_version") == [(0,)]


@pytest.mark.slow
def test_cleaning_beside_other_writes_leaves_no_copy_of_a_moved_row_and_harms_no_other(server, operator, monkeypatch):
    monkeypatch.setattr(sqlite, "CLEANING_BYTES", 2**16)
    store, chance, rows = server.services.store, random.Random(1), {}

    async def churn(ids):
        """Rows that grow and shrink are moved between pages, and the long ones have overflow pages."""
        for id in ids:
            rows[id] = f"<{id}>" + "\r\n\x05\x02" * chance.choice([5, 40, 200, 3_000])
            await store.sql(
                "INSERT INTO moved VALUES (?, ?) ON CONFLICT DO UPDATE SET text = excluded.text", id, rows[id]
            )

    async def erase(_):
        await store.sql("DELETE FROM moved WHERE id % 2 = 1")

    async def clean_and_write():
        await asyncio.gather(store.remove_erased_traces(), churn(range(0, 1_000, 10)))

    def left():
        data = b"".join(file.read_bytes() for file in server.data_dir.glob("elysium.db*"))
        return {int(id) for id in re.findall(rb"<(\d*[13579])>\r\n", data)}

    server.sql("CREATE TABLE moved (id INTEGER PRIMARY KEY, text TEXT UNIQUE)")
    server.call(store.transact(lambda _: churn(chance.choices(range(1_000), k=2_000))))
    server.call(store.erase(server.sql("SELECT id FROM agent")[0][0], erase))
    assert left() and server.health()["cleanBy"]
    server.call(clean_and_write())
    server.call(churn(range(0, 1_000, 6)))
    assert not left() and not server.health()["cleanBy"]
    server.stop()
    with closing(sqlite3.connect(server.data_dir / "elysium.db")) as other:
        assert other.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        assert dict(other.execute("SELECT * FROM moved")) == {id: text for id, text in rows.items() if id % 2 == 0}


def test_cleaning_that_long_reads_keep_interrupting_still_ends(server, operator, monkeypatch):
    operator.erase(operator.save("A walrus")["id"])
    client, reads = server.services.store._client, itertools.cycle([False, False, True])
    empty_wal = client._empty_wal

    async def empty_unless_read():
        return not next(reads) and await empty_wal()

    monkeypatch.setattr(client, "_empty_wal", empty_unless_read)
    monkeypatch.setattr(sqlite, "CLEANING_BYTES", 4_096 * (server.sql("PRAGMA page_count")[0][0] // 6 + 1))
    for _ in range(3):
        assert server.sql("SELECT * FROM pragma_user_version") != [(0,)]
        server.call(server.services.store.remove_erased_traces())
    assert server.sql("SELECT * FROM pragma_user_version") == [(0,)]


def test_a_database_behind_a_link_is_cleaned(server, operator, tmp_path):
    server.stop()
    database = server.data_dir / "elysium.db"
    database.symlink_to(database.rename(tmp_path / "elsewhere.db"))
    server.restart()
    operator.erase(operator.save("A walrus")["id"])
    server.tick()
    assert server.sql("SELECT * FROM pragma_user_version") == [(0,)]


@pytest.mark.slow
def test_bulk_inserts_that_follow_each_other_closely_all_succeed(operator):
    writers = [operator.new_agent(f"agent-{n}") for n in range(4)]
    at_once([partial(api.save_all, [f"Remark {n}" for n in range(400)]) for api in writers])
    assert [api.count() for api in writers] == [400] * 4
