import json
import subprocess
from contextlib import closing

import pytest

from tests.client.relay import Relay
from tests.support.api import WAIT, texts
from tests.support.servers import ELYSIUM, environment


@pytest.mark.process
def test_starts_before_the_server_and_finds_it_by_its_data_folder(start, over_stdio, tmp_path):
    folder = tmp_path / "not-yet-there"
    tools = over_stdio("--data-dir", str(folder), "--agent", "ann", mode="legacy")
    assert "remember" in tools.listed()
    error = tools.error("remember", text="Too early")
    assert error.startswith("UNAVAILABLE") and "elysium serve" in error

    server = start(data_dir=folder)
    assert tools.error("remember", text="For nobody").startswith("NOT_FOUND: The agent that this connection names")
    ann = server.operator.new_agent("ann")
    tools("remember", kind="lesson", text="Grüße an 小王")
    assert (texts(ann.lessons()), server.operator.count()) == (["Grüße an 小王"], 0)

    server.stop()
    assert tools.error("recall", query="小王").startswith(f"UNAVAILABLE: No answer from {server.url}")
    server.restart(port=0)
    assert "Grüße an 小王" in tools("read_briefing")


@pytest.mark.process
def test_starting_again_after_a_lost_answer_returns_the_claim(server, operator, agent, over_stdio):
    with closing(Relay(server.http.base_url.port)) as relay:
        tools = over_stdio(ELYSIUM_URL=relay.url, ELYSIUM_KEY=agent.key)
        for minutes, attempts in ((0, 1), (15, 2)):
            operator.request()
            relay.lose = ["reflectionClaim"]
            assert tools.error("start_reflection").startswith("UNAVAILABLE")
            server.tick(minutes=minutes)
            server.tick(minutes=1)
            tools("finish_reflection", claim=tools.claim(), closing="Ask first.")
            assert agent.reflections()[0]["attempts"] == attempts


@pytest.mark.process
def test_standard_output_holds_the_protocol_alone(server):
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(
        [ELYSIUM, "mcp"], env=environment(url=server.url, key="wrong"), text=True, **pipes
    ) as process:

        def ask(id, method, params):
            print(json.dumps({"jsonrpc": "2.0", "id": id, "method": method, "params": params}), file=process.stdin)
            process.stdin.flush()
            answer = json.loads(process.stdout.readline())
            assert answer["id"] == id
            return answer

        assert ask(1, "initialize", hello)["result"]["serverInfo"]["name"] == "elysium"
        print('{"jsonrpc": "2.0", "method": "notifications/initialized"}', file=process.stdin)
        assert "error" in ask(2, "tools/call", {"name": "remember", "arguments": {"text": "private \ud83d"}})
        refused = ask(3, "tools/call", {"name": "remember", "arguments": {"text": "private"}})["result"]
        assert refused["isError"] and refused["content"][0]["text"].startswith("UNAUTHENTICATED")
        rest, log = process.communicate(timeout=WAIT)
    assert (process.returncode, rest) == (0, "")
    assert "private" not in log and "Traceback" not in log
