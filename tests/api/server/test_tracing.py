"""OpenTelemetry's spans, and the tokens in `/metrics`."""

import pytest
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import SimpleSpanProcessor
from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter
from prometheus_client.parser import text_string_to_metric_families

from models.plumbing import tracing
from tests.scheduler.conftest import endpoint, llm_server, start_with_llm  # noqa: F401
from tests.scheduler.endpoint import finish, teaches
from tests.support.api import refused

TRACE, PARENT = "4bf92f3577b34da6a3ce929d0e0e4736", "00f067aa0ba902b7"


@pytest.fixture
def spans(monkeypatch):
    """A process can set its provider only once, so the tests replace the tracer."""
    provider, exporter = TracerProvider(), InMemorySpanExporter()
    provider.add_span_processor(SimpleSpanProcessor(exporter))
    monkeypatch.setattr(tracing, "_tracer", provider.get_tracer("test"))
    return exporter.get_finished_spans


@pytest.mark.with_model
def test_an_operation_and_its_stages_join_the_callers_trace_and_hold_no_text(operator, spans):
    ann = operator.scoped("walrus-keeper")
    ann.save("The walrus escaped")
    with refused("NOT_FOUND"):
        ann.erase("walrus")
    ann.headers["traceparent"] = f"00-{TRACE}-{PARENT}-01"
    ann('query Walrus($scope: String) { walrus: search(scope: $scope, query: "walrus") { hits { score } } }')

    saved, failed, *stages, search = spans()
    assert [saved.name, failed.name, search.name] == ["mutation noteSave", "mutation noteErase", "query search"]
    assert failed.attributes["error.type"] == "NOT_FOUND" and not failed.status.is_ok
    assert (search.context.trace_id, search.parent.span_id) == (int(TRACE, 16), int(PARENT, 16))
    assert [stage.name for stage in stages] == [
        f"search.{stage}" for stage in ("corpus", "index", "terms", "meaning", "rank")
    ]
    assert {stage.context.trace_id for stage in stages} == {search.context.trace_id} != {saved.context.trace_id}
    assert not any("walrus" in span.to_json().lower() for span in spans())


def test_a_tool_call_and_a_streamed_answer_also_join_the_callers_trace(agent, spans):
    tool = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": "recall"}}
    for path, body, accept in [
        ("/mcp", tool, "application/json, text/event-stream"),
        ("/graphql", {"query": "{ lessons { id } }"}, "text/event-stream"),
    ]:
        headers = {**agent.headers, "Accept": accept, "traceparent": f"00-{TRACE}-{PARENT}-01"}
        agent.http.post(path, json=body, headers=headers)
    traced = [(span.name, span.context.trace_id) for span in spans()]
    assert traced == [("query notes", int(TRACE, 16)), ("query lessons", int(TRACE, 16))]


def test_a_model_call_is_traced_and_counted_with_its_tokens(llm_server, endpoint, spans):  # noqa: F811
    def tokens():
        text = llm_server.http.get("/metrics", headers=llm_server.operator.headers).text
        [family] = [one for one in text_string_to_metric_families(text) if one.name == "elysium_llm_tokens"]
        return {sample.labels["type"]: sample.value for sample in family.samples}

    before, endpoint.answer = tokens(), teaches()
    llm_server.operator.think()
    finish(llm_server, hours=24)
    [call] = [span for span in spans() if span.name == "chat tutor"]
    assert [call.attributes[f"gen_ai.usage.{kind}_tokens"] for kind in ("input", "output")] == [700, 50]
    assert {kind: count - before.get(kind, 0) for kind, count in tokens().items()} == {"input": 700, "output": 50}
    assert "Thought number" not in call.to_json()
