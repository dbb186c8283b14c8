"""A scope's search gives what it would if the scope and the shared notes were an agent alone."""

import random
from itertools import islice
from types import SimpleNamespace

import pytest

from bench.datasets import corpus
from models.scopes import Partition
from search.index import indexer, placement
from search.index.matching import TermQuery
from tests.scopes.calls import ranked
from tests.search.index.test_erasure import indexes, work_off
from tests.support.api import texts


def assert_same(found, expected):
    assert [text for text, _ in found] == [text for text, _ in expected]
    # Vectors are added up in another order.
    assert [relevance for _, relevance in found] == pytest.approx([relevance for _, relevance in expected], rel=1e-3)


@pytest.mark.slow
@pytest.mark.with_model
@pytest.mark.parametrize("seed", [0, pytest.param(1, marks=pytest.mark.slow), pytest.param(2, marks=pytest.mark.slow)])
def test_hits_order_and_relevances_are_those_of_a_lone_agent(server, operator, clock, seed):
    rng, lone = random.Random(seed), operator.new_agent("lone")
    lone_operator = operator.new_key("AGENT", "lone", may_erase=True)
    fresh, queries = iter(corpus.notes(200, seed)), corpus.queries()
    # The id in each agent of the notes that both hold.
    twins = {}

    def save():
        note, scope = next(fresh), rng.choice([None, "ann", "ann", "bob", "cat"])
        kind = "LESSON" if rng.random() < 0.1 else note.kind
        fields = {"importance": note.importance, "createdAt": clock.ago(days=rng.randrange(4) * 40)}
        fields["tags"] = [rng.choice(["ann", "bob", "none"])]
        id = operator.scoped(scope).save(note.text, kind, **fields)["id"]
        if scope in (None, "ann"):
            twins[id] = lone.save(note.text, kind, **fields)["id"]
            # Another scope that repeats it must not make its words look common.
            operator.scoped("bob").save(note.text)

    def edit():
        id = rng.choice(list(twins))
        changes = rng.choice([{"text": next(fresh).text}, {"status": "ARCHIVED"}, {"importance": 5}])
        operator.update(id, **changes)
        lone.update(twins[id], **changes)

    def erase():
        id = rng.choice(list(twins))
        operator.erase(id)
        lone_operator.erase(twins.pop(id))

    def move():
        operator.move("ann", "ann")
        leaving = operator(
            '{ notes(first: 100, filter: {tags: ["bob"], statuses: [OPEN, ARCHIVED]}) { nodes { id } } }'
        )
        assert operator.move("bob", "bob") == len(leaving["nodes"])
        for note in leaving["nodes"]:
            lone_operator.erase(twins.pop(note["id"]))

    def compare():
        held = [lone.note(id)["text"] for id in rng.sample(list(twins.values()), 2)]
        asked = [*islice(queries, 2), held[0], " ".join(rng.sample(held[1].split(), 2)), held[1][:-3] + "x"]
        hits = 0
        for query in asked:
            expected = ranked(lone, query)
            assert_same(ranked(operator.scoped("ann"), query), expected)
            hits += len(expected)
        assert hits
        scoped, alone = operator.scoped("ann").briefing(held[0]), lone.briefing(held[0])
        assert all(texts(scoped[part]) == texts(alone[part]) for part in ("openPromises", "lessons", "memories"))

    for steps in ([save] * 36, [edit, erase, save] * 3, [move], [lambda: operator.erase_scope("cat"), save, edit]):
        for step in steps:
            step()
        compare()
    server.settle()
    compare()


def test_no_other_scope_is_loaded(server, agent, ann, bob):
    for client in (agent, ann, bob):
        client.save("A parcel")
    ann.find("parcel")
    ann.briefing("parcel")
    [(agent_id, scope_id)] = server.sql("SELECT agent_id, id FROM scope WHERE name = 'ann'")
    cached = {part.scope_id for _, part, _ in server.services.engine.corpora.segments if part.agent_id == agent_id}
    assert cached == {-agent_id, scope_id}


SCOPES = [None, *"abcd"]


@pytest.fixture
def spread(stepped, monkeypatch):
    """An agent whose shared notes and four scopes fill three indexes, beside one that holds the same without scopes."""
    monkeypatch.setattr(placement, "CAPACITY", 5_500)
    server = stepped()
    lone = server.operator.new_agent("lone")
    for scope in SCOPES:
        notes = [f"walrus {'narwhal ' * (n % 3 == 0 and scope != 'b')}of {scope} {n}" for n in range(20)]
        server.operator.scoped(scope).save_all(notes)
        lone.save_all([{"text": text, "tags": [str(scope)]} for text in notes])
    work_off(server)
    return server, lone


def index_of(server, scope):
    query = """SELECT uid FROM search_index i JOIN placement p ON p.index_id = i.id JOIN scope s ON s.id = p.scope_id
        WHERE name = ? AND agent_id = (SELECT id FROM agent WHERE name = 'default')"""
    [(uid,)] = server.sql(query, scope or "")
    return uid


@pytest.mark.slow
def test_an_erasure_replaces_only_the_index_of_its_scope(spread):
    server, _ = spread
    before = {scope: index_of(server, scope) for scope in SCOPES}
    assert len(set(before.values())) == 3
    server.operator.erase_scope("c")
    work_off(server)
    server.clock.now += indexer.PURGE_DELAY
    work_off(server)
    assert set(before.values()) - set(indexes(server)) == {before.pop("c")}
    assert [scope for scope, uid in before.items() if index_of(server, scope) != uid] == ["b"]
    assert len(server.operator.scoped("b").find("walrus", first=100)) == 40


@pytest.mark.slow
@pytest.mark.parametrize("cached", [False, True])
def test_all_scopes_is_complete_at_every_step_of_a_replacement(spread, monkeypatch, cached):
    server, lone = spread
    operator = server.operator
    operator.erase_scope("c")
    operator.move("c", "gone", agent="lone")
    for n in range(3):
        operator.save(f"walrus on the move {n}", tags=["moving"])
        lone.save(f"walrus on the move {n}")
    work_off(server)
    operator.move("moving", "a")
    ranked(operator, "walrus", all_scopes=True)
    server.clock.now += indexer.PURGE_DELAY
    monkeypatch.setattr(indexer, "CHANGES_PER_BATCH", 12)
    before = set(indexes(server))
    for letter in "abcdefghijklmnopqrstuvwxyz":
        if not cached:
            server.services.engine.corpora.segments.clear()
        # Each misspelling is new to the cache, so that Meilisearch is asked.
        query = f"walrus{letter} narwhal{letter}"
        expected = ranked(lone, query)
        assert len(expected) > 20
        assert_same(ranked(operator, query, all_scopes=True), expected)
        assert len(operator.scoped("b").find(f"walrus{letter}", first=100)) == 40
        if not server.step():
            break
    assert len(before - set(indexes(server))) >= 2


def index_row(server, scope):
    uid = index_of(server, scope)
    return next(index for index in server.call(placement.indexes(server.services.store)) if index.uid == uid)


@pytest.mark.slow
def test_all_scopes_counts_a_note_once_while_it_is_copied_to_another_index_of_its_agent(spread, monkeypatch):
    server, _ = spread
    ranked(server.operator, "walrus", all_scopes=True)
    monkeypatch.setattr(placement, "CAPACITY", 100_000)
    monkeypatch.setattr(indexer, "CHANGES_PER_BATCH", 12)
    server.call(placement.release(server.services.store, index_row(server, "d"), deleted=False))
    [segment] = server.services.engine.corpora.segments.values()
    server.step()
    ranked(server.operator, "walrusx", all_scopes=True)
    _, rows = segment.postings.get(TermQuery("fuzzy", "walrusx"))
    assert sorted(rows) == list(range(100))


@pytest.mark.slow
def test_all_scopes_ignores_the_words_that_a_moved_note_left_in_another_index(spread, monkeypatch):
    server, _ = spread
    operator = server.operator
    id = operator.save("A dugong", tags=["moving"])["id"]
    work_off(server)
    operator.move("moving", "d")
    operator.update(id, text="A manatee")
    # The longer queue of the shared notes waits, and with it the deletion from their index.
    operator.save_all([f"A seal {n}" for n in range(3)])
    monkeypatch.setattr(indexer, "CHANGES_PER_BATCH", 1)
    server.step()
    assert index_of(server, None) != index_of(server, "d")
    assert not ranked(operator, "dugong", all_scopes=True)


@pytest.mark.slow
def test_the_progress_of_an_agent_does_not_count_an_index_that_it_leaves_out(spread):
    server, _ = spread
    store, lost = server.services.store, index_row(server, "d")
    [(agent_id,)] = server.sql("SELECT id FROM agent WHERE name = 'default'")

    async def sql(query, *values):
        rows = await store.sql(query, *values)
        await placement.release(store, lost, deleted=True)
        return rows

    losing = SimpleNamespace(sql=sql)
    before, after = (server.call(placement.progress(one, Partition(agent_id))) for one in (losing, store))
    assert lost.uid in before[0] and lost.uid not in after[0]
    assert after[1] < before[1]
