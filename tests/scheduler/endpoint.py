"""A local HTTP server that answers `/v1/chat/completions` in the shapes of OpenAI's API reference."""

import json
import threading
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.support.api import REFLECTION, WAIT

KEY = "sk-test-4f9a/Qm27xLp0Zr8-d61e"
LESSON = "Check the currency before approving an invoice."


@dataclass
class Response:
    """A `body` of None hangs up without an answer."""

    body: object
    status: int = 200
    headers: dict = field(default_factory=dict)


@dataclass
class Request:
    path: str
    headers: dict
    body: dict
    content: bytes

    @property
    def prompt(self):
        return self.body["messages"][-1]["content"]

    @property
    def format(self):
        return self.body.get("response_format", {}).get("type")


def says(content, finish_reason="stop", **message):
    choice = {
        "index": 0,
        "message": {"role": "assistant", "content": content, "refusal": None, **message},
        "logprobs": None,
        "finish_reason": finish_reason,
    }
    usage = {"prompt_tokens": 700, "completion_tokens": 50, "total_tokens": 750}
    head = {"id": "chatcmpl-1", "object": "chat.completion", "created": 1772442000, "model": "tutor"}
    return Response({**head, "choices": [choice], "usage": usage})


def teaches(*lessons, verdicts=(), closing="A fair day."):
    """Takes texts, or the fields that differ from a plain lesson's."""
    plain = {"text": LESSON, "importance": 3, "evidence": [], "supersedes": []}
    lessons = [plain | ({"text": one} if isinstance(one, str) else one) for one in lessons or [LESSON]]
    return says(json.dumps({"lessons": lessons, "verdicts": list(verdicts), "closing": closing}))


def fails(status, message="Something went wrong.", param=None, headers=None):
    error = {"message": message, "type": "invalid_request_error", "param": param, "code": None}
    return Response({"error": error}, status, headers or {})


class Endpoint(ThreadingHTTPServer):
    """`answer` is a response, or a function from the request to one."""

    daemon_threads = False

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.answer = teaches()
        self.requests = []
        self.released = threading.Event()
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def slowly(self, response):
        """An answer that comes once `released` is set."""
        return lambda request: self.released.wait(WAIT) and response

    def close(self):
        self.released.set()
        self.shutdown()
        self.server_close()


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        sent = self.rfile.read(int(self.headers["Content-Length"]))
        request = Request(self.path, dict(self.headers), json.loads(sent), sent)
        self.server.requests.append(request)
        answer = self.server.answer
        response = answer(request) if callable(answer) else answer
        if response.body is None:
            return
        content = response.body if isinstance(response.body, bytes) else json.dumps(response.body).encode()
        headers = {"Content-Type": "application/json", "Content-Length": len(content), **response.headers}
        with suppress(ConnectionError):
            self.send_response(response.status)
            for name, value in headers.items():
                self.send_header(name, str(value))
            self.end_headers()
            self.wfile.write(content)

    def log_message(self, *_):
        pass


def finish(server, **span):
    """Move the clock on, tick, and wait for the model."""
    server.tick(**span)
    server.call(server.services.model_worker.idle())


def latest(server, agent=None):
    document = f"""query($name: String) {{ agent(name: $name) {{ reflections(first: 1) {{ nodes {{
        {REFLECTION} model promptTokens completionTokens lessons {{ evidence {{ id }} }} }} }} }} }}"""
    return server.operator(document, name=agent)["reflections"]["nodes"][0]


def ask(operator, agent=None):
    """Ask for a reflection that has something to study."""
    operator.record("A thought", agent=agent)
    return operator.request(agent)


def reflect(server, agent=None):
    """Ask for a reflection now, and return it once the model is done."""
    ask(server.operator, agent)
    server.call(server.services.model_worker.idle())
    return latest(server, agent)
