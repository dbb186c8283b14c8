"""How the chat client copes with each provider's API and with its faults."""

import json
import re

import pytest
from yarl import URL

from api.server.config import Config
from models.errors import StartupError
from scheduler.llm.chat import proxy_for
from tests.scheduler.endpoint import KEY, LESSON, Response, ask, fails, finish, latest, reflect, says, teaches
from tests.support.api import texts
from tests.support.waiting import eventually

PAGE = b"<!DOCTYPE html><html><body><h1>502 Bad Gateway</h1></body></html>"
HTML = {"Content-Type": "text/html"}
TOO_LARGE = (
    "Request too large for tutor on tokens per min (TPM): Limit 10000, Requested 22000. "
    "The input or output tokens must be reduced."
)


def relayed(status, code, raw):
    """A provider's error as OpenRouter passes it on."""
    return Response({"error": {"message": "Provider returned error", "code": code, "metadata": {"raw": raw}}}, status)


def stops(reason):
    """Gemini sends no message with a reply that it has filtered."""
    return Response({"choices": [{"index": 0, "finish_reason": reason}]})


def limit(request):
    return request.body.get("max_tokens") or request.body.get("max_completion_tokens")


FAULTS = [
    (says(""), "empty"),
    (says(None), "empty"),
    (says(None, "tool_calls", tool_calls=[]), "empty"),
    (says("", reasoning_content="Let me see."), "empty"),
    (says('{"lessons":['), "broken JSON"),
    (says('{"lessons":[', "length"), "cut off"),
    (says("The main thing I learnt is", "length"), "cut off"),
    (says("<think>Perhaps the lesson is"), "reasoning"),
    (says(None, refusal="I cannot help with that."), "refused"),
    (says([{"type": "refusal", "refusal": "No."}]), "refused"),
    (says("Part of an answer", "content_filter"), "refused"),
    (says("Part of an answer", "content_filter: RECITATION"), "refused"),
    (says("Part of an answer", "SAFETY"), "refused"),
    (stops("content_filter: PROHIBITED_CONTENT"), "refused to answer. It said: content_filter: PROHIBITED_CONTENT"),
    (stops("function_call_filter: MALFORMED_FUNCTION_CALL"), "without a reply"),
    (stops("length"), "cut off"),
    (says("Part of an answer", "MAX_TOKENS"), "cut off"),
    (says("Part of an answer", "error"), "failed"),
    (relayed(429, 429, "tutor is rate-limited upstream."), "HTTP 429. It said: tutor is rate-limited upstream."),
    (relayed(200, 503, '{"error": {"message": "Overloaded."}}'), "HTTP 503. It said: Overloaded."),
    (relayed(200, 502, {"error": {"message": "Overloaded."}}), "HTTP 502. It said: Overloaded."),
    (relayed(200, 502, PAGE.decode()), "It said: Provider returned error"),
    (Response({"choices": [{"message": {"content": "Part"}, **relayed(200, 502, "Gone.").body}]}), "It said: Gone."),
    (fails(429, TOO_LARGE), "too large"),
    (Response(PAGE, 200, HTML), "no chat completion"),
    (Response(PAGE, 502, HTML), "HTTP 502"),
    (Response(b""), "no chat completion"),
    (Response(b"\xff\xfe\x00"), "no chat completion"),
    (Response(b"[" * 100_000), "no chat completion"),
    (Response({"choices": []}), "no chat completion"),
    (Response({"choices": [{"message": "Hello"}], "usage": {"prompt_tokens": 2**70}}), "no chat completion"),
    (says("Long. " * 400_000), "more than 2 MiB"),
    (Response(None), "broke"),
    (Response(b'{"choices": [', 200, {"Content-Length": 500}), "broke"),
    (Response(b"not gzip", 200, {"Content-Encoding": "gzip"}), "broke"),
    (Response(b"", 307, {"Location": "/v2/chat/completions"}), "Redirects are not followed"),
    (fails(200, "No provider is free."), "No provider is free."),
    (fails(400, "Bad \x00 \ud83d request " + "x" * 5_000), "HTTP 400"),
    (fails(401), "ELYSIUM_LLM_KEY"),
    (fails(404, "model 'tutor' not found"), "model 'tutor' not found"),
    (fails(400, "This model's maximum context length is 8 tokens."), "does not fit"),
]


@pytest.mark.slow
def test_a_fault_stores_no_lesson_shows_and_is_retried(llm_server, endpoint):
    operator = llm_server.operator
    for number, (response, saying) in enumerate(FAULTS):
        operator.new_agent(f"a{number}").record("Worth keeping")
        endpoint.answer = response
        reflection = reflect(llm_server, f"a{number}")
        assert saying in (reflection["lastError"] or ""), response
        assert (reflection["status"], reflection["lessons"]) == ("PENDING", []), saying
    assert {request.path for request in endpoint.requests} == {"/v1/chat/completions"}

    endpoint.answer = teaches()
    endpoint.requests.clear()
    for _ in range(0, len(FAULTS), llm_server.services.config.wakeups_per_tick):
        finish(llm_server, minutes=1)
    for number in range(len(FAULTS)):
        reflection = latest(llm_server, f"a{number}")
        assert (texts(reflection["lessons"]), reflection["lastError"]) == ([LESSON], None)
    assert all("Worth keeping" in request.prompt for request in endpoint.requests)


def test_a_timeout(start_with_llm, endpoint):
    endpoint.answer = endpoint.slowly(teaches())
    reflection = reflect(start_with_llm(llm_timeout_seconds=0.2))
    assert "timed out" in reflection["lastError"] and reflection["retryAt"]


def test_an_endpoint_that_has_stopped(llm_server, endpoint):
    endpoint.close()
    assert "out of reach" in reflect(llm_server)["lastError"]


def test_tls_to_an_endpoint_without_it(start_with_llm, endpoint):
    reflection = reflect(start_with_llm(llm_url=endpoint.url.replace("http:", "https:")))
    assert "ELYSIUM_LLM_URL" in reflection["lastError"]


def test_structured_output_is_given_up_by_steps_and_the_result_is_remembered(llm_server, endpoint):
    refusal = fails(400, "This kind is not supported with this model.", "response_format")
    endpoint.answer = lambda request: refusal if request.format else teaches()
    assert (reflect(llm_server)["attempts"], reflect(llm_server)["status"]) == (1, "COMPLETED")
    assert [request.format for request in endpoint.requests] == ["json_schema", "json_object", None, None]


@pytest.mark.parametrize(("model", "wasted"), [("claude-haiku-4-5", 0), ("alias", 1)])
def test_anthropic_gets_a_schema_without_the_bounds_that_it_refuses(start_with_llm, endpoint, model, wasted):
    def anthropic(request):
        found = re.search("minimum|maximum|m..Length|maxItems", json.dumps(request.body["response_format"]))
        return fails(400, f"output_format.schema: property '{found[0]}' is not supported") if found else teaches()

    endpoint.answer, server = anthropic, start_with_llm(llm_model=model)
    assert reflect(server)["status"] == reflect(server)["status"] == "COMPLETED"
    assert [request.format for request in endpoint.requests] == ["json_schema"] * (2 + wasted)


def test_an_unexplained_refusal_is_not_remembered(llm_server, endpoint):
    endpoint.answer = lambda request: Response(b"", 422) if request.format == "json_schema" else teaches()
    assert reflect(llm_server)["status"] == reflect(llm_server)["status"] == "COMPLETED"
    assert [request.format for request in endpoint.requests] == ["json_schema", "json_object"] * 2


def test_a_reasoning_model_gets_the_cap_under_its_newer_name(llm_server, endpoint):
    refusal = fails(400, "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.", "max_tokens")
    endpoint.answer = lambda request: refusal if {"max_tokens", "temperature"} & set(request.body) else teaches()
    assert reflect(llm_server)["status"] == reflect(llm_server)["status"] == "COMPLETED"
    assert [request.body.get("max_completion_tokens") for request in endpoint.requests] == [None, 16_384, 16_384]
    assert endpoint.requests[-1].format == "json_schema"


def test_a_cap_that_overfills_the_context_is_dropped(llm_server, endpoint):
    said = "This model's maximum context length is 4096 tokens. You requested 4600 (504 + 4096 in the completion)."
    refusal = Response({"object": "error", "message": said}, 400)
    endpoint.answer = lambda request: refusal if any("tokens" in name for name in request.body) else teaches()
    assert reflect(llm_server)["status"] == "COMPLETED"


@pytest.mark.slow
def test_a_prompt_too_long_for_the_model_is_halved(llm_server, endpoint):
    for number in range(20):
        llm_server.operator.record(f"Thought {number}. " + "word " * 400)
    refusal = fails(400, "request (7000 tokens) exceeds the available context size (2048 tokens), try increasing it")
    endpoint.answer = lambda request: refusal if len(request.prompt) > 7_000 else teaches()
    assert (reflect(llm_server)["attempts"], len(endpoint.requests)) == (1, 3)
    assert endpoint.requests[-1].format == "json_schema"


def test_after_a_reply_that_filled_the_context_the_prompt_is_shorter_and_the_tokens_add_up(llm_server, endpoint):
    llm_server.operator.record("word " * 2_000)
    endpoint.answer = lambda request: says("{", "length") if len(request.prompt) > 8_000 else teaches()
    assert reflect(llm_server)["promptTokens"] == 700
    finish(llm_server, minutes=1)
    reflection = latest(llm_server)
    assert (reflection["status"], reflection["promptTokens"], reflection["completionTokens"]) == (
        "COMPLETED",
        1400,
        100,
    )


@pytest.mark.parametrize("counted_in", ["completion_tokens", "total_tokens", None])
def test_a_reply_that_reaches_the_limit_gets_a_higher_one_and_the_same_prompt(llm_server, endpoint, counted_in):
    def reason_at_length(request):
        reply = says("", "length")
        reply.body["usage"] = {"completion_tokens": 0, counted_in: limit(request)} if counted_in else None
        return reply if limit(request) < 40_000 else teaches()

    llm_server.operator.record("word " * 2_000)
    endpoint.answer = reason_at_length
    reflect(llm_server)
    finish(llm_server, minutes=1)
    finish(llm_server, minutes=4)
    assert latest(llm_server)["status"] == "COMPLETED"
    assert list(map(limit, endpoint.requests)) == [16_384, 32_768, 65_536]
    assert len({request.prompt for request in endpoint.requests}) == 1


def test_a_limit_that_is_too_high_is_lowered_and_nothing_else_is_given_up(llm_server, endpoint):
    for refusal in (
        fails(400, "Invalid max_tokens value, the valid range of max_tokens is [1, 8192]"),
        fails(400, "The maximum context length is 9000 tokens. You requested 600 of input, 16384 in the output."),
        fails(402, "This request requires more credits, or fewer max_tokens. You can only afford 9000."),
        relayed(200, 400, json.dumps(fails(400, "max_tokens is too large: 16384.").body)),
        Response(b"", 400),
    ):
        endpoint.answer = lambda request, refusal=refusal: refusal if limit(request) > 8_192 else teaches()
        assert reflect(llm_server)["status"] == "COMPLETED", refusal
        assert endpoint.requests[-1].format == "json_schema"
        assert endpoint.requests[-1].body["max_tokens"] == (8_192 if refusal.body else 4_096)


@pytest.mark.parametrize(
    "refusal",
    [fails(429, TOO_LARGE), fails(413, TOO_LARGE), relayed(200, 400, '{"error": {"message": "prompt is too long"}}')],
)
def test_a_request_that_is_too_large_is_shortened_in_the_same_attempt(llm_server, endpoint, refusal):
    for number in range(20):
        llm_server.operator.record(f"Thought {number}. " + "word " * 400)
    endpoint.answer = lambda request: refusal if len(request.prompt) / 4 + limit(request) > 10_000 else teaches()
    reflection = reflect(llm_server)
    assert (reflection["status"], reflection["attempts"]) == ("COMPLETED", 1)
    assert len(endpoint.requests[-1].prompt) <= len(endpoint.requests[0].prompt) / 2


def test_an_ordinary_rate_limit_is_waited_out(llm_server, endpoint):
    endpoint.answer = fails(429, "Rate limit reached for tutor on tokens per min (TPM): Limit 30000, Used 29000.")
    assert reflect(llm_server)["retryAt"] and len(endpoint.requests) == 1


def test_content_in_parts_and_no_usage(llm_server, endpoint):
    parts = [{"type": "thinking", "text": "Hm."}, {"type": "text", "text": "Ask "}, {"type": "text", "text": "first."}]
    llm_server.operator.record("Did not ask first")
    endpoint.answer = says(parts)
    del endpoint.answer.body["usage"]
    reflection = reflect(llm_server)
    assert (texts(reflection["lessons"]), reflection["promptTokens"]) == (["Ask first."], None)


@pytest.mark.parametrize(
    ("ending", "path"), [("/", ""), ("/chat/completions", ""), ("?api-version=1", "?api-version=1")]
)
def test_spellings_of_the_url_and_no_key(start_with_llm, endpoint, ending, path):
    reflect(start_with_llm(llm_url=endpoint.url + ending, llm_key=None))
    assert endpoint.requests[0].path == f"/v1/chat/completions{path}"
    assert "Authorization" not in endpoint.requests[0].headers


def test_a_proxy_is_chosen_for_hosted_models_only(monkeypatch):
    monkeypatch.setenv("https_proxy", "http://proxy.invalid:3128")
    monkeypatch.setenv("no_proxy", "inside.invalid")
    assert proxy_for(URL("https://models.invalid/v1")) == "http://proxy.invalid:3128"
    assert proxy_for(URL("https://inside.invalid/v1")) is proxy_for(URL("https://localhost/v1")) is None


@pytest.mark.process
def test_the_key_and_the_prompt_reach_no_log_error_or_field(spawn, endpoint):
    server = spawn(llm_url=endpoint.url, llm_model="tutor", llm_key=KEY, log_level="debug")
    operator = server.operator
    echoes = [
        fails(401, f"Incorrect API key provided: {KEY[:8]}****{KEY[-4:]}."),
        fails(403, f"The key '{KEY}' may not read 'A private thought'"),
        relayed(200, 401, f"Incorrect API key provided: {KEY[:8]}****{KEY[-4:]}."),
        fails(500, "x" * 390 + f" {KEY}"),
        Response(f"Bearer {KEY[:20]}...".encode(), 502),
        teaches(f"The key is {KEY}.", closing=KEY),
    ]
    shown = []
    for number, response in enumerate(echoes):
        endpoint.answer = response
        agent = operator.new_agent(f"a{number}")
        agent.record("A private thought")
        ask(operator, f"a{number}")
        shown.append(eventually(lambda a=agent: (one := a.reflections()[0])["lastError"] or one["lessons"]))
        shown.append(agent.reflections())
        assert "private" not in json.dumps(server.health())
        shown.append(server.health())
    server.stop()
    log = server.log.read_text()
    assert "HTTP 403" in log and "private" not in log
    assert KEY[:8] not in json.dumps(shown) + log


@pytest.mark.parametrize(
    ("given", "named"),
    [
        ({"URL": "http://localhost/v1"}, "MODEL"),
        ({"MODEL": "tutor"}, "URL"),
        ({"URL": "localhost:11434", "MODEL": "tutor"}, "URL"),
        ({"URL": "http://localhost:port/v1", "MODEL": "tutor"}, "URL"),
        ({"URL": "http://me:secret@localhost/v1", "MODEL": "tutor"}, "URL"),
        ({"KEY": "Bearer secret"}, "KEY"),
        ({"CONCURRENCY": "0"}, "CONCURRENCY"),
    ],
)
def test_a_bad_setting_is_named(given, named):
    with pytest.raises(StartupError, match=f"^ELYSIUM_LLM_{named}: [^\n]+$") as error:
        Config.read({f"ELYSIUM_LLM_{name}": value for name, value in given.items()})
    assert "secret" not in str(error.value)
