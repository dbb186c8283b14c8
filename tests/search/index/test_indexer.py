"""The index follows the database, and recovers."""

import shutil
import signal
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest

from models.db import restore
from search.index import documents
from tests.support.api import refused, texts
from tests.support.waiting import eventually, free_port, in_thread


def finds(server, query):
    """What the index finds once it answers in full."""

    def complete():
        body = server.operator.post("query($q: String!) { search(query: $q) { degraded } }", q=query).json()
        return body["data"] and not body["data"]["search"]["degraded"]

    eventually(complete)
    server.settle()
    return server.operator.find(query)


def await_index(server):
    """Wait for the index. Unlike `server.settle()`, it leaves the cached posting lists as they are."""
    indexer = server.services.engine.indexer
    eventually(lambda: server.loop.call_soon_threadsafe(indexer.worker.hurry) and not server.call(indexer.lag()))


@contextmanager
def indexing_paused(server):
    eventually(lambda: server.services.engine.indexer.checked)  # A new server has no index to search until then.
    lock = server.services.store.exclusive("indexer")
    server.call(lock.__aenter__())
    try:
        yield
    finally:
        server.call(lock.__aexit__(None, None, None))


@pytest.fixture
def start_on_own_meili(start, own_meili):
    """A server on a Meilisearch that the test may harm."""
    return lambda **settings: start(meili_url=own_meili.url, **settings)


@pytest.mark.slow
def test_a_search_straight_after_a_save_finds_the_note(api):
    api.save_all([*(f"Routine remark {n}" for n in range(599)), "The walrus escaped"])
    assert api.find("walrus") == ["The walrus escaped"]
    for n in range(10):
        api.save(f"Ticket T{n}000 is open")
        assert api.find(f"T{n}000") == [f"Ticket T{n}000 is open"]


@pytest.mark.slow
def test_concurrent_writers_each_read_their_own_writes(api):
    def work(n):
        note = api.save(f"Parcel P{n}00000 is here")
        found = api.find(f"P{n}00000")
        api.update(note["id"], text=f"Parcel Q{n}00000 is here")
        return found, api.find(f"P{n}00000"), api.find(f"Q{n}00000")

    with ThreadPoolExecutor(8) as pool:
        for n, found in enumerate(pool.map(work, range(24))):
            assert found == ([f"Parcel P{n}00000 is here"], [], [f"Parcel Q{n}00000 is here"])


@pytest.mark.parametrize("settled", [False, True])
def test_the_cached_postings_of_a_common_term_follow_every_change(server, operator, settled):
    saved = operator.save_all([f"apple {n}" for n in range(70)])
    pear = operator.save("pear")

    def apples():
        if settled:
            await_index(server)
        return operator.find("apple", first=100)

    assert len(apples()) == 70
    operator.save("apple pie")
    assert "apple pie" in apples()
    operator.update(saved[3], text="plum")
    operator.update(pear["id"], text="apple tart")
    operator.erase(saved[4])
    assert sorted(apples()) == sorted(
        ["apple pie", "apple tart", *(f"apple {n}" for n in range(70) if n not in (3, 4))]
    )


@pytest.mark.slow
def test_writes_and_briefings_go_on_while_meilisearch_is_stopped(start_on_own_meili, own_meili):
    server = start_on_own_meili()
    server.settle()
    own_meili.stop()
    note = server.operator.save("The walrus escaped")
    assert server.operator.note(note["id"])["text"] == "The walrus escaped"
    with refused("UNAVAILABLE"):
        server.operator.search("walrus")
    briefing = server.operator.briefing("walrus")
    assert briefing["degraded"] and texts(briefing["memories"]) == ["The walrus escaped"]
    eventually(lambda: server.health()["index"]["state"] == "down")
    assert not server.health()["settled"] and server.health()["indexLag"] == 1
    own_meili.start()
    server.settle()
    assert finds(server, "walrus") == ["The walrus escaped"]


@pytest.mark.slow
def test_meaning_answers_alone_while_meilisearch_is_frozen(start_on_own_meili, own_meili, model, impatient):
    server = start_on_own_meili(embedding_model=model)
    server.settle()
    own_meili.process.send_signal(signal.SIGSTOP)
    impatient()
    server.operator.save_all(["The walrus escaped from the zoo", "Taxes are due"])
    for _ in range(2):
        found = server.operator.search("walrus")
        assert found["degraded"] and texts(hit["note"] for hit in found["hits"]) == ["The walrus escaped from the zoo"]
    assert server.health()["index"]["state"] == "down"
    own_meili.process.send_signal(signal.SIGCONT)
    assert finds(server, "walrus") == ["The walrus escaped from the zoo"]


@pytest.mark.slow
def test_a_search_stops_waiting_for_a_stuck_index_and_says_so(server, operator, impatient):
    server.settle()
    with indexing_paused(server):
        operator.save("The walrus escaped")
        assert not operator.search("walrus")["degraded"]
        operator.save_all([f"Routine remark {n}" for n in range(999)])
        assert operator.find("walrus") == ["The walrus escaped"] and not operator.search("remark")["degraded"]
        operator.save("One more remark")
        impatient()
        assert operator.search("routine")["degraded"]
    assert finds(server, "walrus") == ["The walrus escaped"]


@pytest.mark.parametrize("fault", ["address", "key"])
def test_a_meilisearch_out_of_reach_does_not_stop_the_start(start, fault):
    server = start(
        **{"meili_url": f"http://127.0.0.1:{free_port()}"} if fault == "address" else {"meili_key": "s3cret"}
    )
    eventually(lambda: server.health()["index"]["state"] == "down")
    detail = server.health()["index"]["detail"]
    assert ("cannot be reached" if fault == "address" else "ELYSIUM_MEILI_KEY") in detail and "s3cret" not in detail
    assert server.operator.save("A walrus")["outcome"] == "ADDED"


@pytest.mark.slow
@pytest.mark.parametrize("path", ["", "/documents", "/settings"])
@pytest.mark.own_server
def test_a_deleted_emptied_or_reset_index_is_rebuilt(server, operator, index, path):
    operator.save_all([f"walrus {n}" for n in range(80)])
    server.settle()
    before = server.sql("SELECT uid FROM search_index")
    assert len(operator.find("walrus", first=100)) == 80
    index(server, "DELETE", path)
    operator.save("A seal")
    eventually(lambda: server.health() and server.sql("SELECT uid FROM search_index") != before)
    server.settle()
    assert len(operator.find("walrus", first=100)) == 80


@pytest.mark.own_server
def test_an_emptied_index_never_passes_for_an_empty_memory(server, operator, index):
    operator.save("A walrus")
    server.settle()
    with indexing_paused(server):
        index(server, "DELETE", "/documents")
        eventually(lambda: index(server, "GET", "/documents")["total"] == 0)
        with refused("UNAVAILABLE"):
            operator.search("walrus")
    assert finds(server, "walrus") == ["A walrus"]


@pytest.mark.slow
@pytest.mark.own_server
def test_an_index_of_another_format_is_replaced(server, operator, index, monkeypatch):
    operator.save("A walrus")
    server.settle()
    old = index(server, "GET")["uid"]
    server.stop()
    monkeypatch.setattr(documents, "FORMAT", documents.FORMAT + 1)
    server.restart().settle()
    assert operator.find("walrus") == ["A walrus"] and index(server, "GET")["uid"] != old
    assert "not found" in index(server, "GET", f"/../{old}")["message"]


@pytest.mark.own_server
def test_an_older_server_leaves_a_newer_index_alone(server, operator):
    server.settle()
    server.sql("UPDATE search_index SET format = format + 1")
    operator.save("A walrus")
    eventually(lambda: "newer version" in server.health()["index"]["detail"])


@pytest.mark.slow
@pytest.mark.parametrize("batches_lost", [1, 3])
@pytest.mark.sqlite_only
def test_the_index_follows_a_database_that_was_put_back_to_an_older_copy(start, tmp_path, batches_lost):
    server = start(database_url=None)
    note = server.operator.save("A walrus")
    server.settle()
    server.stop()
    shutil.copytree(server.data_dir, tmp_path / "copy")
    server.restart()
    for n in range(batches_lost):
        server.operator.update(note["id"], text=f"A narwhal {n}")
        server.settle()
    server.stop()
    server.restart(data_dir=tmp_path / "copy").settle()
    assert server.operator.find("walrus") == ["A walrus"]
    assert server.operator.find("narwhal") == []


@pytest.mark.slow
@pytest.mark.with_model
@pytest.mark.own_server
def test_indexing_and_embedding_outlast_a_database_that_refuses_their_writes(server):
    tables = ("document_vector", "placement")
    for table in tables:
        server.sql(f"ALTER TABLE {table} RENAME TO old_{table}")
    server.operator.save("A walrus")
    engine = server.services.engine
    server.loop.call_soon_threadsafe(engine.indexer.worker.hurry)
    eventually(lambda: engine.indexer.worker.problem and engine.embedder.worker.problem)
    for table in tables:
        server.sql(f"ALTER TABLE old_{table} RENAME TO {table}")
    server.settle()
    assert server.operator.find("walrus") == ["A walrus"]
    assert server.sql("SELECT COUNT(*) FROM document_vector") == [(1,)]


@pytest.mark.parametrize("target", ["sqlite", pytest.param("postgres", marks=pytest.mark.postgres)])
@pytest.mark.sqlite_only
@pytest.mark.slow
def test_a_restored_backup_is_indexed_again(start, request, tmp_path, target):
    server, backup = start(database_url=None), tmp_path / "backup.db"
    for hundred in range(12):
        server.operator.save_all([f"Ticket T{hundred}{n:02}00 is open" for n in range(100)])
    server.operator.scoped("ann").say("A walrus")
    server.settle()
    server.stop()
    database = server.data_dir / "elysium.db"
    shutil.copy(database, backup)
    url = request.getfixturevalue("postgres").new_database() if target == "postgres" else None
    in_thread(restore.into_postgres(backup, url, False) if url else restore.into_file(backup, database, True))
    server.restart(database_url=url).settle()
    found = server.operator.search("T10700")
    assert not found["degraded"] and texts(hit["note"] for hit in found["hits"]) == ["Ticket T10700 is open"]
    assert server.operator.scoped("ann").find_in("messages", "walrus") == ["A walrus"]


@pytest.mark.own_server
def test_scopes_that_have_no_index_and_are_not_queued_are_found_at_the_start(server, operator):
    operator.save("A walrus")
    server.settle()
    server.sql("DELETE FROM placement")
    # The tests' servers refuse to cover for the index with the database.
    with refused("INTERNAL"):
        operator.search("walrus")
    server.restart().settle()
    assert operator.find("walrus") == ["A walrus"]
