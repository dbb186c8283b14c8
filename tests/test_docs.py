"""The examples in the README and the API guide run as they are written."""

import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.api import texts
from tests.support.servers import ELYSIUM, environment

ROOT = Path(__file__).parent.parent


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", (ROOT / page).read_text(), re.DOTALL | re.MULTILINE)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.process
def test_the_readmes_agent_recalls_a_chat_thinks_and_reflects(server, operator, tmp_path):
    (tmp_path / "agent.py").write_text("\n".join(blocks("README.md", "python")))
    setup = blocks("README.md", "sh")[1].replace(".venv/bin/", "")
    script = (
        setup.replace("http://127.0.0.1:8000", server.url) + f"elysium reflect --agent my-agent --key {operator.key}\n"
    )
    script += f"{sys.executable} agent.py"
    variables = environment(data_dir=server.data_dir) | {"PATH": f"{ELYSIUM.parent}{os.pathsep}{os.environ['PATH']}"}
    output = subprocess.run(["sh", "-ec", script], env=variables, cwd=tmp_path, capture_output=True, text=True)
    assert output.returncode == 0, output.stderr
    assert "\nI can't come on Friday, I'm moving to Porto.\n" in output.stdout
    assert "Send Priya the March invoice" in output.stdout
    assert texts(operator.lessons("my-agent")) == ["Confirm the address before sending an invoice."]


def test_the_api_guides_cycle_runs(operator):
    claim = note = None
    for document in blocks("docs/api.md", "graphql"):
        body = operator.post(document, claim=claim, note=note).json()
        assert "errors" not in body, body
        claim = body["data"].get("reflectionClaim", {}).get("id")
        note = body["data"].get("noteSave", {}).get("note", {}).get("id")
    assert texts(operator.lessons()) == ["Confirm the address before sending an invoice"]


@pytest.mark.process
@pytest.mark.own_server
def test_the_scopes_guide_runs_and_prints_what_it_says(server, operator, tmp_path):
    (tmp_path / "assistant.py").write_text("\n".join(blocks("docs/scopes.md", "python")))
    setup, *commands = blocks("docs/scopes.md", "sh")
    program = f"{setup}{sys.executable} assistant.py\n"
    variables = environment(data_dir=server.data_dir, url=server.url)
    variables["PATH"] = f"{ELYSIUM.parent}{os.pathsep}{os.environ['PATH']}"

    def run(script):
        output = subprocess.run(["sh", "-ec", script], env=variables, cwd=tmp_path, capture_output=True, text=True)
        assert output.returncode == 0, output.stderr
        return output.stdout

    operator.request()
    assert run(program) == "".join(blocks("docs/scopes.md", "text"))
    operator.save("Prefers phone calls", "PERSON", tags=["user:cleo"])
    run("".join(commands))
    assert "Lives in Porto" in (tmp_path / "ann.md").read_text() and "Oslo" not in (tmp_path / "ann.md").read_text()
    left = operator("{ notes(allScopes: true) { nodes { scope text } } }")["nodes"]
    assert {"scope": "user:cleo", "text": "Prefers phone calls"} in left
    assert {note["scope"] for note in left} == {None, "user:bob", "user:cleo"}
    assert operator.reflections()[0]["closing"] is None


@pytest.mark.process
def test_the_conversations_guide_runs(server, operator, tmp_path):
    (tmp_path / "chat.py").write_text("\n".join(blocks("docs/conversations.md", "python")[:2]))
    commands = [block for block in blocks("docs/conversations.md", "sh") if "elysium conversations" in block]
    script = "".join([f"{sys.executable} chat.py\n", *commands])
    variables = environment(url=server.url, key=operator.key)
    variables["PATH"] = f"{ELYSIUM.parent}{os.pathsep}{os.environ['PATH']}"
    output = subprocess.run(["sh", "-ec", script], env=variables, cwd=tmp_path, capture_output=True, text=True)
    assert output.returncode == 0, output.stderr
    assert output.stdout.startswith("ASSISTANT Congratulations!") and '] "I moved to Porto last week."' in output.stdout
    assert output.stdout.endswith("Erased 3 messages.\n")


def test_the_learning_guide_runs_and_prints_what_it_says(server, agent, monkeypatch, capsys):
    monkeypatch.setenv("ELYSIUM_URL", server.url)
    monkeypatch.setenv("ELYSIUM_KEY", agent.key)
    exec("\n".join(blocks("docs/learning.md", "python")), {})
    assert capsys.readouterr().out == "".join(blocks("docs/learning.md", "text"))
    for command in "".join(blocks("docs/learning.md", "sh")).splitlines():
        assert "Ordered flour at 3 pm" in agent.command(*shlex.split(command)[1:]), command
    week = agent(*blocks("docs/learning.md", "graphql"))["weeks"][-1]
    assert (week["settled"], week["failed"]) == (2, 1)


def test_links_between_pages_lead_somewhere():
    for page in [ROOT / "README.md", *ROOT.glob("docs/**/*.md"), *ROOT.glob("*/README.md")]:
        for target, anchor in re.findall(r"\]\((?!https?:)([^)#\s]*)#?([^)]*)", page.read_text()):
            linked = page.parent / (target or page.name)
            assert linked.exists(), f"{page.name} links to {target}"
            assert not anchor or anchor in anchors(linked), f"{page.name} links to {target}#{anchor}"


@pytest.mark.process
@pytest.mark.own_server
def test_the_history_guide_runs(server, operator):
    variables = environment(data_dir=server.data_dir, url=server.url)
    variables["PATH"] = f"{ELYSIUM.parent}{os.pathsep}{os.environ['PATH']}"
    past, *others = (
        subprocess.run(["sh", "-ec", script], env=variables, capture_output=True, text=True, check=True).stdout
        for script in blocks("docs/history.md", "sh")
    )
    assert [line[-10:] for line in past.splitlines() if "worldview  " in line] == ["Alder Mill"] * 2
    assert "archived" in others[0].splitlines()[-1]
    assert operator("{ promises { dueDate } }") == [{"dueDate": "2031-03-24"}]
