import json

import pytest

from elysium_client import (
    Client,
    ForbiddenError,
    InvalidError,
    NoteInput,
    NotFoundError,
    PromiseCounts,
    ScopeErased,
    UnauthenticatedError,
)


def texts(rows):
    return [row.text for row in rows]


@pytest.fixture
def ann(memory):
    return memory.scoped("user:ann")


@pytest.fixture
def bob(memory):
    return memory.scoped("user:bob")


@pytest.mark.slow
def test_a_scoped_client_reads_its_own_and_the_shared_notes(memory, ann, bob):
    memory.remember("Parcels leave at noon")
    for user, name in ((ann, "Ann"), (bob, "Bob")):
        user.remember_all([NoteInput(f"Send {name} her parcel", "PROMISE")])
        user.learn(f"Ring before a parcel goes to {name}")
        user.record(f"Packed for {name}")

    own = {"Parcels leave at noon", "Send Ann her parcel", "Ring before a parcel goes to Ann"}
    assert set(texts(ann.notes())) == {hit.note.text for hit in ann.search("parcel").hits} == own
    assert [note.scope for note in (*ann.promises(), *ann.lessons(), *ann.experience())] == ["user:ann"] * 3
    opened = ann.think("Where is my parcel?")
    assert (opened.thought.scope, opened.recorded) == ("user:ann", True)
    assert all(text in opened.briefing.text for text in own) and "Bob" not in opened.briefing.text
    assert (ann.agent().lesson_count, [scope.name for scope in ann.scopes()]) == (1, ["user:ann"])
    assert ann.execute("{ notes(allScopes: true) { totalCount } }") == {"notes": {"totalCount": 3}}

    assert texts(memory.notes()) == texts(ann.unscoped().notes()) == ["Parcels leave at noon"]
    assert memory.briefing().promises_in_scopes == PromiseCounts(open=2, overdue=0)
    assert len(list(memory.notes(all_scopes=True))) == len(memory.search("parcel", all_scopes=True).hits) == 5
    assert len(memory.promises(all_scopes=True)) == len(memory.lessons(all_scopes=True)) == 2
    assert len(list(memory.experience(all_scopes=True))) == 3
    with pytest.raises(InvalidError, match="all_scopes"):
        ann.promises(all_scopes=True)


@pytest.mark.slow
def test_an_id_does_not_lead_out_of_the_scope(memory, admin, bob):
    ann = admin.scoped("user:ann")
    theirs, move = bob.learn("Bob pays late").note, bob.record("Reminded Bob")
    shared = memory.learn("Be brief").note
    changes = [ann.reinforce, ann.erase_note, lambda id: ann.update(id, status="ARCHIVED")]
    assert ann.note(theirs.id) is None and ann.note(shared.id) == shared
    for change in (*changes, lambda id: ann.rate(id, helpful=True)):
        with pytest.raises(NotFoundError):
            change(theirs.id)
    for change in (ann.settle, ann.erase_experience):
        with pytest.raises(NotFoundError):
            change(move.id)
    for change in changes:
        with pytest.raises(ForbiddenError, match="shared"):
            change(shared.id)
    with pytest.raises(ForbiddenError):
        ann.erase_scope("user:bob")
    assert (bob.note(theirs.id), list(bob.experience()), memory.note(shared.id)) == (theirs, [move], shared)

    assert ann.rate(shared.id, helpful=True).helpful == 1
    assert bob.update(theirs.id, importance=5).importance == 5
    assert bob.settle(move.id, "Paid").result == "Paid"


def test_a_scoped_client_watches_its_own_and_the_shared_lessons(memory, ann, bob):
    for user, text in ((bob, "Bob's"), (ann, "Ann's"), (memory, "Everyone's")):
        user.learn(text)
    own, everything = ann.watch_lessons("0"), memory.watch_lessons("0")
    assert [next(own).text for _ in range(2)] == ["Ann's", "Everyone's"]
    bob.learn("Bob's second")
    ann.learn("Ann's second")
    assert next(own).text == "Ann's second"
    assert [next(everything).scope for _ in range(3)] == ["user:bob", "user:ann", None]


def test_note_keys_and_filters(ann, bob):
    old = ann.remember("Lives in Lyon", key="home", tags=["Work"], metadata={"crm_id": 7, "tier": "gold"}).note
    bob.remember("Lives in Oslo", key="home")
    ann.remember("Likes tea", tags=["food"], metadata={"crm_id": 8})
    assert list(ann.notes(metadata={"crm_id": 7})) == list(ann.notes(key="home")) == [old]
    assert len(list(ann.notes(any_tags=["work", "food"]))) == 1
    assert len(list(ann.notes(any_tags=["work", "food"], ignore_tag_case=True))) == 2
    moved = ann.remember("Lives in Porto", key="home")
    assert (moved.note.key, texts(moved.archived)) == ("home", ["Lives in Lyon"])
    assert [hit.note.text for hit in bob.search("lives", key="home").hits] == ["Lives in Oslo"]


@pytest.mark.slow
def test_a_scope_is_filled_by_tag_listed_exported_and_erased(memory, admin, ann, bob, clock):
    memory.remember_all(NoteInput(f"Fact {n} of Ann", tags=["ann"]) for n in range(260))
    bob.remember("Call Bob", "PROMISE")
    assert admin.move_notes("ann", "user:ann", dry_run=True) == 260 and len(list(admin.scopes())) == 1
    assert admin.move_notes("ann", "user:ann") == 260
    ann.record("Met Ann")
    listed = [(one.name, one.note_count, one.open_promise_count, one.last_active_at) for one in memory.scopes()]
    assert listed == [("user:ann", 260, 0, clock.now), ("user:bob", 1, 1, clock.now)]
    assert [one.name for one in memory.scopes(starting_with="user:b")] == ["user:bob"]
    assert [record["scope"] for record in ann.export()] == ["user:ann"] * 261
    assert len(list(memory.export())) == 262

    with pytest.raises(ForbiddenError):
        memory.erase_scope("user:ann")
    planned = admin.erase_scope("user:ann", dry_run=True)
    assert planned == admin.erase_scope("user:ann") == ScopeErased(True, 260, 1, 0, [], [])
    assert texts(memory.notes(all_scopes=True)) == ["Call Bob"]


def test_a_scoped_operator_makes_bound_keys(admin, bob, connect, server):
    bob.remember("Bob's")
    created = admin.scoped("user:ann").create_key("browser", may_erase=True)
    assert (created.api_key.scope, created.api_key.may_erase) == ("user:ann", True)
    with pytest.raises(InvalidError):
        admin.scoped("user:ann").create_key("too wide", "OPERATOR")
    own = connect(server.url, created.secret)
    note = own.remember("Ann's").note
    assert list(own.unscoped().notes(all_scopes=True)) == list(own.scoped("user:ann").notes()) == [note]
    with pytest.raises(ForbiddenError):
        own.scoped("user:bob").promises()
    assert own.erase_scope("user:ann").notes == 1
    with pytest.raises(UnauthenticatedError):
        own.viewer()


def test_a_reflection_rates_and_replaces_its_own_book_and_cites_every_scope(memory, admin, ann, bob):
    rated, replaced = memory.learn("Write in the morning").note, memory.learn("Ring Annika twice").note
    move = ann.record("Rang Annika once, and she answered", status="CONFIRMED", succeeded=True)
    bob.think("Bob asks for a quote")
    admin.request_reflection()
    assert memory.briefing().pending_reflection and ann.reflect(lambda claim: claim.prompt) is None

    lesson = {"text": "Ring Annika only once", "evidence": [move.id], "supersedes": [replaced.id]}
    done = memory.reflect(lambda _: json.dumps({"lessons": [lesson], "verdicts": [{"id": rated.id, "helpful": True}]}))
    assert [(one.scope, one.evidence) for one in done.lessons] == [(None, [move.id])]
    assert (memory.note(rated.id).helpful, memory.note(replaced.id).status) == (1, "OPEN")
    assert len(list(memory.studied(done.id))) == 2
    assert list(bob.reflections()) == []


@pytest.mark.parametrize("missing", [None, "", " ", 8])
def test_a_missing_name_does_not_select_the_shared_memory(missing):
    with Client(key="unused") as memory, pytest.raises(InvalidError, match="scope's name"):
        memory.scoped(missing)


def test_the_environment_gives_a_scope_and_may_not_be_empty(server, agent, monkeypatch):
    monkeypatch.setenv("ELYSIUM_SCOPE", "repo: 小王/é")
    with Client(server.url, agent.key) as memory:
        assert memory.for_agent("default").remember("Uses tabs").note.scope == "repo: 小王/é"
    monkeypatch.setenv("ELYSIUM_SCOPE", "")
    with pytest.raises(InvalidError, match="ELYSIUM_SCOPE"):
        Client(server.url, agent.key)
    with Client(server.url, agent.key, scope="other") as memory:
        assert list(memory.notes()) == []
