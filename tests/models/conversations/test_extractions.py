"""When messages are due, in which order they are claimed, and what becomes of a claim."""

import pytest

from tests.support.api import refused
from tests.support.extraction import (
    ABANDON,
    ANSWER,
    RENEW,
    RETRY,
    SWITCH,
    answer,
    backlog,
    batch_texts,
    claim,
    new_messages,
    note,
    progress,
)


def lines(count, start=0):
    return [f"Line {n}" for n in range(start, start + count)]


def test_a_conversation_is_due_after_a_quiet_minute(agent, clock):
    agent.say("One")
    clock.advance(seconds=59)
    agent.say("Two", "")
    clock.advance(seconds=59)
    assert (claim(agent), backlog(agent)) == (None, (2, 0, 0))
    clock.advance(seconds=1)
    taken = claim(agent)
    assert (batch_texts(taken), claim(agent)) == (["One", "Two"], None)
    assert agent(ANSWER, claim=taken["id"], reply="") == []
    clock.advance(days=1)
    assert (claim(agent), backlog(agent)) == (None, (0, 0, 0))


def test_twenty_messages_are_due_at_once_and_tool_calls_do_not_count(agent, clock):
    agent.say(*[""] * 30, conversation="calls")
    agent.say(*lines(19))
    assert claim(agent) is None
    agent.say("Line 19")
    assert batch_texts(claim(agent)) == lines(20)
    clock.advance(minutes=1)
    assert claim(agent) is None


def test_a_conversation_is_read_in_order_one_batch_at_a_time(agent):
    agent.say(*lines(90))
    read = []
    while taken := claim(agent):
        if not read:
            agent.say(*lines(20, 90))
        assert claim(agent) is None
        read.append(batch_texts(taken))
        answer(agent, taken)
    assert read == [lines(40), lines(40, 40), lines(10, 80), lines(20, 90)]


@pytest.mark.parametrize("budget", [3_000, 24_000])
def test_long_messages_are_cut_and_none_is_skipped(agent, clock, budget):
    said = agent.say(*(f"Start {n} {filler * 99_000} end {n}" for n, filler in enumerate("x\x01語")), *lines(3))
    clock.advance(minutes=1)
    read = []
    while taken := claim(agent, budget=budget):
        assert len(taken["prompt"]) <= budget
        read += new_messages(taken["prompt"])
        answer(agent, taken)
    assert [one["id"] for one in read] == [one["id"] for one in said]
    assert all(
        one["text"].startswith(f"Start {n}") and one["text"].endswith(f"end {n}") for n, one in enumerate(read[:3])
    )


def test_live_conversations_go_before_an_import_and_the_oldest_first(agent, clock):
    agent.say(*lines(50), conversation="long")
    agent.say({"text": "Long ago", "createdAt": clock.ago(days=9)}, conversation="old")
    for name in ("first", "second"):
        clock.advance(seconds=1)
        agent.say("Hello", conversation=name)
    clock.advance(minutes=1)
    taken = [claim(agent) for _ in range(2)]
    assert [one["batch"]["conversation"] for one in taken] == ["first", "second"]
    for one in taken:
        answer(agent, one)
    assert claim(agent)["batch"]["conversation"] == "long"
    assert claim(agent) is None  # A scope's import is read one batch at a time.
    agent.scoped("ann").say(*lines(50))
    assert claim(agent)["batch"]["scope"] == "ann"


def test_an_import_without_dates_does_not_hold_up_a_later_conversation(agent, clock):
    for number in range(12):
        agent.say("Imported", conversation=f"import {number}")
    clock.advance(seconds=5)
    agent.say("Live")
    clock.advance(minutes=1)
    assert batch_texts(claim(agent)) == ["Live"]


def test_a_claim_and_its_answer_are_safe_to_repeat(agent):
    first, *_ = agent.say(*lines(20))
    agent.say(*lines(20), conversation="other")
    taken = claim(agent, key="once")
    assert claim(agent, key="once")["id"] == taken["id"]
    saved = answer(agent, taken, note("It rained.", first, kind="outcome"))
    assert answer(agent, taken, note("It rained.", first, kind="outcome")) == saved
    assert agent.count() == 1
    with refused("CLAIM_EXPIRED", "idempotencyKey"):
        claim(agent, key="once")
    with refused("CLAIM_EXPIRED", "claim"):
        answer(agent, {"id": taken["batch"]["id"] + ".guess"})


def test_a_lease_is_renewed_or_runs_out(server, agent, clock):
    agent.say(*lines(20))
    taken = claim(agent)
    clock.advance(minutes=10)
    assert agent(RENEW, claim=taken["id"]) == {"expiresAt": clock.ahead(minutes=15)}
    server.tick(minutes=15)
    with refused("CLAIM_EXPIRED", "claim"):
        answer(agent, taken)
    assert claim(agent) is None and "lease ran out" in progress(agent)["lastError"]
    clock.advance(minutes=1)
    assert claim(agent)["batch"]["attempts"] == 2


@pytest.mark.parametrize(
    "junk", ["I'm sorry, but I can't help with that.", "Error: rate limit exceeded", '{"notes": [{"text": "Ann is ta']
)
def test_a_batch_that_always_fails_is_set_aside_and_later_messages_go_on(operator, agent, clock, junk):
    agent.scoped("ann").say(*lines(20))
    for wait in (0, 1, 4):
        clock.advance(minutes=wait)
        taken = claim(agent)
        assert batch_texts(taken) == lines(20)
        with refused("INVALID", "reply", "The attempt has ended"):
            agent(ANSWER, claim=taken["id"], reply=junk)
        if not wait:
            agent.scoped("ann").say("Later")
    [batch] = progress(agent)["setAside"]["nodes"]
    assert (batch["scope"], batch["size"], batch["attempts"], backlog(agent)) == ("ann", 20, 3, (1, 0, 20))
    assert batch["lastError"].startswith("The model") and agent.scoped("ann").count() == 0
    later = claim(agent)
    assert batch_texts(later) == ["Later"]
    answer(agent, later)

    with refused("NOT_FOUND", "batch"):
        operator(RETRY, batch=later["batch"]["id"])
    assert operator(RETRY, batch=batch["id"]) == 1
    assert batch_texts(claim(agent)) == lines(20)


def test_a_run_of_failures_pauses_the_agent_and_spares_its_other_batches(operator, agent, clock):
    for number in range(8):
        agent.say(*lines(20), conversation=f"chat {number}")
    failed = 0
    while taken := claim(agent):
        failed += bool(agent(ABANDON, claim=taken["id"]))
    assert (failed, progress(agent)["pausedUntil"]) == (4, clock.ahead(minutes=1))
    assert operator(RETRY) == 0
    assert claim(agent) and progress(agent)["pausedUntil"] is None


def test_an_operator_turns_extraction_off_and_on(operator, agent):
    agent.say(*lines(20))
    taken = claim(agent)
    assert operator(SWITCH, on=False) == {"extracts": False}
    with refused("CLAIM_EXPIRED"):
        answer(agent, taken)
    agent.say(*lines(20, 20))
    assert (claim(agent), backlog(agent)) == (None, (40, 0, 0))
    operator(SWITCH, on=True)
    assert (backlog(agent), batch_texts(claim(agent))) == ((0, 40, 0), lines(20))


def test_a_bound_or_confined_key_claims_and_sees_nothing(operator, agent):
    agent.scoped("ann").say(*lines(20))
    bound, taken = operator.new_key("AGENT", scope="ann"), claim(agent)
    for act in (claim, lambda api: answer(api, taken), lambda api: api(RENEW, claim=taken["id"])):
        with refused("FORBIDDEN"):
            act(bound)
    with bound.subscribe("subscription { extractionDue { name } }") as heard, refused("FORBIDDEN"):
        heard()
    assert progress(bound) is None
    body = {"query": "mutation { extractionClaim { id } }", "extensions": {"scope": "ann"}}
    [error] = agent.http.post("/graphql", json=body, headers=agent.headers).json()["errors"]
    assert error["extensions"]["code"] == "FORBIDDEN"


def test_a_subscriber_hears_of_what_waits_and_of_what_falls_due(server, operator):
    ann, bob = operator.new_agent("ann"), operator.new_agent("bob")
    ann.say(*lines(20))
    with operator.subscribe("subscription { extractionDue { name } }") as heard:
        assert heard() == {"name": "ann"}
        claim(ann)
        operator.say("Hello")
        bob.say(*lines(20))
        assert heard() == {"name": "bob"}
        claim(bob)
        server.tick(minutes=1)
        assert heard() == {"name": "default"}


def test_leases_delays_and_quiet_minutes_come_back_with_the_clock(server, agent, clock):
    clock.advance(days=36)
    for name in ("running", "delayed"):
        agent.say(*lines(20), conversation=name)
    claim(agent)
    agent(ABANDON, claim=claim(agent)["id"])
    agent.say("Hello", conversation="quiet")
    server.tick(days=-36)
    clock.advance(minutes=1)
    for _ in range(2):
        answer(agent, claim(agent))
    assert claim(agent) is None
    server.tick(minutes=14)
    clock.advance(minutes=1)
    assert claim(agent)["batch"]["conversation"] == "running"
