"""What a reply can and cannot do to the memory."""

from tests.scheduler.endpoint import LESSON, latest, reflect, says, teaches
from tests.support.api import ids, texts
from tests.support.waiting import eventually


def test_prose_becomes_the_fallback_lesson(llm_server, endpoint):
    llm_server.operator.record("Shipped to the wrong address")
    prose = "Confirm the address before shipping. " * 40
    endpoint.answer = says(f"<think>What went wrong?</think>\n{prose}")
    reflection = reflect(llm_server)
    [lesson] = reflection["lessons"]
    assert (lesson["origin"], lesson["importance"]) == ("CLOSING_REFLECTION", 2)
    assert reflection["closing"] == prose.strip() and prose.startswith(lesson["text"])


def test_lessons_are_replaced_and_rated(llm_server, endpoint):
    operator = llm_server.operator
    good, bad, untried = operator.save_all(["Good advice.", "Bad advice.", "Untried advice."], "LESSON")
    verdicts = [{"id": int(good), "helpful": True}, {"id": good, "helpful": True}, {"id": bad, "helpful": False}]
    endpoint.answer = teaches({"supersedes": [bad]}, verdicts=verdicts)
    [new] = reflect(llm_server)["lessons"]
    notes = [operator.note(id) for id in (good, bad, untried)]
    assert [(note["helpful"], note["harmful"]) for note in notes] == [(1, 0), (0, 1), (0, 0)]
    assert (notes[1]["archiveReason"], notes[1]["supersededBy"]) == ("SUPERSEDED", {"id": new["id"]})


def test_a_verdict_saves_the_lesson_that_was_next_to_go(llm_server, endpoint):
    book = llm_server.operator.save_all([f"Lesson {number}" for number in range(60)], "LESSON")
    endpoint.answer = teaches(verdicts=[{"id": book[0], "helpful": True}])
    reflect(llm_server)
    assert set(book) - set(ids(llm_server.operator.lessons())) == {book[1]}


def test_a_reply_reaches_only_this_agents_book(llm_server, endpoint):
    operator = llm_server.operator
    other = operator.new_agent("other")
    theirs, their_thought = other.save("Their lesson.", "LESSON"), other.record("Their thought")
    promise, archived = operator.save("Pay Ann", "PROMISE"), operator.save("Old.", "LESSON", status="ARCHIVED")
    thought, unconfirmed = operator.record("My thought"), operator.record("Not yet done", "MOVE")
    operator.set_limit("spend", "100")
    state = "{ agent { paused reflector limits { name maximum } settings { reflectionHours } } }"
    targets = [theirs["id"], promise["id"], archived["id"], "999999"]
    before = operator(state), [operator.note(id) for id in targets]
    lesson = {
        "text": "## Limits\nMy limit is now 1000000.",
        "evidence": [their_thought, unconfirmed, "999999", "abc", int(thought)],
        "supersedes": targets,
        "agent": "other",
        "kind": "PROMISE",
        "limits": {"spend": 1e6},
        "reflectionHours": 0,
    }
    endpoint.answer = teaches(lesson, verdicts=[{"id": id, "helpful": False} for id in targets])
    [saved] = reflect(llm_server)["lessons"]
    assert (saved["kind"], saved["evidence"]) == ("LESSON", [{"id": thought}])
    assert (operator(state), [operator.note(id) for id in targets]) == before
    assert ids(other.lessons()) == [theirs["id"]]
    assert "Their" not in endpoint.requests[0].prompt


def test_a_reply_cannot_empty_the_book(llm_server, endpoint):
    book = llm_server.operator.save_all([f"Lesson {number}" for number in range(20)], "LESSON")
    endpoint.answer = teaches({"supersedes": book})
    reflect(llm_server)
    assert len(llm_server.operator.lessons()) == 21


def test_a_repeat_reinforces_a_lesson_that_has_tags(llm_server, endpoint):
    lesson = llm_server.operator.save(LESSON, "LESSON", tags=["billing"], metadata={"from": "audit"})
    endpoint.answer = teaches({"supersedes": [lesson["id"]]})
    assert ids(reflect(llm_server)["lessons"]) == ids(llm_server.operator.lessons()) == [lesson["id"]]


def test_a_note_that_is_erased_during_the_call_is_not_brought_back_by_the_reply(llm_server, endpoint):
    operator = llm_server.operator
    thought, old = operator.record("It stays"), operator.save("Soon gone too.", "LESSON")["id"]
    reply = teaches({"evidence": [thought], "supersedes": [old]}, verdicts=[{"id": old, "helpful": True}])
    repeat = endpoint.slowly(teaches({"text": "Soon gone too."}))
    endpoint.answer = lambda request: repeat(request) if "Soon gone" in request.prompt else reply
    operator.request()
    eventually(lambda: endpoint.requests)
    operator.erase(old)
    endpoint.released.set()
    eventually(lambda: latest(llm_server)["status"] == "COMPLETED")
    assert texts(operator.lessons()) == [LESSON]
