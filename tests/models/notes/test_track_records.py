"""What a lesson learns from the thoughts that it was shown to."""

import pytest

from tests.support.api import ids, refused
from tests.support.waiting import at_once

SITUATION = "Order flour from the mill"


@pytest.fixture
def lesson(agent):
    return agent.save("Order flour from the mill before noon", "LESSON")["id"]


def test_only_a_lesson_that_matched_and_was_shown_to_a_thought_counts(agent, lesson, clock):
    vital = agent.save("Never share a password", "LESSON", importance=5)["id"]
    fact = agent.save("The mill sells flour")["id"]
    assert ids(agent.briefing(SITUATION)["lessons"]) == [lesson, vital]
    agent.open_thought(SITUATION, budget=10)
    assert agent.track_record(lesson) == (0, 0, 0)
    clock.advance(hours=1)
    agent.settle(agent.open_thought(SITUATION, key="once"), succeeded=True)
    agent.open_thought(SITUATION, key="once")
    assert [agent.track_record(id) for id in (lesson, vital, fact)] == [(1, 1, 0), (0, 0, 0), None]
    agent.open_thought(SITUATION)
    hits = agent('{ search(query: "flour noon") { hits { note { trackRecord { shown lastShownAt } } } } }')["hits"]
    assert hits[0]["note"]["trackRecord"] == {"shown": 2, "lastShownAt": clock.now.isoformat()}


def test_a_success_strengthens_a_failure_does_not_weaken_and_neither_is_an_edit(agent, lesson, clock):
    clock.advance(days=30)
    agent.settle(agent.open_thought(SITUATION), succeeded=False)
    assert agent.note(lesson)["strength"] == 1.5
    agent.settle(agent.open_thought(SITUATION), succeeded=True)
    note = agent.note(lesson)
    assert (note["strength"], note["recency"], note["version"], note["updatedAt"]) == (6, 1, 1, note["createdAt"])


def test_a_thought_credits_once_and_the_last_word_counts(agent, lesson):
    thought = agent.open_thought(SITUATION)
    agent.settle(thought, result="No verdict yet")
    assert agent.track_record(lesson) == (1, 0, 0)
    at_once([lambda: agent.settle(thought, succeeded=True)] * 4)
    agent.record("Phoned the mill", "MOVE", thought=thought, status="CONFIRMED", succeeded=True)
    assert agent.track_record(lesson) == (1, 1, 0)
    move = agent.record("Drove to the mill", "MOVE", thought=thought)
    agent.settle(move, succeeded=False)
    agent.settle(thought, result="More words, and no new verdict")
    agent.settle(agent.record("Wrote to the mill", "MOVE", thought=thought), "DROPPED", succeeded=True)
    assert agent.track_record(lesson) == (1, 0, 1)
    agent.settle(move, "DROPPED")
    assert agent.track_record(lesson) == (1, 0, 0)


@pytest.mark.parametrize("days", [0, 10])
@pytest.mark.parametrize("order", [(0, 1), (1, 0)])
def test_a_correction_takes_back_the_strength_that_a_success_gave(agent, lesson, clock, order, days):
    created, thoughts = agent.note(lesson)["reinforcedAt"], []
    clock.advance(days=30)
    for _ in order:
        clock.advance(days=days)
        thoughts.append((agent.open_thought(SITUATION), clock.now.isoformat()))
        agent.settle(thoughts[-1][0], succeeded=True)
    for corrected, reinforced in zip(order, [thoughts[order[1]][1], created], strict=True):
        agent.settle(thoughts[corrected][0], succeeded=False)
        assert agent.note(lesson)["reinforcedAt"] == reinforced
    assert agent.track_record(lesson) == (2, 0, 2)


def test_a_success_is_counted_for_every_match_and_strengthens_the_closest(agent, operator, lesson, clock):
    outdone, other = agent.save_all(["Order aprons from the mill shop", "Pay in cash"], "LESSON")
    clock.advance(days=30)
    thought = agent.open_thought(f"{SITUATION}, with cash")
    agent.settle(thought, succeeded=True)
    assert [agent.track_record(id) for id in (lesson, other, outdone)] == [(1, 1, 0)] * 3
    assert [agent.note(id)["strength"] for id in (lesson, other, outdone)] == [6, 6, 1.5]
    agent.settle(thought, succeeded=False)
    assert [agent.note(id)["strength"] for id in (lesson, other, outdone)] == [1.5] * 3


def test_a_lesson_that_has_to_be_learned_again_is_stronger(agent, lesson):
    text = agent.note(lesson)["text"]
    assert agent.save(text, "LESSON")["strength"] == 3
    agent.save_all([f"Advice number {n}" for n in range(60)], "LESSON")
    assert agent.save(text, "LESSON")["strength"] == 6


def test_use_keeps_a_lesson_in_the_book(agent, lesson, clock):
    clock.advance(days=1)
    others = agent.save_all([f"Advice number {n}" for n in range(59)], "LESSON")
    agent.settle(agent.open_thought(SITUATION), succeeded=True)
    assert agent.save("One more", "LESSON")["archived"] == others[:1]


def test_a_move_names_a_thought_of_its_own_scope(agent, operator):
    thought = agent.open_thought(SITUATION)
    for other in (agent.scoped("ann"), operator.new_agent("other")):
        with refused("NOT_FOUND", "thought"):
            other.record("Phoned", "MOVE", thought=thought)
    with refused("INVALID", "thought", "names a goal"):
        agent.record("Phoned", "MOVE", thought=agent.record("Bake", "GOAL"))
    with refused("INVALID", "thought"):
        agent.record("Hmm", "THOUGHT", thought=thought)


def test_a_bound_key_credits_nothing_and_reads_no_count_of_other_scopes(agent, operator, lesson):
    bound = operator.new_key("AGENT", scope="ann")
    thought = bound.open_thought(SITUATION)
    bound.settle(thought, succeeded=True)
    bound.record("Phoned", "MOVE", thought=thought, status="CONFIRMED", succeeded=False)
    assert (agent.track_record(lesson), bound.track_record(lesson)) == ((0, 0, 0), None)
    thought = agent.scoped("ann").open_thought(SITUATION)
    agent.settle(thought, succeeded=True)
    bound.record("Phoned", "MOVE", thought=thought, status="CONFIRMED", succeeded=False)
    bound.settle(thought, "DROPPED")
    assert agent.track_record(lesson) == (1, 1, 0)


def test_the_counts_outlast_what_they_were_counted_from(server, agent, operator, lesson):
    def showings():
        return server.sql("SELECT COUNT(*) FROM showing WHERE note_id = ?", int(lesson))[0][0]

    old, erased = agent.open_thought(SITUATION), agent.scoped("ann").open_thought(SITUATION)
    for thought in (old, erased):
        agent.settle(thought, succeeded=True)
    operator.erase_scope("ann")
    assert showings() == 1
    server.tick(days=91)
    assert agent.settle(old, succeeded=False)["succeeded"] is False
    assert (showings(), agent.track_record(lesson)) == (0, (2, 2, 0))


@pytest.mark.slow
def test_an_export_carries_the_record(agent, operator, lesson, tmp_path):
    agent.save_all([f"Advice number {n}" for n in range(60)], "LESSON")
    agent.save_all([agent.note(lesson)["text"], "Order aprons from the mill shop"], "LESSON")
    for succeeded in (True, True, False):
        agent.settle(agent.open_thought(SITUATION), succeeded=succeeded)
    records, copy = agent("{ memoryExport { records } }")["records"], operator.new_agent("copy")
    load = "mutation($records: [JSON!]!) { memoryImport(records: $records) { notes } }"
    copy(load, records=records)
    book = "{ lessons { strength trackRecord { shown succeeded failed lastShownAt } } }"
    assert copy(book) == agent(book)
    for format in ("csv", "md"):
        file, other = str(tmp_path / f"memory.{format}"), operator.new_agent(format)
        agent.command("export", "-o", file)
        other.command("import", file)
        assert other(book) == agent(book), format
    with refused("INVALID", saying="is less than"):
        copy(load, records=[records[0] | {"shown": 2}])


def test_a_discredited_lesson_leaves_briefings_and_is_the_first_to_leave_the_book(agent, clock):
    agent.save_all([{"text": f"Advice number {n}", "importance": 1} for n in range(59)], "LESSON")
    clock.advance(days=300)
    lesson = agent.save("Order flour late", "LESSON", importance=5)["id"]
    for helpful, is_shown in [(False, True), (False, True), (False, False), (True, False), (True, True), (False, True)]:
        agent.rate(lesson, helpful)
        assert [lesson in ids(agent.briefing(one)["lessons"]) for one in (None, SITUATION)] == [is_shown] * 2
    agent.rate(lesson, False)
    assert agent("query($id: ID!) { note(id: $id) { isDiscredited } }", id=lesson)["isDiscredited"]
    assert "DISCREDITED" in agent.tool("recall", query="flour")
    assert "lesson (discredited)" in agent.command("search", "flour")
    assert agent.save("One more", "LESSON")["archived"] == [lesson]
