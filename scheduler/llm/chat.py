"""Calls to an OpenAI-compatible `/chat/completions`."""

import json
import re
import urllib.request
from collections import Counter
from contextlib import suppress
from datetime import timedelta
from functools import partial
from typing import Any

import aiohttp
from opentelemetry.trace import Span, SpanKind
from prometheus_client import Counter as Metric
from yarl import URL

from models import bounds
from models.db.store import Clock
from models.plumbing import tracing
from scheduler import retry_after
from scheduler.llm.config import LlmConfig
from scheduler.llm.failures import CONTEXT_FULL, CUT_OFF, EMPTY, REFUSED, Failure, TooLong

PATH = "/chat/completions"
# An attempt limits the time as a whole.
TIMEOUT = aiohttp.ClientTimeout(total=None, connect=30)
MAX_BYTES = 2 * 2**20
MAX_DETAIL_CHARACTERS = 400
# Any fragment of the key this long is redacted too, since some endpoints echo the start of a key.
KEY_FRAGMENT_LENGTH = 12
# A shorter key is a placeholder such as "ollama", which a lesson may well mention.
MIN_SECRET_LENGTH = 8
# Nearly every endpoint allows a reply this long. A higher limit that is refused is lowered, but not below this.
SAFE_REPLY_TOKENS = 4_096

# Fallbacks, from the preferred option to the one that every endpoint accepts. No temperature is sent, because reasoning
# models reject it.
FORMATS: tuple[str | None, ...] = ("json_schema", "json_object", None)
TOKEN_LIMIT_FIELDS: tuple[str | None, ...] = ("max_tokens", "max_completion_tokens", None)

_FORMAT_ERROR = re.compile(r"response.?format|json.?(?:schema|object|mode)|structured.output|grammar", re.I)
# These keep a small model from rambling. Anthropic refuses them, as it does `minimum` and `maximum`.
_BOUNDS = ("minLength", "maxItems")
# A tokenizer makes at least about one token of each of these.
_PIECE = re.compile(r"[\u2e80-\ud7ff]{1,3}|[^\w\s]?[^\W\d_]{1,16}|\d{1,3}|[^\w\s]+")
# A prompt that Ollama has cut has at least this many tokens, which is half of its smallest context.
SHORTEST_CUT = 1_024
_TOKEN_LIMIT_ERROR = re.compile(
    r"max_(?:completion_|new_|output_)?tokens|in the (?:completion|output)|output tokens", re.I
)
# An error that quotes a count objects to the limit's value, and any other to its name.
_TOKEN_COUNT = re.compile(r"\b\d{4,7}\b")
_CONTEXT_ERROR = re.compile(
    r"context.(?:length|size|window)|(?:prompt|input) is too long|too many tokens"
    r"|maximum (?:model length|number of tokens)",
    re.I,
)
# Unlike other rate limits, this one does not pass: the request alone exceeds the account's tokens a minute.
_TOO_LARGE_ERROR = re.compile(r"request too large", re.I)
# Values of `finish_reason`. Gemini appends its own reason to `content_filter`, and gateways pass such reasons on bare.
_FILTERED = re.compile(r"content_filter|safety|recitation|blocklist|prohibited_content|spii|sensitive|refusal", re.I)
_OUT_OF_TOKENS = ("length", "max_tokens", "model_length", "model_context_window_exceeded")
_ADVICE = {
    401: " Check ELYSIUM_LLM_KEY.",
    403: " Check ELYSIUM_LLM_KEY.",
    404: " Check ELYSIUM_LLM_MODEL, and ELYSIUM_LLM_URL, which usually ends in /v1.",
    **dict.fromkeys(range(300, 400), " Redirects are not followed: set ELYSIUM_LLM_URL to the final address."),
}
# The status, the body, and how long the endpoint asks to be left alone.
_Response = tuple[int, object, timedelta]
# Tokens as the endpoint counts them: "prompt", "completion" and "total". What it does not count is missing.
Usage = Counter[str]
TOKENS = Metric("elysium_llm_tokens", "The model's tokens, by type: input or output", ["type"], registry=None)


class Chat:
    def __init__(self, config: LlmConfig, clock: Clock) -> None:
        base = URL(config.llm_url or "")
        url = base.with_path(base.path.rstrip("/").removesuffix(PATH) + PATH, keep_query=True)
        self.model = config.llm_model or ""
        self._now = clock
        self._key = config.llm_key.get_secret_value() if config.llm_key else ""
        headers = {"Authorization": f"Bearer {self._key}"} if self._key else {}
        # Each call has a connection of its own, since one that was kept between calls may be dead by the next.
        self._request = partial(aiohttp.request, "POST", url, headers=headers, proxy=proxy_for(base), timeout=TIMEOUT)
        # The options that the endpoint has not refused yet. The first of each is sent.
        self._formats, self._limit_fields = FORMATS, TOKEN_LIMIT_FIELDS
        self._takes_bounds = "claude" not in self.model.lower()

    async def ask(self, prompt: str, json_schema: dict[str, Any], max_tokens: int, usage: Usage) -> str:
        """The text of the model's reply. If the endpoint rejects a request option, the next fallback is tried."""
        formats, fields, remember = self._formats, self._limit_fields, True
        while True:
            schema = json_schema if (is_bounded := self._takes_bounds) else _without_bounds(json_schema)
            with tracing.span(f"chat {self.model}", SpanKind.CLIENT) as span:
                status, body, wait = await self._post(prompt, schema, formats[0], fields[0], max_tokens)
                self._observe(span, status, body)
            limited = bool(fields[0])
            if status == 200:
                usage.update(tokens := _usage(body))
                # A gateway sends its status before its provider answers, so an error can come inside a success.
                failed = next((part for part in (body, _get(body, "choices", 0)) if _get(part, "error")), None)
                if failed is None:
                    if remember:
                        self._formats, self._limit_fields = formats, fields
                    if _was_cut(prompt, tokens["prompt"]):
                        raise TooLong("The endpoint cut the prompt short. Raise its context (OLLAMA_CONTEXT_LENGTH).")
                    return self._content(body, max_tokens if limited else None)
                body, code = failed, _get(failed, "error", "code")
                status = code if isinstance(code, int) and 400 <= code < 600 else status
            detail = _error_detail(body)
            malformed = status in (400, 422)
            too_long = status in (200, 400, 422, 500) and bool(_CONTEXT_ERROR.search(detail))
            about_limit = limited and bool(_TOKEN_LIMIT_ERROR.search(detail))
            can_lower = limited and max_tokens > SAFE_REPLY_TOKENS
            # With 402, the account's credit does not cover a reply of that length.
            if (malformed or status == 402) and about_limit and can_lower and _TOKEN_COUNT.search(detail):
                max_tokens = lowered(max_tokens)
            elif malformed and about_limit:
                fields, remember = fields[1:], remember and not too_long
            elif status in (413, 429) and _TOO_LARGE_ERROR.search(detail):
                message = "The request is too large for the endpoint, even when shortened. Check its rate limit."
                raise TooLong(message, self._redact(detail), wait)
            elif too_long or status == 413:
                message = "The prompt does not fit the model's context, even when shortened. Give it a longer context."
                raise TooLong(message, self._redact(detail))
            elif is_bounded and malformed and any(keyword in detail for keyword in _BOUNDS):
                self._takes_bounds = False
            elif formats[0] and status not in (401, 429) and _FORMAT_ERROR.search(detail):
                formats = formats[1:]
            elif formats[0] and malformed:
                # The cause is a guess, so it is not remembered, and the next call tries structured output again.
                formats, remember = formats[1:], False
            elif malformed and can_lower:
                formats, fields, max_tokens = self._formats, self._limit_fields, SAFE_REPLY_TOKENS
            else:
                what = "an error" if status == 200 else f"HTTP {status}"
                message = f"The model's endpoint answered with {what}.{_ADVICE.get(status, '')}"
                # A 401 response often quotes both ends of the key, so its detail is dropped.
                raise Failure(message, "" if status == 401 else self._redact(detail), wait)

    def _observe(self, span: Span, status: int, body: object) -> None:
        """Record a call in the trace and the metrics, by the names of OpenTelemetry's conventions for generative AI."""
        span.set_attributes({"gen_ai.operation.name": "chat", "gen_ai.request.model": self.model})
        if status != 200:
            tracing.fail(span, str(status))
        for kind, name in (("input", "prompt"), ("output", "completion")):
            if tokens := _usage(body)[name]:
                TOKENS.labels(kind).inc(tokens)
                span.set_attribute(f"gen_ai.usage.{kind}_tokens", tokens)

    async def _post(self, prompt: str, schema: object, format: str | None, field: str | None, limit: int) -> _Response:
        # One user message: some chat templates have no system role.
        request: dict[str, Any] = {"model": self.model, "messages": [{"role": "user", "content": prompt}]}
        if format:
            request["response_format"] = {"type": format} | ({format: schema} if format == "json_schema" else {})
        if field:
            request[field] = limit
        raw = bytearray()
        # aiohttp's messages are not passed on, because they can include the URL, which can contain a key.
        try:
            async with self._request(json=request, allow_redirects=False) as response:
                async for chunk in response.content.iter_any():
                    raw += chunk
                    if len(raw) > MAX_BYTES:
                        raise Failure(f"The model's endpoint sent more than {MAX_BYTES // 2**20} MiB.")
        except aiohttp.ClientSSLError:
            raise Failure("TLS with the model's endpoint failed. Check ELYSIUM_LLM_URL and its certificate.") from None
        except (aiohttp.ClientConnectorError, aiohttp.ConnectionTimeoutError):
            raise Failure("The model's endpoint is out of reach. Check ELYSIUM_LLM_URL, and that it runs.") from None
        except (aiohttp.ClientError, aiohttp.http.HttpProcessingError) as error:
            raise Failure(f"The connection to the model's endpoint broke ({type(error).__name__}).") from None
        try:
            body = json.loads(raw)
        except (ValueError, RecursionError):
            body = raw.decode(errors="replace")  # Some servers give an error as plain text.
        return response.status, body, retry_after.delay(response.headers, self._now())

    def _content(self, body: object, max_tokens: int | None) -> str:
        choice = _get(body, "choices", 0)
        message, reason = _get(choice, "message"), _get(choice, "finish_reason")
        reason = reason if isinstance(reason, str) else ""
        if reason.lower() in _OUT_OF_TOKENS:
            raise Failure(CUT_OFF if max_tokens and _may_have_reached(body, max_tokens) else CONTEXT_FULL)
        if _FILTERED.match(reason):
            raise Failure(REFUSED, self._redact(reason))
        if reason.lower() == "error":
            raise Failure("The model failed in the middle of its reply.")
        if reason and message is None:
            raise Failure("The model stopped without a reply.", self._redact(reason))
        if not isinstance(message, dict):
            raise Failure("The answer was no chat completion. Check ELYSIUM_LLM_URL, which usually ends in /v1.")
        content = message.get("content")
        parts = content if isinstance(content, list) else [content]
        if any(_get(part, "refusal") for part in (message, *parts)):
            raise Failure(REFUSED)
        texts = (_get(part, "text") if _get(part, "type") in ("text", "output_text") else part for part in parts)
        text = "".join(text for text in texts if isinstance(text, str))
        if not text.strip():
            raise Failure(EMPTY)
        return text.replace(self._key, "[key]") if len(self._key) >= MIN_SECRET_LENGTH else text

    def _redact(self, detail: str) -> str:
        """One short line without the key."""
        words = bounds.made_storable(detail).split()[:MAX_DETAIL_CHARACTERS]
        key = self._key
        if len(key) >= MIN_SECRET_LENGTH:
            pieces = {key[at : at + KEY_FRAGMENT_LENGTH] for at in range(max(len(key) - KEY_FRAGMENT_LENGTH, 0) + 1)}
            words = ["[key]" if any(piece in word for piece in pieces) else word for word in words]
        elif key:
            words = [re.sub(rf"(?<!\w){re.escape(key)}(?!\w)", "[key]", word) for word in words]
        return " ".join(words)[:MAX_DETAIL_CHARACTERS]


def lowered(max_tokens: int) -> int:
    return min(max_tokens, max(max_tokens // 2, SAFE_REPLY_TOKENS))


def _was_cut(prompt: str, tokens: int) -> bool:
    """Whether the model read less than the whole prompt. Ollama answers as usual then, and counts only what it kept.

    That is its context, or half of it and two tokens more, so a count of that form is believed less readily.
    """
    fills_context = any(count.bit_count() == 1 for count in (tokens, tokens - 2))
    return SHORTEST_CUT <= tokens < len(_PIECE.findall(prompt)) * (1.2 if fills_context else 0.65)


def _without_bounds(part: object) -> object:
    if not isinstance(part, dict):
        return part
    return {keyword: _without_bounds(value) for keyword, value in part.items() if keyword not in _BOUNDS}


def _get(value: object, *path: str | int) -> object:
    """The value at `path` in JSON of unknown shape, or None."""
    for step in path:
        if isinstance(step, str):
            value = value.get(step) if isinstance(value, dict) else None
        else:
            value = value[step] if isinstance(value, list) and len(value) > step else None
    return value


def _error_detail(body: object) -> str:
    """The error message. OpenRouter's own says little, and its provider's is in `raw`, as JSON or as plain text."""
    raw = _get(body, "error", "metadata", "raw")
    if isinstance(raw, str):
        with suppress(ValueError, RecursionError):
            raw = json.loads(raw)
    return _error_message(raw) or _error_message(body)


def _error_message(body: object) -> str:
    """The message, from wherever this kind of server puts it. It is empty for an HTML page."""
    if isinstance(body, list):
        body = _get(body, 0)
    places = [("error", "message"), ("error",), ("message",), ("detail",), ("detail", 0, "msg"), ()]
    detail = next((text for place in places if isinstance(text := _get(body, *place), str)), "")
    about = _get(body, "error", "param") or _get(body, "detail", 0, "loc", 1)
    if isinstance(about, str) and about not in detail:
        detail = f"{about}: {detail}"
    return "" if detail.lstrip().startswith("<") else detail[: 10 * MAX_DETAIL_CHARACTERS]


def _usage(body: object) -> Usage:
    given = {name: _get(body, "usage", f"{name}_tokens") for name in ("prompt", "completion", "total")}
    # The counts of all a job's calls must fit a 32-bit column together.
    return Usage({name: count for name, count in given.items() if type(count) is int and 0 <= count < 2**25})


def _may_have_reached(body: object, max_tokens: int) -> bool:
    """False if the reply stopped well short of the limit. Gemini counts reasoning only in the total."""
    tokens = _usage(body)
    return not 0 < max(tokens["completion"], tokens["total"] - tokens["prompt"]) < 0.9 * max_tokens


def proxy_for(url: URL) -> str | None:
    """From HTTPS_PROXY and related variables. aiohttp's `trust_env` would also send what it finds in ~/.netrc."""
    host = url.raw_host or ""
    if host in ("localhost", "127.0.0.1", "::1") or urllib.request.proxy_bypass(host):
        return None
    return urllib.request.getproxies().get(url.scheme)
