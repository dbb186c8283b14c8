"""Large bodies and answers."""

import gc
import json
import tracemalloc
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st
from websockets.exceptions import ConnectionClosed
from websockets.sync.client import connect

from api.http import body
from models.agents import keys
from tests.support.api import WAIT, Api, refused

EMPTY_LISTS = [[]] * 300_000
VIEWER = "{ viewer { role } }"
SAVE = "mutation($input: NoteInput!) { noteSave(note: $input) { outcome } }"
ADD = 'mutation($input: MessageInput!) { messagesAdd(conversation: "chat", messages: [$input]) { id } }'
LONG = "word " * 200_000
TEXTS = st.text('"\\,[]{}aé😀')
VALUES = st.recursive(st.none() | st.integers() | TEXTS, lambda inner: st.lists(inner) | st.dictionaries(TEXTS, inner))


def count(value):
    items = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return sum(1 + count(item) for item in items)


def small_only(data):
    assert len(data) <= body.SMALL_BYTES
    return json.loads(data)


@pytest.fixture
def never_decoded(monkeypatch):
    monkeypatch.setattr(body, "json", SimpleNamespace(detect_encoding=json.detect_encoding, loads=small_only))


@pytest.mark.parametrize("accept", ["*/*", "application/graphql-response+json", "text/event-stream"])
def test_a_large_body_with_a_bad_key_gets_the_answer_of_a_small_one(server, accept, never_decoded):
    for key in (None, "wrong"):
        headers = {**Api(server.http, key).headers, "Accept": accept}
        small, large = (server.http.post("/graphql", json={"query": q}, headers=headers) for q in (VIEWER, EMPTY_LISTS))
        assert "UNAUTHENTICATED" in large.text
        assert (large.status_code, large.text) == (small.status_code, small.text)


def test_a_large_message_before_the_key_closes_the_socket(server, never_decoded):
    url = f"{server.url.replace('http', 'ws')}/graphql"
    for protocol in ("graphql-transport-ws", "graphql-ws"):
        with connect(url, subprotocols=[protocol], proxy=None) as socket, pytest.raises(ConnectionClosed, match="4401"):
            socket.send(json.dumps({"type": "connection_init", "payload": {"padding": EMPTY_LISTS}}))
            socket.recv(WAIT)


def test_too_many_values_are_refused_without_being_decoded(agent, never_decoded):
    with refused("INVALID", "variables", "250,000 values"):
        agent(VIEWER, padding=EMPTY_LISTS)
    with agent.subscribe(VIEWER, "sse", padding=EMPTY_LISTS) as heard, refused("INVALID", "variables"):
        heard()
    with agent.subscribe(VIEWER, padding=EMPTY_LISTS) as heard, pytest.raises(ConnectionClosed, match=r"1009.*values"):
        heard()
    response = agent.http.post("/mcp", json={"params": EMPTY_LISTS}, headers=agent.headers)
    assert (response.status_code, response.json()["error"]["data"]) == (413, {"code": "LIMIT_EXCEEDED"})


@pytest.mark.slow
@given(VALUES, st.booleans(), st.sampled_from(["utf-8", "utf-16"]))
def test_values_are_counted_exactly(value, ensure_ascii, charset):
    data, values = json.dumps([value], ensure_ascii=ensure_ascii).encode(charset), count([value])
    assert (body.has_more_values(data, values), body.has_more_values(data, values - 1)) == (False, True)


def test_punctuation_in_text_is_not_counted(agent):
    assert agent(VIEWER, padding='\\",[{' * 300_000) == {"role": "AGENT"}


@pytest.mark.parametrize("charset", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_large_body_is_read_as_a_small_one_is(agent, charset):
    note = {"kind": "IDEA", "text": 'Zoë said "😀" \\ ' * 50 + "twice", "metadata": {"a": [1.5, None, True, -2]}}
    document = "mutation($note: NoteInput!) { noteSave(note: $note) { note { kind text metadata } } }"
    request = {"padding": "€" * body.SMALL_BYTES, "query": document, "variables": {"note": note}}
    content = json.dumps(request, ensure_ascii=False).encode(charset)
    headers = {**agent.headers, "Content-Type": "application/json"}
    assert agent.http.post("/graphql", content=content, headers=headers).json()["data"]["noteSave"]["note"] == note
    for malformed in (content[:-2], content + content, b"\xff" + content, b"[" * 200_000):
        assert agent.http.post("/graphql", content=malformed, headers=headers).status_code == 400


@pytest.mark.parametrize("accept", ["application/json", "text/event-stream"])
@pytest.mark.parametrize(
    ("document", "note"),
    [
        (VIEWER, {"text": LONG}),
        ("{ notes(first: 1000) { totalCount } }", {"text": LONG}),
        (SAVE, {"kind": "IDEA", "text": LONG}),
        (SAVE, {"kind": LONG, "text": "Short"}),
        (SAVE, {"kind": "IDEA", "text": "Short", "metadata": [LONG]}),
        (ADD, {"role": "TOOL", "text": "Short", "payload": [LONG[:500_000]]}),
    ],
    ids=["unused", "too costly", "too long", "of a wrong type", "in metadata", "stored"],
)
def test_a_body_is_freed_without_a_garbage_collection(agent, document, note, accept):
    """Python starts a collection by the number of objects and not their size, so bodies in cycles would pile up."""
    request = {"query": document, "variables": {"input": note}}
    gc.disable()
    tracemalloc.start()
    try:
        agent.http.post("/graphql", json=request, headers={**agent.headers, "Accept": accept})
        agent(VIEWER)
        decoded = tracemalloc.take_snapshot().filter_traces([tracemalloc.Filter(True, json.decoder.__file__)])
    finally:
        tracemalloc.stop()
        gc.enable()
    assert sum(trace.size for trace in decoded.traces) < 100_000


def test_a_request_looks_its_key_up_once_and_a_socket_for_each_operation(operator, agent, monkeypatch):
    lookups, authenticate = [], keys.authenticate
    monkeypatch.setattr(keys, "authenticate", lambda *arguments: lookups.append(1) or authenticate(*arguments))
    agent(VIEWER)
    agent(VIEWER, padding="x" * body.SMALL_BYTES)
    call = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": "read_briefing"}}
    assert not agent.http.post("/mcp", json=call, headers=agent.headers).json()["result"]["isError"]
    assert len(lookups) == 3
    with agent.socket() as socket:
        socket.recv(WAIT)
        for id, expected in (("1", "AGENT"), ("2", "UNAUTHENTICATED")):
            socket.send(json.dumps({"id": id, "type": "subscribe", "payload": {"query": VIEWER}}))
            assert expected in socket.recv(WAIT)
            if id == "1":
                assert "complete" in socket.recv(WAIT)
                operator.revoke(agent)


@pytest.mark.parametrize("path", ["/graphql", "/mcp"])
def test_a_key_that_is_revoked_during_an_upload_is_refused(operator, agent, path):
    def upload():
        yield b" " * 2 * body.SMALL_BYTES
        operator.revoke(agent)
        yield json.dumps({"query": VIEWER}).encode()

    headers = {**agent.headers, "Content-Type": "application/json"}
    assert "UNAUTHENTICATED" in agent.http.post(path, content=upload(), headers=headers).text


def test_an_error_may_quote_half_of_a_surrogate_pair(agent):
    request = json.dumps({"query": SAVE, "variables": {"input": {"kind": "IDEA", "text": "Short", "\ud800": 1}}})
    headers = {**agent.headers, "Content-Type": "application/json"}
    [error] = agent.http.post("/graphql", content=request, headers=headers).json()["errors"]
    assert error["extensions"]["code"] == "INVALID"


@pytest.mark.slow
def test_a_large_answer_arrives_whole(agent):
    text = 'Zoë\n"😀"\u2028' * 880 + "end"
    id = agent.save(text)["id"]
    names = [f"a{n}" for n in range(100)]
    document = "{ " + " ".join(f"{name}: note(id: {id}) {{ text }}" for name in names) + " }"
    assert agent.post(document).json() == {"data": {name: {"text": text} for name in names}}
    for protocol in ("sse", "graphql-transport-ws"):
        with agent.subscribe(document, protocol, padding="x" * body.SMALL_BYTES) as heard:
            assert (heard(), heard()) == ({"text": text}, None)


def test_json_is_refused_for_a_nul_and_not_for_text_that_spells_one(agent):
    spelt = {"path": "C:\\u0000\\\\u0000"}
    assert agent.note(agent.save("A note", metadata=spelt)["id"])["metadata"] == spelt
    for metadata in ({"a\0": 1}, ["\\\0"], "\0"):
        with refused("INVALID", "metadata", "NUL"):
            agent.save("Another", metadata=metadata)
