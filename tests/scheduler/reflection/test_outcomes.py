"""What a reflection is shown of how lessons fared, and the weight that its own lessons get."""

import json

import pytest

from tests.support.api import ids

LATE = "Ordered flour from Brightwater on Friday at 3 pm", "The order failed: the supplier closes at noon on Fridays"


def prompt(operator, budget=24_000):
    """Returns a new claim and its prompt."""
    operator.request()
    claim = operator("mutation($n: Int!) { reflectionClaim { id prompt(maxCharacters: $n) } }", n=budget)
    return claim["id"], claim["prompt"]


def answer(operator, claim, *lessons):
    """Takes each lesson's text and evidence, and returns the lessons as saved."""
    reply = {"lessons": [{"evidence": evidence, "text": text, "importance": 5} for text, evidence in lessons]}
    document = "mutation($c: ID!, $r: String!) { reflectionAnswer(claim: $c, reply: $r) { lessons { id importance } } }"
    return operator(document, c=claim, r=json.dumps(reply))["lessons"]


def fail(client, text, result, **fields):
    return client.record(text, "MOVE", status="CONFIRMED", succeeded=False, result=result, **fields)


@pytest.mark.parametrize("wording", ["same", pytest.param("other", marks=pytest.mark.with_model)])
def test_only_a_lesson_with_evidence_that_bears_on_it_gets_weight(operator, wording):
    late, plants = fail(operator, *LATE), operator.record("Watered the plants", "MOVE", status="CONFIRMED")
    advice = {
        "same": "Order from Brightwater before noon on Fridays.",
        "other": "Check a vendor's opening hours before buying anything late in the week.",
    }
    claim, _ = prompt(operator)
    unseen = fail(operator, "Left the oven on", "The oven overheated")
    lessons = answer(
        operator,
        claim,
        (advice[wording], [plants, late]),
        ("Prioritize tasks based on urgency.", [late]),
        ("Order flour by Thursday.", [plants]),
        ("Never leave the oven on.", [unseen]),
    )
    assert [lesson["importance"] for lesson in lessons] == [5, 2, 2, 2]


def test_a_broken_promise_is_evidence_and_an_agent_sets_its_own_importance(operator):
    operator.save("Send Ann the quarterly report", "PROMISE", status="BROKEN")
    lessons = answer(operator, prompt(operator)[0], ("Start a quarterly report a week early.", []), ("Be brief.", []))
    assert [lesson["importance"] for lesson in lessons] == [5, 2]
    by_hand = operator.complete(prompt(operator)[0], {"text": "Be kind.", "importance": 5})
    assert by_hand["lessons"][0]["importance"] == 5


def test_a_failure_is_shown_with_the_lessons_that_were_in_force(operator):
    operator.save_all([{"text": f"Advice number {n} " + "word " * 50, "importance": 4} for n in range(40)], "LESSON")
    lesson = operator.save("Order flour on Friday", "LESSON", importance=1)["id"]
    operator.settle(operator.open_thought("Order flour"), succeeded=True)
    fail(operator, *LATE, thought=operator.open_thought("Order flour"))
    _, text = prompt(operator, 5_000)
    assert f'noon on Fridays" In force: lesson {lesson}.' in text
    assert f"[lesson {lesson}, importance 1, shown 2, then succeeded 1, failed 1]" in text
    assert "no proof of cause" in text and "Left out" in text and len(text) <= 5_000


def test_an_evicted_lesson_that_matches_a_failure_is_offered_and_can_come_back(operator):
    wanted = "Order from Brightwater before noon on Fridays."
    evicted = operator.save(wanted, "LESSON", importance=1, tags=["buying"])["id"]
    operator.save("Water the plants on Mondays.", "LESSON", importance=1)
    operator.scoped("bob").save("Hidden: Bob wants flour from Brightwater.", "LESSON", importance=1)
    operator.save("Hidden: order flour from Brightwater on Friday.", "LESSON", status="ARCHIVED")
    operator.save_all([f"Advice number {n}" for n in range(60)], "LESSON")
    late = fail(operator.scoped("ann"), *LATE)
    claim, text = prompt(operator)
    assert text.partition("## Archived")[2].split("\n\n")[0].splitlines()[1:] == [
        f'- [archived, importance 1] "{wanted}"'
    ]
    assert ids(answer(operator, claim, (wanted, [late]))) == [evicted]
    assert evicted in ids(operator.lessons())


@pytest.mark.parametrize("when", ["during", "after"])
def test_a_failure_that_is_reported_late_is_shown_to_the_next_reflection(operator, when):
    lesson = operator.save("Order flour on Friday", "LESSON")["id"]
    late, good = operator.open_thought("Order flour"), operator.open_thought("Water the plants")
    claim, _ = prompt(operator)
    if when == "after":
        operator.complete(claim, "Be kind.")
    operator.settle(late, succeeded=False, result="The mill was closed")
    operator.settle(good, succeeded=True)
    operator.complete(claim, "Be kind.")

    copy = operator.new_agent("copy")
    records = operator("{ memoryExport { records } }")["records"]
    copy("mutation($records: [JSON!]!) { memoryImport(records: $records) { notes } }", records=records)
    progress = "{ agent { nextReflection { newThoughts } } }"
    assert copy(progress) == operator(progress) == {"nextReflection": {"newThoughts": 1}}
    claim, text = prompt(operator)
    assert f'"The mill was closed" In force: lesson {lesson}.' in text and "plants" not in text
    operator.complete(claim, "Be kind.")
    operator.settle(late, succeeded=False, result="The mill was closed all day")
    assert "mill" not in prompt(operator)[1]


def test_a_lesson_without_evidence_can_merge_lessons_on_its_subject_and_replaces_no_other(operator):
    texts = "Order flour before noon.", "Order yeast before noon.", "Never leave the oven on."
    flour, yeast, oven = operator.save_all([{"text": text, "importance": 4} for text in texts], "LESSON")
    lessons = [
        {"text": "Order flour and yeast before noon.", "importance": 5, "supersedes": [flour, yeast]},
        {"text": "Prioritize tasks based on urgency.", "importance": 2, "supersedes": [oven]},
    ]
    document = "mutation($c: ID!, $r: String!) { reflectionAnswer(claim: $c, reply: $r) { id } }"
    operator(document, c=prompt(operator)[0], r=json.dumps({"lessons": lessons}))
    assert {lesson["text"]: lesson["importance"] for lesson in operator.lessons()} == {
        "Order flour and yeast before noon.": 4,
        "Never leave the oven on.": 4,
        "Prioritize tasks based on urgency.": 2,
    }
