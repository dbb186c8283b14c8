from datetime import datetime, timedelta
from functools import partial

import pytest

from models.reflections.sentences import opening_sentences
from tests.support.api import ids, refused, texts
from tests.support.waiting import at_once


@pytest.fixture
def claim(agent, operator):
    operator.request()
    return agent.claim()


def studied(agent):
    document = "{ agent { reflections(first: 1) { nodes { experience { nodes { text } } } } } }"
    return texts(agent(document)["reflections"]["nodes"][0]["experience"]["nodes"])


def save(agent, claim, text, key=None, **fields):
    document = """mutation($claim: ID, $lesson: LessonInput!, $key: String) {
        lessonSave(claim: $claim, lesson: $lesson, idempotencyKey: $key) { note { id origin reflection { id } } } }"""
    return agent(document, claim=claim, key=key, lesson={"text": text, **fields})["note"]


def renew(agent, claim, draft=None):
    document = (
        "mutation($claim: ID!, $draft: String) { reflectionRenew(claim: $claim, draft: $draft) { id expiresAt } }"
    )
    return agent(document, claim=claim, draft=draft)


def test_one_of_many_racing_claims_wins(agent, operator):
    assert agent.claim() is None
    operator.request()
    assert len([claim for claim in at_once([agent.claim] * 10) if claim]) == 1
    assert agent.briefing()["pendingReflection"] is None


def test_periods_have_no_gap_and_no_overlap(agent, operator):
    def reflect(meanwhile=lambda: None):
        operator.request()
        claim = agent.claim()
        meanwhile()
        agent.complete(claim, "A lesson")
        return studied(agent)

    agent.record("thought 1")
    agent.record("dropped thought", status="DROPPED")
    agent.record("done move", "MOVE", status="CONFIRMED")
    slow_move = agent.record("slow move", "MOVE")
    goal = agent.record("goal", "GOAL")
    agent.record("experiment", "EXPERIMENT")
    assert reflect(lambda: agent.record("thought 2")) == ["thought 1", "done move", "goal", "experiment"]
    assert agent("{ agent { nextReflection { newThoughts } } }")["nextReflection"]["newThoughts"] == 1
    agent.settle(slow_move)
    assert reflect(lambda: agent.settle(goal)) == ["slow move", "goal", "experiment", "thought 2"]
    assert reflect() == ["goal", "experiment"]
    assert reflect() == ["experiment"]


def test_settling_adds_the_result_and_keeps_what_is_left_out(agent):
    id = agent.record("Should I refund?")
    assert agent.settle(id, succeeded=False, result="No") == {"status": "CONFIRMED", "succeeded": False, "result": "No"}
    assert agent.settle(id, "DROPPED") == {"status": "DROPPED", "succeeded": False, "result": "No"}
    with refused("INVALID", "status"):
        agent.settle(id, "OPEN")
    with refused("INVALID", "text", "32,000"):
        agent.record("x" * 32_001)


def test_a_refused_briefing_records_no_thought(agent):
    with refused("INVALID", "maxCharacters"):
        agent('mutation { thoughtOpen(situation: "Hm", maxCharacters: 0) { thought { id } } }')
    assert agent("{ agent { experience { totalCount } } }")["experience"]["totalCount"] == 0


def test_a_fifth_lesson_is_refused_and_the_claim_stays_live(agent, claim):
    saved = [save(agent, claim, f"Lesson {n}") for n in range(3)]
    with refused("LIMIT_EXCEEDED", saying="4"):
        agent.complete(claim, "Fourth", "Fifth")
    assert len(agent.lessons()) == 3
    saved.append(save(agent, claim, "Fourth"))
    assert save(agent, claim, "Fourth") == saved[-1]
    with refused("LIMIT_EXCEEDED"):
        save(agent, claim, "Fifth")
    reflection = agent.complete(claim, closing="Not a lesson, since there are some.")
    assert ids(reflection["lessons"]) == ids(saved)
    assert {(note["origin"], note["reflection"]["id"]) for note in saved} == {("REFLECTION", reflection["id"])}


def test_lessons_cite_their_evidence(agent, operator, claim):
    moves = [agent.record(f"Move {n}", "MOVE") for n in range(2)]
    with refused("NOT_FOUND", "evidence"):
        agent.complete(claim, {"text": "A lesson", "evidence": ["999999"]})
    agent.complete(claim, {"text": "A lesson", "evidence": moves + moves})
    assert ids(agent("{ lessons { evidence { id } } }")[0]["evidence"]) == moves
    operator("mutation($id: ID!) { experienceErase(id: $id) }", id=moves[0])
    assert ids(agent("{ lessons { evidence { id } } }")[0]["evidence"]) == moves[1:]


def test_erasing_what_a_reflection_is_studying_starts_it_again(agent, operator):
    erased, _ = agent.record("Ann is in hospital"), agent.record("Bo was late")
    operator.request()
    renew(agent, claim := agent.claim(), "Ann is in hospital, so wait.")
    operator("mutation($id: ID!) { experienceErase(id: $id) }", id=erased)
    with refused("CLAIM_EXPIRED"):
        agent.complete(claim, closing="Ann is in hospital, so wait.")
    agent.complete(agent.claim(), closing="Remind Bo.")
    assert (studied(agent), texts(agent.lessons())) == (["Bo was late"], ["Remind Bo."])


@pytest.mark.parametrize(
    ("closing", "lesson"),
    [
        ("Check twice.", "Check twice."),
        ("Version 1.5 is slow. " * 60, ("Version 1.5 is slow. " * 47).strip()),
        ("先确认再发送。" * 200, "先确认再发送。" * 142),
        ("word " * 300, ("word " * 199).strip() + "…"),
        ("x" * 1500, "x" * 999 + "…"),
    ],
    ids=["short", "sentences", "chinese", "words", "unbroken"],
)
def test_a_long_closing_text_is_cut_at_a_sentence_or_a_word(closing, lesson):
    assert opening_sentences(closing) == lesson


def test_without_a_lesson_the_start_of_the_closing_text_becomes_one(agent, claim):
    closing = "Version 1.5 is slow. " * 60
    reflection = agent.complete(claim, closing=closing)
    assert reflection["closing"] == closing
    [lesson] = reflection["lessons"]
    assert (lesson["text"], lesson["importance"]) == (opening_sentences(closing), 2)
    assert lesson["origin"] == "CLOSING_REFLECTION"


def test_no_lesson_and_a_blank_closing_is_refused_and_the_claim_stays_live(agent, claim):
    with refused("INVALID", "closing"):
        agent.complete(claim, closing=" \n")
    assert agent.complete(claim, "After all")["status"] == "COMPLETED"


def test_completing_and_saving_are_safe_to_repeat(agent, claim, clock):
    saved = save(agent, claim, "Early", key="k")
    first = agent.complete(claim, "Late")
    assert at_once([partial(agent.complete, claim, "Late")] * 3) == [first] * 3
    assert save(agent, claim, "Early", key="k") == saved
    for late in (partial(save, agent, claim, "Too late"), partial(renew, agent, claim)):
        with refused("CLAIM_EXPIRED", "claim"):
            late()


def test_a_repeated_closing_text_is_one_lesson(agent, operator, clock):
    agent.save_all([f"Lesson {n}" for n in range(59)], "LESSON")
    for _ in range(3):
        clock.advance(days=35)
        operator.request()
        assert len(agent.complete(agent.claim(), closing="Nothing new today.")["lessons"]) == 1
    assert (len(agent.lessons()), agent.count(statuses=["ARCHIVED"])) == (60, 0)


def test_a_lease_lasts_15_minutes_from_its_renewal(server, agent, claim, clock):
    server.tick(minutes=14)
    assert renew(agent, claim) == {"id": claim, "expiresAt": clock.ahead(minutes=15)}
    server.tick(minutes=14)
    assert agent.reflections()[0]["status"] == "RUNNING"
    clock.advance(minutes=1)
    with refused("CLAIM_EXPIRED", "claim"):
        agent.complete(claim, "Too late")


@pytest.mark.parametrize(("saved", "expected"), [(["Saved"], ["Saved"]), ([], ["The draft."])])
def test_a_lease_that_runs_out_completes_with_what_was_left(server, agent, claim, saved, expected):
    for text in saved:
        save(agent, claim, text)
    renew(agent, claim, "The draft.")
    renew(agent, claim)
    server.tick(minutes=15)
    reflection = agent.reflections()[0]
    assert (reflection["status"], texts(reflection["lessons"])) == ("COMPLETED", expected)
    with refused("CLAIM_EXPIRED"):
        agent.complete(claim, "Would be lost without a word")


@pytest.mark.slow
def test_three_lost_leases_fail_visibly_and_pass_the_experience_on(server, agent, clock):
    agent.think(6)
    server.tick(days=1)
    delays = []
    for _ in range(8):
        stale = agent.claim()
        server.tick(minutes=15)
        reflection = agent.reflections()[0]
        assert "lease" in reflection["lastError"]
        assert agent.claim() is None
        until = (
            reflection["retryAt"]
            or agent("{ agent { nextReflection { earliestAt } } }")["nextReflection"]["earliestAt"]
        )
        delays.append((datetime.fromisoformat(until) - clock.now) / timedelta(minutes=1))
        server.tick(minutes=delays[-1], seconds=-1)
        assert agent.briefing()["pendingReflection"] is None
        server.tick(seconds=1)
    assert delays == [1, 4, 16, 64, 256, 1024, 1440, 1440]
    assert [(r["status"], r["attempts"]) for r in agent.reflections()] == [("PENDING", 2), ("FAILED", 3), ("FAILED", 3)]
    claim = agent.claim()
    with refused("CLAIM_EXPIRED"):
        agent.complete(stale, "From the attempt before")
    assert agent.complete(claim, "At last")["lastError"] is None
    assert len(studied(agent)) == 6

    agent.think(6)
    server.tick(days=1)
    agent.claim()
    server.tick(minutes=15)
    assert agent.reflections()[0]["retryAt"] == clock.ahead(minutes=1)


def test_an_abandoned_attempt_shows_its_cause_and_the_operator_can_end_the_delay(agent, operator, claim):
    document = 'mutation($claim: ID!) { reflectionAbandon(claim: $claim, error: "No model") { status lastError } }'
    assert agent(document, claim=claim) == {"status": "PENDING", "lastError": "No model"}
    assert agent.claim() is None
    assert operator.request()["attempts"] == 1
    assert agent.claim()


def test_a_made_up_claim_is_refused(agent, claim):
    reflection_id = claim.partition(".")[0]
    for made_up, code in [
        ("nonsense", "NOT_FOUND"),
        (reflection_id, "NOT_FOUND"),
        (f"{reflection_id}.x", "CLAIM_EXPIRED"),
    ]:
        with refused(code, "claim"):
            agent.complete(made_up, "A lesson")


def test_a_pause_holds_a_retry_back(server, agent, operator, claim):
    pause = partial(operator, 'mutation($p: Boolean) { agentUpdate(name: "default", paused: $p) { id } }')
    pause(p=True)
    server.tick(minutes=15)
    server.tick(hours=1)
    assert agent.briefing()["pendingReflection"] is None
    pause(p=False)
    server.tick()
    assert agent.briefing()["pendingReflection"]


def claim_with(api, key):
    claim = api("mutation($key: String) { reflectionClaim(idempotencyKey: $key) { id } }", key=key)
    return claim and claim["id"]


def test_a_claim_is_repeated_for_its_key_alone(server, operator, agent, reader):
    assert claim_with(agent, "first") is None
    operator.request()
    [claim] = set(at_once([partial(claim_with, agent, "first")] * 4))
    assert claim and agent.reflections()[0]["attempts"] == 1
    assert claim_with(agent, "second") is agent.claim() is claim_with(operator.new_agent("ann"), "first") is None
    with refused("FORBIDDEN"):
        claim_with(reader, "first")
    with refused("CONFLICT", "idempotencyKey"):
        agent.save("Another kind of write", key="first")
    [receipt] = server.sql("SELECT * FROM receipt")
    assert claim.partition(".")[2] not in str(receipt)


def test_a_key_gives_nothing_once_its_claim_has_ended(operator, agent, clock):
    def assert_ended(key):
        with refused("CLAIM_EXPIRED", "idempotencyKey"):
            claim_with(agent, key)

    operator.request()
    claim_with(agent, "first")
    clock.advance(minutes=15)
    assert_ended("first")
    assert claim_with(agent, "second") is None
    clock.advance(minutes=1)
    claim = claim_with(agent, "second")
    assert_ended("first")
    agent.complete(claim, "A lesson")
    operator.request()
    assert_ended("second")
