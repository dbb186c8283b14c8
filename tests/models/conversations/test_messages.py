import pytest

from tests.support.api import ids, refused, texts

ERASE = "mutation($id: ID!) { messageErase(id: $id) }"
ERASE_ALL = "mutation($name: String!, $scope: String) { conversationErase(scope: $scope, conversation: $name) }"
CONVERSATIONS = """query($scope: String, $all: Boolean! = false, $after: String) {
    conversations(scope: $scope, allScopes: $all, first: 2, after: $after) {
        nodes { name scope messageCount } pageInfo { endCursor } } }"""


def test_messages_are_stored_word_for_word_and_in_order(agent, clock):
    payload = {"tool_calls": [{"id": "call_1", "arguments": {"b": 1, "a": None}}]}
    first = {"text": "  Hello,\n\tworld 🙂 ", "speaker": "Ana", "createdAt": "2025-05-01T10:00:00Z"}
    stored = agent.say(first, {"text": "", "payload": payload}, "Hello", "Hello")
    assert agent.messages() == stored
    assert texts(stored) == [first["text"], "", "Hello", "Hello"]
    assert [one["role"] for one in stored] == ["USER", "ASSISTANT"] * 2
    assert (stored[0]["speaker"], stored[0]["createdAt"][:16], stored[1]["payload"]) == (
        "Ana",
        "2025-05-01T10:00",
        payload,
    )
    assert {(one["scope"], one["conversation"]) for one in stored} == {(None, "chat")}
    assert agent.messages("another") == [] and agent.say() == []


def test_a_whole_transcript_can_be_sent_each_turn(agent):
    transcript = [{"text": f"Turn {n}", "externalId": str(n)} for n in range(4)]
    before = agent.say(*transcript[:2])
    after = agent.say(*transcript, transcript[3] | {"text": "Changed"})
    assert after[:2] == before and after[3] == after[4]
    assert agent.messages() == after[:4]
    assert ids(agent.say(transcript[0], conversation="another")) != ids(before[:1])


def test_a_retry_stores_nothing_more(agent, operator):
    stored = agent.say("One", "Two", key="k")
    assert agent.say("One", "Two", key="k") == stored == agent.messages()
    with refused("CONFLICT"):
        agent.say("Other", key="k")
    operator(ERASE, id=stored[0]["id"])
    with refused("NOT_FOUND", "idempotencyKey"):
        agent.say("One", "Two", key="k")


@pytest.mark.parametrize(
    ("field", "value"),
    [
        ("text", "x" * 100_001),
        ("text", "a\x00b"),
        ("speaker", "x" * 201),
        ("externalId", " "),
        ("createdAt", "2999-01-01"),
        ("payload", "x" * 2**20),
    ],
    ids=lambda value: value[:10],
)
def test_a_bad_message_is_named_and_none_is_stored(agent, field, value):
    with refused("INVALID", field, "At index 1"):
        agent.say("Fine", {"text": "Bad", field: value})
    assert agent.messages() == []


def test_bad_names_and_too_many_messages(agent):
    for name in ("", "a\nb", "x" * 256):
        with refused("INVALID", "conversation"):
            agent.say("Hello", conversation=name)
    with refused("INVALID", "messages"):
        agent.say(*["Hello"] * 1_001)


def test_pages_in_both_directions_and_neighbours(agent):
    agent.say("One", "Two")
    agent.say("Elsewhere", conversation="another")
    agent.say("Three")
    document = """query($after: String, $back: Boolean!) { messages(conversation: "chat", first: 2, after: $after,
        newestFirst: $back) { totalCount pageInfo { endCursor } nodes { text previous { text } next { text } } } }"""
    page = agent(document, back=False)
    assert page["nodes"][1] == {"text": "Two", "previous": {"text": "One"}, "next": {"text": "Three"}}
    assert (page["totalCount"], page["nodes"][0]["previous"]) == (3, None)
    assert texts(agent(document, back=False, after=page["pageInfo"]["endCursor"])["nodes"]) == ["Three"]
    assert texts(agent(document, back=True)["nodes"]) == ["Three", "Two"]


def test_a_list_can_start_at_a_message(agent):
    _, second, *_ = agent.say("One", "Two", "Three", "Four")
    document = """query($at: ID, $back: Boolean! = false, $after: String) { messages(conversation: "chat", first: 2,
        startingAt: $at, newestFirst: $back, after: $after) { totalCount pageInfo { endCursor } nodes { text } } }"""
    page = agent(document, at=second["id"])
    assert (texts(page["nodes"]), page["totalCount"]) == (["Two", "Three"], 3)
    assert texts(agent(document, at=second["id"], after=page["pageInfo"]["endCursor"])["nodes"]) == ["Four"]
    assert texts(agent(document, at=second["id"], back=True)["nodes"]) == ["Two", "One"]
    with refused("INVALID", "startingAt"):
        agent(document, at="second")


def test_each_scope_has_its_own_conversations(agent, clock):
    for client, name in ((agent, "chat"), (agent.scoped("ana"), "chat"), (agent.scoped("ana"), "later")):
        clock.advance(minutes=1)
        client.say(f"In {client.scope}", conversation=name)
    assert (texts(agent.messages()), texts(agent.scoped("ana").messages())) == (["In None"], ["In ana"])
    assert agent.scoped("ben").messages() == []
    assert agent(CONVERSATIONS)["nodes"] == [{"name": "chat", "scope": None, "messageCount": 1}]
    page = agent(CONVERSATIONS, all=True)
    assert [(one["scope"], one["name"]) for one in page["nodes"]] == [("ana", "later"), ("ana", "chat")]
    assert agent(CONVERSATIONS, all=True, after=page["pageInfo"]["endCursor"])["nodes"][0]["scope"] is None


def test_erasing_a_message_a_conversation_and_a_scope(agent, operator):
    ana = agent.scoped("ana")
    walrus, _ = ana.say("A walrus", "A narwhal")
    ana.say("A walrus again", conversation="another")
    agent.say("An unscoped walrus")
    assert len(ana.find_in("messages", "walrus")) == 2
    with refused("FORBIDDEN"):
        agent(ERASE, id=walrus["id"])
    with refused("NOT_FOUND"):
        operator.new_key("AGENT", scope="ben", may_erase=True)(ERASE, id=walrus["id"])

    own = operator.new_key("AGENT", scope="ana", may_erase=True)
    own(ERASE, id=walrus["id"])
    assert (texts(ana.messages()), ana.find_in("messages", "walrus")) == (["A narwhal"], ["A walrus again"])
    assert (own(ERASE_ALL, name="another"), own(ERASE_ALL, name="another")) == (1, 0)
    assert ana.find_in("messages", "walrus") == []
    assert operator('mutation { scopeErase(scope: "ana") { messages } }') == {"messages": 1}
    assert ana(CONVERSATIONS)["nodes"] == [] and texts(agent.messages()) == ["An unscoped walrus"]


def test_changed_tells_only_of_the_areas_that_are_named(agent):
    with agent.subscribe("subscription { changed(areas: [MESSAGES]) { area } }") as heard:
        assert heard() == {"area": "MESSAGES"}
        agent.save("A note")
        agent.say("Hello")
        assert heard() == {"area": "MESSAGES"}


def test_an_id_reaches_no_message_outside_the_callers_scope(agent, operator):
    others = [*agent.say("Unscoped"), *agent.scoped("ben").say("Ben's"), *operator.new_agent("other").say("Other's")]
    agent.scoped("ana").say("Ana's")
    bound = operator.new_key("AGENT", scope="ana", may_erase=True)
    for id in ids(others):
        with refused("NOT_FOUND"):
            bound(ERASE, id=id)
        confined = {"query": ERASE, "variables": {"id": id}, "extensions": {"scope": "ana"}}
        if id != others[-1]["id"]:
            answer = operator.http.post("/graphql", json=confined, headers=operator.headers).json()
            assert answer["errors"][0]["extensions"]["code"] == "NOT_FOUND"
    with refused("FORBIDDEN"):
        bound(ERASE_ALL, name="chat", scope="ben")
    document = '{ messages(conversation: "chat") { nodes { text previous { text } next { text } } } }'
    assert bound(document)["nodes"] == [{"text": "Ana's", "previous": None, "next": None}]
    assert [one["scope"] for one in bound(CONVERSATIONS, all=True)["nodes"]] == ["ana"]


@pytest.mark.slow
def test_a_payload_may_hold_long_lists_up_to_its_bound(agent):
    payload = {"embedding": [0] * 99_999}
    assert agent.say({"text": "", "payload": payload})[0]["payload"] == payload
    with refused("INVALID", "payload", "At index 1"):
        agent.say("Fine", {"text": "", "payload": [[0] * 60_000] * 2})
    deep = None
    for _ in range(60):
        deep = [deep]
    with refused("INVALID", "payload", "depth, 32"):
        agent.say({"text": "", "payload": deep})


def test_conversations_are_in_the_order_of_what_was_said_and_not_of_its_arrival(agent, clock):
    agent.say("Hello", conversation="today")
    clock.advance(minutes=1)
    agent.say({"text": "Hello", "createdAt": clock.ago(days=7)}, conversation="last week")
    assert agent("{ conversations { nodes { name } } }")["nodes"] == [{"name": "today"}, {"name": "last week"}]
