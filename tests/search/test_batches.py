"""Background work comes in bounded batches, and one that fails holds up nobody else."""

import asyncio

import pytest

from models.scopes import Partition
from search import backlog, workers
from search.index import documents, indexer
from tests.search.index.test_erasure import indexes, purge
from tests.support.waiting import at_once, eventually


def test_a_batch_is_bounded_by_bytes_and_the_batches_cover_the_queue(server, operator):
    saved = operator.save_all([f"{n} " + "é" * 7_000 for n in range(40)] + [f"short {n}" for n in range(300)])
    [(agent_id, revision)] = server.sql("SELECT id, revision FROM agent")
    after, more, read = 0, True, []
    while more:
        queues = [(Partition(agent_id), after)]
        [changes], more = server.call(backlog.read(server.services.store, queues, 999, indexer.BATCH_BYTES))
        assert sum(change.size for change in changes[:-1]) < indexer.BATCH_BYTES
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
    eventually(lambda: server.health() and server.sql("SELECT id FROM search_index WHERE erased_at IS NOT NULL"))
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


def test_a_search_that_needs_the_index_does_not_wait_for_writes_to_pause(server, operator, monkeypatch):
    server.settle()
    monkeypatch.setattr(workers, "QUIET_SECONDS", 1_000)
    monkeypatch.setattr(workers, "GATHER_SECONDS", 1_000)
    operator.save_all([f"walrus {n}" for n in range(90)])
    assert not operator.search("walrus")["degraded"]


class SimulatedTime(asyncio.SelectorEventLoop):
    """An event loop whose clock jumps to the next timer."""

    now = 0.0

    def time(self):
        return self.now

    def _run_once(self):
        if not self._ready and self._scheduled:
            self.now = max(self.now, self._scheduled[0].when())
        super()._run_once()


@pytest.mark.parametrize(
    ("writes", "hurried", "expected"),
    [(0, False, [0]), (1, False, [0, 0.25]), (1, True, [0, 0]), (45, False, [0, 1.5, 3.02, 3.79])],
)
def test_a_stream_of_writes_shares_few_steps(writes, hurried, expected):
    steps = []

    async def step():
        steps.append(asyncio.get_running_loop().time())
        return False

    async def write():
        worker = workers.Worker("Testing", step)
        async with workers.running(worker.run()):
            await asyncio.sleep(0)
            for _ in range(writes):
                worker.hurry() if hurried else worker.wake()
                await asyncio.sleep(0.076)
            await asyncio.sleep(1)

    def simulate():
        with asyncio.Runner(loop_factory=SimulatedTime) as runner:
            runner.run(write())

    at_once([simulate])
    assert steps == pytest.approx(expected)
