"""What release 0.1.0 stored still opens, and programs written against it still work."""

import importlib
import json
import sqlite3
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import date
from decimal import Decimal
from pathlib import Path

import pytest
from click.testing import CliRunner
from graphql import build_schema, find_breaking_changes

from api.schema.root import schema
from elysium_cli import main
from tests.support.api import Api, assert_tags_list_their_notes, ids, refused, texts
from tests.support.servers import MODEL
from tests.support.waiting import eventually, in_thread

RELEASE = Path(__file__).parent / "release-0.1.0"
EXPECTED = json.loads((RELEASE / "expected.json").read_text())
REQUESTS = json.loads((RELEASE / "requests.json").read_text())
SCHEMA = build_schema((RELEASE / "schema.graphql").read_text())
RECORD = """mutation($key: String) {
  experienceRecord(idempotencyKey: $key, experience: {kind: MOVE, text: "Other"}) { id } }"""


@pytest.fixture
def upgrade(start, tmp_path):
    """Starts today's server on the release's data folder. Returns it, with clients that hold the release's keys."""

    def upgrade(**settings):
        with closing(sqlite3.connect(tmp_path / "elysium.db")) as connection:
            connection.executescript((RELEASE / "sqlite.sql").read_text())
        (tmp_path / "operator.key").write_text(EXPECTED["keys"]["operator"] + "\n")
        server = start(data_dir=tmp_path, database_url=None, operator_key=None, **settings)
        return server, *(Api(server.http, EXPECTED["keys"][name]) for name in ("operator", "ann"))

    return upgrade


@pytest.fixture
def old_client(monkeypatch):
    """The release's `elysium_client`, imported from its wheel in place of today's."""

    def imported():
        return [name for name in sys.modules if name.partition(".")[0] == "elysium_client"]

    [wheel] = RELEASE.glob("*.whl")
    for name in imported():
        monkeypatch.delitem(sys.modules, name)
    monkeypatch.syspath_prepend(wheel)
    package = importlib.import_module("elysium_client")
    assert package.__file__.startswith(str(wheel))
    yield package
    for name in imported():
        del sys.modules[name]


def everything(operator):
    return operator.post(EXPECTED["query"]).json()["data"]


def import_the_export(server, client):
    variables = {"ELYSIUM_URL": server.url, "ELYSIUM_KEY": client.key, "ELYSIUM_AGENT": None}
    result = CliRunner().invoke(main, ["import", str(RELEASE / "export.jsonl")], env=variables)
    assert result.exit_code == 0, result.output


def test_the_schema_has_no_breaking_change():
    assert find_breaking_changes(SCHEMA, build_schema(str(schema))) == []


@pytest.mark.sqlite_only
@pytest.mark.slow
def test_the_data_folder_opens_whole_and_takes_new_writes(upgrade):
    server, operator, ann = upgrade(embedding_model=MODEL)
    assert everything(operator) == EXPECTED["data"]
    assert_tags_list_their_notes(ann)
    # The one open promise with a date was overdue at the upgrade, so it will not be announced.
    assert server.sql("SELECT id FROM note WHERE announced_at = overdue_at") == [(3,)]
    server.settle()
    assert ann.find("Where does Dana work?") == ["Dana works at Birch"]
    assert ann.find("When is my trip to Japan?")[0] == "The flight to Tokyo leaves at six"
    assert ann.save("dana works at birch", "PERSON", tags=["people"])["outcome"] == "REINFORCED"
    assert ann.complete(ann.claim(), "Still learning")["status"] == "COMPLETED"


@pytest.mark.slow
@pytest.mark.sqlite_only
def test_a_request_retried_after_the_upgrade_gets_its_first_answer(upgrade):
    keyed = {name for name, field in SCHEMA.mutation_type.fields.items() if "idempotencyKey" in field.args}
    assert {request["field"] for request in REQUESTS} == keyed
    _, operator, ann = upgrade()
    for request in REQUESTS:
        assert ann(request["query"], **request["variables"]) == request["answer"], request
        key, saves_notes = request["variables"]["key"], request["field"].endswith("Save")
        with refused("CONFLICT", "idempotencyKey"):
            ann(RECORD, key=key) if saves_notes or request["field"] == "lessonRate" else ann.save("Other", key=key)
    assert everything(operator) == EXPECTED["data"]


@pytest.mark.slow
@pytest.mark.sqlite_only
def test_the_export_adds_nothing_to_the_upgraded_folder(upgrade):
    server, operator, ann = upgrade()
    import_the_export(server, ann)
    assert everything(operator) == EXPECTED["data"]


def test_the_export_fills_a_new_agent(server, operator):
    def memory(data):
        """An import gives new ids, so each id is replaced by its row's place in its list."""
        ended = [one for one in data["agent"]["reflections"]["nodes"] if one["endedAt"]]
        notes, experience = data["notes"]["nodes"], data["agent"]["experience"]["nodes"]
        links = {"supersededBy": notes, "lessons": notes, "evidence": experience, "experience": experience}
        links["reflection"] = ended

        def place(value, rows):
            if isinstance(value, list):
                return [place(one, rows) for one in value]
            return value and (place(value["nodes"], rows) if "nodes" in value else ids(rows).index(value["id"]))

        return [
            {name: place(value, links[name]) if name in links else value for name, value in row.items() if name != "id"}
            for row in (*notes, *experience, *ended)
        ]

    ann = operator.new_agent("ann")
    import_the_export(server, ann)
    assert memory(everything(operator)) == memory(EXPECTED["data"])
    assert ann.find("Where does Dana work?") == ["Dana works at Birch"]


@pytest.mark.slow
def test_every_method_of_the_old_client_works(old_client, server, operator, agent, clock):
    called = set()

    class Recording(old_client.Client):
        def __getattribute__(self, name):
            called.add(name)
            return super().__getattribute__(name)

    with Recording(server.url, agent.key) as memory, Recording(server.url, operator.key) as admin:
        use_notes(old_client, memory, clock)
        learn(old_client, memory, admin)
        operate(old_client, memory, admin)
        admin.request_reflection()
        with ThreadPoolExecutor(1) as pool, closing(memory):
            listening = pool.submit(memory.reflect_forever, lambda _: '{"lessons": ["Keep listening."]}')
            eventually(lambda: "Keep listening." in texts(agent.lessons()))
        assert listening.result() is None
    assert {name for name in dir(old_client.Client) if not name.startswith("_")} <= called


def use_notes(old_client, memory, clock):
    old = memory.remember("Dana works at Acme", "PERSON", tags=["work"], metadata={"crm": 7}).note
    assert (old.created_at, old.tags, old.metadata) == (clock.now, ["work"], {"crm": 7})
    new = memory.remember("Dana works at Birch", "PERSON", supersedes=[old.id], find_similar=True)
    assert new.archived == [memory.note(old.id)]
    assert [hit.note for hit in memory.search("Where does Dana work?", kinds=["PERSON"]).hits] == [new.note]
    [promise] = memory.remember_all([old_client.NoteInput("Call Ilse", "PROMISE", due_at=date(2026, 3, 9))])
    assert memory.promises() == memory.briefing().open_promises == [promise]
    assert list(memory.notes(order="OLDEST")) == [new.note, promise]
    assert memory.update(promise.id, status="KEPT", if_version=promise.version).status == "KEPT"
    with pytest.raises(old_client.ConflictError):
        memory.update(promise.id, status="BROKEN", if_version=promise.version)
    with pytest.raises(old_client.InvalidError) as refusal:
        memory.remember("Too important", importance=9)
    assert refusal.value.field == "importance"
    clock.advance(days=1)
    assert memory.reinforce(new.note.id).reinforced_at == clock.now


def learn(old_client, memory, admin):
    cursor = memory.lesson_cursor()
    move = memory.record("Refunded the wrong order", status="CONFIRMED", succeeded=False)
    lesson = memory.learn("Check the order before a refund", evidence=[move.id]).note
    assert next(memory.watch_lessons(cursor)).text == lesson.text
    opened = memory.think("A customer wants a refund")
    assert lesson.text in opened.briefing.text
    thought = memory.settle(opened.thought.id, "Checked first", succeeded=True)
    assert list(memory.experience()) == [thought, move]
    assert memory.rate(lesson.id, helpful=True).helpful == memory.lessons()[0].helpful == 1

    assert admin.request_reflection().status == "PENDING"
    done = memory.reflect(lambda claim: old_client.Conclusion(["Slow down."], closing=claim.reflection.status))
    assert (done.status, done.closing, done.lessons[0].text) == ("COMPLETED", "RUNNING", "Slow down.")
    assert list(memory.reflections()) == [done]
    assert list(memory.studied(done.id)) == [move, thought]


def operate(old_client, memory, admin):
    assert (admin.health().database.state, admin.viewer().role) == ("ok", "OPERATOR")
    assert admin.execute("{ viewer { role } }") == {"viewer": {"role": "OPERATOR"}}
    assert admin.update_settings(reflection_hours=12) == admin.settings()
    assert admin.set_limit("refund", "0.30", "USD").maximum == Decimal("0.3")
    assert memory.check_limit("refund", "0.3") and not memory.check_limit("refund", "0.31")
    admin.remove_limit("refund")
    assert [change.after for change in admin.limit_changes()] == [None, Decimal("0.3")]

    ann = admin.for_agent(admin.create_agent("ann").name)
    assert admin.update_agent("ann", paused=True) == ann.agent()
    ann.erase_note(ann.remember("Private").note.id)
    ann.erase_experience(ann.record("Private").id)
    assert list(ann.notes()) == list(ann.experience()) == []
    created = ann.create_key("laptop")
    assert admin.revoke_key(created.api_key.id) == next(admin.api_keys())
    with old_client.Client(admin.url, created.secret) as revoked, pytest.raises(old_client.UnauthenticatedError):
        revoked.viewer()
    admin.erase_agent("ann")
    assert [one.name for one in admin.agents()] == ["default"]


def test_the_old_async_client_saves_searches_and_listens(old_client, server, agent):
    async def work():
        async with old_client.AsyncClient(server.url, agent.key) as memory:
            lesson = (await memory.learn("Invoices go to Priya")).note
            assert [hit.note for hit in (await memory.search("invoice")).hits] == [lesson]
            assert (await anext(memory.watch_lessons("0"))).id == lesson.id

    in_thread(work())
