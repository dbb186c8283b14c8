"""What must always be known, what was undertaken, and a standing part that a provider can cache."""

import pytest

from tests.search.briefing.reading import brief, section
from tests.support.api import refused
from tests.support.extraction import extract, note

SENTENCES = "query($scope: String) { standingSentences(scope: $scope) { text message { id } } }"
REMOVE = "mutation($id: ID!, $text: String!) { standingSentenceRemove(message: $id, text: $text) { id } }"


@pytest.mark.slow
def test_the_standing_part_is_equal_over_twenty_turns(agent, operator, clock):
    operator.set_limit("refund", "200", "EUR")
    ann = agent.scoped("ann")
    ann.save("Send Ann the quote", "PROMISE", dueAt=clock.ahead(days=3))
    ann.save("Is allergic to shellfish", "PERSON", importance=5)
    ann.record("Get Ann's order out this month", "GOAL")
    lessons = [agent.save(f"Check the {thing} of a parcel", "LESSON", importance=5) for thing in ("label", "weight")]
    ann.say("Always answer in Dutch.", "I'll send the samples tomorrow.", conversation="earlier")
    parts = []
    for turn in range(20):
        asked = f"I prefer parcel {turn}. What is its {('label', 'weight')[turn % 2]}?"
        parts.append(brief(ann, asked, conversation="chat", inContext=2 * turn))
        ann.settle(ann.open_thought(asked), succeeded=True, result="It is fine")
        ann.say(asked, "It is fine")
        ann.save(f"Parcel {turn} is fine", "OUTCOME")
        agent.rate(lessons[turn % 2]["id"], True)
        clock.advance(minutes=1)
    (standing,) = {part["standing"] for part in parts}
    assert all(word in standing for word in ("refund", "quote", "shellfish", "order", "label", "Dutch", "samples"))
    assert len({part["situational"] for part in parts}) == 20
    assert all(part["text"] == f"{standing}\n\n{part['situational']}" for part in parts[1:])


def test_pinned_and_vital_notes_do_not_fade(agent, clock):
    agent.save("Is severely allergic to shellfish", "PERSON", importance=5, createdAt=clock.ago(days=200))
    agent.save("Goes by Sam", "PERSON", importance=1, pinned=True, createdAt=clock.ago(days=900))
    agent.save_all(
        [{"text": f"Finished section {n} of the draft", "createdAt": clock.ago(days=n % 30)} for n in range(150)]
    )
    briefing = brief(agent, "Write a paella recipe for me")
    assert [line.split('"')[1] for line in section(briefing["standing"], "Always known")] == [
        "Is severely allergic to shellfish",
        "Goes by Sam",
    ]
    assert "shellfish" not in briefing["situational"]


def test_what_a_user_says_of_themselves_is_quoted_with_its_date_and_the_newer_leads(agent, clock):
    agent.say({"text": "By the way, I'm vegetarian. How tall is an oak?", "createdAt": "2026-01-05T10:00:00Z"})
    agent.say({"text": "I'm no longer vegetarian.", "createdAt": "2026-02-05T10:00:00Z"}, "I am a language model.")
    agent.say(*(f"How do I prune rose bush {n}?" for n in range(40)), conversation="roses")
    assert section(brief(agent, "Suggest a restaurant for tonight")["standing"], "Always known") == [
        """- [user, 2026-02-05] "I'm no longer vegetarian.\"""",
        """- [user, 2026-01-05] "By the way, I'm vegetarian.\"""",
    ]
    assert "vegetarian" not in brief(agent.scoped("ben"), "Is she vegetarian?")["text"]


@pytest.mark.slow
@pytest.mark.with_model
def test_what_finds_no_room_competes_by_closeness(server, agent, clock):
    agent.say({"text": "I refuse to fly on small planes.", "createdAt": clock.ago(days=300)}, conversation="old")
    tastes = (f"I prefer the {n} mm knitting needles for this kind of wool." for n in range(60))
    agent.say(
        *({"text": text, "role": "USER"} for text in tastes),
        {"text": "I have a nut allergy.", "role": "USER", "createdAt": clock.ago(days=400)},
    )
    server.settle()
    briefing = brief(agent, "How should I travel between the islands?")
    assert "nut allergy" in briefing["standing"] and "planes" in briefing["situational"]
    assert 1500 < len("".join(section(briefing["standing"], "Always known"))) <= 2000


def test_eighty_promises_push_out_neither_a_match_nor_what_is_vital(agent):
    agent.save_all(
        [f"Deliver crate {n} to the harbour office, and have the clerk sign for it there" for n in range(80)], "PROMISE"
    )
    agent.save("Mia is allergic to sesame", "PERSON")
    agent.save("Ask about allergies before you book a table", "LESSON")
    agent.save("Never share a password", "LESSON", importance=5)
    agent.save("Uses a wheelchair", "PERSON", pinned=True)
    agent.save("The hallway was painted")
    briefing = brief(agent, "Book a table for Mia")
    assert len(section(briefing["standing"], "Open promises")) == 80 and briefing["overBudget"]
    assert all(word in briefing["situational"] for word in ("sesame", "allergies", "password", "wheelchair"))
    assert "hallway" not in briefing["text"]


def test_a_person_can_list_standing_sentences_and_take_one_out(agent, reader, operator, tmp_path):
    ann = agent.scoped("ann")
    ann.say("I live in Oslo.", conversation="first")
    (said,) = ann.say("I hate jazz. I live in Oslo.")
    assert [one["text"] for one in ann(SENTENCES)] == ["I hate jazz.", "I live in Oslo."]
    with refused("FORBIDDEN"):
        reader(REMOVE, id=said["id"], text="I live in Oslo.")
    with refused("INVALID", "text"):
        ann(REMOVE, id=said["id"], text="I live in Rome.")
    ann(REMOVE, id=said["id"], text="I live in Oslo.")
    assert ann(SENTENCES) == [{"text": "I hate jazz.", "message": {"id": said["id"]}}]
    assert "Oslo" not in brief(ann, "Any news?")["text"] and "Oslo" in brief(ann, "Is Oslo cold?")["situational"]
    operator.command("export", "--output", str(tmp_path / "all.jsonl"))
    operator.new_agent("copy")
    operator.command("import", str(tmp_path / "all.jsonl"), "--agent", "copy")
    copied = operator.command("sentences", "--agent", "copy", "--scope", "ann")
    assert "jazz" in copied and "Oslo" not in copied
    ann.say("I live in Oslo.", conversation="later")
    assert "Oslo" in brief(ann)["standing"]


def test_a_quotation_is_outdated_once_its_note_is_superseded_or_expires(server, operator, clock):
    said = operator.say("I live in Berlin.", "Noted", "The office is in Berlin until June, and has a gym.")
    notes = note("Lives in Berlin", said[0]), note("The office is in Berlin", said[2]), note("It has a gym", said[2])
    home, office, _ = extract(server, *notes)
    assert "OUTDATED" not in brief(operator, "Berlin")["text"]
    operator.save("Lives in Porto", "PERSON", supersedes=[home["id"]])
    operator.update(office["id"], expiresAt=clock.ahead(hours=1))
    clock.advance(hours=2)
    briefing = brief(operator, "Berlin")
    assert "Berlin" not in briefing["standing"]
    assert ', OUTDATED] "I live in Berlin."' in briefing["text"] and 'partly OUTDATED] "The office' in briefing["text"]
    assert 'OUTDATED] "I live in Berlin."' in operator.tool("recall", query="Berlin")


def test_what_the_assistant_said_it_would_do_stays_until_a_week_after_its_time(agent, clock):
    agent.say("Can I have the quote?", "Of course. I'll send it tomorrow.", "Run them", "I'll run the tests.")
    agent.say("Remind me to renew the passport in 2 weeks", conversation="other")
    listed = section(brief(agent)["standing"], "Said it would")
    assert [line.partition("] ")[2] for line in listed] == [
        '"Remind me to renew the passport in 2 weeks"',
        """"I'll send it tomorrow." In reply to: "Can I have the quote?\"""",
    ]
    assert "Of course. I'll send it tomorrow." in agent.find_in("messages", "What do you still owe me?")
    clock.advance(days=7, hours=23)
    assert "send it" in brief(agent)["standing"]
    clock.advance(hours=2)
    assert "send it" not in brief(agent)["text"] and "passport" in brief(agent)["standing"]
    assert agent.count() == 0


def test_an_extraction_takes_over_what_was_undertaken(server, operator):
    _, reply = operator.say("Can I have the quote?", "I'll send it by Friday.")
    extract(server, note("Send the quote", reply, kind="promise"))
    standing = brief(operator)["standing"]
    assert "Send the quote" in standing and "Said it would" not in standing
