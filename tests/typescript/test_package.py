"""The packed client, installed outside the checkout, runs the example and the manual on Node and in a browser."""

import json
import re
import shutil
import subprocess
import tarfile
import threading
from contextlib import ExitStack, closing
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from filelock import FileLock

from bench.page import launch
from tests.scheduler.endpoint import Endpoint, Response, says
from tests.support.api import WAIT, texts
from tests.support.servers import environment
from tests.support.waiting import eventually
from tests.test_docs import ROOT, blocks

pytestmark = pytest.mark.node

*ON_NODE, IN_BROWSER = blocks("docs/integrations/typescript.md", "ts")
(README,) = blocks("client/typescript/README.md", "ts")
MODEL = """import { createOpenAICompatible } from "@ai-sdk/openai-compatible";
const model = createOpenAICompatible({ name: "scripted", baseURL: process.env.MODEL_URL! })("scripted");
"""
PROGRAMS = {
    "manual.ts": MODEL + "".join(ON_NODE),
    "readme.ts": "const ask = async (system: string, _: string) => system;\n" + README,
    "page.ts": "const { url, key } = Object.fromEntries(new URLSearchParams(location.hash.slice(1)));\n" + IN_BROWSER,
    "client.ts": 'export * from "elysium-client";',
}


@pytest.fixture(scope="session")
def project(build, tmp_path_factory, worker_id):
    """A copy of the example with the manual's programs beside it, compiled. All workers share it."""
    base = tmp_path_factory.getbasetemp()
    project = (base if worker_id == "master" else base.parent) / "typescript-project"
    with FileLock(f"{project}.lock"):
        if not (project / "compiled").exists():
            ignored = shutil.ignore_patterns("node_modules", "dist")
            shutil.copytree(ROOT / "examples/vercel-ai", project, ignore=ignored, dirs_exist_ok=True)
            for name, code in PROGRAMS.items():
                (project / name).write_text(code)
            run = partial(subprocess.run, cwd=project, check=True)
            run(["npm", "install", "--prefer-offline", "--ignore-scripts", build / "elysium-client.tgz"])
            run(["node_modules/.bin/tsc"])
            (project / "compiled").touch()
    return project


@pytest.fixture
def model():
    with closing(Endpoint()) as endpoint:
        yield endpoint


@pytest.fixture
def node(project, server, agent, model):
    """The options with which to run a program. The AI SDK sends no telemetry unless a call asks for it."""
    variables = environment(url=server.url, key=agent.key) | {"MODEL_URL": model.url, "MODEL": "scripted"}
    return {"cwd": project / "dist", "env": variables, "text": True}


def streams(*pieces, error=None):
    chunks = [{"choices": [{"delta": {"content": piece}}]} for piece in pieces]
    chunks.append({"error": {"message": error}} if error else {"choices": [{"delta": {}, "finish_reason": "stop"}]})
    events = "".join(f"data: {json.dumps(chunk)}\n\n" for chunk in chunks)
    return Response(f"{events}data: [DONE]\n\n".encode(), headers={"Content-Type": "text/event-stream"})


def calls(tool, **arguments):
    call = {"id": f"call-{tool}", "type": "function", "function": {"name": tool, "arguments": json.dumps(arguments)}}
    return says(None, "tool_calls", tool_calls=[call])


def test_the_package_holds_only_the_client_and_its_types_need_nothing_else(build, project):
    with tarfile.open(build / "elysium-client.tgz") as package:
        assert {name.split("/")[1] for name in package.getnames()} == {"dist", "package.json", "README.md"}
        version = json.load(package.extractfile("package/package.json"))["version"]
    assert f'\nversion = "{version}"\n' in (ROOT / "pyproject.toml").read_text()
    assert not (project / "node_modules/elysium-client").is_symlink()
    assert not (project / "node_modules/graphql").exists()
    strictly = ["--ignoreConfig", "--noEmit", "--strict", "--exactOptionalPropertyTypes", "--module", "nodenext"]
    subprocess.run(["node_modules/.bin/tsc", *strictly, "page.ts"], cwd=project, check=True)


def test_the_manual_and_the_readme_run(node, model, operator):
    assert len(ON_NODE[0].splitlines()) <= 10
    user = operator.scoped("user:8")
    user.save("Lives in Porto", "PERSON")
    operator.request()
    script = iter([says("Yes, by Friday."), streams("Faro ", "too."), says("Name a day for Porto.")])
    model.answer = lambda request: next(script)
    output = subprocess.check_output(["node", "manual.js"], timeout=WAIT, **node)
    assert output.splitlines() == ["Faro ", "too.", "My order number is 4711.", "2031-04-02", "INVALID importance"]
    assert "Lives in Porto" in model.requests[0].body["messages"][-1]["content"]
    said = ["Can you deliver to Porto?", "Yes, by Friday.", "And to Faro?", "Faro too."]
    assert (texts(user.messages("ticket-4711")), texts(operator.lessons())) == (said, ["Name a day for Porto."])
    assert "Send Priya the March invoice" in subprocess.check_output(["node", "readme.js"], timeout=WAIT, **node)


def test_a_stream_that_breaks_off_fails_its_turn(node, model, operator):
    script = iter([says("Yes."), streams("Faro ", error="Overloaded")])
    model.answer = lambda request: next(script)
    subprocess.run(["node", "manual.js"], timeout=WAIT, check=True, **node)
    document = 'query { agent { experience(scope: "user:8", succeeded: false) { nodes { text result } } } }'
    (failed,) = operator(document)["experience"]["nodes"]
    assert failed["text"] == "And to Faro?" and "Overloaded" in failed["result"]


def test_the_example_makes_and_keeps_a_promise_and_learns(node, model, operator):
    def promise_id(request):
        return re.search(r"id (\d+).*Send the quote", request.body["messages"][0]["content"])[1]

    script = iter(
        [
            lambda request: calls("remember", text="Send the quote", kind="PROMISE"),
            lambda request: says("I will."),
            lambda request: says('{"lessons": ["Quote on the same day."]}'),
            lambda request: calls("recall", query="quote"),
            lambda request: calls("keepPromise", id=promise_id(request)),
            lambda request: says("Here it is."),
        ]
    )
    model.answer = lambda request: next(script)(request)
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(["node", "agent.js", "ann"], **pipes, **node) as chat:
        try:
            print("Please send me a quote.", file=chat.stdin, flush=True)
            assert chat.stdout.readline() == "I will.\n"
            operator('mutation { reflectionRequest(scope: "user:ann") { id } }')
            eventually(operator.scoped("user:ann").lessons)
            assert (chat.communicate("Where is my quote?\n", WAIT)[0], chat.returncode) == ("Here it is.\n", 0)
        finally:
            chat.kill()
    ann, last = operator.scoped("user:ann"), model.requests[-1].body["messages"]
    assert "Quote on the same day." in last[-5]["content"] and last[-5]["content"].endswith("Where is my quote?")
    assert last[1]["content"] == "Please send me a quote." and "Send the quote" in last[-3]["content"]
    assert (ann.count(statuses=["KEPT"]), operator.count(kinds=["PROMISE"])) == (1, 0)
    (conversation,) = ann("query($scope: String) { conversations(scope: $scope) { nodes { name } } }")["nodes"]
    roles = "".join(message["role"][0] for message in ann.messages(conversation["name"]))
    assert roles == "UATA" + "UATATA"


@pytest.mark.browser
def test_a_page_of_another_origin_watches_lessons_across_a_restart(build, project, start):
    from playwright.sync_api import expect, sync_playwright

    esbuild = [build.parent / "node_modules/.bin/esbuild", "--bundle", "--format=esm", "--outdir=public"]
    subprocess.run([*esbuild, "page.ts", "client.ts"], cwd=project, check=True)
    (project / "public/index.html").write_text('<!doctype html><script type="module" src="page.js"></script>')
    files = ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=project / "public"))
    origin = f"http://127.0.0.1:{files.server_port}"
    server = start(cors_origins=origin)
    operator = server.operator
    operator.save("<b>Earlier.</b>", "LESSON")
    threading.Thread(target=files.serve_forever, args=(0.01,), daemon=True).start()
    with files, ExitStack() as stack, sync_playwright() as playwright:
        stack.callback(files.shutdown)
        page = launch(playwright).new_page()
        page.goto(f"{origin}/#url={server.url}&key={operator.new_key('READER', scope='ann').key}")
        expect(page.locator("body")).to_have_text("<b>Earlier.</b>", timeout=WAIT * 1000)
        server.restart()
        operator.save("Later.", "LESSON")
        expect(page.locator("body")).to_have_text("<b>Earlier.</b>Later.", timeout=WAIT * 1000)

        chat = """async (options) => {
            const memory = new (await import("./client.js")).Client({ ...options, retries: 0 });
            return memory.turn("Hi", "chat", () => "Hello").catch((error) => `${error.code}: ${error.message}`);
        }"""
        assert page.evaluate(chat, {"url": server.url, "key": "wrong"}).startswith("UNAUTHENTICATED: ")
        options = {"url": server.url, "key": operator.new_key("AGENT").key}
        assert (page.evaluate(chat, options), texts(operator.messages())) == ("Hello", ["Hi", "Hello"])
        # This is the same folder under an origin that the server does not list.
        page.goto(origin.replace("127.0.0.1", "localhost"))
        assert "ELYSIUM_CORS_ORIGINS lists http://localhost:" in page.evaluate(chat, options)
