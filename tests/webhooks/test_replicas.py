from datetime import UTC, datetime, timedelta

import pytest
from standardwebhooks import Webhook

from tests.support.postgres import sql
from tests.support.waiting import eventually
from tests.webhooks.receiver import create, deliveries

PROMISES = 40


@pytest.mark.postgres
def test_two_replicas_announce_and_send_each_event_once(spawn, postgres, new_receiver):
    url, receiver = postgres.new_database(), new_receiver()
    settings = {"database_url": url, "tick_seconds": 0.05, "webhook_private_hosts": "127.0.0.1", "wait": False}
    one, two = (server.wait().operator for server in [spawn(**settings), spawn(**settings)])
    id, secret = create(one, receiver.url)

    def promise(*texts):
        due = (datetime.now(UTC) - timedelta(minutes=1)).isoformat()
        return two.save_all([{"text": text, "dueAt": due} for text in texts], "PROMISE")

    document = "subscription { promiseDue(includeOverdue: true) { id } }"
    with one.subscribe(document) as first, two.subscribe(document) as second:
        due = promise("The first")
        assert [first(), second()] == [{"id": due[0]}] * 2
        due += promise(*map(str, range(PROMISES)))
        lessons = one.save_all([f"Lesson {n}" for n in range(20)], "LESSON")
        two.request()
        one.say(*["Enough to be due at once"] * 20)
        for heard in (first, second):
            assert [heard()["id"] for _ in range(PROMISES)] == due[1:]

        # Replicas that lose their connection for events catch up, and repeat nothing.
        listeners = "FROM pg_stat_activity WHERE application_name = 'elysium events' AND datname = current_database()"
        assert len(sql(url, f"SELECT pg_terminate_backend(pid) {listeners}")) == 2
        due += promise("The last")
        assert [first(), second()] == [{"id": due[-1]}] * 2

    expected = len(due) + len(lessons) + 2
    eventually(lambda: [sent["status"] for sent in deliveries(two, id)] == ["DELIVERED"] * expected)
    assert len(receiver.ids) == len(set(receiver.ids)) == expected
    payloads = [Webhook(secret).verify(request.content, request.headers) for request in receiver.requests]
    assert {payload["data"].get("noteId") for payload in payloads} == {*due, *lessons, None}
