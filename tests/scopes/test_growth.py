"""The database's work for a scope does not grow with the other scopes. It is counted in steps or rows, never timed."""

import itertools
import json
import re
import sqlite3
from contextlib import closing
from functools import partial
from unittest.mock import patch

import pytest

from models.notes import storage
from tests.models.test_growth import analyze, clone, rows_read
from tests.scopes.calls import export, learn, listed, load, note_record, save
from tests.search.index.test_erasure import work_off

AGENT = """{ lessonCursor promises { id } lessons { id evidence { id } } agent { lessonCount openPromiseCount
    scopes { totalCount nodes { noteCount openPromiseCount } } experience { totalCount nodes { id } }
    nextReflection { newThoughts } } }"""
THOUGHT = 'mutation { thoughtOpen(situation: "A parcel", idempotencyKey: "t") { briefing { text } } }'


def work(server, request):
    """Makes the request, then runs again each statement that finds rows, and counts what the costliest takes."""
    store = server.services.store
    engine, statements = type(store._client), []

    def recording(name):
        method = getattr(engine, name)

        def record(client, query, values=None):
            if re.match(r"\s*(SELECT|UPDATE|DELETE)\b", query) and "pg_" not in query:
                statements.append((query, values or []))
            return method(client, query, values)

        return patch.object(engine, name, record)

    with recording("execute_query"), recording("execute_query_dict"):
        request()
    assert statements
    if store.cluster:
        plans = (server.sql(f"EXPLAIN (ANALYZE, FORMAT JSON) {query}", *values) for query, values in statements)
        costs = [rows_read(json.loads(plan[0][0])[0]["Plan"]) for plan in plans]
    else:
        costs = [steps(server, *statement) for statement in statements]
    return max(zip(costs, (query for query, _ in statements), strict=True))


def steps(server, query, values):
    counter = itertools.count()
    with closing(sqlite3.connect(server.data_dir / "elysium.db")) as connection:
        connection.execute("SELECT 1 FROM note LIMIT 1")  # This reads the schema.
        connection.set_progress_handler(lambda: next(counter) < 0, 1)
        connection.execute(query, values).fetchall()
    return next(counter)


@pytest.mark.slow
def test_a_scope_costs_the_same_beside_ten_times_as_many(stepped):
    server = stepped()
    operator = server.operator
    bob = operator.scoped("bob")
    operator.save("A shared parcel", tags=["t"])
    templates = [
        save(bob, "A parcel", "k", tags=["t", "u"], metadata={"a": 1}),
        bob.save("Send a parcel", "PROMISE")["id"],
        bob.save("An evicted lesson", "LESSON", status="ARCHIVED")["id"],
    ]
    thought, [message] = bob.record("A thought"), bob.say("A parcel, please")
    [(agent_id, bobs)] = server.sql("SELECT agent_id, id FROM scope WHERE name = 'bob'")
    work_off(server)

    def grow(scopes):
        bound = operator.new_key("AGENT", scope="ann")
        bound.save("Before the others")
        [(last,)] = server.sql("SELECT MAX(id) FROM scope")
        clone(server, "scope", bobs, scopes, name=f"'{scopes} ' || n")
        for note, times in zip(templates, (scopes, scopes, scopes // 50), strict=True):
            # No index or cache looks at a negative revision.
            clone(server, "note", note, times, revision=f"-{scopes}", scope_id=f"{last} + n")
        server.sql(storage._INSERT_TAGS, agent_id, -scopes, -scopes)
        for table, id in (("experience", thought), ("message", message["id"])):
            clone(server, table, id, scopes, revision=f"-{scopes}", scope_id=f"{last} + n")
        [(change,)] = server.sql("SELECT id FROM change WHERE document_id = ?", 3 * int(templates[0]))
        clone(server, "change", change, scopes, revision=f"-{scopes}", scope_id=f"{last} + n", document_id="-n")
        placement = server.sql("SELECT id FROM placement WHERE scope_id = ?", bobs)[0][0]
        clone(server, "placement", placement, scopes, scope_id=f"{last} + n")
        analyze(server)
        history = {"type": "experience", "key": "e", "kind": "THOUGHT", "text": "Old", "status": "OPEN"}
        requests = {
            "save": partial(save, bound, "My parcel", "k", tags=["t", "u"], metadata={"a": 1}),
            "promise": partial(bound.save, "Promised", "PROMISE", key="p"),
            "thought": partial(bound, THOUGHT),
            "lesson": lambda: learn(operator.scoped("ann"), "Learned", evidence=[bound.record("Tried")]),
            "import": partial(
                load, bound, [note_record("Imported", noteKey="i"), history | {"createdAt": "2026-01-01"}]
            ),
            "messages": lambda: bound.say("About my parcel") and bound.messages(),
            "index": partial(work_off, server),
            "agent": partial(bound.post, AGENT),
            "export": partial(export, bound),
        }
        for filter in ({}, {"tags": ["t", "u"]}, {"key": "k"}, {"metadata": {"a": 1}}, {"anyTags": ["t"]}):
            requests[f"list {filter}"] = partial(listed, bound, **filter)
            requests[f"search {filter}"] = partial(bound.find, "parcel", **filter)
        requests["erase"] = partial(operator.erase_scope, "ann")
        return {name: work(server, request) for name, request in requests.items()}

    small, large = grow(1_000), grow(9_000)
    grown = [f"{name}: {large[name]}" for name in small if large[name][0] > 1.5 * small[name][0]]
    assert not grown, "\n".join(grown)


def test_idle_scopes_cost_a_tick_nothing(stepped):
    server = stepped()
    server.operator.scoped("bob").record("A thought")
    server.tick(days=2)
    [(bobs,)] = server.sql("SELECT id FROM scope WHERE name = 'bob'")

    def grow(scopes):
        clone(server, "scope", bobs, scopes, name=f"'few thoughts {scopes} ' || n")
        clone(server, "scope", bobs, scopes, name=f"'unclaimed {scopes} ' || n", new_thoughts="9", is_reflecting="TRUE")
        analyze(server)
        return work(server, server.tick)

    small, large = grow(500), grow(5_000)
    assert large[0] <= 1.5 * small[0], large
