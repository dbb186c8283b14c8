import asyncio
import inspect
import subprocess
import sys
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal

import pytest
from graphql import parse, validate

from api.schema import cost
from api.schema.root import schema
from elysium_client import AsyncClient, Client, ConflictError, NoteInput, UnauthenticatedError
from elysium_client._api import operations
from elysium_client._operation import Operation
from models import bounds
from tests.client import generate
from tests.client.generate.source import SCHEMA

OPERATIONS = [one.document for one in vars(operations).values() if isinstance(one, Operation)]


@pytest.mark.slow
def test_every_operation_is_valid_against_the_schema_and_within_its_cost():
    assert len(OPERATIONS) > 40
    for operation in OPERATIONS:
        document = parse(operation)
        assert validate(SCHEMA, document) == [], operation
        cost.check_shape(document)
        largest = {"notes": [{}] * bounds.BATCH, "first": bounds.PAGE}
        cost.check_cost(schema._schema, document.definitions[0], cost.fragments_of(document), largest)


def test_the_committed_types_and_methods_are_those_of_the_schema(committed):
    for path, text in generate.files():
        committed(path, text)


@pytest.mark.process
def test_a_blocking_client_imports_only_what_it_needs():
    program = "import sys, elysium_client; elysium_client.Client(key='x'); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert "httpx" in loaded and not {"asyncio", "websockets", "pydantic", "mcp", "elysium_client._tools"} & {*loaded}


def test_the_two_clients_have_the_same_documented_methods():
    methods = {name for name in dir(Client) if not name.startswith("_")} - {"url"}
    assert methods == {name for name in dir(AsyncClient) if not name.startswith("_")} - {"url"}
    for name in methods:
        assert inspect.signature(getattr(Client, name)) == inspect.signature(getattr(AsyncClient, name))
        assert getattr(Client, name).__doc__


@pytest.mark.slow
def test_notes(memory, clock):
    metadata = {"snake_case": [1, {"inner_key": None}], "when": "2026-01-01"}
    first = memory.remember("Dana works at Acme", "PERSON", importance=5, tags=["work"], metadata=metadata)
    assert (first.outcome, first.note.agent, first.note.created_at) == ("ADDED", "default", clock.now)
    assert first.note.metadata == metadata
    second = memory.remember("Dana works at Birch", "PERSON", supersedes=[first.note.id])
    assert [note.id for note in second.archived] == [first.note.id]
    assert memory.note(first.note.id).superseded_by == second.note.id
    assert memory.note("999") is None
    assert memory.remember("dana works at birch", "PERSON").outcome == "REINFORCED"
    assert [hit.note.text for hit in memory.search("where does Dana work?").hits] == ["dana works at birch"]
    assert memory.search("Dana", kinds=["IDEA"]).hits == []
    near = memory.remember("Dana works at Birch now", "PERSON", find_similar=True)
    assert [note.id for note in near.similar] == [second.note.id]

    promise = memory.remember("Call Ilse", "PROMISE", due_at=date(2026, 3, 9), tags=["a"]).note
    assert [note.due_at for note in memory.promises()] == [datetime(2026, 3, 9, tzinfo=UTC)]
    edited = memory.update(promise.id, due_at=None, importance=4, if_version=promise.version)
    assert (edited.due_at, edited.importance, edited.tags) == (None, 4, ["a"])
    with pytest.raises(ConflictError):
        memory.update(promise.id, status="KEPT", if_version=promise.version)
    assert memory.update(promise.id, status="KEPT").status == "KEPT"
    memory.update(promise.id, status="ARCHIVED")
    assert memory.restore(promise.id).note.status == "KEPT"
    assert memory.promises() == []
    clock.advance(days=30)
    assert memory.reinforce(promise.id).reinforced_at == clock.now


def test_thoughts_lessons_and_limits(memory, admin):
    assert admin.set_limit("refund", 0.3, "USD").maximum == Decimal("0.3")
    with pytest.raises(ConflictError):
        admin.set_limit("refund", 9, replace=False)
    assert admin.update_limit("refund", unit="EUR").maximum == Decimal("0.3")
    assert memory.check_limit("refund", Decimal("0.30"))
    assert not memory.check_limit("refund", "0.31")
    assert memory.check_limit("unknown", 0).limit is None

    move = memory.record("Refunded order 7", status="CONFIRMED", succeeded=False, result="Wrong order")
    lesson = memory.learn("Check the order before a refund", importance=4, evidence=[move.id]).note
    assert lesson.evidence == [move.id]
    opened = memory.think("A customer wants a refund", max_characters=2000)
    assert [note.id for note in opened.briefing.lessons] == [lesson.id]
    assert opened.briefing == memory.briefing("A customer wants a refund", max_characters=2000)
    assert memory.settle(opened.thought.id, "Checked first", succeeded=True).result == "Checked first"
    assert memory.rate(lesson.id, helpful=True).helpful == 1
    assert [note.helpful for note in memory.lessons()] == [1]
    assert [one.kind for one in memory.experience()] == ["THOUGHT", "MOVE"]
    assert list(memory.experience(kinds=["MOVE"])) == [move]
    assert memory.agent().next_reflection.new_thoughts == 1


@pytest.mark.slow
def test_a_batch_comes_back_page_by_page(memory, relay, clock):
    days = [NoteInput(f"Promise {n}", "PROMISE", created_at=clock.now - timedelta(hours=n)) for n in range(210)]
    saved = memory.remember_all(iter(days))
    notes = memory.notes(kinds=["PROMISE"], created_after=clock.now - timedelta(hours=204))
    assert next(notes) == saved[0]
    assert len(relay.sent("notes")) == 1
    assert list(notes) == saved[1:205]


@pytest.mark.slow
def test_operating(admin, connect, server):
    assert admin.health().database.state == "ok"
    assert admin.viewer().role == "OPERATOR"
    assert admin.create_agent("Ann").name == "ann"
    assert [agent.name for agent in admin.agents()] == ["ann", "default"]
    assert admin.update_settings(reflection_hours=12).reflection_hours == admin.settings().reflection_hours == 12
    changed = admin.update_agent("ann", paused=True, reflection_hours=1, reflection_min_thoughts=2)
    assert (changed.paused, changed.settings.reflection_hours) == (True, 1)
    changed = admin.update_agent("ann", self_reflects=True, reflection_hours=None)
    assert (changed.paused, changed.self_reflects) == (True, True)
    assert (changed.settings.reflection_hours, changed.settings.reflection_min_thoughts) == (12, 2)

    ann = admin.for_agent("ann")
    ann.set_limit("spend", 5)
    ann.remove_limit("spend")
    assert [(change.before, change.after) for change in ann.limit_changes()] == [(5, None), (None, 5)]
    assert list(admin.limit_changes()) == []
    assert ann.create_key("second operator", "OPERATOR").api_key.agent is None
    created = ann.create_key("Ann's own")
    assert created.secret not in repr(created)
    own = connect(server.url, created.secret)
    note, move = own.remember("Secret").note, own.record("Moved")
    assert note.agent == "ann"
    admin.erase_note(note.id)
    admin.erase_experience(move.id)
    assert list(own.notes()) == list(own.experience()) == []
    assert ann.request_reflection().status == "PENDING"
    assert admin.revoke_key(created.api_key.id) == next(admin.api_keys())
    with pytest.raises(UnauthenticatedError):
        own.viewer()
    admin.erase_agent("ann")
    assert [agent.name for agent in admin.agents()] == ["default"]


def test_the_environment_gives_the_defaults_and_the_sync_client_works_inside_a_loop(server, operator, monkeypatch):
    operator.new_agent("ann")
    monkeypatch.setenv("ELYSIUM_URL", f"{server.url}/graphql/#key=x")
    monkeypatch.setenv("ELYSIUM_KEY", operator.key + "\n")
    monkeypatch.setenv("ELYSIUM_AGENT", "ann")

    async def notebook():
        with Client() as blocking:
            async with AsyncClient() as awaited:
                await asyncio.gather(*(awaited.remember(f"Note {n}") for n in range(3)))
                assert [note async for note in awaited.notes()] == list(blocking.notes())

    asyncio.run(notebook())
    assert operator.count("ann") == 3
    with pytest.raises(UnauthenticatedError):
        Client(key="")


def test_a_filter_that_is_false_also_leaves_only_notes(memory):
    memory.add_messages([{"role": "user", "content": "The walrus escaped"}], "chat")
    assert memory.search("walrus").messages
    assert memory.search("walrus", pinned=False).messages == memory.search("walrus", shared=False).messages == []
