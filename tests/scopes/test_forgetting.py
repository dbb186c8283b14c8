"""After `scopeErase`, the scope's words are in no answer, export or file but the backups."""

import asyncio
import json
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from functools import partial

import httpx
import pytest

from models.erasing import derived
from models.tables.agents import Receipt
from tests.scheduler.endpoint import finish, latest, teaches
from tests.scopes.calls import book, export, learn, ranked, save, scope_names
from tests.search.index.test_erasure import holding, purge
from tests.search.index.test_process import OWN
from tests.support.api import refused
from tests.support.waiting import eventually

MARK = "xylocarp"
NAME, SCOPE = MARK.title(), f"user:{MARK}"
RENEW = "mutation($c: ID!, $d: String) { reflectionRenew(claim: $c, draft: $d) { id } }"
PROMPT = "mutation { reflectionClaim { id prompt } }"


def fill(operator, notes=1):
    """Puts the mark wherever a user's words can go. Returns a key that is bound to the scope."""
    bound, bob = operator.new_key("AGENT", scope=SCOPE), operator.scoped("bob")
    operator.save("A shared parcel")
    bob.save("Bob's parcel")
    bob.record("Bob asked")
    bound.save_all([{"text": f"Parcel {n} for {NAME}", "tags": [MARK], "metadata": {MARK: n}} for n in range(notes)])
    bound.update(save(bound, f"{NAME} lives here", MARK), text="Edited")
    save(bound, "Superseding", MARK)
    bound.save(f"Call {NAME}", "PROMISE", status="BROKEN", key=MARK)
    bound.settle(bound.record(f"{NAME} asked", "GOAL"), result=f"Told {NAME}")
    bound.say({"text": f"I am {NAME}", "speaker": NAME, "externalId": MARK}, conversation=MARK)
    operator.save(f"Moved parcel of {NAME}", tags=[MARK])
    operator.move(MARK, SCOPE)
    return bound


def assert_forgotten(operator):
    everything = """{ apiKeys { nodes { scope } } briefing(situation: "parcel") { text }
        lessons(allScopes: true) { text } conversations(allScopes: true) { nodes { name } }
        search(query: "xylocarp", allScopes: true) { messages { message { text } } experience { experience { text } } }
        agent { scopes { nodes { name } } reflections { nodes { closing lastError lessons { text } } } } }"""
    assert MARK not in json.dumps([operator.post(everything).json()["data"], export(operator)]).lower()
    assert set(dict(ranked(operator, f"parcel {MARK}", all_scopes=True))) <= {"A shared parcel", "Bob's parcel"}
    assert operator.scoped(SCOPE).find("parcel") == ["A shared parcel"]
    assert sorted(operator.scoped("bob").find("parcel")) == ["A shared parcel", "Bob's parcel"]


def in_database(server):
    """The tables that hold the mark."""
    names = "SELECT name FROM sqlite_master WHERE type = 'table'"
    if server.services.store.cluster:
        names = "SELECT tablename FROM pg_tables WHERE schemaname = current_schema()"
    return {name for (name,) in server.sql(names) if MARK in str(server.sql(f'SELECT * FROM "{name}"')).lower()}


def in_files(server):
    found = [file for word in (MARK, NAME) for file in holding(server.data_dir, word)]
    return [file for file in found if "backups" not in str(file)]


def test_a_dry_run_counts_what_the_erasure_then_removes(server, operator, agent):
    bound, bob = fill(operator), operator.scoped("bob").record("Bob asked again")
    operator.request()
    agent.complete(agent.claim(), f"Greet {NAME}", {"text": "Be brief", "evidence": [bob]}, closing=f"{NAME} was cross")
    bound.think(2)
    assert dict(ranked(operator, MARK, all_scopes=True)) and bound.find(MARK)
    before, counts = export(operator), {"notes": 5, "experience": 3}
    assert operator.erase_scope(SCOPE, dry_run=True) == counts and export(operator) == before
    assert operator.erase_scope(SCOPE) == counts
    assert_forgotten(operator)
    assert in_database(server) == set()
    assert book(agent) == {"Be brief": None} and scope_names(agent) == ["bob"]
    assert agent("{ agent { nextReflection { newThoughts } } }")["nextReflection"]["newThoughts"] == 0
    assert server.sql("SELECT * FROM receipt") == []
    with refused("UNAUTHENTICATED"):
        bound.count()


def test_only_the_reflections_that_studied_it_lose_their_texts(operator, agent, ann, bob):
    def reflect(client, closing, *lessons):
        thought = client.record("Thought")
        operator.request()
        agent.complete(agent.claim(), *lessons, closing=closing)
        return thought

    reflect(bob, "Of another")
    thought = reflect(ann, "She lives above the bakery")
    reflect(ann, "Was repeated", "Be brief")
    reflect(ann, "Be brief")
    operator("mutation($id: ID!) { experienceErase(id: $id) }", id=thought)
    operator.erase_scope("ann")
    assert [reflection["closing"] for reflection in agent.reflections()] == [None, None, None, "Of another"]
    assert book(agent) == {"Of another": None}


def test_an_error_and_a_draft_of_a_failed_attempt_go_too(server, operator, agent):
    fill(operator)
    operator.scoped("bob").record("Priya asked")
    operator.request()
    claim = agent.claim()
    agent(RENEW, c=claim, d=f"{NAME} and Priya were cross.")
    agent("mutation($c: ID!, $e: String!) { reflectionAbandon(claim: $c, error: $e) { id } }", c=claim, e=MARK)
    operator.erase_scope(SCOPE)
    assert in_database(server) == set()


def test_an_agents_reflection_in_flight_brings_nothing_back(server, operator, agent):
    fill(operator)
    operator.request()
    claim = agent(PROMPT)
    assert NAME in claim["prompt"]
    learn(agent, f"Greet {NAME}", claim["id"])
    agent(RENEW, c=claim["id"], d=f"{NAME} was cross")
    operator.erase_scope(SCOPE)
    for late in (
        partial(agent, RENEW, c=claim["id"], d=NAME),
        partial(learn, agent, NAME, claim["id"]),
        partial(agent.complete, claim["id"], closing=NAME),
    ):
        with refused("CLAIM_EXPIRED"):
            late()
    server.tick(minutes=16)
    again = agent(PROMPT)
    assert "Bob asked" in again["prompt"] and NAME not in again["prompt"]
    assert agent.complete(again["id"], "Be brief")["attempts"] == 1
    assert in_database(server) == set()


def test_a_scope_that_appears_after_the_claim_is_kept_out_of_the_prompt(server, operator, agent, clock):
    operator.request()
    claim = 'mutation { reflectionClaim(idempotencyKey: "k") { id prompt } }'
    agent(claim)
    late = agent.scoped(SCOPE)
    late.save(f"Call {NAME}", "PROMISE", status="BROKEN", createdAt=clock.ago(days=1))
    late.record(NAME)
    learn(late, f"Greet {NAME}")
    assert NAME not in agent(claim)["prompt"]
    operator.erase_scope(SCOPE)
    assert agent.complete(agent(claim)["id"], "Be brief")["status"] == "COMPLETED"


def test_a_write_of_a_bound_key_that_waits_behind_the_erasure_is_refused(server, operator, monkeypatch):
    bound, store, erase = fill(operator), server.services.store, derived.erase_notes
    writes = [partial(bound.save, NAME), partial(bound.record, NAME)]
    with ThreadPoolExecutor(len(writes)) as pool:
        late = []

        async def while_writes_arrive(tx, notes):
            late.extend(map(pool.submit, writes))
            queue = store._agent_locks[tx.agent.id]
            await asyncio.to_thread(eventually, lambda: len(queue._waiters or ()) == len(writes))
            await erase(tx, notes)

        monkeypatch.setattr(derived, "erase_notes", while_writes_arrive)
        operator.erase_scope(SCOPE)
    for write in late:
        with refused("UNAUTHENTICATED", saying="erased"):
            write.result()
    assert in_database(server) == set()


def test_a_failure_halfway_leaves_the_whole_scope(operator, monkeypatch):
    bound = fill(operator)
    before = export(operator)
    with monkeypatch.context() as patched, refused("INTERNAL"):
        patched.setattr(Receipt, "filter", None)
        operator.erase_scope(SCOPE)
    assert export(operator) == before and bound.find(MARK)


@pytest.mark.slow
def test_the_servers_reflection_in_flight_brings_nothing_back(start_with_llm, endpoint):
    server = start_with_llm(**OWN)
    operator = server.operator
    fill(operator)
    server.settle()
    assert any("meilisearch" in str(file) for file in in_files(server))
    leaking = endpoint.slowly(teaches(f"Greet {NAME}", closing=f"{NAME} was cross"))
    endpoint.answer = lambda request: leaking(request) if NAME in request.prompt else teaches("Be brief")
    operator.request()
    eventually(lambda: endpoint.requests)
    operator.erase_scope(SCOPE)
    endpoint.released.set()
    eventually(lambda: finish(server) or latest(server)["status"] == "COMPLETED")
    assert (book(operator), len(endpoint.requests)) == ({"Be brief": None}, 2)
    assert_forgotten(operator)
    purge(server)
    server.tick()
    eventually(lambda: not in_files(server))
    assert in_database(server) == set()


@pytest.mark.slow
@pytest.mark.process
@pytest.mark.parametrize("moment", ["during the transaction", "after the answer"])
def test_a_kill_in_the_middle(spawn, endpoint, moment):
    """The server's model is at work, and the kill takes the server's own Meilisearch down too."""
    leaking = endpoint.slowly(teaches(f"Greet {NAME}", closing=f"{NAME} was cross"))
    endpoint.answer = lambda request: leaking(request) if NAME in request.prompt else teaches("Be brief")
    server = spawn(**OWN, tick_seconds=0.1, llm_url=endpoint.url, llm_model="tutor")
    operator = server.operator
    fill(operator, 3_000)
    server.settle()
    operator.request()
    eventually(lambda: endpoint.requests)
    whole = operator.erase_scope(SCOPE, dry_run=True)

    def is_writing():
        with closing(sqlite3.connect(server.data_dir / "elysium.db", timeout=0)) as connection:
            with suppress(sqlite3.OperationalError):
                return not connection.execute("BEGIN IMMEDIATE")
            return True

    with ThreadPoolExecutor(1) as pool:
        erasing = pool.submit(operator.erase_scope, SCOPE)
        eventually(lambda: erasing.done() or (moment == "during the transaction" and is_writing()))
        server.kill()
    server.start()
    left = operator.erase_scope(SCOPE, dry_run=True)
    assert left in (whole, {"notes": 0, "experience": 0})
    if left == whole:
        assert isinstance(erasing.exception(), httpx.TransportError)
        operator.erase_scope(SCOPE)
    endpoint.released.set()
    eventually(lambda: operator.reflections()[0]["status"] == "COMPLETED")
    assert_forgotten(operator)
    eventually(lambda: not in_files(server))
