from functools import partial

import pytest

from tests.support.api import ids, refused
from tests.support.waiting import at_once

KINDS = ["PROMISE", "PERSON", "OUTCOME", "WORLDVIEW", "THREAD", "IDEA", "LESSON"]
STATUSES = ["OPEN", "KEPT", "BROKEN", "ARCHIVED"]


def nested(depth):
    return {"in": nested(depth - 1)} if depth else 1


@pytest.mark.slow
def test_every_kind_takes_every_status(agent):
    for kind in KINDS:
        for status in STATUSES:
            note = agent.note(agent.save(f"{kind} {status}", kind, status=status)["id"])
            assert (note["kind"], note["status"]) == (kind, status)
            assert note["archiveReason"] == ("REQUESTED" if status == "ARCHIVED" else None)
    assert (agent.count(), agent.count(statuses=STATUSES)) == (21, 28)


def test_a_note_comes_back_as_it_was_saved(agent, operator):
    fields = {"importance": 5, "tags": ["b", "Ä a"], "metadata": {"z": [1, 2.5, None], "a": "é"}}
    note = agent.note(agent.save("  Two\nlines 🙂 ", dueAt="2026-04-01", **fields)["id"])
    assert {name: note[name] for name in fields} == fields
    assert list(note["metadata"]) == ["z", "a"]
    assert (note["text"], note["dueAt"], note["origin"]) == ("  Two\nlines 🙂 ", "2026-04-01T00:00:00+00:00", "AGENT")
    assert operator.save("Set by hand")["origin"] == "OPERATOR"
    for value in ["hello", "123", 7, False, []]:
        assert agent.note(agent.save("Any JSON", metadata=value)["id"])["metadata"] == value


def test_input_at_each_bound_is_taken_and_past_it_refused_whole(agent, clock):
    agent.save("x" * 8000, tags=[f"{n:064}" for n in range(32)], metadata=nested(10))
    agent.save("x" * 1000, "LESSON", metadata="x" * (16 * 1024 - 2))
    for field, saying, fields in [
        ("text", "8,000", {"text": "x" * 8001}),
        ("text", "1,000", {"text": "x" * 1001, "kind": "LESSON"}),
        ("text", "blank", {"text": " \n\t"}),
        ("importance", "1 to 5", {"importance": 0}),
        ("importance", "1 to 5", {"importance": 6}),
        ("tags", "32", {"tags": [str(n) for n in range(33)]}),
        ("tags", "64", {"tags": ["x" * 65]}),
        ("tags", "blank", {"tags": [""]}),
        ("metadata", "16 KiB", {"metadata": "x" * 16 * 1024}),
        ("metadata", "10", {"metadata": nested(11)}),
        ("metadata", "10", {"metadata": nested(200)}),
        ("metadata", "NaN", {"metadata": {"a": float("nan")}}),
        ("createdAt", "future", {"createdAt": clock.ahead(days=1)}),
        ("dueAt", "2026-03-24", {"dueAt": "next week"}),
        ("dueAt", "2026-03-24", {"dueAt": "0001-01-01T00:00:00+09:00"}),
        ("supersedes", "100", {"supersedes": ["1"] * 101}),
        ("kind", "NoteKind", {"kind": "FACT"}),
        ("idempotencyKey", "255", {"key": "k" * 256}),
    ]:
        with refused("INVALID", field, saying):
            agent.save(**{"text": "Fine", **fields})
    assert agent.count() == 2


@pytest.mark.parametrize("broken", ["a\ud83db", "a\x00b"], ids=["surrogate", "nul"])
def test_broken_unicode_is_refused_and_later_writes_work(agent, operator, broken):
    for field, call in [
        ("text", lambda: agent.save(broken)),
        ("text", lambda: agent.save(broken, key="k")),
        ("tags", lambda: agent.save("Fine", tags=[broken])),
        ("metadata", lambda: agent.save("Fine", metadata={"a": [broken]})),
        ("metadata", lambda: agent.save("Fine", metadata={broken: 1})),
        ("idempotencyKey", lambda: agent.save("Fine", key=broken)),
        ("query", lambda: agent.search(broken)),
        ("situation", lambda: agent.briefing(broken)),
        ("tags", lambda: agent.count(tags=[broken])),
        ("result", lambda: agent.record("Fine", result=broken)),
        ("agent", lambda: agent.count(broken)),
        ("name", lambda: operator.set_limit(broken, 1)),
    ]:
        with refused("INVALID", field):
            call()
    assert agent.note(broken) is None
    assert agent.save("Fine")["outcome"] == "ADDED"


def test_recency_halves_every_30_days_from_the_given_time(agent, clock):
    note = agent.save("Learned a while ago", importance=4, createdAt=clock.ago(days=30))
    assert (note["recency"], note["strength"]) == (0.5, 2)
    clock.advance(days=60)
    assert agent.note(note["id"])["recency"] == 0.125


def test_a_clock_slightly_ahead_is_taken_as_now(agent, clock):
    assert agent.save("Just now", createdAt=clock.ahead(seconds=20))["createdAt"] == clock.now.isoformat()


def test_a_repeat_reinforces_and_keeps_the_higher_importance(agent, clock):
    first = agent.save("Café  opens at NINE", importance=4, tags=["a", "b"], metadata={"x": 1, "y": 2})
    clock.advance(days=30)
    again = agent.save(" cafe\u0301 opens\nat nine", importance=2, tags=["b", "a"], metadata={"y": 2, "x": 1})
    assert (again["id"], again["outcome"], again["text"]) == (first["id"], "REINFORCED", " cafe\u0301 opens\nat nine")
    assert (again["importance"], again["recency"]) == (4, 1)
    assert agent.save(first["text"], importance=5, tags=["a", "b"], metadata={"x": 1, "y": 2})["importance"] == 5


def test_a_repeat_leaves_its_spelling_stored_unless_it_is_the_older(agent, clock):
    first = agent.save("Deploy from the branch Release")
    assert agent.save("Deploy from the branch release")["id"] == first["id"]
    agent.save("Deploy from the branch RELEASE", createdAt=clock.ago(days=1))
    assert agent.find("branch") == [agent.note(first["id"])["text"]] == ["Deploy from the branch release"]
    [id, same] = agent.save_all(["The token is AbC", "The token is aBc"])
    assert (id, agent.note(id)["text"]) == (same, "The token is aBc")


def test_a_backdated_repeat_does_not_age_the_note(agent, clock):
    agent.save("Still true")
    assert agent.save("Still true", createdAt=clock.ago(days=90))["recency"] == 1


def test_only_an_exact_repeat_of_an_open_note_is_folded(agent):
    agent.save("Send the report", "PROMISE")
    for text, kind, fields in [
        ("Do not send the report", "PROMISE", {}),
        ("Send the report", "IDEA", {}),
        ("Send the report", "PROMISE", {"dueAt": "2026-05-01"}),
        ("Send the report", "PROMISE", {"tags": ["x"]}),
        ("Send the report", "PROMISE", {"metadata": {"x": 1}}),
        ("Send the report", "PROMISE", {"status": "KEPT"}),
        ("It rained", "OUTCOME", {}),
        ("It rained", "OUTCOME", {}),
        ("周五之前把报告发给小王", "PROMISE", {}),
        ("周五之前把合同发给小李", "PROMISE", {}),
    ]:
        assert agent.save(text, kind, **fields)["outcome"] == "ADDED", (text, kind, fields)
    agent.update(agent.save("Call Ines", "PROMISE")["id"], status="KEPT")
    assert agent.save("Call Ines", "PROMISE")["outcome"] == "ADDED"


def test_racing_saves_of_one_text_make_one_note(agent):
    saved = at_once([partial(agent.save, "Only once")] * 20)
    assert len(set(ids(saved))) == agent.count() == 1


def test_superseding_archives_and_links(agent):
    old = agent.save("Dana works at Acme", importance=5)
    new = agent.save("Dana works at Birch", importance=2, supersedes=[old["id"], old["id"]])
    assert new["archived"] == [old["id"]]
    old = agent.note(old["id"])
    assert (old["status"], old["archiveReason"], old["supersededBy"]) == ("ARCHIVED", "SUPERSEDED", {"id": new["id"]})
    assert agent.find("Where does Dana work?") == ["Dana works at Birch"]
    assert agent("query($id: ID!) { note(id: $id) { supersedes { id } } }", id=new["id"])["supersedes"] == [
        {"id": old["id"]}
    ]
    restored = agent.update(old["id"], status="OPEN")
    assert (restored["archiveReason"], restored["supersededBy"]) == (None, None)


def test_a_repeat_does_not_supersede_itself(agent):
    note = agent.save("Unchanged")
    again = agent.save("Unchanged", supersedes=[note["id"]])
    assert (again["id"], again["status"], again["archived"]) == (note["id"], "OPEN", [])


def test_superseding_what_does_not_exist_stores_nothing(agent):
    for id in ["999999", "abc", "9" * 40, ""]:
        with refused("NOT_FOUND", "supersedes"):
            agent.save("New", supersedes=[id])
    assert agent.count() == 0


def test_a_batch_is_saved_in_order_and_folds_within_itself(agent):
    saved = agent.save_all(["a", "b", "A", "c"])
    assert saved[0] == saved[2]
    assert [agent.note(id)["text"] for id in saved] == ["A", "b", "A", "c"]
    assert agent.note(saved[0])["version"] == 1


def test_a_batch_is_all_or_none_and_names_the_fault(agent):
    with refused("INVALID", "importance", "index 1"):
        agent.save_all(["Fine", {"text": "Not fine", "importance": 9}])
    with refused("INVALID", "notes", "1,000"):
        agent(
            "mutation($n: [NoteInput!]!) { notesSave(notes: $n) { outcome } }", n=[{"kind": "IDEA", "text": "x"}] * 1001
        )
    assert agent.count() == 0


@pytest.mark.slow
def test_open_promises_are_bounded_on_every_way_in(agent):
    kept = agent.save("Done already", "PROMISE", status="KEPT")
    first, *_ = agent.save_all([f"Promise {n}" for n in range(1000)], "PROMISE")
    with refused("LIMIT_EXCEEDED", saying="1,000"):
        agent.save("One too many", "PROMISE")
    with refused("LIMIT_EXCEEDED", saying="1,000"):
        agent.update(kept["id"], status="OPEN")
    assert agent.save("Promise 7", "PROMISE")["outcome"] == "REINFORCED"
    assert agent.save("In its place", "PROMISE", supersedes=[first])["outcome"] == "ADDED"
    assert len(agent("{ promises { id } }")) == 1000


def test_promises_are_listed_by_due_date(agent, clock):
    undated = agent.save("Some day", "PROMISE")
    later = agent.save("Later", "PROMISE", dueAt=clock.ahead(days=3))
    overdue = agent.save("Overdue", "PROMISE", dueAt=clock.ago(days=1), importance=1)
    assert ids(agent("{ promises { id } }")) == ids([overdue, later, undated])


def test_an_idempotency_key_returns_the_first_result(server, agent, operator):
    results = at_once([partial(agent.save, "It rained", "OUTCOME", key="k")] * 5)
    assert results == [results[0]] * 5
    with refused("CONFLICT", "idempotencyKey"):
        agent.save("It snowed", "OUTCOME", key="k")
    assert agent.count() == 1
    assert operator.new_agent("other").save("It snowed", "OUTCOME", key="k")["outcome"] == "ADDED"
    server.tick(days=29)
    assert agent.save("It rained", "OUTCOME", key="k")["id"] == results[0]["id"]
    server.tick(days=2)
    assert agent.save("It snowed", "OUTCOME", key="k")["outcome"] == "ADDED"


def test_a_refused_request_does_not_use_up_its_key(agent):
    with refused("INVALID"):
        agent.save("", key="k")
    assert agent.save("Fine", key="k")["outcome"] == "ADDED"


def test_ratings_and_thoughts_count_once_under_a_key(agent):
    lesson = agent.save("Ask first", "LESSON")["id"]
    document = """mutation($id: ID!) { lessonRate(id: $id, helpful: true, idempotencyKey: "r") { helpful }
        thoughtOpen(situation: "Hm", idempotencyKey: "t") { thought { id } }
        experienceRecord(experience: {kind: MOVE, text: "Went"}, idempotencyKey: "e") { id } }"""
    assert agent.post(document, id=lesson).json() == agent.post(document, id=lesson).json()
    assert agent.note(lesson)["helpful"] == 1
    assert agent("{ agent { experience { totalCount } } }") == {"experience": {"totalCount": 2}}
