"""Derived text is erased with its last source."""

import pytest

from tests.scopes.calls import audiences, export, load, reflect
from tests.search.index.test_erasure import work_off
from tests.support.api import refused, texts
from tests.support.extraction import answer, claim, extract, note

ERASE_SCOPE = """mutation($dry: Boolean!, $name: String! = "ann") {
    scopeErase(scope: $name, dryRun: $dry) { existed lessonsErased lessonsToReview } }"""
TURN = """mutation($thought: ID, $chat: String!, $said: String!, $reply: String!) { messagesAdd(conversation: $chat,
    thought: $thought, messages: [{role: USER, text: $said}, {role: ASSISTANT, text: $reply}]) { id } }"""


def erase_chat(client, name="chat"):
    return client("mutation($name: String!) { conversationErase(conversation: $name) }", name=name)


def experience(client):
    nodes = client("{ agent { experience { nodes { text result } } } }")["experience"]["nodes"]
    return [(node["text"], node["result"]) for node in nodes]


def turn(client, said, reply, chat="chat", linked=True, situation=None):
    thought = client.open_thought(situation or said)
    client(TURN, thought=thought if linked else None, chat=chat, said=said, reply=reply)
    client.settle(thought, result=reply)
    return thought


def test_erasing_a_scope_erases_or_names_each_lesson_that_may_hold_its_words(operator, agent, ann, bob, clock):
    by_hand, of_bob = agent.save("By hand", "LESSON")["id"], bob.record("Bob asked")
    [before] = reflect(operator, "Before", closing="Kept")
    of_ann = ann.record("Ann asked")
    bob.record("Bob asked again")
    cites, uncited, shared, other = reflect(
        operator,
        {"text": "Cites Ann", "evidence": [of_ann, of_bob], "supersedes": [before]},
        "Cites nothing",
        {"text": "Shared since", "evidence": [of_ann]},
        {"text": "Cites Bob", "evidence": [of_bob]},
    )
    agent.share(shared)
    [later] = reflect(operator, "Copied from the book", closing="Ann asked")
    [own] = reflect(operator, "Ann's own", scope="ann")
    copy = agent.share(own, "A shared copy")["id"]
    expected = {"existed": True, "lessonsErased": [cites, uncited], "lessonsToReview": [shared, other, later, copy]}
    assert operator(ERASE_SCOPE, dry=True) == operator(ERASE_SCOPE, dry=False) == expected
    assert {lesson["id"] for lesson in agent.lessons()} == {by_hand, before, shared, other, later, copy}
    assert [reflection["closing"] for reflection in agent.reflections()] == [None, None, "Kept"]
    assert not any(record["scope"] for record in export(agent) if record["type"] == "reflection")
    assert operator(ERASE_SCOPE, dry=False) == {"existed": False, "lessonsErased": [], "lessonsToReview": []}


def test_a_lesson_that_the_operator_reworded_stays_without_its_first_wording(operator, ann):
    [id] = reflect(operator, {"text": "Never ring Annika", "evidence": [ann.record("Rang her")]})
    operator.update(id, text="Ask before ringing")
    assert operator(ERASE_SCOPE, dry=False) == {"existed": True, "lessonsErased": [], "lessonsToReview": [id]}
    assert texts(operator.lessons()) == ["Ask before ringing"] and "Annika" not in str(export(operator))


@pytest.mark.slow
def test_the_index_that_held_the_first_wording_is_marked_for_replacement(stepped):
    server = stepped()
    operator = server.operator
    [id] = reflect(operator, {"text": "Never ring Annika", "evidence": [operator.scoped("ann").record("Rang her")]})
    work_off(server)
    operator.update(id, text="Ask before ringing")
    operator.erase_scope("ann")
    assert server.sql("SELECT id FROM placement WHERE scope_id < 0 AND erased_at IS NOT NULL")


def test_a_bound_key_that_erases_its_scope_is_told_of_no_lesson(operator, ann):
    reflect(operator, {"text": "Of Ann", "evidence": [ann.record("Ann asked")]})
    bound = operator.new_key("AGENT", scope="ann", may_erase=True)
    assert bound(ERASE_SCOPE, dry=False)["lessonsErased"] == [] == operator.lessons()


@pytest.mark.parametrize("linked", [True, False], ids=["by id", "by equal text"])
def test_a_turns_thought_goes_with_its_messages(server, operator, linked):
    turn(operator, "My biopsy came back\n", "I am sorry", linked=linked, situation="My biopsy came back")
    turn(operator, "Thanks", "Gladly", linked=linked)
    turn(operator, "Thanks", "Gladly", "another", linked=linked)
    operator.record("Planned the week", result="I am sorry")
    assert operator.find_in("experience", "biopsy") == ["My biopsy came back"]
    server.settle()
    erase_chat(operator)
    server.settle()
    assert "biopsy" not in operator.briefing("biopsy")["text"] and operator.find_in("experience", "sorry") == []
    assert operator.find_in("experience", "week") == ["Planned the week"]
    assert experience(operator) == [("Planned the week", None), *[("Thanks", "Gladly")] * (1 if linked else 2)]


def test_the_link_to_a_thought_survives_an_export(operator):
    turn(operator, "My biopsy came back", "Sorry", situation="The user has news of a biopsy")
    copy = operator.new_agent("copy")
    load(copy, export(operator))
    erase_chat(operator.new_key("AGENT", "copy", may_erase=True))
    assert experience(copy) == []


def test_lessons_go_with_the_last_thought_behind_them(operator):
    first, second = turn(operator, "First", "One"), turn(operator, "Second", "Two", "another")
    lessons = [{"text": "Of the first", "evidence": [first]}, {"text": "Of both", "evidence": [first, second]}]
    reflect(operator, *lessons, "Of the period", closing="First and second")
    erase_chat(operator)
    assert set(audiences(operator)) == {"Of both", "Of the period"}
    erase_chat(operator, "another")
    assert (audiences(operator), operator.reflections()[0]["closing"]) == ({}, None)


def test_a_reflection_that_has_read_an_erased_turn_starts_again(operator):
    turn(operator, "My biopsy came back", "Sorry")
    operator.request()
    operator.claim()
    erase_chat(operator)
    assert operator.reflections()[0]["status"] == "PENDING"


@pytest.mark.parametrize("scope", [None, "ann"])
def test_a_reflection_that_was_shown_an_erased_lesson_starts_again(operator, ann, scope):
    shown, reflecting = operator.save("Never ring Annika", "LESSON")["id"], operator.scoped(scope)
    ann.record("Rang her")
    reflecting.request()
    assert "Annika" in operator("mutation { reflectionClaim { prompt } }")["prompt"]
    operator.erase(operator.save("Saved since", "LESSON")["id"])
    assert reflecting.reflections()[0]["status"] == "RUNNING"
    operator.erase(shown)
    assert reflecting.reflections()[0]["status"] == "PENDING"


def test_an_extraction_that_was_shown_an_erased_note_starts_again(operator, ann, clock):
    shown = ann.save("Ann had a biopsy", "PERSON")["id"]
    [said] = ann.say("Any news?")
    clock.advance(minutes=1)
    taken = claim(operator)
    assert "biopsy" in taken["prompt"]
    operator.erase(shown)
    with refused("CLAIM_EXPIRED"):
        answer(operator, taken, note("Ann had a biopsy", said))
    assert "biopsy" not in claim(operator)["prompt"]


def test_a_promise_stays_kept_when_the_chat_that_postponed_it_is_erased(server, operator):
    def promised(chat, text, due, **more):
        said = operator.say("Please", text, conversation=chat)[1]
        return extract(server, note(text, said, kind="promise", due=due, **more))[0]["id"]

    first = promised("one", "I will send it on Friday", "2026-03-06")
    second = promised("two", "I will send it on Sunday", "2026-03-08", supersedes=[int(first)])
    operator.say("Thanks", "I have sent it", conversation="three")
    extract(server, settled=[{"id": int(second), "status": "kept"}])
    erase_chat(operator, "two")
    assert (operator.note(first)["status"], operator.note(second)) == ("KEPT", None)
    assert operator("{ agent { weeks(last: 1) { promisesKept } } }")["weeks"] == [{"promisesKept": 1}]


def test_an_extracted_note_that_the_operator_reworded_outlasts_its_conversation(server, operator, agent):
    [said] = operator.say("I am Annika, I have a cat and I live in Porto")
    reworded, ranked, by_agent = extract(server, *(note(f"Annika: {word}", said) for word in ("Porto", "cat", "name")))
    operator.update(reworded["id"], text="A customer lives in Porto")
    operator.update(ranked["id"], importance=5)
    agent.update(by_agent["id"], text="Annika: her name")
    erase_chat(operator)
    assert list(audiences(operator)) == ["A customer lives in Porto"] and "Annika" not in str(export(operator))
