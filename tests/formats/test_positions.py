import asyncio
import sqlite3
from contextlib import closing
from importlib import import_module
from types import SimpleNamespace


def test_an_upgrade_leaves_a_hole_where_a_derived_id_shows_an_erasure():
    migration = import_module("models.migrations.0014_transcripts")
    # The message in place 1 was erased, and the one in place 2 was edited.
    external_ids = ["system:0", *(f"{place}:{n:016x}" for n, place in enumerate([0, 2, 3, 2, 4])), None]
    with closing(sqlite3.connect(":memory:")) as database:

        async def execute_query(query):
            return 0, database.execute(query).fetchall()

        database.execute("CREATE TABLE message (id INTEGER PRIMARY KEY, conversation_id, role, external_id, position)")
        rows = [("SYSTEM" if id == "system:0" else "USER", id) for id in external_ids]
        database.executemany("INSERT INTO message (conversation_id, role, external_id) VALUES (1, ?, ?)", rows)
        database.execute(migration.NUMBER)
        asyncio.run(migration.leave_holes(None, SimpleNamespace(client=SimpleNamespace(execute_query=execute_query))))
        assert [position for (position,) in database.execute("SELECT position FROM message")] == [1, 2, 4, 5, 6, 7, 8]
