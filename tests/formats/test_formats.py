"""Databases of each released format open whole. The files here are never regenerated: a new format gets a new folder.

Each folder holds dumps of `tests.support.sample.populate`, a query, and what that release answered to it.
"""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from models import migrations
from models.errors import StartupError
from tests.scopes.calls import listed
from tests.support.api import Api, assert_tags_list_their_notes, refused
from tests.support.history import texts_at
from tests.support.postgres import sql

FORMATS = sorted(Path(__file__).parent.glob("format-*"))
formats = pytest.mark.parametrize("format", FORMATS, ids=lambda folder: folder.name)
LATER = """
from tortoise import fields, migrations
from tortoise.migrations.operations import RunSQL

class Migration(migrations.Migration):
    dependencies = [("elysium", "{last}")]
    operations = [migrations.AddField("Agent", "colour", fields.IntField(db_default=1)), {more}]
"""


def load(format, folder):
    folder.mkdir()
    with closing(sqlite3.connect(folder / "elysium.db")) as connection:
        connection.executescript((format / "sqlite.sql").read_text())
    return {"data_dir": folder, "database_url": None}


def read(file, query):
    with closing(sqlite3.connect(file)) as connection:
        return connection.execute(query).fetchall()


def assert_whole(server, format, name):
    expected = json.loads((format / "expected.json").read_text())
    assert server.operator.post(expected["query"]).json() == {"data": expected["data"]}
    ann = Api(server.http, expected["keys"][name])
    assert_tags_list_their_notes(ann)
    # Format 1 has no versions, so the time at which this note was superseded is an estimate. Nor has it due dates.
    assert texts_at(ann, "2026-01-01", kinds=["PERSON"]) == ["Dana works at Acme"]
    due, overdue = (None, "2026-04-01") if format.name == "format-1" else ("2026-04-01", "2026-04-02")
    assert ann("{ promises { dueDate overdueAt } }") == [{"dueDate": due, "overdueAt": f"{overdue}T00:00:00+00:00"}]
    server.settle()
    assert ann.find("Where does Dana work?") == ["Dana works at Birch"]
    assert ann.save("dana works at birch", "PERSON", tags=["people"])["outcome"] == "REINFORCED"
    assert ann.count(tags=["people"]) == 1
    assert ann.complete(ann.claim(), "Still learning")["status"] == "COMPLETED"
    assert_all_is_shared(server.operator, ann)


def assert_all_is_shared(operator, client):
    every = {"statuses": ["OPEN", "KEPT", "BROKEN", "ARCHIVED"]}
    notes = client("query($f: NoteFilter) { notes(filter: $f) { nodes { text scope metadata } } }", f=every)["nodes"]
    assert {note["scope"] for note in notes} == {None}
    assert client.count(anyTags=["PEOPLE"], ignoreTagCase=True) == 1
    [note, *_] = (note for note in notes if note["metadata"])
    assert listed(client, metadata=note["metadata"], **every) == [note["text"]]
    user = client.scoped("user")
    user.save("Dana is my sister")
    assert sorted(user.find("Dana")) == sorted([*client.find("Dana"), "Dana is my sister"])
    name = client("{ agent { name } }")["name"]
    with refused("FORBIDDEN"):
        client.erase_scope("user")
    moved = operator.move("people", "user", name)
    assert operator.erase_scope("user", name)["notes"] == moved + 1
    assert "Dana works at Birch" not in user.find("Dana")


@pytest.fixture
def later_version(tmp_path, monkeypatch):
    """Makes the code one migration newer."""

    def add(name, more=""):
        last = max(file.stem for file in Path(migrations.__path__[0]).glob("0*.py"))
        (tmp_path / name).mkdir()
        (tmp_path / name / f"9999_{name}.py").write_text(LATER.format(last=last, more=more))
        monkeypatch.setattr(migrations, "__path__", [*migrations.__path__, str(tmp_path / name)])
        monkeypatch.setattr("tortoise.migrations.loader.reload", lambda module: module)  # It would reset the path.

    return add


@formats
@pytest.mark.sqlite_only
@pytest.mark.slow
def test_a_sqlite_database_opens_whole_and_has_a_fresh_ones_indexes(start, tmp_path, format):
    start(data_dir=tmp_path / "fresh", database_url=None).stop()
    assert_whole(start(**load(format, tmp_path / "old")), format, "sqlite")
    indexes = """SELECT m.name, l."unique", group_concat(i.name) FROM sqlite_master m, pragma_index_list(m.name) l,
        pragma_index_info(l.name) i WHERE m.type = 'table' GROUP BY m.name, l.name ORDER BY 1, 2, 3"""
    assert read(tmp_path / "old/elysium.db", indexes) == read(tmp_path / "fresh/elysium.db", indexes)


@formats
@pytest.mark.postgres
def test_a_postgres_database_opens_whole(start, postgres, format):
    url = postgres.new_database()
    postgres.run_script(url, format / "postgres.sql")
    server = start(database_url=url)
    assert_whole(server, format, "postgres")
    server.stop()
    sql(url, "UPDATE tortoise_migrations SET name = '9999_later' WHERE id = 1")
    with pytest.raises(StartupError, match=r"newer"):
        server.restart()


@pytest.mark.sqlite_only
@pytest.mark.slow
def test_a_migration_is_preceded_by_a_backup_and_the_older_code_then_refuses(
    start, tmp_path, later_version, monkeypatch
):
    settings = load(FORMATS[-1], tmp_path / "old")
    later_version("later")
    server = start(**settings)
    assert_whole(server, FORMATS[-1], "sqlite")
    assert server.sql("SELECT DISTINCT colour FROM agent") == [(1,)]
    server.stop()
    monkeypatch.undo()
    with pytest.raises(StartupError, match=r"newer.*9999_later"):
        server.restart()
    (backup,) = server.data_dir.glob("backups/*before-migration.db")
    shutil.copy(backup, server.data_dir / "elysium.db")
    assert_whole(server.restart(), FORMATS[-1], "sqlite")


@pytest.mark.sqlite_only
@pytest.mark.slow
def test_a_migration_that_fails_leaves_the_database_as_it_was(start, tmp_path, later_version, monkeypatch):
    settings = load(FORMATS[-1], tmp_path / "old")
    later_version("broken", 'RunSQL("SELECT * FROM no_such_table")')
    with pytest.raises(StartupError, match="no_such_table"):
        start(**settings)
    monkeypatch.undo()
    assert_whole(start(**settings), FORMATS[-1], "sqlite")
