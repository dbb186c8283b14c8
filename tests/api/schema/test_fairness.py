"""One key's heavy requests give way to the requests of others."""

import asyncio
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from api.schema import executor
from api.server import quotas
from tests.support.api import WAIT, refused
from tests.support.waiting import eventually


def aliases(field, count):
    return " ".join(f"a{n}: {field}" for n in range(count))


@pytest.mark.slow
def test_the_cost_of_a_search_counts_the_length_of_its_query(operator):
    document = f"query($q: String!) {{ {aliases('search(query: $q) { degraded }', 99)} }}"
    assert len(operator.post(document, q="walrus").json()["data"]) == 99
    with refused("LIMIT_EXCEEDED", saying="cost"):
        operator(document, q="word " * 6_400)


def test_a_key_runs_a_bounded_number_of_searches_and_others_pass_it(server, operator, agent, monkeypatch):
    other, engine = operator.new_agent("other"), server.services.engine
    search, running, release = engine.search, [], asyncio.Event()

    async def held(view, *arguments, **options):
        if view.agent.name == "default":
            running.append(view)
            await release.wait()
        return await search(view, *arguments, **options)

    monkeypatch.setattr(engine, "search", held)
    document, requests = f"{{ {aliases('search(query: $q) { degraded }', 3)} }}".replace("$q", '"x"'), 12
    with ThreadPoolExecutor(requests) as pool:
        answers = [pool.submit(agent.post, document) for _ in range(requests)]
        try:
            eventually(lambda: len(running) >= quotas.CONCURRENT_READS)
            assert other.find("walrus") == []
            assert len(running) == quotas.CONCURRENT_READS
        finally:
            server.loop.call_soon_threadsafe(release.set)
    assert [len(answer.result().json()["data"]) for answer in answers] == [3] * requests


def test_validating_a_large_document_holds_up_nobody_else(operator, agent, monkeypatch):
    validate, begun, release = executor.validate, threading.Event(), threading.Event()

    def held(schema, document, **options):
        if "Slow" in document.loc.source.body:
            begun.set()
            assert release.wait(WAIT)
        return validate(schema, document, **options)

    monkeypatch.setattr(executor, "validate", held)
    with ThreadPoolExecutor(1) as pool:
        slow = pool.submit(agent, f"query Slow {{ {'viewer { id } ' * 60} }}")
        assert begun.wait(WAIT)
        assert operator(f"query Other {{ {'viewer { role } ' * 60} }}") == {"role": "OPERATOR"}
        release.set()
    assert slow.result()["id"]


def test_a_long_list_is_answered_whole_and_in_order(operator):
    saved = operator.save_all([f"Promise {n}" for n in range(300)], "PROMISE")
    data = operator.post("{ a: promises { id agent { name } } b: promises { id } }").json()["data"]
    assert data["a"] == [{"id": id, "agent": {"name": "default"}} for id in saved]
    assert data["b"] == [{"id": id} for id in saved]


def test_a_repeated_selection_is_validated_and_answered_once(operator):
    body = operator.post("{ " + "viewer { id } " * 497 + "viewer { role role } }").json()
    assert list(body["data"]["viewer"]) == ["id", "role"]
    with refused("INVALID", saying="conflict"):
        operator("{ viewer { a: id a: id a: role } }")
