"""What a call with a scope reads and writes."""

from functools import partial

import pytest

from models import bounds
from models.notes import promises
from tests.scopes.calls import learn, listed, load, note_record, ranked, scope_names
from tests.scopes.walking import SCHEMA, operations
from tests.support.api import ids, refused, texts
from tests.support.waiting import at_once, eventually

EXPERIENCE = """query($scope: String, $all: Boolean!) {
    agent { experience(scope: $scope, allScopes: $all) { totalCount nodes { text scope } } } }"""
PROMISES = "query($scope: String, $all: Boolean!) { promises(scope: $scope, allScopes: $all) { text } }"


def root_fields_with(argument):
    """Each with a document that selects little."""
    for operation in ("query", "mutation", "subscription"):
        for name, field in getattr(SCHEMA, f"{operation}_type").fields.items():
            if argument in field.args:
                [(document, variables)] = operations(operation, name, {"scope": "", argument: True}, {}, deep=False)
                yield operation, document, variables


def send(client, operation, document, variables):
    if operation != "subscription":
        return client(document, **variables)
    with client.subscribe(document, **variables) as receive:
        return receive()


@pytest.mark.parametrize("name", ["", " ", "x" * 201, "a\nb", "a\x00", "\ud800", "a\u202e"], ids=ascii)
def test_every_field_refuses_a_bad_name(operator, name):
    for operation, document, variables in root_fields_with("scope"):
        with refused("INVALID", "scope"):
            send(operator, operation, document, variables | {"scope": name, "role": "AGENT"})
    with refused("INVALID", "scope"):
        operator(EXPERIENCE, scope=name, all=False)
    with refused("INVALID", "scope"):
        load(operator, [note_record("Hello", scope=name)])
    assert scope_names(operator) == []


def test_a_scope_and_all_scopes_exclude_each_other(operator, bound):
    for client in (operator, bound):
        for operation, document, variables in root_fields_with("allScopes"):
            with refused("INVALID", "scope", "allScopes"):
                send(client, operation, document, variables | {"scope": "ann"})
        with refused("INVALID", "scope", "allScopes"):
            client(EXPERIENCE, scope="ann", all=True)


@pytest.mark.slow
def test_a_name_is_exact_and_stays_text(server, agent):
    names = ["ann", "Ann", "ann ", "a%", "a_n", "'; --", '" OR scope > 0', "é", "e\u0301", "😀" * 200, "0", "-1", "?"]
    for n, name in enumerate(names):
        agent.scoped(name).save(f"Parcel number {n}")
    server.settle()
    assert [agent.scoped(name).find("parcel") for name in names] == [[f"Parcel number {n}"] for n in range(len(names))]
    document = """query($start: String, $after: String) {
        agent { scopes(startingWith: $start, first: 5, after: $after) {
            totalCount nodes { name } pageInfo { hasNextPage endCursor } } } }"""
    for start in ("", "a", "a%", "A", "ann", "😀", "z"):
        pages = [agent(document, start=start)["scopes"]]
        while pages[-1]["pageInfo"]["hasNextPage"]:
            pages.append(agent(document, start=start, after=pages[-1]["pageInfo"]["endCursor"])["scopes"])
        found = [scope["name"] for page in pages for scope in page["nodes"]]
        assert sorted(found) == sorted(name for name in names if name.startswith(start))
        assert pages[0]["totalCount"] == len(found)
    document = "query($part: String) { agent { scopes(containing: $part) { nodes { name } } } }"
    for part in ("NN", "%", "_", "\\", "' ", "; -", "é", "É", "😀", " ", "*", "[", "?", ".", "^"):
        found = [scope["name"] for scope in agent(document, part=part)["scopes"]["nodes"]]
        assert sorted(found) == sorted(name for name in names if part.lower() in name.lower())


def test_the_most_urgent_promises_are_the_start_of_the_whole_list(agent, ann, clock):
    agent.save("Some day", "PROMISE", importance=2)
    ann.save("Some day, and it matters", "PROMISE", importance=5)
    agent.save("By tonight", "PROMISE", dueAt=clock.now.date().isoformat())
    ann.save("In a minute", "PROMISE", dueAt=clock.ahead(minutes=1))
    document = "query($first: Int) { promises(allScopes: true, first: $first) { text } }"
    assert texts(agent(document)) == ["In a minute", "By tonight", "Some day, and it matters", "Some day"]
    assert agent(document, first=3) == agent(document)[:3]
    with refused("INVALID", "first"):
        agent(document, first=0)


def test_a_scope_exists_once_something_is_written_to_it(operator, agent, ann, bound, clock):
    agent.save("Shared parcel")
    assert listed(ann) == ann.find("parcel") == texts(ann.briefing("parcel")["memories"]) == ["Shared parcel"]
    with refused("INVALID"):
        ann.save(" ")
    ann("mutation($scope: String) { notesSave(scope: $scope, notes: []) { outcome } }")
    load(ann, [note_record("Only tried")], dry_run=True)
    assert operator.move("unused", "ann") == 0
    assert operator.erase_scope("bob") == {"notes": 0, "experience": 0}
    assert scope_names(agent) == scope_names(bound) == []

    at_once([partial(ann.record, f"Thought {n}") for n in range(4)])
    clock.advance(hours=1)
    ann.save_all(["Call back", {"text": "Called", "status": "KEPT"}, {"text": "Gone", "status": "ARCHIVED"}], "PROMISE")
    [scope] = agent("{ agent { scopes { nodes { name noteCount openPromiseCount lastActiveAt } } } }")["scopes"][
        "nodes"
    ]
    assert scope.pop("lastActiveAt").startswith("2026-03-02T10:00:00")
    assert scope == {"name": "ann", "noteCount": 2, "openPromiseCount": 1}


def test_a_read_sees_its_scope_and_the_shared_notes_but_no_unscoped_experience(operator, agent, ann, bob):
    for client, text in ((agent, "Shared parcel"), (ann, "Ann's parcel"), (bob, "Bob's parcel")):
        client.save(text, "PROMISE")
        client.record(text)
    operator.new_agent("other").scoped("ann").save("Another agent's parcel", "PROMISE")
    everything = ["Shared parcel", "Ann's parcel", "Bob's parcel"]
    for client, all_scopes, count in ((agent, False, 1), (ann, False, 2), (agent, True, 3)):
        expected = everything[:count]
        assert listed(client, all_scopes) == texts(client(PROMISES, all=all_scopes)) == expected
        assert set(dict(ranked(client, "parcel", all_scopes))) == set(expected)
    assert agent(EXPERIENCE, all=False)["experience"]["nodes"] == [{"text": "Shared parcel", "scope": None}]
    assert ann(EXPERIENCE, all=False)["experience"]["nodes"] == [{"text": "Ann's parcel", "scope": "ann"}]
    assert agent(EXPERIENCE, all=True)["experience"]["totalCount"] == 3


def test_each_root_field_of_one_query_has_its_own_scope(agent, ann, bob):
    learn(ann, "For Ann")
    learn(bob, "For Bob")
    learn(agent, "For all")
    fields = "{ agent { scopes { nodes { name } } } }"
    document = f'{{ a: lessons(scope: "ann") {fields} b: lessons(scope: "bob") {fields} lessons {fields} }}'
    answer = agent.post(document).json()["data"]
    names = {key: [one["name"] for one in found[0]["agent"]["scopes"]["nodes"]] for key, found in answer.items()}
    assert names == {"a": ["ann"], "b": ["bob"], "lessons": ["ann", "bob"]}


def test_repeats_and_similar_notes_are_for_one_scope(agent, ann, bob):
    document = """mutation($scope: String, $text: String!) {
        noteSave(scope: $scope, note: {kind: IDEA, text: $text}) { outcome similar { scope } } }"""
    saved = [client(document, text="Deliver to the back door") for client in (bob, agent, ann, ann)]
    assert [one["outcome"] for one in saved] == ["ADDED", "ADDED", "ADDED", "REINFORCED"]
    assert [one["similar"] for one in saved] == [[], [], [{"scope": None}], [{"scope": None}]]


def test_an_item_of_another_scope_cannot_be_superseded_or_cited(agent, ann, bob):
    shared, anns, bobs = (client.save("Old")["id"] for client in (agent, ann, bob))
    for client, id in ((ann, bobs), (ann, shared), (agent, anns), (ann, "999")):
        with refused("NOT_FOUND", "supersedes", f"names '{id}', and there is no such note"):
            client.save("New", supersedes=[id])
    assert ann.save("New", supersedes=[anns])["archived"] == [anns]
    unscoped, anns, bobs = (client.record("Tried") for client in (agent, ann, bob))
    for id in (unscoped, bobs, "999"):
        with refused("NOT_FOUND", "evidence", f"names '{id}', and there is no such experience"):
            learn(ann, "Learned", evidence=[id])
    assert ids(learn(ann, "Learned", evidence=[anns])["evidence"]) == [anns]
    assert ids(learn(agent, "Learned", evidence=[unscoped, anns, bobs])["evidence"]) == [unscoped, anns, bobs]


def test_each_scope_has_its_own_idempotency_keys(operator, agent, ann, bob, bound):
    first = [client.save(f"Event {client.scope}", "OUTCOME", key="k" * 255)["id"] for client in (agent, ann, bob)]
    again = [client.save(f"Event {client.scope}", "OUTCOME", key="k" * 255)["id"] for client in (agent, ann, bob)]
    assert first == again and len(set(first)) == 3
    assert bound.save("Event ann", "OUTCOME", key="k" * 255)["id"] == first[1]
    with refused("CONFLICT", "idempotencyKey"):
        ann.save("Other input", key="k" * 255)
    document = """mutation($scope: String) {
        thoughtOpen(scope: $scope, situation: "Hello", idempotencyKey: "t") { thought { id scope } } }"""
    thoughts = [client(document)["thought"] for client in (ann, bob, ann)]
    assert thoughts[0] == thoughts[2] and [thought["scope"] for thought in thoughts] == ["ann", "bob", "ann"]
    operator.erase_scope("ann")
    assert ann.save("Other input", key="k" * 255)["outcome"] == "ADDED"


def test_the_bound_on_open_promises_is_for_each_scope(operator, agent, ann, bob, monkeypatch):
    monkeypatch.setattr(bounds, "OPEN_PROMISES", 3)
    monkeypatch.setattr(promises, "MAX_LISTED", 8)
    kept = ann.save("Kept", "PROMISE", status="KEPT")["id"]
    for client in (agent, ann, bob):
        client.save_all([{"text": f"Promise {n}", "tags": ["t"]} for n in range(3)], "PROMISE")
    for write in (
        partial(ann.save, "One more", "PROMISE"),
        partial(agent.update, kept, status="OPEN"),
        partial(load, agent, [note_record("One more", "PROMISE", scope="ann")]),
        partial(operator.move, "t", "ann"),
    ):
        with refused("LIMIT_EXCEEDED", saying="open promises of a scope"):
            write()
    assert len(ann.briefing(budget=10)["openPromises"]) == 6
    with refused("LIMIT_EXCEEDED", "allScopes"):
        agent(PROMISES, all=True)


def test_a_briefing_without_a_scope_counts_the_promises_in_scopes(agent, ann, bob, clock):
    document = """query($scope: String) {
        briefing(scope: $scope, maxCharacters: 10) { text openPromises { text } promisesInScopes { open overdue } } }"""
    assert "in scopes" not in agent(document)["text"]
    agent.save("Shared", "PROMISE", dueAt=clock.ago(days=1))
    ann.save_all([{"text": "Late", "dueAt": clock.ago(days=2)}, {"text": "Kept", "status": "KEPT"}], "PROMISE")
    bob.save_all([{"text": "Soon", "dueAt": clock.ahead(days=1)}, "Some day"], "PROMISE")
    unscoped, scoped = agent(document), ann(document)
    assert (texts(unscoped["openPromises"]), unscoped["promisesInScopes"]) == (["Shared"], {"open": 3, "overdue": 1})
    assert "3, of which 1 overdue" in unscoped["text"]
    assert (texts(scoped["openPromises"]), scoped["promisesInScopes"]) == (
        ["Late", "Shared"],
        {"open": 0, "overdue": 0},
    )
    assert "in scopes" not in scoped["text"]


def test_thoughts_of_all_scopes_make_one_reflection_due(server, agent, ann, bob):
    thoughts = ann.think(3) + bob.think(3)
    server.tick(hours=24)
    assert "reflection is waiting" in agent.briefing()["text"]
    assert "reflection is waiting" not in ann.briefing()["text"]
    claim = agent("mutation { reflectionClaim { prompt reflection { experience { nodes { id } } } } }")
    assert ids(claim["reflection"]["experience"]["nodes"]) == thoughts
    assert "personal details" in claim["prompt"]


def test_lesson_added_without_a_scope_sends_every_lesson(agent, ann):
    learn(ann, "For Ann")
    with agent.subscribe('subscription { lessonAdded(after: "0") { scope } }') as lesson:
        assert lesson() == {"scope": "ann"}


@pytest.mark.parametrize(("arguments", "expected"), [("", [None]), ("(allScopes: true)", ["ann", "bob", None])])
def test_note_changed_sends_scoped_notes_only_if_asked(server, agent, ann, bob, arguments, expected):
    with agent.subscribe(f"subscription {{ noteChanged{arguments} {{ scope }} }}") as note:
        eventually(lambda: server.services.feeds._listeners)
        for client in (ann, bob, agent):
            client.save("Hello")
        assert [note()["scope"] for _ in expected] == expected


def test_a_subscription_outlasts_the_erasure_of_its_scope(operator, ann):
    first = learn(ann, "Before")["id"]
    with ann.subscribe('subscription { lessonAdded(scope: "ann", after: "0") { id } }') as lesson:
        assert lesson() == {"id": first}
        operator.erase_scope("ann")
        learn(operator.scoped("bob"), "Elsewhere")
        second = learn(ann, "After")["id"]
        assert lesson() == {"id": second}
