"""Keys that are bound to a scope, and keys that may erase."""

from functools import partial

import pytest

from tests.scopes.calls import book, export, learn, listed, load, note_record, save, scope_names
from tests.support.api import refused

REINFORCE = "mutation($id: ID!) { noteReinforce(id: $id) { id } }"
ERASE_EXPERIENCE = "mutation($id: ID!) { experienceErase(id: $id) }"


def edits(client, id):
    return [partial(client.update, id, importance=1), partial(client, REINFORCE, id=id), partial(client.erase, id)]


def test_what_a_key_can_be_made_with(operator):
    def viewer(*arguments, **options):
        return tuple(operator.new_key(*arguments, **options)("{ viewer { scope mayErase } }").values())

    assert viewer("AGENT") == viewer("READER") == (None, False)
    assert viewer("OPERATOR") == viewer("AGENT", may_erase=True) == (None, True)
    assert viewer("READER", scope="ann") == ("ann", False)
    with refused("INVALID", "scope"):
        viewer("OPERATOR", scope="ann")
    with refused("INVALID", "mayErase"):
        viewer("READER", may_erase=True)


def test_a_bound_key_works_in_its_scope_without_naming_it(operator, agent, ann, bob, bound):
    agent.save("Shared")
    bob.save("Bob's")
    bound.save("First")
    bound.scoped("ann").save("Second")
    reader = operator.new_key("READER", scope="ann")
    assert listed(bound) == listed(bound, all_scopes=True) == listed(reader) == ["Shared", "First", "Second"]
    assert listed(agent) == ["Shared"]
    assert [record["text"] for record in export(bound)] == ["First", "Second"]
    for name in ("bob", "nobody"):
        with refused("FORBIDDEN", "scope"):
            bound.scoped(name).save("Third")
    with refused("FORBIDDEN"):
        reader.save("Third")


def test_it_changes_only_its_own_notes_and_experience(operator, agent, ann, bob):
    bound = operator.new_key("AGENT", scope="ann", may_erase=True)
    for owner, code in ((agent, "FORBIDDEN"), (bob, "NOT_FOUND")):
        for edit in edits(bound, owner.save("Not Ann's")["id"]):
            with refused(code):
                edit()
        id = owner.record("Not Ann's")
        for edit in (partial(bound.settle, id), partial(bound, ERASE_EXPERIENCE, id=id)):
            with refused("NOT_FOUND"):
                edit()
    assert all(edit() for edit in edits(bound, ann.save("Ann's")["id"]))
    id = ann.record("Ann's")
    assert bound.settle(id) and bound(ERASE_EXPERIENCE, id=id)


def test_it_has_no_way_to_change_the_book(operator, agent, ann):
    bound = operator.new_key("AGENT", scope="ann", may_erase=True)
    own, shared = save(ann, "Ann's lesson", "style", "LESSON"), learn(agent, "Shared lesson")["id"]
    archived = ann.save("Archived lesson", "LESSON", status="ARCHIVED")["id"]
    operator.request()
    claim = agent.claim()
    before = export(operator)
    for attempt in (
        partial(learn, bound, "New"),
        partial(learn, bound, "New", claim),
        partial(bound.save, "Ann's lesson", "LESSON"),
        partial(bound.save_all, ["Harmless", {"kind": "LESSON", "text": "New"}]),
        partial(load, bound, [note_record("New", "LESSON")]),
        partial(bound.update, archived, status="OPEN"),
        partial(bound.rate, own, True),
        partial(bound.rate, shared, False),
        *edits(bound, own),
        partial(bound.save, "In its place", supersedes=[own]),
        partial(save, bound, "In its place", "style"),
        partial(load, bound, [note_record("In its place", noteKey="style")]),
        bound.claim,
        partial(bound.complete, claim, "New"),
    ):
        with refused("FORBIDDEN"):
            attempt()
    assert export(operator) == before and len(book(agent)) == 2


def test_restoring_a_note_does_not_let_it_supersede_a_lesson(ann, bound):
    note = save(bound, "A note", "style")
    save(ann, "A lesson", "style", "LESSON")
    with refused("FORBIDDEN"):
        bound.update(note, status="OPEN")
    assert listed(bound) == ["A lesson"]


def test_erasing_needs_a_key_that_was_made_for_it(operator, agent, ann, reader, bound):
    note, thought = ann.save("Ann's")["id"], ann.record("Ann's")
    for client in (agent, reader, bound):
        for erase in (
            partial(client.erase, note),
            partial(client, ERASE_EXPERIENCE, id=thought),
            partial(client.erase_scope, "ann"),
            partial(client.erase_scope, "ann", dry_run=True),
        ):
            with refused("FORBIDDEN"):
                erase()
    eraser, stranger = operator.new_key("AGENT", may_erase=True), operator.new_agent("other").save("Other")["id"]
    with refused("FORBIDDEN"):
        eraser('mutation { agentErase(name: "default") }')
    with refused("FORBIDDEN"):
        eraser.move("tag", "ann")
    with refused("NOT_FOUND"):
        eraser.erase(stranger)
    with refused("NOT_FOUND"):
        eraser.erase_scope("ann", agent="other")
    assert eraser.erase(agent.save("Shared")["id"])
    assert eraser.erase_scope("ann") == {"notes": 1, "experience": 1}


@pytest.mark.parametrize("written", [True, False])
def test_a_bound_key_erases_its_scope_and_itself(operator, agent, bob, written):
    bound, bobs = (operator.new_key("AGENT", scope=name, may_erase=True) for name in ("ann", "bob"))
    namesake = operator.new_agent("other") and operator.new_key("AGENT", "other", "ann")
    bob.save("Bob's")
    if written:
        agent.scoped("ann").save("Ann's lesson", "LESSON")
    with refused("FORBIDDEN", "scope"):
        bound.erase_scope("bob")
    with bound.subscribe("subscription { changed { area } }") as change:
        change()
        assert bound.erase_scope("ann")["notes"] == written
        with refused("UNAUTHENTICATED"):
            while change():
                pass
    with refused("UNAUTHENTICATED"):
        bound.save("Back again")
    assert scope_names(agent) == scope_names(bobs) == ["bob"] and namesake.count() == 0


def test_a_confined_operator_reaches_no_other_scopes_keys_and_erases_no_agent(operator, bound):
    bobs, confined = operator.new_key("AGENT", scope="bob"), operator.confined("ann")
    revoke, viewer = "mutation($id: ID!) { apiKeyRevoke(id: $id) { scope } }", "{ viewer { id } }"
    assert confined("{ apiKeys { totalCount nodes { scope } } }") == {"totalCount": 1, "nodes": [{"scope": "ann"}]}
    with refused("NOT_FOUND"):
        confined(revoke, **bobs(viewer))
    with refused("FORBIDDEN"):
        confined('mutation { agentErase(name: "default") }')
    assert confined(revoke, **bound(viewer)) == {"scope": "ann"}
    assert bobs("{ viewer { revokedAt } }") == {"revokedAt": None}
