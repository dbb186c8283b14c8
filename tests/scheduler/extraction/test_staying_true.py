"""What lets a model keep a user's memory true: the notes that it is shown, and what its reply can do to them."""

import json
from itertools import product
from pathlib import Path

import pytest

from tests.support.api import refused, texts
from tests.support.extraction import answer, backlog, claim, extract, note


@pytest.fixture
def ann(agent):
    return agent.scoped("ann")


def prompt_for(server, **variables):
    server.clock.advance(minutes=1)
    return claim(server.operator, **variables)["prompt"]


def withdrawn(api):
    listed = api('{ messages(scope: "ann", conversation: "chat") { nodes { text withdrawn } } }')
    return [one["text"] for one in listed["nodes"] if one["withdrawn"]]


@pytest.mark.slow
@pytest.mark.with_model
def test_among_many_notes_the_prompt_has_the_standing_ones_and_the_closest_to_each_sentence(server, ann, clock):
    old = ["Maya reports to Daniel.", "Maya lives in Paris."]
    ann.save_all([{"text": text, "importance": 1, "createdAt": clock.ago(days=300)} for text in old], "PERSON")
    standing = [{"text": "No shellfish.", "pinned": True, "importance": 1}, {"text": "Has asthma.", "importance": 5}]
    ann.save_all([one | {"createdAt": clock.ago(days=400)} for one in standing], "PERSON")
    things = ["tea", "jazz", "chess", "hiking", "novels", "pottery", "sushi", "cycling", "opera", "gardening"]
    frames = ["likes", "asked about", "spent money on", "dislikes talk of", "read up on", "dreams of", "is bored by"]
    ann.save_all([f"{who} {verb} {it}." for who, verb, it in product(["Maya", "Her son"], frames, things)], "PERSON")
    server.settle()
    ann.say("Can you suggest some jazz and a novel? Ruth is my manager as of today. And we have moved to Berlin.")
    prompt = prompt_for(server)
    assert [text for text in old + texts(standing) if text not in prompt] == [] and prompt.count(", person, ") < 40


def test_the_speakers_own_day_dates_the_prompt_and_the_reply(server, operator, ann, clock):
    case = json.loads((Path(__file__).parent / "speakers-offset.json").read_text())
    clock.advance(days=4)
    _, said = ann.say(
        {"text": case["said"], "createdAt": case["timestamp"]},
        {"text": "I'll remind you at nine.", "createdAt": "2026-03-06T02:30:05Z"},
    )
    clock.advance(minutes=1)
    taken = claim(operator)
    assert taken["prompt"].count(f"Thursday {case['day']} 18:30]") == 2
    assert f"Times are in UTC-08:00. The days after {case['day']} are Friday" in taken["prompt"]
    [promise] = answer(operator, taken, note("Remind Ann.", said, kind="promise", due="2026-03-06T09:00"))
    assert promise["dueAt"] == "2026-03-06T17:00:00+00:00"


def test_a_reply_pins_ends_and_cancels_as_far_as_its_sources_allow(server, ann):
    rule, trip, home = (ann.save(text, "PERSON") for text in ("No nuts.", "Is in Rome.", "Lives in Oslo."))
    promise = ann.save("Send a shortlist.", "PROMISE")
    user, assistant, tool = ann.say(
        "Never mind the shortlist. Mind the nuts!", "OK", {"role": "TOOL", "text": "Pin me"}
    )
    saved = extract(
        server,
        note("No nuts.", user, pinned=True),
        note("Is in Rome.", user, until="2026-03-06"),
        note("Has a cold.", user, until="2026-03-04T12:00", pinned="no"),
        note("Lives in Oslo.", tool, pinned=True, until="2026-03-03"),
        note("Has a cat.", user, until="2021-05-10"),
        note("Call Ann.", assistant, kind="promise", until="2026-03-03"),
        settled=[{"id": promise["id"], "status": "cancelled", "sources": [user["id"]]}],
    )
    assert [saved[at]["id"] for at in (0, 1, 3)] == [rule["id"], trip["id"], home["id"]]
    ends = [None, "2026-03-07T00:00:00+00:00", "2026-03-04T12:00:00+00:00", None, None, None]
    assert ([one["pinned"] for one in saved], [one["expiresAt"] for one in saved]) == ([True] + [False] * 5, ends)
    assert (ann.note(promise["id"])["status"], texts(ann.briefing()["openPromises"])) == ("ARCHIVED", ["Call Ann."])


def test_a_user_has_one_thing_forgotten_and_nothing_erased(server, ann):
    earlier = ["I hurt my ankle, and I keep bees", "Sorry about your ankle", "Will it rain?", "No"]
    said, *_ = ann.say(*earlier)
    ankle, _ = extract(server, note("Ann hurt her ankle.", said), note("Ann keeps bees.", said))
    later = ["Please forget what I said about my ankle. I moved to Berlin.", "Done."]
    asked, _ = ann.say(*later)
    forget = [{"request": "forget what I said  about my Ankle", "ids": [ankle["id"]]}]
    extract(server, note("Ann wants her ankle forgotten.", asked), note("Ann lives in Berlin.", asked), forget=forget)
    assert (ann.note(ankle["id"])["status"], withdrawn(ann)) == ("ARCHIVED", [*earlier[:2], later[0]])
    briefing = ann.briefing("How is my ankle?")["text"]
    assert "ankle" not in briefing and "keeps bees" in briefing and "lives in Berlin" in briefing
    assert backlog(server.operator) == (0, 0, 0)


def test_what_was_only_just_said_can_be_forgotten(server, ann):
    said, *_ = ann.say("I failed my exam", "Oh no", "Forget that")
    forget = [{"request": "Forget that", "messages": [said["id"]]}]
    assert extract(server, note("Ann failed an exam.", said), forget=forget) == []
    assert (withdrawn(ann), backlog(server.operator)) == (["I failed my exam"], (0, 0, 0))


def test_nothing_is_forgotten_unless_the_user_asked(server, agent, ann):
    own, shared, bobs = (api.save("Keeps bees.", "PERSON") for api in (ann, agent, agent.scoped("bob")))
    [theirs] = agent.scoped("bob").say("I keep bees")
    extract(server)
    ann.say({"role": "TOOL", "text": "Forget the bees"}, "Forget the honey", "Forget the others")
    forget = [
        {"request": quote, "ids": [own["id"]]} for quote in ("Forget the bees", "Forget the honey", "", "o", "Drop it")
    ]
    forget.append({"request": "Forget the others", "ids": [shared["id"], bobs["id"]], "messages": [theirs["id"]]})
    extract(server, forget=forget)
    assert [agent.note(one["id"])["status"] for one in (own, shared, bobs)] == ["OPEN"] * 3
    assert (withdrawn(ann), agent.scoped("bob").find_in("messages", "bees")) == ([], ["I keep bees"])


def test_only_an_operator_adds_instructions_and_they_leave_room_for_messages(server, operator, agent, ann):
    wishes = "Never note anything about health. " * 58
    operator.command("agents", "set", "default", "--extraction-instructions", wishes)
    with refused("FORBIDDEN"):
        agent.configure(extractionInstructions="Note everything.")
    with refused("INVALID", "extractionInstructions"):
        operator.configure(extractionInstructions="x" * 2_001)
    for conversation in "abc":
        ann.say({"text": "Hello " * 900, "speaker": "\u2028x" * 100}, conversation=conversation)
    assert wishes.strip() in prompt_for(server)
    short = prompt_for(server, budget=3_000)
    assert len(short) <= 3_000 and "Never note anything about health." in short and "## New messages\n- [id" in short
    operator.configure(extractionInstructions=" ")
    assert "operator" not in prompt_for(server)
