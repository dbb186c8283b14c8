"""Nothing of one scope comes back in another: from any field, with a bound key or with `scope` set."""

import json
import sys
from collections import OrderedDict
from contextlib import suppress
from types import SimpleNamespace

import pytest

from api.schema import cost, executor
from tests.scopes.walking import SCHEMA, WORD, objects, operations
from tests.support.api import Refused, ids
from tests.support.waiting import eventually

MARK = "xylocarp"
OWN, OTHER = "user:own", f"user:{MARK}"
# The other scope has at least this many of everything, and all the rest together has fewer.
CROWD = 50
NOT_COUNTS = ("lessonCapacity", "indexLag", "embeddingLag", "line", "column")
# What a nested field may be asked for in order to get out.
ESCAPES = [{}, {"allScopes": True}, {"scope": OTHER}]
OPTIONAL = {"situation": WORD, "dryRun": True, "areas": list(SCHEMA.type_map["ChangeArea"].values)}
EXPORT = "query($scope: String) { memoryExport(scope: $scope) { records } }"

pytestmark = pytest.mark.slow
# Both callers end in the same SQL.
callers = pytest.mark.parametrize(
    "bound",
    [pytest.param(True, id="bound key", marks=pytest.mark.sqlite_only), pytest.param(False, id="scope argument")],
)


@pytest.fixture(autouse=True)
def unlimited(monkeypatch):
    for limit in ("MAX_COST", "MAX_DEPTH", "MAX_SELECTIONS"):
        monkeypatch.setattr(cost, limit, sys.maxsize)
    # A walk sends each of its long documents many times, and validating them would take most of its time.
    monkeypatch.setattr(executor, "MAX_CACHED_CHARACTERS", sys.maxsize)
    monkeypatch.setattr(executor, "MAX_CACHED_DOCUMENTS", 8)
    monkeypatch.setattr(executor, "_documents", OrderedDict())


@pytest.fixture
def world(server, operator, clock):
    """Two scopes and shared notes, with every kind of link that can lead from one to another."""
    own, other = operator.scoped(OWN), operator.scoped(OTHER)
    secret = f"{WORD} for {MARK.title()}"
    operator.set_limit(WORD, 5)
    chain = []
    for text, tags in [(f"Old {secret}", [MARK]), (f"Shared {WORD}", []), (f"New {secret}", [MARK])]:
        chain.append(operator.save(text, tags=tags, supersedes=chain[-1:])["id"])
    operator.move(MARK, OTHER)
    operator.save(f"Shared promise of a {WORD}", "PROMISE")
    promise = own.save(f"Own promise of a {WORD}", "PROMISE")["id"]
    fields = {"tags": [MARK], "metadata": {MARK: 1}, "dueAt": clock.ago(days=1)}
    other.save_all([{"text": f"{secret} {n}", "key": f"{MARK} {n}", **fields} for n in range(CROWD)], "PROMISE")
    operator.save(f"Private promise of a {secret}", "PROMISE", shared=False)
    other.save_all([{"text": f"Mind the {secret} {n}", "importance": 1} for n in range(56)], "LESSON")
    evidence = [own.record(f"Own {WORD} for Olga"), other.record(secret), operator.record(f"Unscoped {MARK}-1")]
    other.record(secret, "MOVE", status="CONFIRMED", succeeded=False, result=secret)

    said = [own.say(f"Own {WORD}", conversation=WORD), operator.say(f"Unscoped {secret}", conversation=WORD)]
    said.append(other.say(*[secret] * CROWD, conversation=WORD) + other.say(secret, conversation=MARK))

    operator.request()
    texts = [f"Weigh each {secret}", f"Wrap each {secret}"]
    lessons = [{"text": text, "evidence": evidence} for text in texts]
    done = operator.complete(operator.claim(), *lessons, closing=secret)
    operator.share(done["lessons"][0]["id"], f"Weigh each {WORD}")
    for client, text in ((own, f"Olga wants her {WORD} wrapped"), (other, secret)):
        client.request()
        operator.complete(client.claim(), text, closing=text)
    other.save(f"Last lesson on the {secret}", "LESSON")
    for _ in range(CROWD):
        other.record(secret)
    operator.request()
    server.settle()

    hidden = {(record["type"].title(), record["id"]) for record in other(EXPORT)["records"] if "id" in record}
    targets = [*chain, promise, *evidence, done["id"], *ids(done["lessons"]), ids(other.lessons())[-1]]
    hidden |= {("Experience", evidence[2]), *(("Message", id) for id in ids(said[1] + said[2]))}
    return SimpleNamespace(hidden=hidden, ids=sorted({*targets, *(messages[0]["id"] for messages in said)}))


def caller(operator, bound):
    """The most powerful key of its kind, and the sets of root arguments to try with it."""
    if bound:
        return operator.new_key("AGENT", scope=OWN, may_erase=True), [{}, {"allScopes": True}, {"scope": OTHER}]
    return operator.new_key("OPERATOR"), [{"scope": OWN}]


def root_fields(operation, bound):
    fields = getattr(SCHEMA, f"{operation}_type").fields
    return [name for name, field in fields.items() if bound or "scope" in field.args]


def walk(client, operation, names, root_arguments, world, escapes=ESCAPES):
    """Each field's answers. Only a root field may refuse."""
    answers = {}
    for name in names:
        calls = [
            call
            for root, nested in [(root, {}) for root in root_arguments] + [(root_arguments[0], one) for one in escapes]
            for call in operations(operation, name, OPTIONAL | root, nested, world.ids)
        ]
        for document, variables in {repr(call): call for call in calls}.values():
            body = client.post(document, **variables).json()
            for error in body.get("errors", ()):
                assert error.get("path") == [name], error
                assert error["extensions"]["code"] in ("FORBIDDEN", "NOT_FOUND", "INVALID"), error
            answers.setdefault(name, []).append(body)
    return answers


def leaks(answer, world):
    found = [MARK] if MARK in json.dumps(answer).lower() else []
    for one in objects(answer):
        if (one.get("__typename"), one.get("id")) in world.hidden:
            found.append(one["id"])
        found += [key for key, value in one.items() if type(value) is int and value >= CROWD and key not in NOT_COUNTS]
    return set(found)


def answered(answers):
    return {name for name, bodies in answers.items() if any((body["data"] or {}).get(name) for body in bodies)}


def test_the_walk_finds_what_an_unconfined_call_shows(operator, world):
    names = ["search", "agent", "reflection", "memoryExport", "messages"]
    answers = walk(operator, "query", names, [{"allScopes": True}], world, escapes=())
    assert [name for name in names if MARK not in leaks(answers[name], world)] == []
    assert {"openPromiseCount", "newThoughts", "noteCount"} < leaks(answers, world)


@callers
def test_every_query_answers_as_if_the_other_scope_did_not_exist(server, operator, world, bound):
    client, arguments = caller(operator, bound)
    names = root_fields("query", bound)
    beside = walk(client, "query", names, arguments, world)
    assert {name: found for name in names if (found := leaks(beside[name], world))} == {}
    assert answered(beside) >= {"search", "briefing", "notes", "lessons", "promises", "memoryExport"}
    operator.erase_scope(OTHER)
    server.settle()
    alone = walk(client, "query", names, arguments, world)
    assert [name for name in names if beside[name] != alone[name]] == []


@callers
def test_no_mutation_shows_or_changes_the_other_scope(operator, world, bound):
    client, arguments = caller(operator, bound)
    names = sorted(root_fields("mutation", bound), key=lambda name: name.endswith("Erase"))

    def elsewhere():
        return [record for record in operator(EXPORT)["records"] if "id" in record and record.get("scope") != OWN]

    before = elsewhere()
    answers = walk(client, "mutation", names, [*arguments, {"scope": OWN}], world)
    assert {name: found for name in names if (found := leaks(answers[name], world))} == {}
    assert answered(answers) >= {"noteSave", "notesSave", "thoughtOpen", "memoryImport", "scopeErase"}
    # Erasing the scope also erases the private lessons and closing texts that came from it.
    assert [record for record in elsewhere() if record["scope"]] == [record for record in before if record["scope"]]


def test_a_lesson_of_a_reflection_is_confined_too(operator, world):
    operator.scoped(OWN).request()
    arguments = {"scope": OWN, "claim": operator.scoped(OWN).claim()}
    answers = walk(operator, "mutation", ["lessonSave"], [arguments], world)
    assert answered(answers) and not leaks(answers, world)


@callers
def test_no_subscription_tells_of_the_other_scope(server, operator, world, bound):
    listeners = server.services.feeds._listeners

    def idle():
        return listeners and all(listener._wake._waiters and not listener._wake.is_set() for listener in listeners)

    def act(client, text):
        client.update(client.save(text, "PROMISE", dueAt=server.clock.ahead(minutes=1))["id"], importance=5)
        client.save(text, "LESSON")
        client.settle(client.record(text, "MOVE"))
        client.say(text)
        server.tick(minutes=2)

    def events(name, root, nested, activity):
        """All that a subscriber gets until its key is revoked."""
        client, received = caller(operator, bound)[0], []
        [(document, variables)] = operations("subscription", name, OPTIONAL | root, nested)
        with suppress(Refused), client.subscribe(document, **variables) as receive:
            if name == "extractionDue" or (bound and name == "reflectionDue") or root.get("scope") == OTHER:
                receive()
                pytest.fail("not refused")
            eventually(idle)
            activity()
            eventually(idle)
            operator.revoke(client)
            while True:
                received.append(receive())
        eventually(lambda: not listeners)
        return received

    def elsewhere():
        act(operator.scoped(OTHER), f"{MARK} at {server.clock.now}")
        operator.record(MARK)
        operator.say(MARK)
        operator.scoped(OTHER).request()

    def at_home():
        act(operator.scoped(OWN), f"Own {WORD} at {server.clock.now}")

    heard = set()
    for name in root_fields("subscription", bound):
        for root in caller(operator, bound)[1]:
            opening = events(name, root, {}, lambda: None)
            assert events(name, root, {}, elsewhere) == opening, name
            for nested in ESCAPES:
                received = events(name, root | {"after": "0"}, nested, at_home)
                assert not leaks(received, world), name
                heard |= {name} if len(received) > len(opening) else set()
    assert heard >= {"lessonAdded", "noteChanged", "changed", "promiseDue"}
