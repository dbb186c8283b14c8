"""Each scope has its own book and its own reflection, beside the agent's."""

import json

import pytest

from tests.scheduler.endpoint import finish, teaches
from tests.scopes.calls import audiences, book, learn, reflect
from tests.support.api import ids, refused, texts

CLAIM = """mutation($scope: String) { reflectionClaim(scope: $scope) {
    id prompt reflection { scope experience { nodes { id } } } } }"""
ANSWER = "mutation($claim: ID!, $reply: String!) { reflectionAnswer(claim: $claim, reply: $reply) { status } }"
PENDING = "query($scope: String) { briefing(scope: $scope) { text pendingReflection { scope } } }"


def new_thoughts(client):
    document = "query($scope: String) { agent { nextReflection(scope: $scope) { newThoughts } } }"
    return client(document)["nextReflection"]["newThoughts"]


def pending(operator):
    nodes = operator("{ agent { reflections(allScopes: true) { nodes { scope status } } } }")["reflections"]["nodes"]
    return {node["scope"] for node in nodes if node["status"] == "PENDING"}


@pytest.mark.slow
def test_each_scope_has_a_book_of_sixty(agent, ann, bob):
    for client in (agent, ann, bob):
        client.save_all([f"{client.scope} {n}" for n in range(61)], "LESSON")
    assert [list(book(agent).values()).count(scope) for scope in (None, "ann", "bob")] == [60, 60, 60]
    assert (len(agent.lessons()), len(ann.lessons())) == (60, 120)


def test_a_scope_falls_due_by_its_own_thoughts_and_hours(server, operator, agent, ann, bob, bound):
    ann.think(6)
    bob.think(5)
    server.tick(hours=12)
    agent.scoped("cy").think(6)
    server.tick(hours=12)
    assert pending(operator) == {None, "ann"}
    assert [client(PENDING)["pendingReflection"] for client in (ann, bob, bound)] == [{"scope": "ann"}, None, None]
    assert "reflection" not in ann(PENDING)["text"]
    server.tick(hours=12)
    assert [agent(CLAIM)["reflection"]["scope"] for _ in range(3)] == [None, "ann", "cy"]


def test_with_the_setting_off_scopes_hear_only_of_the_agents_reflection(server, operator, ann):
    ann.think(6)
    server.tick(hours=24)
    operator.configure(scopesReflect=False)
    server.tick(hours=24)
    assert (pending(operator), ann(PENDING)["pendingReflection"]) == ({None}, {"scope": None})
    operator.configure(scopesReflect=True)
    server.tick()
    assert pending(operator) == {None, "ann"}


def test_each_keeps_its_own_progress_through_the_experience(operator, agent, ann, bob):
    thoughts = ann.think(2) + bob.think(1)
    reflect(operator, "Of all")
    assert [new_thoughts(client) for client in (agent, ann, bob)] == [0, 2, 1]
    later = ann.think(1)
    operator.scoped("ann").request()
    claim = ann(CLAIM)
    assert ids(claim["reflection"]["experience"]["nodes"]) == thoughts[:2] + later
    agent.complete(claim["id"], "Of Ann")
    assert [new_thoughts(client) for client in (agent, ann, bob)] == [1, 0, 1]
    ann.settle(thoughts[0], succeeded=False)
    assert [new_thoughts(client) for client in (agent, ann, bob)] == [2, 1, 1]


def test_its_prompt_holds_its_own_and_the_shared_lessons_which_it_cannot_change(operator, agent, ann, bob):
    operator.configure(trustsScopes=True)
    shared, own = agent.save("Shared parcel rule", "LESSON")["id"], ann.save("Own parcel rule", "LESSON")["id"]
    for client, name in ((agent, "Private"), (bob, "Bob's")):
        client.save(f"{name} rule", "LESSON", shared=False)
        client.save(f"{name} promise", "PROMISE", status="BROKEN", shared=False)
        client.record(f"{name} thought")
    thought = ann.record("Own parcel thought")
    ann.save("Own promise", "PROMISE", status="BROKEN")
    operator.scoped("ann").request()
    confined = agent.confined("ann")
    claim = confined(CLAIM)
    assert all(
        text in claim["prompt"] for text in ("Shared parcel", "Own parcel rule", "Own parcel thought", "Own promise")
    )
    assert "Private" not in claim["prompt"] and "Bob" not in claim["prompt"]
    lesson = {"text": "Weigh each parcel", "evidence": [thought], "supersedes": [shared, own]}
    reply = {"lessons": [lesson], "verdicts": [{"id": id, "helpful": False} for id in (shared, own)]}
    assert confined(ANSWER, claim=claim["id"], reply=json.dumps(reply)) == {"status": "COMPLETED"}
    assert [(one["status"], one["harmful"]) for one in map(agent.note, (shared, own))] == [("OPEN", 0), ("ARCHIVED", 1)]
    assert audiences(agent)["Weigh each parcel"] == "ann"


def test_a_claim_reaches_no_other_scope(operator, agent, ann, bob, bound):
    shared, foreign = agent.save("Shared", "LESSON")["id"], bob.record("Bob's")
    ann.record("Ann's")
    with refused("NOT_FOUND", "scope"):
        operator.scoped("nobody").request()
    operator.request()
    operator.scoped("ann").request()
    assert bob.claim() is None
    with refused("FORBIDDEN"):
        bound.claim()
    whole, own = agent.claim(), ann.claim()
    for client, claim in ((agent.confined("ann"), whole), (agent.confined("bob"), own)):
        with refused("NOT_FOUND", "claim"):
            client.complete(claim, "A lesson")
    for links in ({"supersedes": [shared]}, {"evidence": [foreign]}):
        with refused("NOT_FOUND"):
            agent.complete(own, {"text": "A lesson", **links})
    with refused("INVALID", "scope"):
        learn(bob, "Of Ann", whole)
    assert learn(ann, "Of Ann", own)["scope"] == "ann"


def test_a_lesson_under_its_claim_is_compared_with_its_own_notes(operator, agent, ann):
    agent.save("Deliver to the back door", shared=False)
    own = ann.save("Deliver to the back door")
    operator.scoped("ann").request()
    document = """mutation($claim: ID) {
        lessonSave(claim: $claim, lesson: {text: "Deliver to the back door"}) { similar { id } } }"""
    assert ids(agent(document, claim=ann.claim())["similar"]) == [own["id"]]


def test_a_scope_hears_only_of_its_own_reflection(operator, agent, ann, bob):
    ann.record("Ann's")
    bob.record("Bob's")
    for scope in (None, "bob", "ann"):
        operator.scoped(scope).request()
    document = "subscription($scope: String) { reflectionDue(scope: $scope) { scope } }"
    with agent.subscribe(document, scope="ann") as own, agent.subscribe(document) as every:
        assert (own(), [every()["scope"] for _ in range(3)]) == ({"scope": "ann"}, [None, "bob", "ann"])


def test_the_servers_model_reflects_for_the_agent_and_for_each_scope(llm_server, endpoint):
    operator = llm_server.operator
    endpoint.answer = lambda request: teaches(" and ".join(name for name in ("Ann", "Bob") if name in request.prompt))
    for name in ("Ann", "Bob"):
        for _ in range(6):
            operator.scoped(name).record(f"{name} asked")
    llm_server.tick(hours=24)
    finish(llm_server)
    assert audiences(operator) == {"Ann and Bob": "private", "Ann": "Ann", "Bob": "Bob"}


def test_a_closing_text_is_briefed_only_where_it_matches(operator, agent):
    reflect(operator, closing="Parcels were late")
    assert [texts(agent.briefing(situation)["lessons"]) for situation in (None, "invoices", "parcels")] == [
        [],
        [],
        ["Parcels were late"],
    ]
