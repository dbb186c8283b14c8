"""Signatures, retries and the life of a delivery."""

import socket
from datetime import UTC, datetime, timedelta

import pytest
from standardwebhooks import Webhook, WebhookVerificationError

from models.webhooks import outbox
from scheduler.webhooks import dispatcher, transport
from tests.scheduler.endpoint import Response
from tests.support.api import refused
from tests.support.waiting import eventually
from tests.webhooks.receiver import OK, create, deliver, deliveries, last_error, remove, send_test

FAILS = Response(b"The receiver's own words", 500)


def test_a_retry_has_the_same_id_and_body_and_a_new_signature_that_the_library_verifies(
    server, operator, receiver, clock
):
    clock.now = datetime.now(UTC)  # The library refuses a time that is five minutes off.
    id, secret = create(operator, f"{receiver.url}/hook?token=a%20b")
    receiver.answer = FAILS
    lesson = operator.scoped("user:ann").save("Ann likes tea", "LESSON")
    eventually(lambda: last_error(operator, id))
    receiver.answer = OK
    deliver(server, seconds=5)

    first, second = receiver.requests
    data = {"agent": "default", "noteId": lesson["id"]}
    payload = {"type": "lesson.added", "timestamp": lesson["createdAt"], "data": data}
    assert [Webhook(secret).verify(one.content, one.headers) for one in (first, second)] == [payload] * 2
    assert int(second.headers["webhook-timestamp"]) - int(first.headers["webhook-timestamp"]) == 5
    assert (first.path, first.headers["Content-Type"]) == ("/v1/hook?token=a%20b", "application/json")
    [delivery] = deliveries(operator, id)
    assert receiver.ids == [delivery["id"]] * 2
    assert (delivery["status"], delivery["attempts"], last_error(operator, id)) == ("DELIVERED", 2, None)
    with pytest.raises(WebhookVerificationError):
        Webhook(create(operator, receiver.url)[1]).verify(first.content, first.headers)


def test_ten_attempts_wait_from_five_seconds_to_a_day_and_the_record_stays_a_week(server, operator, receiver, caplog):
    def metrics():
        lines = server.http.get("/metrics", headers=operator.headers).text.splitlines()
        return [float(line.split()[1]) for line in lines if line.startswith("elysium_deliveries_")]

    id, secret = create(operator, f"{receiver.url}/private-path")
    receiver.answer = FAILS
    operator.save("Mind the gap", "LESSON")
    deliver(server)
    assert metrics() == [1, 0]
    for attempts, seconds in enumerate([5, 300, 1_800, *(3_600 * hours for hours in (2, 5, 10, 14, 20, 24))], 1):
        deliver(server, seconds=seconds - 1)
        assert len(receiver.requests) == attempts
        deliver(server, seconds=1)
        assert len(receiver.requests) == attempts + 1
    deliver(server, days=7)
    [delivery] = deliveries(operator, id)
    assert (delivery["status"], delivery["attempts"], delivery["nextAttemptAt"]) == ("FAILED", 10, None)
    assert (delivery["lastError"], metrics()) == ("The receiver answered HTTP 500.", [0, 1])
    assert "HTTP 500" in caplog.text
    assert [word for word in (secret, "private-path", "own words") if word in caplog.text] == []
    deliver(server, seconds=1)
    assert (deliveries(operator, id), len(receiver.requests)) == ([], 10)


def test_a_retry_does_not_wait_for_a_tick(server, operator, receiver, clock, monkeypatch):
    monkeypatch.setattr(outbox, "RETRY_DELAYS", [timedelta(milliseconds=20)])
    id, _ = create(operator, receiver.url)
    receiver.answer = FAILS
    operator.save("Mind the gap", "LESSON")
    eventually(lambda: last_error(operator, id))
    server.call(server.services.dispatcher.idle())
    clock.advance(seconds=1)
    eventually(lambda: len(receiver.requests) == 2)


@pytest.mark.parametrize(
    ("header", "seconds"), [("90", 90), ("1", 5), ("soon", 5), ("9" * 30, 86_400), ("1 Jan 9999 00:00:00 GMT", 86_400)]
)
def test_a_receiver_can_lengthen_the_wait_up_to_a_day(server, operator, receiver, clock, header, seconds):
    id, _ = create(operator, receiver.url)
    receiver.answer = Response(b"", 429, {"Retry-After": header})
    operator.save("Mind the gap", "LESSON")
    deliver(server)
    assert datetime.fromisoformat(deliveries(operator, id)[0]["nextAttemptAt"]) == clock.now + timedelta(
        seconds=seconds
    )


def test_a_test_event_is_signed_answered_at_once_and_not_retried(server, operator, agent, receiver, clock):
    clock.now = datetime.now(UTC)
    id, secret = create(operator, receiver.url, "PROMISE_DUE")
    assert send_test(operator, id) is None
    [request] = receiver.requests
    payload = {"type": "webhook.test", "timestamp": clock.now.isoformat(), "data": {"agent": "default"}}
    assert Webhook(secret).verify(request.content, request.headers) == payload
    receiver.answer = FAILS
    assert send_test(operator, id) == "The receiver answered HTTP 500."
    with refused("FORBIDDEN"):
        send_test(agent, id)
    deliver(server, minutes=1)
    assert (len(set(receiver.ids)), len(receiver.ids), deliveries(operator, id)) == (2, 2, [])


def test_gone_switches_a_webhook_off_until_a_test_succeeds(server, operator, receiver, new_receiver):
    def is_off():
        return bool(operator("query($id: ID!) { webhook(id: $id) { disabledAt } }", id=id)["disabledAt"])

    other = new_receiver()
    (id, _), _ = create(operator, receiver.url), create(operator, other.url, "LESSON_ADDED")
    receiver.answer = receiver.slowly(FAILS)
    operator.save("Under way when it is switched off", "LESSON")
    eventually(lambda: receiver.requests)
    receiver.answer = Response(b"", 410)
    operator.save("Refused", "LESSON")
    eventually(is_off)
    receiver.released.set()
    operator.save("Not queued", "LESSON")
    operator.think()
    reflection = operator.request()
    deliver(server, seconds=5)
    assert [(one["status"], one["nextAttemptAt"]) for one in deliveries(operator, id)] == [("FAILED", None)] * 2
    assert last_error(operator, id) == "The receiver answered HTTP 410. The webhook was switched off."
    assert (len(receiver.requests), len(other.requests)) == (2, 3)

    assert send_test(operator, id) and is_off()
    receiver.answer = OK
    assert not send_test(operator, id) and not is_off() and not last_error(operator, id)
    deliver(server)
    assert receiver.events[-1] == ("reflection.due", {"agent": "default", "reflectionId": reflection["id"]})


def test_a_long_queue_loses_only_what_is_over_a_week_old(server, operator, receiver, monkeypatch, caplog):
    monkeypatch.setattr(outbox, "KEPT_PENDING", 2)
    id, _ = create(operator, receiver.url, "LESSON_ADDED")
    receiver.answer = FAILS
    lessons = [operator.save(f"Lesson {n}", "LESSON")["id"] for n in range(4)][::-1]
    deliver(server, days=7)
    assert [one["noteId"] for one in deliveries(operator, id)] == lessons
    deliver(server, seconds=1)
    assert [one["noteId"] for one in deliveries(operator, id)] == lessons[:2]
    assert "2 oldest deliveries were dropped" in caplog.text


def test_each_kind_of_failure_is_named(server, operator, receiver, new_receiver, monkeypatch):
    elsewhere = new_receiver()
    answers = {
        "/v1/moved": Response(b"", 307, {"Location": elsewhere.url}),
        "/v1/hangs-up": Response(None),
        "/v1/long-header": Response(b"", 200, {"X-Long": "x" * 100_000}),
        "/v1/many-headers": Response(b"", 200, {f"X-{n}": n for n in range(1_000)}),
        # Its body never arrives, and is not waited for.
        "/v1/huge": Response(b"", 202, {"Content-Length": 10**12, "Content-Encoding": "gzip"}),
    }
    receiver.answer = lambda request: answers[request.path]
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        urls = [receiver.url + path.removeprefix("/v1") for path in answers]
        urls += [f"http://127.0.0.1:{deaf.getsockname()[1]}", receiver.url.replace("http:", "https:")]
        ids = [create(operator, url)[0] for url in urls]
        operator.save("Mind the gap", "LESSON")
        deliver(server)
    assert [last_error(operator, id) for id in ids] == [
        "The receiver answered HTTP 307. Redirects are not followed, so give the final address.",
        "The receiver closed the connection without an answer.",
        *["The receiver's answer was not valid HTTP, or its headers were too large."] * 2,
        None,
        "Could not connect to the receiver: Connection refused.",
        "TLS with the receiver failed. Check its certificate, and that it speaks HTTPS.",
    ]
    assert elsewhere.requests == []

    for id in ids[1:]:
        remove(operator, id)
    monkeypatch.setattr(transport, "TIMEOUT_SECONDS", 0.05)
    receiver.answer = receiver.slowly(OK)
    deliver(server, seconds=5)
    assert last_error(operator, ids[0]) == "The receiver did not answer within 0.05 seconds."


def test_a_receiver_that_hangs_gets_eight_requests_and_delays_no_other_url(server, operator, receiver):
    def count(path):
        return sum(request.path.endswith(path) for request in receiver.requests)

    receiver.answer = lambda request: receiver.slowly(OK)(request) if request.path.endswith("slow") else OK
    operator.new_agent("ann")
    for path, agent in [("slow", "ann"), ("slow", None), ("quick", None)]:
        create(operator, f"{receiver.url}/{path}", agent=agent)
    for agent in ("ann", None):
        operator.save_all([f"Lesson {n}" for n in range(20)], "LESSON", agent=agent)
    eventually(lambda: (count("quick"), count("slow")) == (20, dispatcher.REQUESTS_PER_URL))
    server.tick()
    assert count("slow") == dispatcher.REQUESTS_PER_URL
    receiver.released.set()
    server.call(server.services.dispatcher.idle())
    assert len(receiver.ids) == len(set(receiver.ids)) == 60


@pytest.mark.own_server
def test_a_shutdown_does_not_wait_and_a_long_outage_loses_nothing(server, operator, receiver, clock):
    id, _ = create(operator, receiver.url)
    receiver.answer = receiver.slowly(OK)
    operator.save("Mind the gap", "LESSON")
    eventually(lambda: receiver.requests)
    server.stop()
    receiver.answer = OK
    clock.advance(days=30)
    deliver(server.restart())
    [delivery] = deliveries(operator, id)
    assert (delivery["status"], delivery["attempts"], receiver.ids) == ("DELIVERED", 1, [delivery["id"]] * 2)


def test_an_attempt_that_outlasts_its_lease_is_made_again_and_its_late_result_ignored(server, operator, receiver):
    id, _ = create(operator, receiver.url)
    receiver.answer = receiver.slowly(FAILS)
    operator.save("Mind the gap", "LESSON")
    eventually(lambda: receiver.requests)
    receiver.answer = OK
    server.tick(minutes=1)
    eventually(lambda: deliveries(operator, id)[0]["status"] == "DELIVERED")
    receiver.released.set()
    deliver(server)
    assert [(one["status"], one["attempts"]) for one in deliveries(operator, id)] == [("DELIVERED", 2)]


def test_a_retry_is_not_stranded_when_the_clock_is_set_back(server, operator, receiver, clock):
    create(operator, receiver.url)
    receiver.answer = FAILS
    clock.advance(hours=12)
    operator.save("Mind the gap", "LESSON")
    deliver(server)
    deliver(server, hours=-12)
    deliver(server)
    assert len(receiver.requests) == 2
