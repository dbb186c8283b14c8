"""Whatever a model copies from one user, no other scope reads it, and the user's erasure leaves none of it."""

import json
import random
import re
from contextlib import ExitStack

import pytest

from tests.scopes.calls import export, save
from tests.scopes.test_forgetting import MARK, in_database, in_files
from tests.scopes.test_walk import unlimited  # noqa: F401
from tests.scopes.walking import SCHEMA, WORD, operations
from tests.search.index.test_erasure import purge
from tests.search.index.test_process import OWN
from tests.support import extraction
from tests.support.waiting import eventually

CLAIM = "mutation { reflectionClaim { id prompt } }"
ANSWER = "mutation($claim: ID!, $reply: String!) { reflectionAnswer(claim: $claim, reply: $reply) { id } }"
FEEDS = ["lessonAdded(after: 0)", "noteChanged", "promiseDue(includeOverdue: true)"]
ALL = {"statuses": ["OPEN", "KEPT", "BROKEN", "ARCHIVED"]}
END = "The end"


def copied(prompt, rng):
    """A text with every word that the prompt quotes, and a choice of the ids that it shows."""
    words = sorted({word for quoted in re.findall(r'\] "(.*)', prompt) for word in re.findall(r"[a-z]{4,}", quoted)})
    ids = [int(id) for id in re.findall(r"\[\w* ?(\d+)\b", prompt)]
    return lambda: f"{rng.random()} {' '.join(words)}"[-1000:], lambda: rng.sample(ids, min(len(ids), rng.randrange(4)))


def run_model(operator, rng):
    """Carry out every extraction and reflection as a model does that copies all that it is shown."""
    while claim := extraction.claim(operator):
        text, ids = copied(claim["prompt"], rng)
        found = [{"text": text(), "kind": kind, "supersedes": ids()} for kind in ("person", "promise", "worldview")]
        extraction.answer(operator, claim, *found)
    while claim := operator(CLAIM):
        text, ids = copied(claim["prompt"], rng)
        lessons = [{"text": text(), "evidence": ids(), "supersedes": ids()} for _ in range(rng.randrange(3))]
        operator(ANSWER, claim=claim["id"], reply=json.dumps({"lessons": lessons, "closing": text()}))


def live(server, source, rng):
    """Days on which `source` writes marked text, and another scope and the operator write plain text."""
    operator = server.operator
    operator.configure(scopesReflect=True)
    for day in range(5):
        save(operator, f"Shared {WORD} rule {day}", f"rule {rng.randrange(2)}", rng.choice(["LESSON", "WORLDVIEW"]))
        for scope in rng.sample([source, "bob"], 2):
            client, text = operator.scoped(scope), f"{WORD} {MARK if scope == source else 'plain'}"
            client.say(text, f"I will send the {text}", conversation=f"chat {rng.randrange(2)}")
            for _ in range(rng.choice([1, 6, 6])):
                client.record(text, succeeded=rng.random() < 0.5)
            if scope:
                client.save(f"{text} {day}", "PROMISE", status=rng.choice(["KEPT", "BROKEN"]))
        server.tick(hours=25)
        run_model(operator, rng)


def all_that_it_reads(server, client, ids, arguments):
    answers = []
    for name in SCHEMA.query_type.fields:
        for more in ({}, {"filter": ALL, "asOf": server.clock.ago(days=2)}):
            given = arguments | {"situation": WORD, "first": 100} | more
            if ("scope" in SCHEMA.query_type.fields[name].args or not arguments) and (
                not more or "asOf" in SCHEMA.query_type.fields[name].args
            ):
                deep = name in ("notes", "agent", "note")
                calls = operations("query", name, given, {}, ids, deep=deep or name in ("search", "briefing"))
                answers += [client.post(document, **variables).json() for document, variables in calls]
    assert not any(error["extensions"]["code"] == "INTERNAL" for one in answers for error in one.get("errors", ()))
    return json.dumps(answers)


@pytest.mark.slow
@pytest.mark.parametrize(("source", "seed"), [("ann", 1), ("ann", 2), (None, 3)])
def test_no_other_scope_reads_a_mark(server, operator, source, seed):
    bound, events = operator.new_key("AGENT", scope="bob"), []
    with ExitStack() as stack:
        feeds = [stack.enter_context(bound.subscribe(f"subscription {{ {feed} {{ text }} }}")) for feed in FEEDS]
        live(server, source, random.Random(seed))
        operator.save(END, "LESSON")
        operator.save(END, "PROMISE", dueAt=server.clock.ago(hours=1))
        server.tick()
        for feed in feeds:
            events += iter(feed, {"text": END})
    marked = [record for record in export(operator) if record["type"] == "note" and MARK in record["text"]]
    assert {"AGENT", "REFLECTION"} <= {record["origin"] for record in marked if not record["scope"]} or source
    ids = [record["id"] for record in marked if not record["scope"]][:4]
    assert ids
    tools = [bound.tool("recall", query=f"{WORD} {MARK}"), bound.tool("begin_thought", situation=WORD)]
    readings = [
        json.dumps(events),
        "".join(tools).replace(f"{WORD} {MARK}", ""),
        all_that_it_reads(server, bound, ids, {}),
        all_that_it_reads(server, operator.confined("bob"), ids, {}),
        all_that_it_reads(server, operator, ids, {"scope": "bob"}),
    ]
    assert ["plain" in reading and MARK not in reading for reading in readings] == [True] * len(readings)


@pytest.mark.slow
@pytest.mark.own_server(**OWN)
@pytest.mark.parametrize("seed", [4, 5])
def test_after_an_erasure_only_the_lessons_named_for_review_hold_a_mark(server, operator, seed):
    live(server, "ann", random.Random(seed))
    server.settle()
    assert in_files(server)
    erased = operator('mutation { scopeErase(scope: "ann") { lessonsErased lessonsToReview } }')
    assert erased["lessonsErased"]
    for id in erased["lessonsToReview"]:
        operator.erase(id)
    assert MARK not in json.dumps(export(operator)) + all_that_it_reads(server, operator, ["0"], {})
    assert in_database(server) == set()
    purge(server)
    server.tick()
    eventually(lambda: not in_files(server))
