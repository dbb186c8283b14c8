import asyncio
import random
import threading
from concurrent.futures import ThreadPoolExecutor
from typing import TypedDict

import pytest

from elysium_client import AsyncClient, Client, InvalidError

pytestmark = pytest.mark.slow

LABELS = ["a", "A", " ", "é/%", "x" * 600]
KEYS = ["k", "K", "", "k.1"]
FIELDS = ["red", "Red", "", None, True, 1, 1.0, [1, "red"], [], {"in": "red"}, {"in": "red", "n": 1}, {}]


@pytest.fixture
def store_of():
    from elysium_client.integrations.langgraph import ElysiumStore

    return ElysiumStore


@pytest.fixture
def store(store_of, client):
    return store_of(client)


def keys(items):
    return [item.key for item in items]


def random_op(rng):
    from langgraph.store.base import GetOp, ListNamespacesOp, MatchCondition, PutOp, SearchOp

    def path(shortest, labels=LABELS):
        return tuple(rng.choice(labels[: rng.choice([1, 2, 9])]) for _ in range(rng.randint(shortest, 3)))

    def fields(most):
        return {name: rng.choice(FIELDS) for name in rng.sample(["colour", "key", "value.key"], rng.randint(0, most))}

    def conditions():
        number = {rng.choice(["$eq", "$ne", "$gt", "$gte", "$lt", "$lte"]): rng.choice([0, 1, 1.5, "1"])}
        return rng.choice([None, fields(1), fields(2), {"n": number}, {"colour": {"$ne": rng.choice(FIELDS)}}])

    matches = [MatchCondition(end, path(1, ["a", "*", "A"])) for end in rng.sample(["prefix", "suffix"], 2)]
    page = rng.choice([0, 2, 100]), rng.randint(0, 1)
    return rng.choice(
        [
            *[PutOp(path(1), rng.choice(KEYS), {"n": rng.randint(0, 2), **fields(3)})] * 3,
            PutOp(path(1), rng.choice(KEYS), None),
            GetOp(path(1), rng.choice(KEYS)),
            *[SearchOp(path(0)[:2], conditions(), 1_000)] * 2,
            ListNamespacesOp(tuple(matches[: rng.randint(0, 2)]), rng.choice([None, 1, 2]), *page),
        ]
    )


def comparable(result):
    """Without times and without the order of items, which are listed differences. `repr` tells 1 from True."""
    if isinstance(result, list):
        return sorted(map(comparable, result)) if result and hasattr(result[0], "key") else result
    return result and repr((result.namespace, result.key, sorted(result.value.items())))


@pytest.mark.parametrize(("seed", "kind", "scope_depth"), [(1, Client, None), (2, AsyncClient, 1)])
def test_it_behaves_as_the_store_in_memory(store_of, server, agent, seed, kind, scope_depth):
    from langgraph.store.memory import InMemoryStore

    rng, model, answered = random.Random(seed), InMemoryStore(), set()
    client = kind(server.url, agent.key)
    store = store_of(client, scope_depth=scope_depth)
    with asyncio.Runner() as loop:
        for _ in range(100):
            ops = [random_op(rng) for _ in range(rng.randint(1, 4))]
            # A scope's name cannot be blank or very long, as a label can.
            ops = [op for op in ops if not (scope_depth and op[0][:1] in [(" ",), (LABELS[-1],)])]
            results = store.batch(ops) if kind is Client else loop.run(store.abatch(ops))
            for op, result in zip(ops, results, strict=True):
                # It would go on listing a namespace that was only read or has been emptied.
                for namespace in [namespace for namespace, items in model._data.items() if not items]:
                    del model._data[namespace]
                if not hasattr(op, "value"):
                    assert comparable(result) == comparable(model.batch([op])[0]), op
                    answered |= {type(op)} if result else set()
            model.batch(ops)
        client.close() if kind is Client else loop.run(client.close())
    assert len(answered) == 3


def test_eight_racing_puts_leave_one_item(store, client):
    start = threading.Barrier(8)

    def put(n):
        start.wait()
        store.put(("a",), "k", {"n": n})

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(put, range(8)))
    assert [item.value for item in store.search(())] == [store.get(("a",), "k").value]
    assert (len(list(client.notes())), len(list(client.notes(statuses=["ARCHIVED"])))) == (1, 7)


def test_a_lost_answer_changes_nothing_and_a_deleted_value_can_return(store, relay):
    relay.lose += ["notesSave", "noteUpdate"]
    store.put(("a",), "k", {"text": "Likes tea"})
    store.delete(("a",), "k")
    assert not relay.lose and not store.get(("a",), "k") and not store.search((), query="tea")
    store.put(("a",), "k", {"text": "Likes tea"})
    assert keys(store.search((), query="tea")) == ["k"]


def test_a_query_finds_what_is_indexed_under_the_prefix(store, client):
    client.remember(
        "Green tea is in the cupboard", tags=["langgraph", "a"], metadata={"namespace": ["a"], "key": "fake"}
    )
    store.put(("a", "b"), "all", {"likes": ["green tea", "cake"], "since": "2026-01-05"})
    store.put(("a",), "field", {"title": "Tea", "body": "Coffee", "since": "2025-12-01"}, index=["title"])
    store.put(("a",), "hidden", {"text": "Tea", "since": None}, index=False)
    store.put(("b", "a"), "elsewhere", {"text": "Green tea"})
    found = store.search(("a",), query="tea")
    assert sorted(keys(found[:2])) == ["all", "field"] and found[0].score >= found[1].score > 0
    assert [(item.key, item.score) for item in found[2:]] == [("hidden", None)]
    assert keys(store.search(("a",), query="tea", limit=2)) == keys(found[:2])
    assert keys(store.search(("a",), query="tea", offset=1)) == keys(found[1:])
    assert keys(store.search(("a",), query="tea", filter={"title": "Tea"})) == ["field"]
    unmatched = store.search(("a",), query="coffee")
    assert [(item.key, item.score) for item in unmatched] == [("hidden", None), ("field", None), ("all", None)]
    assert keys(store.search(("a",), filter={"since": {"$gte": "2026-01-01"}})) == ["all"]


# LangMem's own dependencies use names that LangGraph has deprecated.
@pytest.mark.filterwarnings("ignore::DeprecationWarning")
@pytest.mark.parametrize("question", ["Will it rain?", "Will it rain? " * 3_000], ids=["short", "long"])
def test_langmem_keeps_a_profile_that_a_question_does_not_match(store, question):
    from langchain_core.language_models.fake_chat_models import GenericFakeChatModel
    from langmem import create_memory_store_manager
    from pydantic import BaseModel

    class Profile(BaseModel):
        name: str = "unknown"

    class Model(GenericFakeChatModel):
        def bind_tools(self, *_, **__):
            return self

        def _generate(self, messages, *args, **kwargs):
            prompts.append(str(messages))
            return super()._generate(messages, *args, **kwargs)

    prompts, profile = [], {"kind": "Profile", "content": {"name": "Noor Haddad"}}
    store.put(("profile",), "default", profile)
    model = Model(messages=iter(["Nothing new."] * 5))
    manager = create_memory_store_manager(
        model, schemas=[Profile], namespace=("profile",), default=Profile(), store=store
    )
    manager.invoke({"messages": [{"role": "user", "content": question}]}, {"configurable": {}})
    assert [item.value for item in store.search(("profile",))] == [profile]
    assert "Noor Haddad" in prompts[0]


def test_pages_follow_each_other_past_the_servers_page(store):
    from langgraph.store.base import PutOp

    store.batch(PutOp(("a",) * 40, str(n), {"n": n}) for n in range(130))
    assert keys(store.search(("a",) * 40, limit=3, offset=99)) == ["30", "29", "28"]
    assert keys(store.search((), filter={"n": {"$lt": 2}})) == ["1", "0"]
    assert store.search(("a",) * 39 + ("b",)) == []


def test_scopes_keep_items_apart(store_of, store, client, server, operator):
    by_user, namespace = store_of(client, scope_depth=2), ("user", "8", "facts")
    store.put(namespace, "home", {"city": "Shared"})
    store.put(("user",), "rules", {"tone": "Polite"})
    by_user.put(namespace, "home", {"city": "Porto"})
    by_user.put(("user", "9"), "home", {"city": "Oslo"})
    assert [item.value for item in by_user.search(("user",), query="Porto") if item.score] == [{"city": "Porto"}]
    assert by_user.list_namespaces() == [("user",), namespace, ("user", "9")]
    assert "Oslo" not in client.scoped("user:8").briefing().text
    with Client(server.url, operator.new_key("AGENT", scope="user:8").key) as bound:
        for own in (store_of(client.scoped("user:8")), store_of(bound)):
            assert [item.value for item in own.search(())] == [{"city": "Porto"}]
        for _ in range(2):
            own.delete(namespace, "home")
    assert by_user.get(namespace, "home") is None and store.get(namespace, "home").value == {"city": "Shared"}


def test_a_graph_uses_one_store_from_sync_and_async_nodes(store):
    from langgraph.graph import START, StateGraph

    class State(TypedDict):
        city: str

    def write(state, runtime):
        runtime.store.put(("user",), "home", {"city": state["city"].title()})

    async def read(state, runtime):
        return (await runtime.store.aget(("user",), "home")).value

    graph = StateGraph(State).add_sequence([write, read]).add_edge(START, "write").compile(store=store)
    assert asyncio.run(graph.ainvoke({"city": "porto"})) == {"city": "Porto"}


def test_what_cannot_be_done_is_refused_and_the_item_stays(store_of, store, client, server, agent):
    store.put(("a",), "k", {"text": "x" * 16_000})
    for attempt, cause in [
        (lambda: store.put(("a",), "k", {"text": "x" * 17_000}), "16 KiB"),
        (lambda: store.put(("a",), "k", {"data": b"x"}), "JSON"),
        (lambda: store.put(("a",), "k", "text"), "must be a dict"),
        (lambda: store.search((), filter={"text": {"$in": []}}), "no operator"),
        (lambda: store.search((), limit=-1), "negative"),
        (lambda: store_of(client.scoped("ann"), scope_depth=1), "without a scope"),
    ]:
        with pytest.raises(InvalidError, match=cause):
            attempt()
    with pytest.raises(TypeError, match="AsyncClient"):
        store_of(AsyncClient(server.url, agent.key)).get(("a",), "k")
    assert len(store.get(("a",), "k").value["text"]) == 16_000


@pytest.mark.parametrize("scope_depth", [None, 3])
def test_an_item_that_falls_in_no_scope_is_private(store_of, client, scope_depth):
    store = store_of(client, scope_depth=scope_depth)
    for food in ("peanuts", "shellfish"):
        store.put(("ann", "memories"), "allergy", {"text": f"Is allergic to {food}"})
    assert store.get(("ann", "memories"), "allergy").value == {"text": "Is allergic to shellfish"}
    assert keys(store.search(("ann",), query="shellfish")) == keys(store.search(())) == ["allergy"]
    assert [note.shared for note in client.notes(statuses=["OPEN", "ARCHIVED"])] == [False, False]
    assert "allergic" not in client.scoped("bob").briefing("allergic to shellfish").text
