"""The versions that edits keep, and lists as of an earlier moment. The clock starts on 2 March 2026 at 09:00 UTC."""

import random

import pytest

from tests.support.api import ids, refused, texts
from tests.support.history import ALL, history, notes_at, set_zone, texts_at


def stored_versions(server):
    return server.sql("SELECT COUNT(*) FROM note_version")[0][0]


def test_each_edit_keeps_the_version_before_it(agent, clock):
    id = agent.save("Oak comes from Alder Mill", createdAt=clock.ago(days=9))["id"]
    times = [clock.ago(days=9)]
    for change in (
        {"text": "Oak comes from Birch Yard"},
        {"importance": 5},
        {"tags": ["wood"], "metadata": {"a": 1}},
        {"dueAt": "2026-04-01"},
        {"status": "ARCHIVED"},
    ):
        clock.advance(hours=1)
        agent.update(id, **change)
        times.append(clock.ago())
    versions = history(agent, id)
    assert [(one["version"], one["text"][15:], one["importance"], one["status"]) for one in versions] == [
        (1, "Alder Mill", 3, "OPEN"),
        (2, "Birch Yard", 3, "OPEN"),
        *((number, "Birch Yard", 5, "OPEN") for number in (3, 4, 5)),
        (6, "Birch Yard", 5, "ARCHIVED"),
    ]
    assert [(one["since"], one["until"]) for one in versions] == list(zip(times, [*times[1:], None], strict=True))
    assert [(one["tags"], one["metadata"], one["dueDate"]) for one in versions[2:5]] == [
        ([], None, None),
        (["wood"], {"a": 1}, None),
        (["wood"], {"a": 1}, "2026-04-01"),
    ]
    assert history(agent, id, last=2) == versions[-2:]
    assert history(agent, id, last=2, before=4) == versions[1:3]
    assert history(agent, id, before=1) == []
    for last in (0, 101):
        with refused("INVALID", "last"):
            history(agent, id, last=last)


def test_reinforcements_ratings_and_plain_repeats_store_no_version(server, agent, clock):
    lesson = agent.save("Measure twice", "LESSON")["id"]
    for helpful in (True, False):
        clock.advance(hours=1)
        agent.rate(lesson, helpful)
        agent("mutation($id: ID!) { noteReinforce(id: $id) { id } }", id=lesson)
        agent.save("Measure twice", "LESSON")
        agent.update(lesson, text="Measure twice")
    assert stored_versions(server) == 0
    assert [one["version"] for one in history(agent, lesson)] == [7]
    agent.save("Measure twice", "LESSON", importance=5)
    assert [one["importance"] for one in history(agent, lesson)] == [3, 5]


def test_the_cost_of_a_query_counts_versions(agent):
    document = "{ promises { history%s { version text status importance since } } }"
    with refused("LIMIT_EXCEEDED", saying="cost"):
        agent(document % "")
    assert agent(document % "(last: 10)") == []


def test_a_list_shows_notes_as_they_were(agent, clock):
    promise = agent.save("Send the quote", "PROMISE", importance=2, dueAt="2026-03-02", tags=["old"])
    clock.advance(days=30)
    agent.update(promise["id"], text="Send the invoice", status="KEPT", importance=4, dueAt=None, tags=["new"])
    agent.save("A later note")

    assert notes_at(agent, clock.ago(days=31)) == []
    assert notes_at(agent, promise["createdAt"]) == [
        {name: value for name, value in promise.items() if name not in ("outcome", "archived")}
        | {"overdue": False, "dueDate": "2026-03-02"}
    ]
    [then] = notes_at(agent, clock.ago(microseconds=1))
    assert (then["text"], then["overdue"], then["recency"]) == ("Send the quote", True, pytest.approx(0.5))
    assert texts_at(agent, clock.ago()) == texts_at(agent, clock.ahead(days=9)) == ["Send the invoice", "A later note"]

    day = "2026-03-10"
    for passes, fails in (
        ({"tags": ["old"]}, {"tags": ["new"]}),
        ({"anyTags": ["OLD"], "ignoreTagCase": True}, {"anyTags": ["new"]}),
        ({"statuses": ["OPEN"]}, {"statuses": ["KEPT"]}),
        ({"minImportance": 2}, {"minImportance": 3}),
        ({"kinds": ["PROMISE"]}, {"kinds": []}),
    ):
        assert (texts_at(agent, day, **passes), texts_at(agent, day, **fails)) == (["Send the quote"], [])


def test_an_archived_note_is_missing_only_while_it_was_archived(agent, clock):
    id = agent.save("The kiln is hired")["id"]
    for status in ("ARCHIVED", "OPEN"):
        clock.advance(days=2)
        agent.update(id, status=status)
    assert [len(notes_at(agent, clock.ago(days=days))) for days in (3, 1, 0)] == [1, 0, 1]
    assert notes_at(agent, clock.ago(days=1), statuses=["ARCHIVED"])[0]["archiveReason"] == "REQUESTED"


@pytest.mark.parametrize("way", ["supersedes", "key", "one batch"])
def test_a_backdated_successor_takes_over_from_when_it_was_learned(agent, way):
    suppliers = [{"text": "Alder", "createdAt": "2025-01-10"}, {"text": "Birch", "createdAt": "2025-03-20"}]
    suppliers.append({"text": "Cedar", "createdAt": "2025-09-01"})
    if way == "one batch":
        agent.save_all([one | {"key": "oak"} for one in suppliers])
    else:
        saved = []
        for one in suppliers:
            saved = agent.save_all([one | ({"key": "oak"} if way == "key" else {"supersedes": saved})])
    days = ("2025-01-09", "2025-03-03", "2025-03-19", "2025-03-20", "2025-12-01")
    assert [texts_at(agent, day) for day in days] == [[], ["Alder"], ["Alder"], ["Birch"], ["Cedar"]]
    [then] = notes_at(agent, "2025-03-03", **({} if way == "supersedes" else {"key": "oak"}))
    assert (then["status"], then["archiveReason"], then["supersededBy"]) == ("OPEN", None, None)


def test_a_backdated_successor_also_ends_edits_that_were_made_since(agent, clock):
    old = agent.save("Aldr", createdAt="2025-01-10")["id"]
    for text in ("Alder", "Alder Mill"):
        clock.advance(days=1)
        agent.update(old, text=text)
    agent.save("Birch", createdAt="2025-03-20", supersedes=[old])
    assert [texts_at(agent, day) for day in ("2025-03-03", "2025-04-01", "2026-03-03")] == [
        ["Aldr"],
        ["Birch"],
        ["Birch"],
    ]
    assert texts(history(agent, old)) == ["Aldr", "Alder", "Alder Mill", "Alder Mill"]


def test_a_successor_that_is_dated_before_the_note_takes_over_when_it_is_saved(agent, clock):
    old = agent.save("Alder", createdAt="2025-03-20")["id"]
    agent.save("Birch", createdAt="2025-01-10", supersedes=[old])
    assert (texts_at(agent, "2025-04-01"), texts_at(agent, clock.ago())) == (["Birch", "Alder"], ["Birch"])


def test_a_restored_note_takes_its_key_back_from_that_moment(agent, clock):
    learned = {"Alder": "2025-01-10", "Birch": "2025-03-20"}
    old, _ = agent.save_all([{"text": text, "key": "oak", "createdAt": at} for text, at in learned.items()])
    agent.update(old, status="OPEN")
    assert [texts_at(agent, at) for at in ("2025-02-01", clock.ago(seconds=1), clock.ago())] == [
        ["Alder"],
        ["Birch"],
        ["Alder"],
    ]


def test_a_bare_date_is_the_end_of_that_day_for_the_agent(operator, agent):
    agent.save("Late on the first", createdAt="2026-02-02T03:00:00Z")
    assert texts_at(agent, "2026-02-01") == []
    set_zone(operator, "America/New_York")
    assert texts_at(agent, "2026-02-01") == ["Late on the first"]
    assert texts_at(agent, "2026-02-01T00:00:00Z") == texts_at(agent, "1000-01-01") == []
    assert texts_at(agent, "9999-12-31") == ["Late on the first"]


@pytest.mark.slow
def test_every_order_pages_through_what_a_list_showed_at_the_time(agent, clock):
    chance, seen, saved = random.Random(4), {}, []
    for step in range(6):
        fresh = [{"text": f"Note {step} {n}", "createdAt": clock.ago(seconds=n), "importance": 1 + n} for n in range(4)]
        saved += agent.save_all(fresh)
        for id in chance.sample(saved, 3):
            status = chance.choice(["OPEN", "OPEN", "BROKEN", "ARCHIVED"])
            agent.update(id, text=f"Edit {step} {id}", importance=chance.randint(1, 5), status=status)
        seen[clock.ago()] = notes_at(agent, None)
        clock.advance(days=20)

    def shown(notes):
        return [(note["id"], note["text"], note["status"], note["importance"]) for note in notes]

    for moment, notes in seen.items():
        assert shown(notes_at(agent, moment, first=5)) == shown(notes)
        assert shown(notes_at(agent, moment, "NEWEST", first=5)) == shown(notes[::-1])
        strongest = notes_at(agent, moment, "STRONGEST", first=3)
        assert sorted(ids(strongest)) == sorted(ids(notes))
        strengths = [note["strength"] for note in strongest]
        assert strengths == pytest.approx(sorted(strengths, reverse=True))


def test_history_follows_scopes_and_moves(operator, agent, clock):
    ann, bob = agent.scoped("ann"), agent.scoped("bob")
    saved = [api.save(text, tags=[text])["id"] for api, text in ((agent, "all"), (agent, "cy"), (ann, "a"), (bob, "b"))]
    then = clock.ago()
    clock.advance(days=1)
    for id in saved:
        agent.update(id, text=f"Changed {id}")
    operator('mutation { notesMove(tag: "cy", scope: "cy") }')
    document = 'mutation { apiKeyCreate(name: "ann", role: AGENT, scope: "ann") { secret } }'
    bound = type(agent)(agent.http, operator(document)["secret"])

    assert [texts_at(api, then) for api in (agent, ann, agent.scoped("cy"))] == [["all"], ["all", "a"], ["all", "cy"]]
    assert texts_at(agent, then, all_scopes=True, statuses=ALL) == ["all", "cy", "a", "b"]
    assert texts_at(bound, then) == texts_at(bound, then, all_scopes=True) == ["a"]
    assert bound("query($id: ID!) { note(id: $id) { history { text } } }", id=saved[3]) is None
    with refused("FORBIDDEN"):
        texts_at(bound.scoped("bob"), then)


def test_versions_go_with_their_note_scope_or_agent(server, operator, agent, clock):
    owners = (agent, agent.scoped("ann"), operator.new_agent("other"))
    saved = [api.save("Before")["id"] for api in owners]
    clock.advance(days=1)
    for id in saved:
        operator.update(id, text="After")
    assert stored_versions(server) == 3
    operator.erase(saved[0])
    assert (stored_versions(server), texts_at(agent, clock.ago(hours=1))) == (2, [])
    operator('mutation { scopeErase(scope: "ann") { notes } }')
    assert stored_versions(server) == 1
    operator('mutation { agentErase(name: "other") }')
    assert stored_versions(server) == 0
