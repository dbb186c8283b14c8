import json

import pytest
from mcp import MCPError

from models import bounds
from tests.support.api import Api

HELLO = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}
REMEMBER = {"name": "remember", "arguments": {"text": "Sam likes tea"}}


def message(method="tools/list", params=None):
    return json.dumps({"jsonrpc": "2.0", "id": 1, "method": method, "params": params or {}}).encode()


def post(api, body=None, **headers):
    accepting = {"Content-Type": "application/json", "Accept": "application/json, text/event-stream"}
    return api.http.post("/mcp", content=body or message(), headers={**accepting, **api.headers, **headers})


def test_every_request_needs_a_valid_key(server, operator, agent, tools):
    assert tools("read_briefing")
    operator.revoke(agent)
    for api in (Api(server.http, None), Api(server.http, "wrong"), agent):
        for body in (message("initialize", HELLO), message(), message("tools/call", REMEMBER), b"{"):
            response = post(api, body)
            assert (response.status_code, response.headers["WWW-Authenticate"]) == (401, "Bearer")
            assert response.json()["error"]["data"] == {"code": "UNAUTHENTICATED"}
    assert server.http.get("/mcp").status_code == 401
    with pytest.raises(MCPError, match="UNAUTHENTICATED: The key is unknown or revoked"):
        tools("read_briefing")
    assert operator.count() == 0


def test_each_request_counts_once_towards_the_rate_limit(start, clock):
    agent = start(rate_limit=4).operator.new_key("AGENT")
    note = agent.save("Call Sam", "PROMISE")["id"]
    keep = message("tools/call", {"name": "update_note", "arguments": {"id": note, "status": "kept"}})
    assert post(agent).status_code == 200
    assert [post(agent, keep).json()["result"]["isError"] for _ in range(2)] == [False, False]
    clock.advance(seconds=20)
    for response in (post(agent, keep), post(agent), agent.post("{ viewer { id } }")):
        assert (response.status_code, response.headers["Retry-After"]) == (429, "40")
    clock.advance(seconds=40)
    assert post(agent, keep).status_code == 200


def test_a_body_may_take_8_mib(agent):
    body = message("tools/call", REMEMBER).ljust(bounds.REQUEST_BYTES)
    for too_much in (body + b" ", iter([body, b" "])):
        response = post(agent, too_much)
        assert response.status_code == 413 and "8 MiB" in response.json()["error"]["message"]
    assert agent.count() == 0
    assert post(agent, body).json()["result"]["isError"] is False


def test_any_host_is_served_without_a_session(agent):
    response = post(agent, message("initialize", HELLO), Host="memory:8000")
    assert response.json()["result"]["serverInfo"]["name"] == "elysium"
    assert "mcp-session-id" not in response.headers
    assert agent.http.get("/mcp", headers=agent.headers).status_code == 405


@pytest.mark.parametrize(
    ("origins", "statuses"), [(None, [200, 403, 403]), ("https://app.test", [200, 200, 403]), ("*", [200, 200, 200])]
)
def test_origins(start, origins, statuses):
    server = start(cors_origins=origins)
    responses = [post(server.operator, Origin=origin) for origin in (server.url, "https://app.test", "null")]
    assert [response.status_code for response in responses] == statuses
    assert ("access-control-allow-origin" in responses[1].headers) == bool(origins)


@pytest.mark.process
def test_bad_requests_are_refused_and_no_text_or_key_is_logged(spawn):
    server = spawn(log_level="debug")
    text = "a-private-matter"
    for version in ({}, {"MCP-Protocol-Version": "2026-07-28"}):
        for body in (
            f'{{"text": "{text}"'.encode(),
            json.dumps([text]).encode(),
            b"\xff" + text.encode(),
            b"[" * 100_000,
            message("tools/call", {"name": "remember", "arguments": text}),
            message("tools/call", {"name": "remember", "arguments": {"text": text + "\ud83d"}}),
            message("tools/call", {"name": "remember", "arguments": {"text": text, "kind": text}}),
            message("tools/call", {"name": "remember", "arguments": {"text": text, "due_at": text}}),
            message("tools/call", {"name": text}),
        ):
            response = post(server.operator, body, **version)
            assert response.status_code in (200, 400)
            assert "error" in response.json() or response.json()["result"]["isError"]
    saving = message("tools/call", {"name": "remember", "arguments": {"text": text}})
    assert text in post(server.operator, saving, **{"X-Request-ID": "the-save"}).text
    assert server.stop() == 0
    log = server.log.read_text()
    assert "[the-save] noteSave" in log
    assert text not in log and server.operator.key not in log and "ERROR" not in log
