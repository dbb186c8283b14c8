"""Large bodies and answers."""

import gc
import json
import weakref

import pytest
from hypothesis import given
from hypothesis import strategies as st
from websockets.exceptions import ConnectionClosed
from websockets.sync.client import connect

from api.http import body, encoding
from models.agents import keys
from tests.support.api import WAIT, Api, refused

EMPTY_LISTS = [[]] * 300_000
VIEWER = "{ viewer { role } }"
TEXTS = st.text('"\\,[]{}aé😀')
VALUES = st.recursive(st.none() | st.integers() | TEXTS, lambda inner: st.lists(inner) | st.dictionaries(TEXTS, inner))


def count(value):
    items = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return sum(1 + count(item) for item in items)


@pytest.fixture
def never_decoded(monkeypatch):
    monkeypatch.delattr("json.scanner.py_make_scanner")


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
@given(VALUES, st.booleans(), st.integers(1, 9))
def test_values_are_counted_wherever_a_piece_ends(value, ensure_ascii, piece):
    data, values = json.dumps(value, ensure_ascii=ensure_ascii).encode(), count(value)
    assert not body.has_more_values(data, values)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(body, "SMALL_BYTES", piece)
        assert body.has_more_values(data, values - 1)
        # An empty list or object that is split between two pieces counts once more.
        assert not body.has_more_values(data, values + data.count(b"[]") + data.count(b"{}"))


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


def test_a_large_body_frees_young_cycles_at_once_and_old_ones_after_many_bodies(agent, monkeypatch):
    class Cycle:
        def __init__(self):
            self.itself = self

    monkeypatch.setattr(body, "FULL_COLLECTION_BYTES", 3 * body.SMALL_BYTES)
    gc.disable()
    try:
        old = Cycle()
        gc.collect()
        old, young, alive = weakref.ref(old), weakref.ref(Cycle()), []
        for _ in range(3):
            agent(VIEWER, padding="x" * body.SMALL_BYTES)
            alive.append((bool(young()), bool(old())))
    finally:
        gc.enable()
    assert alive == [(False, True), (False, True), (False, False)]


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


def test_a_large_answer_is_sent_in_pieces_and_arrives_whole(agent):
    text = 'Zoë\n"😀" ' * 900 + "end"
    id = agent.save(text)["id"]
    names = [f"a{n}" for n in range(3 * encoding.PIECE_CHARACTERS // len(text))]
    document = "{ " + " ".join(f"{name}: note(id: {id}) {{ text }}" for name in names) + " }"
    expected = json.dumps({"data": {name: {"text": text} for name in names}}, separators=(",", ":"))
    response = agent.post(document)
    assert (response.headers["Transfer-Encoding"], response.text) == ("chunked", expected)
    assert "Content-Length" in agent.post(VIEWER).headers
    for protocol in ("sse", "graphql-transport-ws"):
        with agent.subscribe(document, protocol, padding="x" * body.SMALL_BYTES) as heard:
            assert (heard(), heard()) == ({"text": text}, None)
