import json
import socket

import pytest

from models.db import ids
from models.reads import feeds
from tests.support.api import WAIT, Api, receive, refused
from tests.support.waiting import eventually

LESSONS = "subscription($agent: String, $after: ID) { lessonAdded(agent: $agent, after: $after) { id text } }"
protocols = pytest.mark.parametrize("protocol", ["graphql-transport-ws", "graphql-ws", "sse"])


def listening(server, count=1):
    eventually(lambda: server.services.subscriptions.total() == count)
    server.sql("SELECT 1")  # By now the subscription has read where it starts.


@protocols
def test_lessons_are_replayed_then_live_and_each_comes_once(agent, operator, protocol):
    erased, missed = agent.save_all(["Received, then erased", "Missed"], "LESSON")
    operator.erase(erased)
    with agent.subscribe(LESSONS, protocol, after=erased) as heard:
        assert heard() == {"id": missed, "text": "Missed"}
        agent.save("Missed", "LESSON")
        agent.save("Not a lesson")
        with refused("INVALID"):
            agent.save_all(["Rolled back", ""], "LESSON")
        agent.save("Live", "LESSON")
        assert heard()["text"] == "Live"


@pytest.mark.slow
def test_a_long_replay_is_whole_and_in_order(agent):
    saved = agent.save_all([f"Lesson {n}" for n in range(250)], "LESSON")
    with agent.subscribe(LESSONS, after="0") as heard:
        assert [heard()["id"] for _ in saved] == saved


def test_a_replay_goes_on_past_a_lesson_that_is_erased_as_it_is_read(agent, monkeypatch):
    erased, *saved = agent.save_all([f"Lesson {n}" for n in range(3)], "LESSON")
    found = ids.found
    monkeypatch.setattr(feeds, "ROWS_PER_READ", 2)
    monkeypatch.setattr(ids, "found", lambda table, wanted: found(table, set(wanted) - {int(erased)}))
    with agent.subscribe(LESSONS, after="0") as heard:
        assert [heard()["id"] for _ in saved] == saved


def test_without_a_cursor_only_new_lessons_come(server, agent):
    agent.save("Before", "LESSON")
    cursor = agent("{ lessonCursor }")
    with agent.subscribe(LESSONS) as heard:
        listening(server)
        agent.save("After", "LESSON")
        assert heard()["text"] == "After"
    with agent.subscribe(LESSONS, after=cursor) as heard:
        assert heard()["text"] == "After"
    listening(server, 0)
    with agent.subscribe(LESSONS, after="999999") as heard:
        listening(server)
        agent.save("Below a cursor from before a restore", "LESSON")
        assert heard()["text"] == "Below a cursor from before a restore"
    with agent.subscribe(LESSONS, after="yesterday") as heard, refused("INVALID", "after"):
        heard()


@protocols
def test_a_wake_up_is_sent_at_once_if_pending_and_again_for_a_retry(server, agent, operator, protocol):
    id = operator.request()["id"]
    with agent.subscribe("subscription { reflectionDue { id attempts } }", protocol) as heard:
        assert heard() == {"id": id, "attempts": 0}
        operator.request()
        agent.claim()
        server.tick(minutes=15)
        server.tick(minutes=1)
        assert heard() == {"id": id, "attempts": 1}


@protocols
def test_note_changes_show_the_present_state(server, agent, operator, clock, protocol):
    with agent.subscribe("subscription { noteChanged { text status recency agent { paused } } }", protocol) as heard:
        listening(server)
        id = agent.save("Call Ines", "PROMISE")["id"]
        assert heard() == {"text": "Call Ines", "status": "OPEN", "recency": 1, "agent": {"paused": False}}
        operator('mutation { agentUpdate(name: "default", paused: true) { id } }')
        clock.advance(days=30)
        agent.update(id, status="ARCHIVED")
        assert heard() == {"text": "Call Ines", "status": "ARCHIVED", "recency": 0.5, "agent": {"paused": True}}


def test_changed_opens_with_every_area_and_tells_of_erasures(agent, operator):
    id = agent.save("A note")["id"]
    with agent.subscribe("subscription { changed { area } }") as heard:
        assert {heard()["area"] for _ in range(7)} == {
            "NOTES",
            "MESSAGES",
            "EXPERIENCE",
            "REFLECTIONS",
            "LIMITS",
            "SETTINGS",
            "AGENTS",
        }
        operator.new_key("READER")
        operator.erase(id)
        operator.set_limit("refund", 1)
        assert [heard()["area"], heard()["area"]] == ["NOTES", "LIMITS"]


def test_neighbours_hear_only_themselves_and_the_operator_hears_all(server, operator):
    names = ["ann1", "team:ann", "ann"]
    *_, ann = clients = [operator.new_agent(name) for name in names]
    for field in ("lessonAdded", "noteChanged", "reflectionDue"):
        document = f"subscription {{ {field} {{ agent {{ name }} }} }}"
        listening(server, 0)
        with ann.subscribe(document) as own, operator.subscribe(document) as every:
            listening(server, 2)
            for name, client in zip(names, clients, strict=True):
                operator.request(name) if field == "reflectionDue" else client.save(field, "LESSON")
            assert own()["agent"]["name"] == "ann"
            assert [every()["agent"]["name"] for _ in names] == names


@protocols
def test_revoking_a_key_ends_its_subscriptions(server, operator, reader, protocol):
    with reader.subscribe(LESSONS, protocol) as heard:
        listening(server)
        operator.revoke(reader)
        with refused("UNAUTHENTICATED"):
            heard()
    listening(server, 0)


def test_erasing_an_agent_ends_subscriptions_to_it(server, operator, agent):
    with agent.subscribe(LESSONS) as own, operator.subscribe(LESSONS, agent="default") as watched:
        listening(server, 2)
        operator('mutation { agentErase(name: "default") }')
        for heard, code in [(own, "UNAUTHENTICATED"), (watched, "NOT_FOUND")]:
            with refused(code):
                heard()


@pytest.mark.slow
def test_a_subscriber_that_stops_reading_is_dropped_and_holds_nobody_up(server, agent, clock):
    small = socket.socket()
    small.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 65536)
    small.connect(("127.0.0.1", server.http.base_url.port))
    wide = " ".join(f"t{n}: text" for n in range(20))
    with agent.socket(sock=small, max_queue=1) as stalled, agent.subscribe(LESSONS, after="0") as healthy:
        stalled.recv(WAIT)
        stalled.send(
            json.dumps(
                {"id": "1", "type": "subscribe", "payload": {"query": f"subscription {{ noteChanged {{ {wide} }} }}"}}
            )
        )
        listening(server, 2)
        agent.save_all(["x" * 8000] * 200, "OUTCOME")
        agent.save_all(["Small"] * 1000, "OUTCOME")
        for n in range(5):
            clock.advance(seconds=5)
            agent.save(f"Lesson {n}", "LESSON")
            assert healthy()["text"] == f"Lesson {n}"
        with refused("LIMIT_EXCEEDED", saying="Subscribe again"):
            for _ in range(1205):
                receive(stalled)


def test_sockets_and_subscriptions_are_bounded_for_each_key(start):
    server = start(max_sockets=1, max_subscriptions=1)
    operator = server.operator
    with operator.subscribe(LESSONS):
        listening(server)
        with operator.subscribe(LESSONS, "sse") as heard, refused("LIMIT_EXCEEDED", saying="ELYSIUM_MAX_SUBSCRIPTIONS"):
            heard()
        with operator.socket() as second, pytest.raises(Exception, match=r"1013.*ELYSIUM_MAX_SOCKETS"):
            second.recv(WAIT)
        with operator.new_key("READER").subscribe("{ viewer { role } }") as heard:
            assert heard() == {"role": "READER"}
    eventually(lambda: server.services.sockets.total() == 0)


def test_a_socket_needs_a_key(server):
    for key in (None, "wrong"):
        with Api(server.http, key).socket() as socket, pytest.raises(Exception, match="4403"):
            socket.recv(WAIT)
        with Api(server.http, key).socket("graphql-ws") as socket:
            assert json.loads(socket.recv(WAIT))["payload"]["extensions"] == {"code": "UNAUTHENTICATED"}
