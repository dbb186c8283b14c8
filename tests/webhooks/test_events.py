"""When each event is sent, and to whom."""

import json
import logging

from models import bounds
from tests.scheduler.endpoint import Response
from tests.scopes.calls import export, load, note_record
from tests.support import extraction
from tests.support.api import refused
from tests.webhooks.receiver import EVENTS, create, deliver, deliveries, remove


def test_a_webhook_gets_the_events_that_it_names_of_its_own_agent(server, operator, receiver, new_receiver):
    anns, reflections = new_receiver(), new_receiver()
    ann = operator.new_agent("ann")
    create(operator, receiver.url, "LESSON_ADDED")
    create(operator, reflections.url, "REFLECTION_DUE")
    create(operator, anns.url, agent="ann")
    lesson = operator.save("Mind the gap", "LESSON")
    operator.save("mind the gap", "LESSON")
    operator.save("Not a lesson")
    load(operator, [note_record("Long since archived", "LESSON", status="ARCHIVED")])
    reflection, hers = operator.request(), ann.save("Ann's own", "LESSON")
    deliver(server)
    assert receiver.events == [("lesson.added", {"agent": "default", "noteId": lesson["id"]})]
    assert reflections.events == [("reflection.due", {"agent": "default", "reflectionId": reflection["id"]})]
    assert anns.events == [("lesson.added", {"agent": "ann", "noteId": hers["id"]})]


def test_a_write_that_is_rolled_back_queues_nothing(operator, receiver, monkeypatch):
    monkeypatch.setattr(bounds, "OPEN_PROMISES", 0)  # This is checked after the notes are written.
    id, _ = create(operator, receiver.url)
    with refused("LIMIT_EXCEEDED"):
        operator.save_all(["Mind the gap", {"kind": "PROMISE", "text": "One too many"}], "LESSON")
    assert deliveries(operator, id) == []


def test_a_reflection_is_announced_to_a_new_webhook_and_at_each_retry(server, operator, receiver, new_receiver):
    create(operator, receiver.url)
    operator.think()
    deliver(server, hours=24)
    deliver(server, hours=1)
    late = new_receiver()
    create(operator, late.url)
    deliver(server)
    due = ("reflection.due", {"agent": "default", "reflectionId": operator.reflections()[0]["id"]})
    assert receiver.events == late.events == [due]
    operator.claim()
    deliver(server, minutes=15)
    deliver(server, minutes=1)
    assert receiver.events == [due, due]
    [lesson] = operator.complete(operator.claim(), "Mind the gap")["lessons"]
    deliver(server)
    assert receiver.events[2:] == [("lesson.added", {"agent": "default", "noteId": lesson["id"]})]


def test_extraction_is_announced_when_work_falls_due_and_not_at_every_tick(server, operator, receiver):
    def sent(**span):
        receiver.requests.clear()
        deliver(server, **span)
        assert all(event == ("extraction.due", {"agent": "default"}) for event in receiver.events)
        return len(receiver.events)

    operator.say("Due before there is a webhook", conversation="first")
    assert sent(minutes=1) == 0
    create(operator, receiver.url)
    assert [sent(), sent(), sent(hours=1)] == [1, 0, 0]

    operator.say("More falls due while nobody has claimed", conversation="second")
    assert [sent(seconds=59), sent(seconds=1), sent(minutes=5)] == [0, 1, 0]

    extraction.answer(operator, extraction.claim(operator))
    assert [sent(), sent(minutes=5)] == [1, 0], "one conversation was left behind"

    claim = extraction.claim(operator)
    assert sent() == 0
    operator(extraction.ABANDON, claim=claim["id"])
    assert [sent(seconds=59), sent(seconds=1), sent(minutes=5)] == [0, 1, 0], "it is to be retried"

    extraction.answer(operator, extraction.claim(operator))
    assert sent(hours=1) == 0
    operator.say(*["Enough to be due at once"] * 20)
    assert [sent(), sent()] == [1, 0]


def test_erasing_leaves_nothing_in_the_queue_and_an_export_holds_no_webhook(server, operator, receiver, clock):
    receiver.answer = Response(b"", 500)
    id, secret = create(operator, receiver.url)
    ann = operator.scoped("user:xylocarp")
    ann.save("Xylocarp likes tea", "LESSON")
    ann.save("Call Xylocarp", "PROMISE", dueAt=clock.ahead(seconds=1))
    ann.say("I am Xylocarp")
    shared = operator.save("Mind the gap", "LESSON")
    deliver(server, minutes=1)
    assert len(deliveries(operator, id)) == 4
    assert "xylocarp" not in repr([server.sql("SELECT * FROM delivery"), receiver.requests]).lower()
    assert [word for word in (secret, receiver.url) if word in json.dumps(export(operator))] == []

    operator.erase_scope("user:xylocarp")
    assert {one["noteId"] for one in deliveries(operator, id)} == {shared["id"], None}
    operator.erase(shared["id"])
    assert [one["event"] for one in deliveries(operator, id)] == ["EXTRACTION_DUE"]
    operator('mutation { agentErase(name: "default") }')
    assert server.sql("SELECT id FROM delivery") == server.sql("SELECT id FROM webhook") == []


def test_a_removed_webhook_is_sent_no_more_and_costs_writes_and_ticks_nothing(server, operator, receiver, caplog):
    def queries(act):
        with caplog.at_level(logging.DEBUG, "tortoise.db_client"):
            caplog.clear()
            act()
            return [line for line in caplog.messages if "delivery" in line or '"webhook"' in line]

    receiver.answer = Response(b"", 500)
    id, _ = create(operator, receiver.url)
    assert queries(lambda: operator.save("Mind the gap", "LESSON"))
    deliver(server)
    assert remove(operator, id) == id
    deliver(server, hours=1)
    assert len(receiver.requests) == 1
    assert queries(lambda: (operator.save("Mind the step", "LESSON"), operator.request())) == []
    with refused("NOT_FOUND", "id"):
        remove(operator, id)

    few = len(queries(server.tick))
    for n in range(3):
        operator.new_agent(f"agent-{n}")
        create(operator, receiver.url, agent=f"agent-{n}")
    assert len(queries(server.tick)) == few


def test_bad_input_is_refused(server, operator, receiver):
    at = receiver.url.removeprefix("http://")
    urls = ["", at, f"ftp://{at}", "http://", "http://127.0.0.1:99999", "http://127.0.0.1:0", "http://[::1"]
    for url in [*urls, f"http://{at}/a b", f"http://{at}\r\nHost: x", f"http://{at}/{'x' * 2_000}", "http://\ud800"]:
        with refused("INVALID", "url"):
            create(operator, url)
    with refused("INVALID", "url", "password"):
        create(operator, f"http://ann:secret@{at}")
    with refused("INVALID", "events"):
        operator("mutation($url: String!) { webhookCreate(url: $url, events: []) { secret } }", url=receiver.url)
    with refused("NOT_FOUND", "agent"):
        create(operator, receiver.url, agent="nobody")
    confined = {"query": "{ webhooks { id } }", "extensions": {"scope": "user:ann"}}
    assert "FORBIDDEN" in server.http.post("/graphql", json=confined, headers=operator.headers).text

    for _ in range(10):
        create(operator, f" {receiver.url}\n", *reversed(EVENTS * 2))
    with refused("LIMIT_EXCEEDED"):
        create(operator, receiver.url)
    assert operator("{ webhooks { url events } }") == [{"url": receiver.url, "events": EVENTS}] * 10
