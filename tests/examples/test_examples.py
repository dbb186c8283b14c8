import json
import re
import subprocess
import sys
import threading
from contextlib import ExitStack
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from filelock import FileLock

from bench.page import launch
from tests.support.api import WAIT
from tests.support.servers import environment

EXAMPLES = Path(__file__).parents[2] / "examples"
FRONTEND = EXAMPLES / "frontend"


@pytest.mark.process
def test_the_agent_breaks_promises_until_it_has_learned(server, operator):
    variables = environment(url=server.url, key=operator.key)
    output = subprocess.check_output([sys.executable, "-W", "error", EXAMPLES / "agent.py"], env=variables, text=True)
    before, after = output.split("Learned:")
    assert "promised 3 days, took 5: broken" in before
    assert "promised 5 days, took 5: kept" in after
    (lesson,) = operator.lessons(re.search(r"--agent ([\w-]+)", after)[1])
    assert (lesson["origin"], lesson["helpful"]) == ("REFLECTION", 1)


@pytest.fixture(scope="module")
def built(tmp_path_factory, worker_id):
    """Once for all workers, or one would replace the files that another is using."""
    base = tmp_path_factory.getbasetemp()
    done = (base if worker_id == "master" else base.parent) / "frontend-built"
    installed = FRONTEND / "node_modules/.package-lock.json"
    with FileLock(f"{done}.lock"):
        if not done.exists():
            if not installed.exists() or installed.stat().st_mtime < (FRONTEND / "package-lock.json").stat().st_mtime:
                subprocess.run(["npm", "ci"], cwd=FRONTEND, check=True)
            subprocess.run(["npm", "run", "build"], cwd=FRONTEND, check=True)
            done.touch()


@pytest.mark.node
def test_the_frontends_subscription_resumes_and_ends_with_its_key(built, server, operator, reader):
    operator.save("Earlier", "LESSON")
    options = {"env": environment(url=server.url, key=reader.key), "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(["node", FRONTEND / "dist/terminal.js"], text=True, **options) as node:
        try:
            assert json.loads(node.stdout.readline())["text"] == "Earlier"
            server.restart()
            for text in ("While away", "Live"):
                operator.save(text, "LESSON")
                assert json.loads(node.stdout.readline())["text"] == text
            operator.revoke(reader)
            rest, errors = node.communicate(timeout=WAIT)
            assert (node.returncode, rest, "revoked" in errors) == (1, "", True)
        finally:
            node.kill()


@pytest.mark.node
@pytest.mark.browser
def test_the_frontends_page_shows_lessons_as_text_from_another_origin(built, start):
    from playwright.sync_api import expect, sync_playwright

    files = ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=FRONTEND / "public"))
    origin = f"http://127.0.0.1:{files.server_port}"
    server = start(cors_origins=origin)
    threading.Thread(target=files.serve_forever, daemon=True).start()
    with files, ExitStack() as stack, sync_playwright() as playwright:
        stack.callback(files.shutdown)
        page = launch(playwright).new_page()
        page.goto(origin)
        page.get_by_label("Server").fill(server.url)
        for key, state in (("wrong", "unknown or revoked"), (server.operator.new_key("READER").key, "Live")):
            page.get_by_label("Reader key").fill(key)
            page.get_by_role("button").click()
            expect(page.get_by_role("status")).to_contain_text(state, timeout=WAIT * 1000)
        server.operator.save("<b>Not bold</b>", "LESSON")
        expect(page.get_by_role("listitem")).to_have_text("default: <b>Not bold</b>", timeout=WAIT * 1000)
