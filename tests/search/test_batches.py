"""Background work comes in bounded batches, and one that fails holds up nobody else."""

import pytest

from models.scopes import Partition
from search import backlog
from search.index import documents, indexer
from tests.search.index.test_erasure import indexes, purge, stepped  # noqa: F401
from tests.support.waiting import eventually


def test_a_batch_is_bounded_by_bytes_and_the_batches_cover_the_queue(server, operator):
    saved = operator.save_all([f"{n} " + "é" * 7_000 for n in range(40)] + [f"short {n}" for n in range(300)])
    [(agent_id, revision)] = server.sql("SELECT id, revision FROM agent")
    after, more, read = 0, True, []
    while more:
        queues = [(Partition(agent_id), after)]
        [changes], more = server.call(backlog.read(server.services.store, queues, 999, 2**18))
        assert sum(change.size for change in changes[:-1]) < 2**18
        after = changes[-1].revision
        read.append([str(change.document_id // 3) for change in changes])
    assert len(read) == 3 and [id for ids in read for id in ids] == saved and after == revision


@pytest.mark.slow
def test_a_note_that_meilisearch_refuses_holds_up_only_its_agent(start, own_meili):
    own_meili.stop()
    own_meili.start("--http-payload-size-limit", "4000")
    server = start(meili_url=own_meili.url)
    operator, other = server.operator, server.operator.new_agent("other")
    gone, _, bad, _ = operator.save_all(["A seal", "A walrus", " ".join(f"w{n}" for n in range(1_200)), "A narwhal"])
    other.save_all([f"penguin {n}" for n in range(90)])
    eventually(lambda: server.health()["indexLag"] == 2 and server.health()["index"]["state"] == "down")
    assert "payload limit" in server.health()["index"]["detail"]
    found = other.search("penguin", first=100)
    assert len(found["hits"]) == 90 and not found["degraded"]
    assert operator.find("narwhal") == ["A narwhal"]

    # Nor does it keep erased words on the disk.
    before = indexes(server)
    operator.erase(gone)
    server.clock.now += indexer.PURGE_DELAY
    eventually(lambda: server.health() and before[0] not in indexes(server))

    operator.erase(bad)
    server.clock.now += indexer.REFUSAL_DELAY
    purge(server)
    assert server.health()["index"]["state"] == "ok" and operator.find("narwhal") == ["A narwhal"]


def test_a_note_that_cannot_be_analysed_is_named_in_the_log_and_retried(server, operator, monkeypatch):
    logged, analyse = [], documents.document
    monkeypatch.setattr(indexer.log, "error", lambda message, *values: logged.append(message % values))
    with monkeypatch.context() as patch:
        patch.setattr(documents, "document", lambda note: analyse(note) if "seal" in note.text else int(note.text))
        _, bad = operator.save_all(["A seal", "A walrus"])
        eventually(lambda: "ValueError" in server.health()["index"]["detail"])
    [line] = logged
    assert f"Note {bad} " in line and "walrus" not in line + server.health()["index"]["detail"]
    server.clock.now += indexer.REFUSAL_DELAY
    server.settle()


@pytest.mark.slow
def test_a_search_that_needs_the_index_does_not_wait_for_its_next_batch(server, operator, monkeypatch):
    server.settle()
    monkeypatch.setattr(indexer, "MIN_BATCH_BYTES", 2**40)
    operator.save_all([f"walrus {n}" for n in range(1_001)])
    assert not operator.search("walrus")["degraded"]


@pytest.mark.slow
def test_writes_gather_until_a_batch_is_large_or_old_and_searches_see_them_meanwhile(stepped):  # noqa: F811
    server = stepped()
    operator, lag = server.operator, lambda: server.call(server.services.engine.indexer.lag())
    for n in range(3):
        operator.save(f"Ticket T{n}000 is open")
        server.step(urgent=False)
        assert lag() == n + 1 and operator.find(f"T{n}000") == [f"Ticket T{n}000 is open"]
    server.clock.now += indexer.MAX_WAIT
    server.step(urgent=False)
    assert lag() == 0
    for expected in (14, 0):
        operator.say(*["é" * 5_000] * 14)
        server.step(urgent=False)
        assert lag() == expected


def test_waiting_for_settled_hurries_the_index_and_a_monitor_does_not(start, monkeypatch):
    server, hurried = start(), []
    server.settle()
    monkeypatch.setattr(server.services.engine.indexer.worker, "hurry", lambda: hurried.append(True))
    for n in range(3):
        server.operator.save(f"Remark {n}")
        assert not any(server.health()["settled"] for _probe in range(2)) and not hurried
    assert not server.health()["settled"] and hurried
