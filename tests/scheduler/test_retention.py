"""`retentionDays` deletes old messages and experience, and nothing that was drawn from them."""

import pytest

from scheduler import retention
from tests.support.api import refused, texts
from tests.support.extraction import answer, backlog, batch_texts, claim, extract, new_messages, note

HELD = """{ agent { experience(allScopes: true) { nodes { text } } } }"""


@pytest.mark.slow
def test_what_is_older_goes_in_batches_and_what_was_drawn_from_it_stays(server, operator, agent, clock, monkeypatch):
    monkeypatch.setattr(retention, "ROWS_PER_WRITE", 2)
    ann, other = agent.scoped("ann"), operator.new_agent("other")
    said, *_ = ann.say("Kiwi the parrot moved in", "Lovely", "Bye", conversation="old")
    extract(server, note("Ann has a parrot.", said))
    ann.say("An unread parrot")
    other.say("Another agent's parrot")
    failed = ann.record("Fed the parrot chocolate", "MOVE", succeeded=False)
    ann.save("Never feed birds chocolate.", "LESSON", evidence=[failed])
    ann.record("Teach the parrot to talk", "GOAL")
    late = ann.record("Find the parrot a vet", "GOAL")
    agent.think(3)
    operator.command("agents", "set", "default", "--retention-days", "30")
    server.tick(days=29)
    assert len(ann.find_in("messages", "parrot")) == 2
    ann.say("A new parrot")
    ann.settle(late)
    server.tick(days=1, hours=2)

    assert (ann.find_in("messages", "parrot"), texts(ann.messages())) == (["A new parrot"],) * 2
    assert texts(operator(HELD)["experience"]["nodes"]) == ["Find the parrot a vet", "Teach the parrot to talk"]
    assert (ann.find("Ann's parrot"), texts(ann.lessons())) == (["Ann has a parrot."], ["Never feed birds chocolate."])
    assert ann('{ conversations(scope: "ann") { nodes { name } } }')["nodes"] == [{"name": "chat"}]
    assert (backlog(operator), len(other.messages())) == ((1, 0, 0), 1)
    assert operator("{ agent { nextReflection { newThoughts } } }")["nextReflection"]["newThoughts"] == 0


def test_only_an_operator_sets_it_and_it_can_be_turned_off(server, operator, agent):
    agent.say("Hello")
    with refused("FORBIDDEN"):
        agent.configure(retentionDays=1)
    with refused("INVALID", "retentionDays"):
        operator.configure(retentionDays=-1)
    for off in (0, None):
        operator.configure(retentionDays=1)
        operator.configure(paused=True)
        assert operator("{ agent { retentionDays } }")["retentionDays"] == 1
        operator.configure(retentionDays=off)
        server.tick(days=5)
        assert (operator("{ agent { retentionDays } }")["retentionDays"], len(agent.messages())) == (None, 1)


def test_standing_sentences_outlast_their_messages_in_their_own_scope(server, operator, agent):
    ann = agent.scoped("ann")
    ann.say("I have a nut allergy. What is a cashew?", "I prefer not to guess.")
    agent.say("I live in Oslo.")
    operator.configure(retentionDays=30)
    server.tick(days=31)
    ann.say("I prefer trains.")
    assert ann.find_in("messages", "cashew") == []
    standing = ann('{ briefing(scope: "ann") { standing } }')["standing"]
    assert '2026-03-02] "The user said: I have a nut allergy."' in standing and "trains" in standing
    assert "guess" not in standing and "Oslo" not in ann.briefing()["text"] and "Oslo" in agent.briefing()["text"]


def test_a_reply_about_messages_that_were_deleted_meanwhile_leaves_the_rest_to_another(server, operator, agent, clock):
    agent.say({"text": "Long ago. " * 500, "createdAt": clock.ago(days=40)}, "Just now. " * 500)
    clock.advance(minutes=1)
    taken = claim(operator, budget=3_000)
    assert (len(batch_texts(taken)), len(new_messages(taken["prompt"]))) == (2, 1)
    operator.configure(retentionDays=30)
    server.tick()
    with refused("INVALID", "reply", "deleted"):
        answer(operator, taken, note("It was long ago."))
    server.tick(minutes=1)
    assert batch_texts(claim(operator)) == ["Just now. " * 500]
