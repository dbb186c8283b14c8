"""Runs the TypeScript client's own tests, each file against the real server."""

import subprocess
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest

from models.errors import Code, ServiceError
from tests.support.servers import environment

pytestmark = pytest.mark.node
TESTS = Path(__file__).parents[2] / "client/typescript/test"


@pytest.fixture
def control(server):
    """An address at which the tests ask for what the API cannot do."""

    async def drop_subscribers():
        for listener in server.services.feeds._listeners:
            listener.end(ServiceError(Code.LIMIT_EXCEEDED, "Dropped for falling behind."))

    actions = {
        "restart": server.restart,
        "drop_subscribers": lambda: server.call(drop_subscribers()),
        "tick": lambda minutes: server.tick(minutes=int(minutes)),
    }

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            _, action, *arguments = self.path.split("/")
            actions[action](*arguments)
            self.send_response(204)
            self.end_headers()

    with HTTPServer(("127.0.0.1", 0), Handler) as listener:
        threading.Thread(target=listener.serve_forever, args=(0.01,), daemon=True).start()
        yield f"http://127.0.0.1:{listener.server_port}"
        listener.shutdown()


@pytest.mark.parametrize("name", sorted(file.stem for file in TESTS.glob("*.test.ts")))
def test_the_clients_own_tests_pass(build, server, operator, control, name):
    variables = environment(url=server.url, key=operator.key) | {"CONTROL_URL": control}
    command = ["node", "--test-reporter", "spec", build / f"test/{name}.js"]
    done = subprocess.run(command, env=variables, stderr=subprocess.PIPE, text=True, timeout=150)
    assert (done.returncode, done.stderr) == (0, "")
