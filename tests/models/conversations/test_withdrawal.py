from tests.support import extraction

SAID = '{ messages(conversation: "chat") { nodes { createdAt line } } }'


def test_a_message_keeps_its_offset_and_is_dated_on_its_speakers_day(agent, server):
    agent.say({"text": "The plumber comes tomorrow.", "createdAt": "2025-03-05T18:30:00-08:00"})
    agent.say({"text": "Noted.", "createdAt": "2025-03-06T02:31:00Z"})
    local, plain = agent(SAID)["nodes"]
    assert (local["createdAt"], plain["createdAt"]) == ("2025-03-05T18:30:00-08:00", "2025-03-06T02:31:00+00:00")
    assert "2025-03-05" in local["line"] and "2025-03-06" in plain["line"]
    server.clock.advance(minutes=1)
    assert "Wednesday 2025-03-05 18:30" in extraction.claim(agent)["prompt"]
