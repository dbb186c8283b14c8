"""Shared, private and scoped notes, and each scope's own reflection."""

import time
from datetime import UTC, datetime

import pytest

from elysium_client import Conclusion, ForbiddenError, LessonInput, NoteInput
from tests.support.api import WAIT


def texts(notes):
    return sorted(note.text for note in notes)


@pytest.mark.slow
def test_a_note_is_saved_edited_filtered_and_shared(memory):
    ann = memory.scoped("ann")
    assert memory.remember("We open at nine").note.shared
    private = memory.remember("The margin is a third", shared=False).note
    memory.remember_all([NoteInput("The rent is due", shared=False)])
    assert not memory.learn("Haggle", shared=False).note.shared
    by_model = memory.remember("Use PGPASSWORD=hunter2secret", by_model=True).note
    assert (by_model.text, by_model.shared) == ("Use PGPASSWORD=[masked]", False)
    assert texts(ann.notes()) == texts(memory.notes(shared=True)) == ["We open at nine"]

    memory.add_messages([{"role": "user", "content": "What is the margin?"}], "chat")
    found = memory.search("margin", shared=False)
    assert ([hit.note for hit in found.hits], found.messages) == ([private], [])
    assert memory.update(private.id, shared=True).shared and ann.note(private.id)
    assert not memory.update(private.id, shared=False).shared and not ann.note(private.id)
    assert memory.share(private.id).id == private.id

    own = ann.remember("Ann found that the side door sticks").note
    with pytest.raises(ForbiddenError):
        ann.share(own.id)
    copy = memory.share(own.id, "The side door sticks")
    assert (copy.scope, copy.shared, ann.note(own.id)) == (None, True, own)
    assert texts(memory.scoped("bob").notes()) == ["The margin is a third", "The side door sticks", "We open at nine"]


@pytest.mark.slow
def test_lessons_wait_to_be_shared_and_go_with_the_scope_that_they_cite(memory, admin):
    ann, old = memory.scoped("ann"), memory.learn("Ring at dawn").note
    move = ann.record("Rang Ann at dawn", succeeded=False)
    admin.request_reflection()
    lessons = [LessonInput("Ann sleeps late", evidence=[move.id]), LessonInput("Ring at nine", supersedes=[old.id])]
    cited, general = memory.reflect(lambda claim: Conclusion(lessons)).lessons
    assert {one.id: one.replaces for one in memory.waiting_lessons()} == {cited.id: [], general.id: [old.id]}
    assert texts(ann.lessons()) == ["Ring at dawn"]

    trusting = admin.update_agent("default", trusts_scopes=True, scopes_reflect=False)
    assert (trusting.trusts_scopes, trusting.scopes_reflect, memory.waiting_lessons()) == (True, False, [])
    admin.update_agent("default", trusts_scopes=False)
    memory.share(general.id)
    assert texts(ann.lessons()) == ["Ring at nine"]

    planned = admin.erase_scope("ann", dry_run=True)
    assert (planned.existed, planned.lessons_erased, planned.lessons_to_review) == (True, [cited.id], [general.id])
    assert admin.erase_scope("ann") == planned and not admin.erase_scope("nobody").existed
    assert admin.safety_copy_expires_at() is None


def test_a_scoped_client_carries_out_its_own_reflection_and_a_bound_key_cannot(memory, admin, connect, server):
    ann, bob, prompts = memory.scoped("ann"), memory.scoped("bob"), []

    def conclude(claim):
        prompts.append(claim.prompt)
        return Conclusion(["Ring Ann after nine"])

    ann.record("Rang Ann at dawn", succeeded=False)
    bob.record("Fed the zebrafish", succeeded=False)
    requested = admin.request_reflection(scope="ann")
    assert admin.scoped("ann").request_reflection().id == ann.briefing().pending_reflection == requested.id
    assert bob.reflect(conclude) is None
    with pytest.raises(ForbiddenError):
        connect(server.url, admin.scoped("ann").create_key("hers").secret).reflect(conclude)

    done = ann.reflect(conclude)
    assert (done.id, done.scope, [lesson.scope for lesson in done.lessons]) == (requested.id, "ann", ["ann"])
    assert "Rang Ann" in prompts[0] and "zebrafish" not in prompts[0]
    assert list(ann.reflections()) == list(memory.reflections(all_scopes=True)) == [done]
    assert list(memory.reflections()) == bob.lessons() == []


def test_a_scoped_client_reflects_whenever_its_scope_is_due(memory, admin, background):
    ann = memory.scoped("ann")
    ann.record("Rang Ann at dawn", succeeded=False)
    admin.request_reflection()
    admin.request_reflection(scope="ann")
    working = background(ann.reflect_forever, lambda claim: Conclusion(["Ring Ann after nine"]))
    assert next(ann.watch_lessons("0")).scope == "ann"
    memory.close()
    working.result(WAIT)
    assert [one.status for one in admin.reflections()] == ["PENDING"]


def test_a_lesson_that_is_shared_late_comes_once_across_a_dropped_connection(memory, relay):
    private = memory.learn("Haggle", shared=False).note
    memory.learn("Be brief")
    lessons = memory.scoped("ann").watch_lessons("0")
    assert next(lessons).text == "Be brief"
    memory.share(private.id)
    assert next(lessons).text == "Haggle"
    relay.cut()
    memory.learn("Be kind")
    assert next(lessons).text == "Be kind"


def test_an_outcome_confirms_what_is_recorded(memory):
    assert memory.record("Deployed on Friday", succeeded=False).status == "CONFIRMED"
    assert (
        memory.record("Deploying").status == memory.record("Deployed", succeeded=True, status="OPEN").status == "OPEN"
    )
    assert memory.weeks(1)[0].failed == 1


@pytest.fixture
def host_in_tokyo():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TZ", "JST-9")
        time.tzset()
        yield
    time.tzset()


def test_a_time_without_an_offset_is_the_agents(memory, admin, host_in_tokyo):
    admin.update_agent("default", time_zone="America/Los_Angeles")
    at_three = datetime.fromisoformat("2026-03-01T15:00")
    promise = memory.remember("Call Sam", "PROMISE", due_at=at_three).note
    [said] = memory.add_messages([{"role": "user", "content": "Hi", "created_at": at_three}], "chat")
    assert promise.due_at == said.created_at == datetime(2026, 3, 1, 23, tzinfo=UTC)
