"""A request that names a scope in its `extensions`, or a websocket that does in its parameters."""

import json

import pytest
from websockets.exceptions import ConnectionClosed

from tests.support.api import WAIT, Api, receive, refused

SAVE = 'mutation($scope: String) { lessonSave(lesson: {text: "Be brief"}, scope: $scope) { note { scope } } }'


def send(api, scope, document, **variables):
    body = {"query": document, "variables": variables, "extensions": {"scope": scope}}
    return api.http.post("/graphql", json=body, headers=api.headers).json()


@pytest.mark.parametrize("scope", [None, "", " ", 8, "a\nb", "x" * 201])
def test_a_bad_scope_is_refused_and_nothing_is_shared(agent, scope):
    [error] = send(agent, scope, SAVE)["errors"]
    assert (error["extensions"]["code"], error["extensions"]["field"], agent.count()) == ("INVALID", "scope", 0)


@pytest.mark.parametrize(
    "document",
    [
        '{ notes(scope: "bob") { totalCount } }',
        'mutation { notesMove(tag: "ann", scope: "ann") }',
        'mutation { apiKeyCreate(name: "wide", role: AGENT, scope: "bob") { secret } }',
        'mutation { reflectionClaim(scope: "bob") { prompt } }',
        "mutation { extractionClaim { prompt } }",
        'mutation { noteShare(id: "1") { id } }',
    ],
)
def test_what_would_leave_the_scope_is_forbidden_even_to_an_operator(operator, document):
    assert send(operator, "ann", document)["errors"][0]["extensions"]["code"] == "FORBIDDEN"


def test_a_large_request_is_confined_too(agent):
    assert send(agent, "ann", SAVE, padding="x" * 200_000)["data"]["lessonSave"]["note"] == {"scope": "ann"}


@pytest.mark.parametrize(("protocol", "start"), [("graphql-transport-ws", "subscribe"), ("graphql-ws", "start")])
def test_a_websocket_takes_its_scope_when_it_connects(agent, protocol, start):
    confined = Api(agent.http, agent.key)
    confined.headers["scope"] = "ann"
    with confined.subscribe(SAVE, protocol) as answer:
        assert answer() == {"note": {"scope": "ann"}}
    with confined.subscribe("subscription { extractionDue { id } }", protocol) as answer, refused("FORBIDDEN"):
        answer()
    with agent.socket(protocol) as socket, pytest.raises(ConnectionClosed, match="connection_init"):
        socket.recv(WAIT)
        socket.send(json.dumps({"id": "1", "type": start, "payload": {"query": SAVE, "extensions": {"scope": "ann"}}}))
        receive(socket)
    assert agent.count() == 0
