"""A note is a scope's, shared or private, by where its text came from."""

import pytest

from tests.scopes.calls import audiences, export, learn, listed, load, note_record, ranked, reflect, save
from tests.support.api import ids, refused, texts
from tests.support.extraction import extract, note
from tests.support.history import texts_at

ALL = ["OPEN", "KEPT", "BROKEN", "ARCHIVED"]
BY_MODEL = """mutation($scope: String, $note: NoteInput!) {
    noteSave(scope: $scope, note: $note, byModel: true) { note { id text } } }"""
PAST = """query($id: ID!) { note(id: $id) {
    history { text } evidence { id } sources { id } supersedes { id } reflection { id } } }"""
WAITING = "{ agent { waitingLessons { text replaces { text } } } }"


def by_model(client, text, **fields):
    return client(BY_MODEL, note={"kind": "IDEA", "text": text, **fields})["note"]


@pytest.mark.slow
def test_the_origin_of_a_note_decides_its_audience(server, operator, agent, ann):
    agent.save("Saved")
    agent.save("Kept back", shared=False)
    learn(agent, "Taught")
    by_model(agent, "By a tool")
    by_model(ann, "By a tool for Ann")
    extract(server, note("Extracted", *agent.say("My biopsy came back positive")))
    extract(server, note("Extracted for Ann", *ann.say("I am Ann")))
    reflect(operator, "Reflected")
    reflect(operator, closing="Closed")
    reflect(operator, "Reflected for Ann", scope="ann")
    operator.request()
    learn(agent, "Under a claim", agent.claim())
    load(agent, [note_record("Imported"), note_record("Imported in private", shared=False)])
    assert audiences(agent) == {
        **dict.fromkeys(["Saved", "Taught", "Imported"], "shared"),
        **dict.fromkeys(["By a tool for Ann", "Extracted for Ann", "Reflected for Ann"], "ann"),
        **dict.fromkeys(["Kept back", "By a tool", "Extracted", "Reflected", "Closed"], "private"),
        **dict.fromkeys(["Under a claim", "Imported in private"], "private"),
    }


@pytest.mark.with_model
def test_only_a_trusted_scope_reads_private_notes_and_a_bound_key_never(operator, agent, ann, bound):
    for kind in ("IDEA", "PROMISE", "LESSON"):
        agent.save(f"Shared parcel {kind}", kind, tags=["t"])
    alone = ranked(ann, "parcel")
    hidden = [
        agent.save(f"Private parcel {kind}", kind, tags=["t"], shared=False) for kind in ("IDEA", "PROMISE", "LESSON")
    ]

    def reads(client):
        counts = client(
            "query($scope: String) { agent { lessonCount(scope: $scope) openPromiseCount(scope: $scope) } }"
        )
        promises = client("query($scope: String) { promises(scope: $scope) { id } }")
        lists = listed(client), listed(client, tags=["t"]), client.find("parcel")
        briefed = client.briefing("parcel")["text"].count(" parcel ")
        [found] = {
            *(len(one) / 3 for one in lists),
            briefed / 3,
            len(promises),
            len(client.lessons()),
            *counts.values(),
        }
        return {1: "shared", 2: "both"}[found]

    callers = agent, ann, agent.confined("ann"), bound
    assert list(map(reads, callers)) == ["both", "shared", "shared", "shared"]
    assert ranked(ann, "parcel") == alone
    assert bound.note(hidden[0]["id"]) is agent.confined("ann").note(hidden[0]["id"]) is None
    operator.configure(trustsScopes=True)
    assert list(map(reads, callers)) == ["both", "both", "both", "shared"]
    assert listed(agent, shared=False) == listed(ann, shared=False, tags=["t"]) == texts(hidden)
    assert sorted(ann.find("parcel", shared=False)) == sorted(texts(hidden))


@pytest.mark.with_model
def test_a_search_follows_a_note_that_is_shared_withdrawn_and_shared_again(agent, ann, bound):
    agent.save("The office is in Porto")
    id = agent.save("Parcels leave at noon", shared=False)["id"]
    for shared in (False, True, False, True):
        agent.update(id, shared=shared)
        for client in (ann, bound):
            assert client.find("parcels") == client.find("packages depart midday") == ["Parcels leave at noon"] * shared


def test_a_confined_call_reads_only_the_present_of_a_shared_note(operator, agent, ann, bound, clock):
    gone = agent.save("Old parcel rule", "LESSON")["id"]
    lesson = learn(agent, "Parcel rule of Annika", evidence=[ann.record("A parcel")], supersedes=[gone])["id"]
    then = clock.ago()
    clock.advance(days=1)
    agent.update(lesson, text="Parcel rule")
    nothing = {"history": [], "evidence": [], "sources": [], "supersedes": [], "reflection": None}
    for client in (bound, agent.confined("ann")):
        assert listed(client, statuses=ALL) == client.find("parcel", statuses=ALL) == ["Parcel rule"]
        assert (client.note(gone), client(PAST, id=lesson)) == (None, nothing)
        assert texts_at(client, then, statuses=ALL) == []
    assert texts(agent(PAST, id=lesson)["history"]) == ["Parcel rule of Annika", "Parcel rule"]


def test_no_scope_reads_what_a_note_said_before_it_was_shared(agent, ann, clock):
    id = agent.save("Never ring April about her parcel", shared=False)["id"]
    then = clock.ago()
    clock.advance(days=1)
    assert agent.share(id, "Never ring about a parcel")["id"] == id
    found = ann("query($scope: String) { notes(scope: $scope) { nodes { history { text } } } }")["nodes"]
    assert found == [{"history": [{"text": "Never ring about a parcel"}]}]
    search = """query($scope: String, $at: DateTime) {
        search(scope: $scope, asOf: $at, query: "parcel") { hits { note { id } } } }"""
    assert (texts_at(ann, then), ann(search, at=then)["hits"]) == ([], [])
    assert agent(search, at=then)["hits"] == [{"note": {"id": id}}]


def test_edits_and_successors_keep_the_audience(agent):
    private, shared = save(agent, "Private", "key", shared=False), agent.save("Shared")["id"]
    agent.update(private, text="Edited")
    save(agent, "By its key", "key")
    agent.save("By its id", supersedes=[agent.save("Another", shared=False)["id"]])
    by_model(agent, "Corrected by a tool", supersedes=[shared])
    by_model(agent, "corrected by a tool")
    assert audiences(agent) == {"By its key": "private", "By its id": "private", "corrected by a tool": "shared"}


def test_a_repeat_shares_only_if_its_author_may(agent):
    by_model(agent, "Twice")
    by_model(agent, "Twice")
    assert audiences(agent) == {"Twice": "private"}
    assert agent.save("Twice", "IDEA")["outcome"] == "REINFORCED" and audiences(agent) == {"Twice": "shared"}
    agent.save("Twice", "IDEA", shared=False)
    assert audiences(agent) == {"Twice": "private"}


def test_a_scopes_note_is_shared_as_a_copy(agent, ann, bob):
    original = ann.save("Annika needs wrapping", "LESSON", tags=["annika"], metadata={"of": "annika"})
    copy = agent.share(original["id"], "Wrap gifts")
    assert (copy["kind"], copy["tags"], copy["metadata"]) == ("LESSON", [], None)
    assert agent.share(original["id"], "Wrap gifts")["id"] == copy["id"]
    assert audiences(agent) == {"Annika needs wrapping": "ann", "Wrap gifts": "shared"}


def test_only_those_who_may_write_shared_notes_can_share(operator, agent, ann, bound, reader):
    own = bound.save("Ann's")["id"]
    for client in (bound, agent.confined("ann"), reader):
        with refused("FORBIDDEN"):
            client.share(own)
    operator.request()
    for attempt in (
        lambda: ann.save("Everyone's", shared=True),
        lambda: bound.save("Everyone's", shared=True),
        lambda: bound.update(own, shared=True),
        lambda: by_model(agent, "Everyone's", shared=True),
        lambda: learn(agent, "Everyone's", agent.claim(), shared=True),
    ):
        with refused("INVALID", "shared"):
            attempt()
    load(bound, [note_record("Imported", shared=True)])
    assert set(audiences(agent).values()) == {"ann"}


def test_sharing_a_lesson_tells_the_scopes_once_and_in_a_replay(operator, agent, bound):
    [private] = reflect(operator, "Private")
    first = agent.save("First", "LESSON")["id"]
    document = "subscription($after: ID) { lessonAdded(after: $after) { text } }"
    with bound.subscribe(document, after="0") as scoped, agent.subscribe(document, after=first) as unscoped:
        assert scoped() == {"text": "First"}
        agent.share(private, "Reworded")
        assert scoped() == {"text": "Reworded"}
        agent.save("Last", "LESSON")
        assert scoped() == unscoped() == {"text": "Last"}
    with bound.subscribe(document, after=first) as replay:
        assert texts([replay(), replay()]) == ["Reworded", "Last"]


def test_a_private_lesson_replaces_a_shared_one_only_once_it_is_shared(operator, agent, ann):
    old = save(agent, "Old", "rule", "LESSON")
    ann.record("A thought")
    [draft] = reflect(operator, {"text": "Draft", "supersedes": [old]})
    [new] = reflect(operator, {"text": "New", "supersedes": [draft]})
    assert texts(ann.lessons()) == ["Old"]
    assert agent(WAITING)["waitingLessons"] == [{"text": "New", "replaces": [{"text": "Old"}]}]
    copy = operator.new_agent("copy")
    load(copy, export(agent))
    assert copy(WAITING) == agent(WAITING) and agent.confined("ann")(WAITING)["waitingLessons"] == []
    agent.share(new)
    assert texts(ann.lessons()) == ["New"] == listed(ann, key="rule")
    assert (agent.note(old)["supersededBy"], agent(WAITING)["waitingLessons"]) == ({"id": new}, [])


def test_an_extraction_leaves_a_shared_note_to_the_scopes(server, agent, ann):
    old = save(agent, "The shop opens at nine", "hours")
    ann.record("A thought")
    extract(server, note("The shop opens at ten", *agent.say("The shop opens at ten now"), supersedes=[int(old)]))
    assert audiences(agent) == {"The shop opens at nine": "shared", "The shop opens at ten": "private"}
    assert listed(agent, key="hours") == ["The shop opens at nine"]


@pytest.mark.parametrize("scopes", ["none", "trusted", "trusted later"])
def test_nothing_waits_without_untrusted_scopes(operator, agent, ann, scopes):
    old = agent.save("Old", "LESSON")["id"]
    if scopes != "none":
        ann.record("A thought")
    operator.configure(trustsScopes=scopes == "trusted")
    reflect(operator, {"text": "New", "supersedes": [old]})
    operator.configure(trustsScopes=scopes != "none")
    assert (texts(agent.lessons()), agent(WAITING)["waitingLessons"]) == (["New"], [])


def test_older_private_lessons_leave_a_full_book_before_shared_ones(operator, agent, ann):
    ann.record("A thought")
    shared = agent.save_all([{"text": f"Shared {n}", "importance": 1} for n in range(58)], "LESSON")
    reflect(operator, *({"text": f"Older {n}", "importance": 5} for n in range(2)))
    newer = reflect(operator, "Newer 1", "Newer 2")
    assert set(ids(agent.lessons())) == {*shared, *newer}


def test_what_a_tool_writes_is_masked(agent):
    secret = "PGPASSWORD=hunter2hunter2"
    saved = by_model(agent, f"Connect with {secret}")
    edit = "mutation($id: ID!, $t: String) { noteUpdate(id: $id, changes: {text: $t}, byModel: true) { text } }"
    assert [saved["text"], agent(edit, id=saved["id"], t=secret)["text"], agent.save(secret)["text"]] == [
        "Connect with PGPASSWORD=[masked]",
        "PGPASSWORD=[masked]",
        secret,
    ]
