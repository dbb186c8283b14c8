import json
import subprocess
from pathlib import Path

import pytest

from tests.support.api import WAIT, Api

JSON, GRAPHQL_RESPONSE, STREAM = "application/json", "application/graphql-response+json", "text/event-stream"
SAVE = 'mutation { noteSave(note: {kind: LESSON, text: "Ask first"}) { outcome } }'


def post(api, accept, document, **variables):
    body = {"query": document, "variables": variables}
    return api.http.post("/graphql", json=body, headers={**api.headers, "Accept": accept})


def run(script, server, api):
    command = ["node", Path(__file__).with_name(script), f"{server.url}/graphql", api.key]
    return json.loads(subprocess.check_output(command, timeout=WAIT))


@pytest.mark.node
def test_urql_runs_every_kind_of_operation(node_modules, server, agent):
    first = {"text": "Ask Zoë first"}
    assert run("urql.mjs", server, agent) == {
        "mutation": {"noteSave": {"outcome": "ADDED"}},
        "get": {"lessons": [first]},
        "post": {"lessons": [first]},
        "misspelt": [400, "INVALID"],
        "blank": [200, "INVALID"],
        "badKey": [401, "UNAUTHENTICATED"],
        "badKeySubscription": [200, "UNAUTHENTICATED"],
        "replayed": {"lessonAdded": first},
        "live": {"lessonAdded": {"text": "Count the stock twice"}},
    }


@pytest.mark.node
def test_the_graphql_over_http_audit_finds_nothing(node_modules, server, agent):
    results = run("audit.mjs", server, agent)
    assert len(results) >= 60
    assert [result for result in results if result["status"] != "ok"] == []


def test_accept_chooses_the_format_of_a_query(agent):
    for accept, expected in {
        "": JSON,
        "*/*": JSON,
        "text/plain;q=nonsense": JSON,
        f"{STREAM}, {JSON}": JSON,
        f"{GRAPHQL_RESPONSE};q=0.5, {JSON}": JSON,
        f"{GRAPHQL_RESPONSE}; q=0, */*": JSON,
        f"{JSON};q=0.9, Application/GraphQL-Response+JSON; charset=utf-8": GRAPHQL_RESPONSE,
        f"{GRAPHQL_RESPONSE}, {JSON}, {STREAM}": GRAPHQL_RESPONSE,
        STREAM: STREAM,
        f"{STREAM}, */*": STREAM,
    }.items():
        assert post(agent, accept, "{ __typename }").headers["Content-Type"] == expected, accept


def test_events_end_with_lf(agent):
    expected = 'event: next\ndata: {"data":{"__typename":"Query"}}\n\nevent: complete\ndata: \n\n'
    assert post(agent, STREAM, "{ __typename }").text == expected


def test_a_subscription_streams_to_a_client_that_also_takes_json_and_counts_once(start):
    agent = start(rate_limit=2).operator.new_key("AGENT")
    agent(SAVE)
    query = {"query": 'subscription { lessonAdded(after: "0") { text } }'}
    with agent.http.stream(
        "GET", "/graphql", params=query, headers={**agent.headers, "Accept": f"{JSON}, {STREAM}"}
    ) as r:
        lines = r.iter_lines()
        assert [next(lines), next(lines)] == ["event: next", 'data: {"data":{"lessonAdded":{"text":"Ask first"}}}']
    limited = post(agent, GRAPHQL_RESPONSE, "{ __typename }")
    assert (limited.status_code, limited.headers["Retry-After"]) == (429, "60")


def test_only_the_newer_media_type_gives_a_refusal_a_status_of_its_own(server, agent, reader):
    for api, document, code, status in [
        (Api(server.http, None), "{ __typename }", "UNAUTHENTICATED", 401),
        (reader, SAVE, "FORBIDDEN", 403),
        (agent, "{", "INVALID", 400),
        (agent, "query($id: ID!) { note(id: $id) { id } }", "INVALID", 400),
        (agent, "subscription { noteChanged { id } }", "INVALID", 400),
        (agent, '{ lessons(agent: "nobody") { id } }', "NOT_FOUND", 200),
    ]:
        plain, newer = post(api, JSON, document), post(api, GRAPHQL_RESPONSE, document)
        errors = plain.json()["errors"]
        assert errors[0]["extensions"]["code"] == code
        assert (plain.status_code, plain.json()) == (200, {"data": None, "errors": errors})
        assert (newer.status_code, newer.json()) == (status, plain.json() if status == 200 else {"errors": errors})


def test_get_stores_nothing_in_any_format(agent):
    for accept, status in {JSON: 400, GRAPHQL_RESPONSE: 405, STREAM: 200, f"{JSON}, {STREAM}": 400}.items():
        response = agent.http.get("/graphql", params={"query": SAVE}, headers={**agent.headers, "Accept": accept})
        assert (response.status_code, "INVALID" in response.text) == (status, True)
    assert agent.count() == 0
