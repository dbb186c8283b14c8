import json

import pytest
from graphql import get_introspection_query
from websockets.exceptions import ConnectionClosed, InvalidStatus

from api.server.logs import Formatter
from tests.support.api import WAIT, Refused, receive, refused


def test_a_body_that_is_not_a_request_gets_400(server, operator):
    headers = {**operator.headers, "Content-Type": "application/json"}
    for body in [
        b"",
        b"null",
        b'"x"',
        b"[]",
        b'[{"query": "{ viewer { id } }"}]',
        b"{",
        b"{}",
        b"\xff\xfe{",
        b'{"query": 1}',
        b'{"query": "{ viewer { id } }", "variables": []}',
        b'{"query": "{ viewer { id } }", "operationName": {}}',
        b"[" * 100_000,
        b'{"query": ' + b"9" * 5000 + b"}",
    ]:
        response = server.http.post("/graphql", content=body, headers=headers)
        assert (response.status_code, response.json()["errors"][0]["extensions"]) == (400, {"code": "INVALID"}), body[
            :50
        ]
    assert (
        server.http.post("/graphql", data={"query": "{ viewer { id } }"}, headers=operator.headers).status_code == 400
    )


def test_get_serves_queries_and_refuses_mutations(server, operator):
    def get(query):
        return server.http.get("/graphql", params={"query": query}, headers=operator.headers)

    assert get("{ viewer { role } }").json() == {"data": {"viewer": {"role": "OPERATOR"}}}
    assert get('mutation { agentCreate(name: "x") { id } }').status_code == 400


def test_graphqls_own_errors_have_codes_and_name_the_field(operator):
    for document, variables, field, saying in [
        ("{ viewer {", {}, None, "Syntax"),
        ("{ viewer { nmae } }", {}, None, "Did you mean 'name'"),
        ('{ notes(first: "ten") { totalCount } }', {}, "first", "whole number"),
        ('{ notes(filter: {createdAfter: "soon"}) { totalCount } }', {}, "createdAfter", "2026-03-24"),
        ("query($n: Int!) { notes(first: $n) { totalCount } }", {"n": "ten"}, "first", "whole number"),
        ("query($n: Int = 1) { notes(first: $n) { totalCount } }", {"n": None}, "first", "null"),
        ("mutation($n: NoteInput!) { noteSave(note: $n) { outcome } }", {"n": {"kind": "IDEA"}}, "text", "text"),
        ("query A { viewer { id } } query B { viewer { id } }", {}, "operationName", "Name one"),
        ("{ ...A } fragment A on Query { ...A }", {}, None, "itself"),
        (
            'mutation($x: JSON) { noteSave(note: {kind: IDEA, text: "a", metadata: [$x]}) { outcome } }',
            {},
            "metadata",
            "variable",
        ),
        ("subscription { noteChanged { id } }", {}, None, "websocket"),
    ]:
        with refused("INVALID", field, saying):
            operator(document, **variables)


def test_a_fault_is_masked_and_logged_without_its_message(operator, monkeypatch, caplog):
    async def fail(*_):
        raise KeyError("a private " + "word")

    monkeypatch.setattr("models.notes.book.seen_by", fail)
    with pytest.raises(Refused) as error:
        operator.lessons()
    assert error.value.code == "INTERNAL"
    assert "private" not in error.value.message
    logged = Formatter().format(caplog.records[-1])
    assert "KeyError" in logged
    assert "a private word" not in logged


def test_introspection_works(reader):
    assert len(reader(get_introspection_query())["types"]) > 40


def test_the_rate_limit_answers_429_for_one_key_for_a_minute(start, clock):
    operator = start(rate_limit=3).operator
    agent = operator.new_key("AGENT")
    responses = [agent.post("{ viewer { id } }") for _ in range(4)]
    assert [response.status_code for response in responses] == [200, 200, 200, 429]
    assert responses[-1].headers["Retry-After"] == "60"
    with agent.subscribe("{ viewer { id } }") as heard, refused("RATE_LIMITED", saying="ELYSIUM_RATE_LIMIT"):
        heard()
    assert operator.count() == 0
    clock.advance(seconds=60)
    assert agent.count() == 0


def test_only_listed_origins_are_let_in(start):
    server = start(cors_origins="https://app.example.com/, http://localhost:5173")
    for origin, allowed in [("https://app.example.com", True), ("https://other.example.com", False)]:
        asking = {
            "Origin": origin,
            "Access-Control-Request-Method": "POST",
            "Access-Control-Request-Headers": "authorization",
        }
        assert (
            server.http.options("/graphql", headers=asking).headers.get("Access-Control-Allow-Origin") == origin
        ) is allowed
    with server.operator.socket(origin="http://localhost:5173") as socket:
        assert json.loads(socket.recv(WAIT))["type"] == "connection_ack"
    with pytest.raises(InvalidStatus, match="403"), server.operator.socket(origin="https://other.example.com"):
        pass


@pytest.mark.parametrize("protocol", ["graphql-transport-ws", "graphql-ws", "sse"])
def test_queries_and_mutations_run_over_every_stream(agent, protocol):
    with agent.subscribe('mutation { noteSave(note: {kind: IDEA, text: "Sent"}) { outcome } }', protocol) as heard:
        assert (heard(), heard()) == ({"outcome": "ADDED"}, None)
    with agent.subscribe("{ notes { totalCount } }", protocol) as heard:
        assert heard() == {"totalCount": 1}


def test_a_socket_survives_a_bad_query_and_is_closed_for_a_bad_message(operator):
    with operator.socket() as socket:
        socket.recv(WAIT)
        socket.send(json.dumps({"id": "1", "type": "subscribe", "payload": {"query": "subscription {"}}))
        with refused("INVALID", saying="Syntax"):
            receive(socket)
        socket.send(json.dumps({"id": "2", "type": "subscribe", "payload": {"query": "{ viewer { role } }"}}))
        assert receive(socket) == {"role": "OPERATOR"}
    for protocol in ("graphql-transport-ws", "graphql-ws"):
        for message in ("null", "[]", '{"type": "start", "id": [], "payload": {}}', '{"type": "subscribe", "id": "1"}'):
            with operator.socket(protocol) as socket, pytest.raises(ConnectionClosed, match="4400"):
                socket.recv(WAIT)
                socket.send(message)
                socket.recv(WAIT)


@pytest.mark.slow
def test_150_clients_that_hang_up_on_a_mutation_leave_the_service_answering(agent):
    for n in range(150):
        with agent.socket() as socket:
            socket.recv(WAIT)
            query = f'mutation {{ noteSave(note: {{kind: IDEA, text: "Idea {n}"}}) {{ outcome }} }}'
            socket.send(json.dumps({"id": "1", "type": "subscribe", "payload": {"query": query}}))
            for _ in range(n % 4):  # Varies how far the mutation gets.
                socket.ping().wait(WAIT)
    assert agent.save("Still here")["outcome"] == "ADDED"
    assert agent.find("still here") == ["Still here"]
