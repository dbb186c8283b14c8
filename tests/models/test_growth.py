"""The database's work for a page does not grow with the agent. It is counted in steps or rows, never timed."""

import itertools
import json
import re
import sqlite3
from contextlib import closing
from unittest.mock import patch

import pytest

from models.notes import storage
from models.transfer import export
from models.transfer.records import LinkKind

LIST = """query($filter: NoteFilter, $order: NoteOrder!, $after: String) {
    notes(filter: $filter, orderBy: $order, first: 5, after: $after) { pageInfo { endCursor hasNextPage } } }"""
EXPORT = "query($after: String) { memoryExport(after: $after) { records next } }"


def work(server, request):
    """Makes the request, then runs its statements again and counts SQLite's steps or the rows that PostgreSQL reads."""
    store = server.services.store
    with patch.object(store, "sql", wraps=store.sql) as recorder:
        request()
    statements = [call.args for call in recorder.call_args_list if re.search(r"FROM \(|CROSS JOIN", call.args[0])]
    assert statements
    if store.cluster:
        plans = (server.sql(f"EXPLAIN (ANALYZE, FORMAT JSON) {query}", *values) for query, *values in statements)
        return sum(rows_read(json.loads(plan[0][0])[0]["Plan"]) for plan in plans)
    steps = itertools.count()
    with closing(sqlite3.connect(server.data_dir / "elysium.db")) as connection:
        connection.execute("SELECT 1 FROM note LIMIT 1")  # This reads the schema.
        connection.set_progress_handler(lambda: next(steps) < 0, 1)
        for query, *values in statements:
            connection.execute(query, values).fetchall()
    return next(steps)


def rows_read(plan):
    rows = (plan["Actual Rows"] + plan.get("Rows Removed by Filter", 0)) * plan["Actual Loops"]
    return rows + sum(map(rows_read, plan.get("Plans", ())))


def clone(server, table, id, times, **changes):
    """Copies a row in SQL, which is far quicker than the API."""
    [row] = server.call(server.services.store.sql(f"SELECT * FROM {table} WHERE id = {id}"))
    columns = {name: name for name in row.keys() if name != "id"} | changes  # noqa: SIM118
    numbers = f"WITH RECURSIVE numbers(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < {times})"
    copies = f"SELECT {', '.join(columns.values())} FROM {table}, numbers WHERE id = {id}"
    server.sql(f"INSERT INTO {table} ({', '.join(columns)}) {numbers} {copies}")


def analyze(server):
    """PostgreSQL does this by itself within a minute. SQLite has to manage without."""
    if server.services.store.cluster:
        server.sql("ANALYZE")


def assert_flat(small, large):
    assert {name: (small[name], large[name]) for name in small if large[name] > 1.5 * small[name]} == {}


@pytest.mark.slow
@pytest.mark.own_server
def test_a_page_of_notes_costs_the_same_among_ten_times_as_many(server, agent):
    rare = [{"text": f"Rare {n}", "tags": ["common", "rare"], "status": ["OPEN", "KEPT"][n % 2]} for n in range(24)]
    agent.save_all(rare, "IDEA")
    common = agent.save("Common", tags=["common", "usual"])["id"]
    [(agent_id,)] = server.sql("SELECT id FROM agent")
    selective = [{"tags": ["rare"]}, {"tags": ["common", "rare"]}, {"statuses": ["KEPT"]}, {"kinds": ["IDEA"]}]
    selective += [{"tags": ["common"], "statuses": ["KEPT", "ARCHIVED"]}, {"tags": ["rare"], "minImportance": 2}]
    broad = [{}, {"tags": ["common"]}, {"tags": ["common", "usual"]}, {"statuses": ["OPEN", "ARCHIVED"]}]

    def two_pages(**variables):
        first = agent(LIST, **variables)["pageInfo"]
        assert first["hasNextPage"]
        agent(LIST, after=first["endCursor"], **variables)

    def grow(notes):
        # No index or cache looks at a negative revision.
        clone(server, "note", common, notes, revision=f"-{notes}", weight="weight + n % 100")
        server.sql(storage._INSERT_TAGS, agent_id, -notes, -notes)
        analyze(server)
        costs = {f"count {one}": work(server, lambda one=one: agent.count(**one)) for one in selective}
        for one, order in itertools.product(selective + broad, ["NEWEST", "OLDEST", "STRONGEST"]):
            costs[f"{order} {one}"] = work(server, lambda one=one, order=order: two_pages(filter=one, order=order))
        return costs

    assert_flat(grow(2_000), grow(18_000))
    assert agent.count(tags=["usual", "common"]) == 20_001


def test_a_note_without_tags_costs_no_statement_for_them(server, agent):
    store = server.services.store
    with patch.object(store, "sql", wraps=store.sql) as recorder:
        agent.update(agent.save("Plain")["id"], importance=5)
        assert not any("note_tag" in call.args[0] for call in recorder.call_args_list)
        agent.save("Tagged", tags=["a", "b"])
        assert sum("note_tag" in call.args[0] for call in recorder.call_args_list) == 1


@pytest.mark.slow
@pytest.mark.own_server
@pytest.mark.parametrize("long_reflection", [False, True])
def test_a_page_of_links_costs_the_same_among_ten_times_as_many(server, operator, agent, long_reflection):
    [thought], [message] = agent.think(1), agent.say("Hello")
    operator.request()
    done = agent.complete(agent.claim(), "A lesson")
    reflection, note = done["id"], done["lessons"][0]["id"]

    def grow(rows):
        """Gives each new row a link of every kind, to the row of the same number."""
        last = {table: server.sql(f"SELECT MAX(id) FROM {table}")[0][0] for table in (*export.TABLES, "message")}
        clone(server, "experience", thought, rows)
        clone(server, "reflection", reflection, rows)
        clone(server, "note", note, rows, revision="-1", status="'ARCHIVED'", superseded_by_id=note, yields_to_id=note)
        new = f"FROM experience WHERE id > {last['experience']}"
        its_note, its_reflection = (f"id + {last[table] - last['experience']}" for table in ("note", "reflection"))
        student = reflection if long_reflection else its_reflection
        server.sql(f"INSERT INTO evidence (note_id, experience_id) SELECT {its_note}, id {new}")
        server.sql(f"INSERT INTO study (reflection_id, experience_id, closes) SELECT {student}, id, id % 2 = 0 {new}")
        learned = f"SELECT {its_reflection}, {its_note}, id % 2 = 0 {new}"
        server.sql(f"INSERT INTO learning (reflection_id, note_id, from_closing) {learned}")
        clone(server, "message", message["id"], rows, revision="-1")
        its_message = f"id + {last['message'] - last['experience']}"
        server.sql(f"INSERT INTO note_source (note_id, message_id) SELECT {its_note}, {its_message} {new}")
        settling = f"id + {last['message'] - last['note']}"
        server.sql(f"UPDATE note SET settled_by_id = {settling} WHERE id > {last['note']}")
        analyze(server)
        cursors = {kind: agent(EXPORT, after=f"{kind}.0.0")["next"] for kind in LinkKind}
        assert all(cursor.startswith(kind) for kind, cursor in cursors.items())
        return {kind: work(server, lambda at=cursor: agent(EXPORT, after=at)) for kind, cursor in cursors.items()}

    with patch.object(export, "ROWS_PER_PAGE", 25):
        assert_flat(grow(1_000), grow(9_000))
