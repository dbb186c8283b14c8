import json
import pickle
import socket

import pytest

import elysium_client as elysium
from elysium_client import _async_transport, _transport
from elysium_client.errors import error_from
from models.errors import Code


@pytest.fixture
def waits(monkeypatch, clock):
    """The client's waits, which here pass on the server's clock."""
    waits = []

    async def sleep(wire, seconds):
        waits.append(seconds)
        clock.advance(seconds=seconds)

    monkeypatch.setattr(_transport.SyncTransport, "sleep", sleep)
    monkeypatch.setattr(_async_transport.AsyncTransport, "sleep", sleep)
    return waits


@pytest.fixture
def nowhere():
    """The address of a port that is held, and refuses connections."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{held.getsockname()[1]}"


def test_each_code_has_its_class():
    for code in Code:
        error = error_from({"message": "Why", "extensions": {"code": code.value, "field": "text"}})
        assert type(error) is getattr(elysium, code.title().replace("_", "") + "Error")
        copy = pickle.loads(pickle.dumps(error))
        assert (copy.code, copy.field, copy.message, str(copy)) == (code, "text", "Why", "Why")
    later = error_from({"message": "Why", "extensions": {"code": "NEW"}})
    assert (type(later), later.code) == (elysium.ElysiumError, "NEW")


def test_refusals_are_raised_at_once_with_their_field(memory, relay):
    attempts = [
        (elysium.InvalidError, "importance", lambda: memory.remember("x", importance=9)),
        (elysium.InvalidError, "text", lambda: memory.remember("half \ud83d")),
        (elysium.InvalidError, "kind", lambda: memory.remember("x", "GOSSIP")),
        (elysium.NotFoundError, "id", lambda: memory.reinforce("999")),
        (elysium.NotFoundError, "reflection", lambda: list(memory.studied("999"))),
        (elysium.ForbiddenError, None, lambda: memory.set_limit("spend", 1)),
    ]
    for kind, field, attempt in attempts:
        with pytest.raises(kind) as caught:
            attempt()
        assert caught.value.field == field
    assert len(relay.requests) == len(attempts)
    with pytest.raises(elysium.InvalidError, match="JSON"):
        memory.remember("x", metadata={"set": {1}})
    with pytest.raises(elysium.InvalidError) as caught:
        memory.remember_all([elysium.NoteInput("fine"), elysium.NoteInput(" ")])
    assert caught.value.extensions["index"] == 1


def test_a_request_that_is_too_large_is_told_so(server, agent, connect):
    with pytest.raises(elysium.LimitExceededError, match="8 MiB"):
        connect(server.url, agent.key).remember("x" * 9_000_000)


@pytest.mark.parametrize(
    "url", ["localhost:8000", "ftp://127.0.0.1", "http://", "http://127.0.0.1:99999", "http://[::"]
)
def test_a_bad_address_is_named(url):
    with pytest.raises(elysium.InvalidError, match="url"):
        elysium.Client(url, "key")


@pytest.mark.parametrize("key", [None, " ", "a\r\nX-Other: b", "clé"])
def test_a_missing_or_unsendable_key_is_named(key, nowhere):
    with pytest.raises(elysium.UnauthenticatedError, match="key"):
        elysium.Client(nowhere, key)


def test_a_write_whose_answer_is_lost_happens_once(memory, relay, agent):
    lesson = agent.save("A lesson", "LESSON")["id"]
    writes = {
        "noteSave": lambda: memory.remember("It rained", "OUTCOME"),
        "notesSave": lambda: memory.remember_all([elysium.NoteInput("It snowed", "OUTCOME")]),
        "lessonSave": lambda: memory.learn("Take a coat"),
        "lessonRate": lambda: memory.rate(lesson, helpful=True),
        "thoughtOpen": lambda: memory.think("Weather?"),
        "experienceRecord": lambda: memory.record("Went out"),
    }
    results = {}
    for field, write in writes.items():
        relay.lose = [field, field]
        results[field] = write()
        assert len(relay.sent(field)) == 3
    assert results["lessonSave"].outcome == "ADDED"
    assert (agent.count(kinds=["OUTCOME"]), agent.note(lesson)["helpful"], len(list(memory.experience()))) == (2, 1, 2)
    # Two calls are two writes, unless the caller gives both one key.
    for key in (None, "mine", "mine"):
        memory.remember("It rained", "OUTCOME", idempotency_key=key)
    assert agent.count(kinds=["OUTCOME"]) == 4


def test_what_is_unsafe_is_not_sent_again(admin, relay, operator):
    note = operator.save("A note")["id"]
    raw = 'mutation { noteSave(note: {kind: OUTCOME, text: "Once"}) { outcome } }'
    unsafe = {
        "apiKeyCreate": lambda: admin.create_key("one"),
        "agentCreate": lambda: admin.create_agent("ann"),
        "limitSet": lambda: admin.set_limit("spend", 1),
        "noteUpdate": lambda: admin.update(note, importance=1),
        "noteSave": lambda: admin.execute(raw),
    }
    for field, write in unsafe.items():
        relay.lose = [field]
        with pytest.raises(elysium.UnreachableError):
            write()
        assert len(relay.sent(field)) == 1
    relay.lose = ["note"]
    assert admin.execute("query($id: ID!) { note(id: $id) { text } }", {"id": note}, retry=True) == {
        "note": {"text": "A note"}
    }


def test_the_answers_of_a_proxy(admin, relay, waits, nowhere):
    relay.reply(502, "<html>Bad gateway</html>")
    relay.reply(503, "[]", Retry_After=7)
    relay.reply(200, json.dumps({"errors": [{"message": "Down", "extensions": {"code": "UNAVAILABLE"}}]}))
    assert admin.viewer().role == "OPERATOR"
    assert waits[1] == 7
    relay.reply(429, Retry_After=3600)
    with pytest.raises(elysium.RateLimitedError) as caught:
        admin.viewer()
    assert caught.value.extensions["retryAfter"] == 3600
    relay.reply(308, Location=nowhere)
    with pytest.raises(elysium.UnreachableError, match=f"redirect to {nowhere}"):
        admin.create_agent("ann")


def test_the_rate_limit_is_waited_out_even_for_an_unsafe_write(start, connect, waits):
    server = start(rate_limit=2)
    admin = connect(server.url, server.operator.key)
    assert [admin.create_agent(name).name for name in "abc"] == ["a", "b", "c"]
    assert waits == [60]


def test_a_server_that_is_not_there_is_tried_with_growing_delays(connect, waits, nowhere):
    with pytest.raises(elysium.UnreachableError, match=nowhere) as caught:
        connect(nowhere, "key", retries=4).create_agent("ann")
    assert caught.value.code == "UNAVAILABLE"
    assert len(waits) == 4
    assert waits == sorted(waits)


def test_a_server_that_never_answers_times_out(connect):
    with socket.create_server(("127.0.0.1", 0)) as silent, pytest.raises(elysium.UnreachableError):
        connect(f"http://127.0.0.1:{silent.getsockname()[1]}", "key", timeout=0.05, retries=1).viewer()


def test_a_local_server_is_not_reached_through_a_proxy(server, agent, connect, monkeypatch, nowhere):
    lesson = agent.save("Direct", "LESSON")
    for name in ("http_proxy", "https_proxy", "all_proxy", "no_proxy"):
        monkeypatch.setenv(name, "" if name == "no_proxy" else nowhere)
        monkeypatch.delenv(name.upper(), raising=False)
    memory = connect(server.url, agent.key)
    assert next(memory.watch_lessons("0")) == memory.note(lesson["id"])
