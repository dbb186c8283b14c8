"""Erased words leave every file, by the replacement of the index that held them."""

import shutil
from datetime import datetime, timedelta

import httpx
import pytest
import requests

from models.reflections import experience
from models.scopes import Partition
from models.tables.reflections import Experience
from search.index import indexer, placement
from tests.search.index.test_indexer import finds, indexing_paused
from tests.search.index.test_process import OWN, meilisearch_of
from tests.support.waiting import eventually

SECRET = "xylocarp"


def holding(folder, word=SECRET):
    """The files that hold the word. One that vanishes meanwhile counts, so that the caller looks again."""
    try:
        return [file for file in folder.rglob("*") if file.is_file() and word.encode() in file.read_bytes()]
    except FileNotFoundError as error:
        return [error.filename]


def indexes(server):
    return [uid for (uid,) in server.sql("SELECT uid FROM search_index ORDER BY id")]


def index_of(server, name):
    [(id,)] = server.sql("SELECT id FROM agent WHERE name = ?", name)
    [uid], _ = server.call(placement.progress(server.services.store, Partition(id, -id)))
    return uid


def copying(server):
    return bool(server.sql("SELECT id FROM search_index WHERE retired"))


@pytest.fixture
def stepped(start, monkeypatch):
    """Starts a server whose indexer takes a step only when the test calls `server.step`."""

    async def never(urgent):
        return False

    def stepped(**settings):
        server = start(**settings)
        server.settle()
        worker = server.services.engine.indexer.worker
        step = worker._step
        monkeypatch.setattr(worker, "_step", never)
        with indexing_paused(server):  # This waits for a step that is under way.
            pass
        server.step = lambda urgent=True: server.call(step(urgent))
        return server

    return stepped


def work_off(server):
    for _ in range(100):
        if not server.step():
            return
    pytest.fail("the indexer never comes to rest")


def purge(server):
    """Let the delay pass, and wait until every index that held erased words has been replaced."""
    server.settle()
    server.clock.now += indexer.PURGE_DELAY
    server.loop.call_soon_threadsafe(server.services.engine.indexer.worker.hurry)
    eventually(lambda: not server.call(server.services.engine.indexer.clean_by()))


@pytest.mark.slow
@pytest.mark.parametrize("erased", ["note", "edited note", "agent", "edited note's agent", "edited note's scope"])
def test_no_file_holds_erased_words(start, erased):
    server = start(**OWN)
    operator, other = server.operator, server.operator.new_agent("other")
    operator.save("The hippopotamus escaped")
    note = other.scoped("ann" if erased.endswith("scope") else None).save(f"The vault word is {SECRET}")["id"]
    server.settle()
    assert holding(server.data_dir / "meilisearch")
    if erased.startswith("edited"):
        other.update(note, text="Nothing to see")
        server.settle()
    if erased.endswith("scope"):
        operator('mutation { scopeErase(agent: "other", scope: "ann") { notes } }')
    elif erased.endswith("agent"):
        operator('mutation { agentErase(name: "other") }')
    else:
        operator.erase(note)
    purge(server)
    eventually(lambda: not holding(server.data_dir))
    assert operator.find("hipopotamus") == ["The hippopotamus escaped"]
    assert operator('{ search(query: "hippo", typing: true) { hits { score } } }')["hits"]
    assert len(indexes(server)) == 1


@pytest.mark.slow
@pytest.mark.parametrize("erased", ["message", "conversation", "scope", "agent"])
def test_no_file_holds_an_erased_conversation(start, erased):
    server = start(**OWN)
    operator, other = server.operator, server.operator.new_agent("other")
    operator.say("The hippopotamus escaped")
    fields = dict.fromkeys(["text", "speaker", "externalId", "payload"], f"The vault word is {SECRET}")
    [message] = other.scoped("ann").say(fields, conversation=f"About {SECRET}", key="retry")
    server.settle()
    assert holding(server.data_dir / "meilisearch")
    mutations = {
        "message": f"messageErase(id: {message['id']})",
        "conversation": f'conversationErase(agent: "other", scope: "ann", conversation: "About {SECRET}")',
        "scope": 'scopeErase(agent: "other", scope: "ann") { messages }',
        "agent": 'agentErase(name: "other")',
    }
    operator(f"mutation {{ {mutations[erased]} }}")
    purge(server)
    eventually(lambda: not holding(server.data_dir))
    assert operator.find_in("messages", "hippopotamus") == ["The hippopotamus escaped"]


@pytest.mark.slow
def test_no_file_holds_the_erased_result_of_a_thought_that_stays(start):
    server = start(**OWN)
    id = server.operator.record("Where is the hippopotamus?", "THOUGHT", status="CONFIRMED", result=SECRET)
    server.settle()
    assert holding(server.data_dir / "meilisearch")

    async def clear(tx):
        await experience.replace_result(tx, await Experience.get(id=id), None, is_erasure=True)

    [(agent_id,)] = server.sql("SELECT id FROM agent")
    server.call(server.services.store.erase(agent_id, clear))
    purge(server)
    eventually(lambda: not holding(server.data_dir / "meilisearch"))
    assert server.operator.find_in("experience", "hippopotamus") == ["Where is the hippopotamus?"]


@pytest.mark.slow
def test_search_is_complete_at_every_step_of_a_copy_that_erasures_keep_overtaking(stepped, monkeypatch):
    monkeypatch.setattr(indexer, "CHANGES_PER_BATCH", 40)
    server = stepped()
    operator = server.operator
    stored = operator.save_all([f"walrus {n}" for n in range(90)])
    work_off(server)
    seen = set(indexes(server))
    for n in range(12):
        operator.erase(stored.pop(0))
        stored.append(operator.save(f"walrus {n}, a newcomer")["id"])
        server.clock.now += indexer.PURGE_DELAY
        server.step()
        seen |= set(indexes(server))
        # Each word is new to the cache, so that Meilisearch is asked.
        found = operator.search(f"walrus{'abcdefghijkl'[n]}", first=100)
        assert not found["degraded"] and {hit["note"]["id"] for hit in found["hits"]} == set(stored)
        assert len(indexes(server)) <= 2
    assert len(seen - set(indexes(server))) >= 2


@pytest.mark.slow
def test_erasures_share_one_replacement_and_it_is_the_last(stepped):
    server = stepped()
    notes = server.operator.save_all([f"walrus {n}" for n in range(6)])
    work_off(server)
    before = indexes(server)
    for note in notes[:4]:
        server.operator.erase(note)
        work_off(server)
        assert indexes(server) == before
        server.clock.now += indexer.PURGE_DELAY / 4
    work_off(server)
    after = indexes(server)
    assert len(after) == 1 and after != before
    server.clock.advance(days=1)
    work_off(server)
    assert indexes(server) == after


@pytest.mark.slow
def test_a_costly_replacement_waits_in_proportion_within_the_hour_and_health_says_until_when(stepped):
    server = stepped()
    for size, minutes in ((10**5, 1), (10**7, 10), (2 * 10**8, 60)):
        note, _ = server.operator.save_all([f"A walrus of {size}", f"A seal of {size}"])
        work_off(server)
        server.sql("UPDATE search_index SET size = ?", size)
        assert server.health()["cleanBy"] is None
        before, start = indexes(server), server.clock.now
        server.operator.erase(note)
        server.tick()
        clean_by = datetime.fromisoformat(server.health()["cleanBy"])
        assert start < clean_by < start + timedelta(minutes=minutes)
        assert server.operator.find("walrus") == []
        server.clock.now += (clean_by - start) / 4
        work_off(server)
        assert indexes(server) == before
        server.clock.now = clean_by
        work_off(server)
        assert before[0] not in indexes(server)


@pytest.mark.slow
def test_a_clock_that_is_set_back_does_not_put_the_replacement_off(stepped):
    server = stepped()
    note = server.operator.save("A walrus")["id"]
    work_off(server)
    before = indexes(server)
    server.operator.erase(note)
    work_off(server)
    server.clock.advance(hours=-1)
    work_off(server)
    assert indexes(server) != before


@pytest.mark.slow
def test_indexes_are_bounded_and_an_erasure_or_a_loss_touches_only_one(stepped, monkeypatch):
    monkeypatch.setattr(placement, "CAPACITY", 1_000)
    server = stepped()
    agents = {name: server.operator.new_agent(name) for name in "abc"}
    notes = {name: agent.save_all([f"walrus {name}{n}" for n in range(4)]) for name, agent in agents.items()}
    work_off(server)
    first, second = indexes(server)
    assert [index_of(server, name) for name in "abc"] == [first, first, second]

    server.operator.erase(notes["c"][0])
    work_off(server)
    server.clock.now += indexer.PURGE_DELAY
    work_off(server)
    assert first in indexes(server) and second not in indexes(server)

    # An agent that has outgrown the index that it shares moves out, once.
    agents["a"].save_all([f"walrus {n}" for n in range(20)])
    work_off(server)
    assert index_of(server, "a") != index_of(server, "b") == index_of(server, "c")

    lost, kept = index_of(server, "a"), index_of(server, "b")
    key = {"Authorization": f"Bearer {server.settings['meili_key']}"}
    httpx.delete(f"{server.settings['meili_url']}/indexes/{lost}", headers=key, verify=False)
    eventually(lambda: server.step() and lost not in indexes(server))
    work_off(server)
    assert index_of(server, "b") == kept
    assert [len(agent.find("walrus", first=100)) for agent in agents.values()] == [24, 4, 3]


@pytest.mark.slow
@pytest.mark.parametrize("steps", range(4))
def test_a_replacement_goes_on_after_a_kill_at_any_step(stepped, monkeypatch, steps):
    monkeypatch.setattr(indexer, "CHANGES_PER_BATCH", 2)
    server = stepped(**OWN)
    secret, *_ = server.operator.save_all([SECRET, "walrus 1", "walrus 2", "walrus 3"])
    work_off(server)
    server.operator.erase(secret)
    for _ in range(steps):
        server.step()
        server.clock.now += indexer.PURGE_DELAY
    assert copying(server) == (steps >= 2)
    meilisearch_of(server).kill()
    purge(server.restart())
    eventually(lambda: not holding(server.data_dir))
    assert len(server.operator.find("walrus")) == 3


def test_what_a_killed_meilisearch_leaves_behind_is_deleted_at_its_start(start):
    server = start(**OWN)
    server.operator.save("A walrus")
    server.settle()
    before = indexes(server)
    server.stop()
    data = server.data_dir / "meilisearch/data"
    [live] = data.glob("indexes/*")
    abandoned = shutil.copytree(live, live.with_name("0a1b2c3d-0000-4000-8000-000000000000"))
    (data / "update_files/0a1b2c3d-0000-4000-8000-000000000001").write_text(SECRET)
    server.restart().settle()
    assert not abandoned.exists() and not holding(server.data_dir)
    assert indexes(server) == before and server.operator.find("walrus") == ["A walrus"]


@pytest.mark.slow
def test_a_meilisearch_killed_with_a_batch_in_hand_keeps_nothing_of_it(start):
    server = start(**OWN)
    server.settle()
    process = meilisearch_of(server)
    with indexing_paused(server):
        words = [" ".join(f"w{note}x{n}" for n in range(300)) for note in range(80)]
        secret, *_ = server.operator.save_all([SECRET, "A walrus", *words])
    eventually(lambda: server.health() and holding(server.data_dir / "meilisearch"))
    process.kill()
    server.operator.erase(secret)
    purge(server)
    eventually(lambda: not holding(server.data_dir))
    assert server.operator.find("walrus") == ["A walrus"]


def test_a_deletion_is_sent_without_a_body_which_would_block_the_connection(server, monkeypatch):
    send, deletions = requests.Session.send, []

    def record(session, request, **options):
        if request.method == "DELETE":
            deletions.append(request.body)
        return send(session, request, **options)

    monkeypatch.setattr(requests.Session, "send", record)
    server.call(server.services.engine.meili.delete_index("no-such-index"))
    assert set(deletions) == {None}


@pytest.mark.slow
def test_a_batch_that_was_in_flight_at_a_crash_costs_no_rebuild_and_leaves_nothing(stepped, monkeypatch):
    server = stepped(**OWN)
    secret, _ = server.operator.save_all([SECRET, "A walrus"])
    before = indexes(server)
    with monkeypatch.context() as patch:
        patch.delattr(placement, "advance")
        with pytest.raises(AttributeError):
            server.step()
    server.operator.erase(secret)
    server.restart().settle()
    assert indexes(server) == before and finds(server, "walrus") == ["A walrus"]
    purge(server)
    eventually(lambda: not holding(server.data_dir))


@pytest.mark.slow
def test_indexes_that_the_database_does_not_know_are_deleted_but_not_those_of_others(start, own_meili):
    stranger = start(meili_url=own_meili.url)
    stranger.operator.save("A narwhal")
    stranger.settle()
    stranger.stop()
    server = start(meili_url=own_meili.url)
    server.operator.save(SECRET)
    server.settle()
    server.stop()
    # A restore, too, empties this table.
    server.restart().call(
        server.services.store.transact(lambda _: server.services.store.sql("DELETE FROM search_index"))
    )
    server.operator('mutation { agentErase(name: "default") }')
    server.restart().settle()
    eventually(lambda: not holding(own_meili.folder))
    assert holding(own_meili.folder, "narwhal")
