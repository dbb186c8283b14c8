import base64
import json

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from models.notes import listing
from models.notes.filters import NoteFilter
from models.scopes import View
from models.tables.agents import Agent
from tests.support.api import assert_tags_list_their_notes, ids, refused

PAGE = """query($order: NoteOrder! = NEWEST, $first: Int! = 3, $after: String, $filter: NoteFilter) {
    notes(orderBy: $order, first: $first, after: $after, filter: $filter) {
        totalCount nodes { id } edges { cursor node { id } } pageInfo { hasNextPage endCursor } } }"""


def walk(client, meanwhile=lambda: None, **variables):
    seen, after = [], None
    while True:
        page = client(PAGE, after=after, **variables)
        assert [edge["node"] for edge in page["edges"]] == page["nodes"]
        seen += ids(page["nodes"])
        if not page["pageInfo"]["hasNextPage"]:
            return seen
        after = page["pageInfo"]["endCursor"]
        assert after == page["edges"][-1]["cursor"]
        meanwhile()


def test_each_order_pages_through_ties_without_gap_or_repeat(agent, clock):
    ages = [3, 0, 3, 40, 0.5000001, 3, 3, 0, 9, 40]
    notes = [
        {"text": f"Note {n}", "importance": 1 + n % 2, "createdAt": clock.ago(days=age)} for n, age in enumerate(ages)
    ]
    saved = agent.save_all(notes)
    oldest = [saved[n] for n in sorted(range(10), key=lambda n: -ages[n])]
    assert walk(agent, order="OLDEST") == oldest
    strength = {id: agent.note(id)["strength"] for id in saved}
    assert walk(agent, order="STRONGEST") == sorted(saved, key=lambda id: (-strength[id], -int(id)))
    assert walk(agent, lambda: agent.save("Arrives meanwhile", "OUTCOME")) == oldest[::-1]


def test_filters_agree_whatever_the_time_zone(agent):
    early = agent.save("Early", "IDEA", createdAt="2026-03-01T09:00:00+09:00", tags=["a", "100%"], importance=5)["id"]
    late = agent.save("Late", createdAt="2026-03-01T03:00:00", tags=["A", "a_"], status="KEPT")["id"]
    for filter, expected in [
        ({"kinds": ["IDEA"]}, [early]),
        ({"kinds": []}, []),
        ({"statuses": ["KEPT"]}, [late]),
        ({"tags": ["a"]}, [early]),
        ({"tags": ["a", "A"]}, []),
        ({"tags": ["%"]}, []),
        ({"minImportance": 4}, [early]),
        ({"createdAfter": "2026-03-01T10:00:00+09:00"}, [late]),
        ({"createdAfter": "2026-03-01T01:00:00Z"}, [late]),
        ({"createdAfter": "2026-03-01"}, [late, early]),
        ({"createdBefore": "2026-02-28T22:00:00-05:00"}, [early]),
    ]:
        assert walk(agent, filter=filter) == expected, filter


@pytest.mark.parametrize("order", ["NEWEST", "OLDEST", "STRONGEST"])
def test_a_filtered_list_is_the_whole_list_without_the_other_notes(agent, clock, order):
    notes = [
        {
            "text": f"Note {n}",
            "kind": ["IDEA", "PERSON", "OUTCOME"][n % 3],
            "status": ["OPEN", "KEPT", "OPEN", "ARCHIVED", "OPEN"][n % 5],
            "tags": [tag for tag, step in (("all", 1), ("half", 2), ("few", 7)) if n % step == 0],
            "importance": 1 + n % 4,
            "createdAt": clock.ago(days=n % 6),
        }
        for n in range(24)
    ]
    saved = dict(zip(agent.save_all(notes), notes, strict=True))
    statuses = ["OPEN", "KEPT", "ARCHIVED"]
    whole = walk(agent, order=order, filter={"statuses": statuses})
    assert sorted(whole) == sorted(saved)
    for filter, passes in [
        ({"tags": ["half"]}, lambda note: "half" in note["tags"]),
        ({"tags": ["all", "few", "half", "few"]}, lambda note: len(note["tags"]) == 3),
        ({"tags": ["all"], "statuses": ["ARCHIVED", "KEPT"]}, lambda note: note["status"] != "OPEN"),
        ({"tags": ["all"], "kinds": ["IDEA", "IDEA"]}, lambda note: note["kind"] == "IDEA"),
        ({"tags": ["all"], "minImportance": 3}, lambda note: note["importance"] >= 3),
        ({"tags": ["all"], "createdBefore": clock.ago(days=3)}, lambda note: note["createdAt"] < clock.ago(days=3)),
        ({"tags": ["all"], "statuses": []}, lambda _: False),
    ]:
        filter, expected = {"statuses": statuses} | filter, [id for id in whole if passes(saved[id])]
        assert (walk(agent, order=order, filter=filter), agent.count(**filter)) == (expected, len(expected)), filter


@pytest.mark.slow
def test_lists_by_tag_follow_every_change_to_a_note(operator, agent, clock):
    operator.new_agent("ann").save("Not this agent's", tags=["a"])
    retagged, cleared, archived, replaced, erased, _ = agent.save_all(
        [{"text": f"Note {n}", "tags": ["a", "b"]} for n in range(6)]
    )
    plain = agent.save("No tags yet")["id"]
    clock.advance(days=1)
    agent.update(retagged, tags=["b", *map(str, range(31))], importance=5)
    agent.update(cleared, tags=[])
    agent.update(plain, tags=["a"])
    agent.update(archived, status="ARCHIVED")
    agent.save("Newer", tags=["a"], supersedes=[replaced])
    assert agent.save("Note 5", tags=["a", "b"])["outcome"] == "REINFORCED"
    operator.erase(erased)
    assert_tags_list_their_notes(agent)
    assert agent.count(tags=["a"]) == 3


def test_notes_that_a_search_reads_again_must_still_pass_its_filter(server, agent):
    notes = [{"text": "Passes", "tags": ["a"]}, {"text": "Archived", "tags": ["a"], "status": "ARCHIVED"}, "No tag"]
    *asked, _ = map(int, agent.save_all([*notes, {"text": "Not asked for", "tags": ["a"]}]))
    [(agent_id,)] = server.sql("SELECT id FROM agent")
    found = server.call(
        listing.among(server.services.store, View.unscoped(Agent(id=agent_id)), NoteFilter(tags=["a"]), asked)
    )
    assert [note.text for note in found] == ["Passes"]


def test_nested_lists_page_for_each_parent(operator):
    thoughts = {name: operator.new_agent(name).think(count) for name, count in [("ann", 3), ("bob", 1)]}
    operator.record("Not a thought", "MOVE", agent="ann")
    document = """query($after: String) { agents(first: 2) { nodes {
        experience(kinds: [THOUGHT], first: 2, after: $after) {
        totalCount nodes { id } pageInfo { hasNextPage endCursor } } } } }"""
    ann, bob = (agent["experience"] for agent in operator(document)["nodes"])
    assert (ids(ann["nodes"]), ann["totalCount"], ann["pageInfo"]["hasNextPage"]) == (thoughts["ann"][:0:-1], 3, True)
    assert (ids(bob["nodes"]), bob["totalCount"], bob["pageInfo"]["hasNextPage"]) == (thoughts["bob"], 1, False)
    rest = operator(document, after=ann["pageInfo"]["endCursor"])["nodes"][0]["experience"]
    assert ids(rest["nodes"]) == thoughts["ann"][:1]
    after = operator("{ agents(first: 2) { pageInfo { endCursor } } }")["pageInfo"]["endCursor"]
    assert operator("query($a: String) { agents(after: $a) { nodes { name } } }", a=after) == {
        "nodes": [{"name": "default"}]
    }


def test_a_bad_size_or_another_lists_cursor_is_refused(agent):
    agent.save("A note")
    for first in (0, -1, 101, 2**31 - 1):
        with refused("INVALID", "first", "1 to 100"):
            agent(PAGE, first=first)
    with refused("INVALID", "after"):
        agent(PAGE, order="STRONGEST", after=agent(PAGE)["pageInfo"]["endCursor"])
    with refused("INVALID", "after"):
        agent(PAGE, after=base64.urlsafe_b64encode(b"[" * 3_000).decode())


values = st.none() | st.integers() | st.floats() | st.text() | st.datetimes().map(str) | st.lists(st.integers())
places = st.tuples(st.sampled_from(["newest", "strongest", "agents", "experience"]), values, st.integers() | values)


@settings(derandomize=True, deadline=None, suppress_health_check=list(HealthCheck), database=None)
@given(cursor=st.text() | places.map(lambda place: base64.urlsafe_b64encode(json.dumps(place).encode()).decode()))
@pytest.mark.slow
def test_no_cursor_causes_an_internal_error(operator, cursor):
    for field in ("notes(after: $c)", "notes(orderBy: STRONGEST, after: $c)", "agents(after: $c)"):
        body = operator.post(f"query($c: String) {{ {field} {{ totalCount }} }}", c=cursor).json()
        assert [error["extensions"] for error in body.get("errors", [])] in (
            [],
            [{"code": "INVALID", "field": "after"}],
        )
