from contextlib import closing

import pytest

from elysium_cli.connection import EXIT_CODES
from tests.webhooks.receiver import Receiver, deliver


def test_a_webhook_is_made_inspected_and_removed(server, elysium, operator):
    operator.new_agent("ann")
    with closing(Receiver()) as receiver:
        made = elysium("webhooks", "create", receiver.url, "--event", "Lesson.Added", "--agent", "ann")
        assert made.stdout.startswith("whsec_") and "for ann, which is sent lesson.added." in made.stderr
        assert len(elysium.json("webhooks", "create", receiver.url)["webhook"]["events"]) == 4
        lesson = operator.save("Mind the gap", "LESSON", agent="ann")
        deliver(server)
        [webhook] = elysium.json("webhooks", "--agent", "ann")
        assert "is not public" in elysium("webhooks", "test", webhook["id"], code=1).stderr
        assert receiver.requests == []

    listed = elysium("webhooks", "--agent", "ann").stdout
    assert receiver.url in listed and "is not public" in listed and "whsec_" not in listed
    row = elysium("webhooks", "deliveries", webhook["id"]).stdout.splitlines()[1]
    assert row.split()[2:6] == ["lesson.added", lesson["id"], "pending", "1"] and "is not public" in row

    assert "--yes" in elysium("webhooks", "remove", webhook["id"], code=2).stderr
    elysium("webhooks", "remove", webhook["id"], "--yes")
    assert elysium("webhooks", "--agent", "ann").stderr == "No webhooks.\n"
    assert "no such webhook" in elysium("webhooks", "deliveries", webhook["id"], code=EXIT_CODES["NOT_FOUND"]).stderr


@pytest.mark.process
def test_promises_are_watched(operator, launch, clock):
    operator.scoped("ann").save("Call Ann", "PROMISE", dueAt=clock.ago(days=2))
    line = launch("promises", "--watch", "--all-scopes").stdout.readline()
    assert "overdue  default  ann" in line and line.endswith("Call Ann\n")
