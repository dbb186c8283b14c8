import json
import shlex

import pytest

from tests.support.extraction import ABANDON, claim, note, reply


@pytest.mark.slow
def test_an_operator_steers_extraction(operator, clock):
    first, *_ = operator.say(*(f"Line {n}" for n in range(20)))
    assert "off; messages: 20 waiting, 0 held" in operator.command("extraction", "off")
    assert "by the agent; messages: 0 waiting, 20 held" in operator.command("extraction", "on")
    assert "no longer held: 20" in operator.command("extraction", "backfill", "--yes")
    for _ in range(3):
        operator(ABANDON, claim=claim(operator)["id"])
        clock.advance(minutes=4)
    assert "chat, 20 messages: No answer" in operator.command("extraction", "status")
    assert "20 set aside" in operator.command("status")
    assert json.loads(operator.command("extraction", "retry", "--json")) == {"batches": 1}
    model = f"grep -q 'Line 19' && echo {shlex.quote(reply(note('Ann counts lines.', first)))}"
    assert ": Ann counts lines." in operator.command("extraction", "run", "--with", model)
