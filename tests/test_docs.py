"""The manual's examples run as they are written, its links lead somewhere, and its generated parts are current."""

import json
import re
import shlex

import click
import pytest
from click.testing import CliRunner

from elysium_cli import main
from elysium_client import Client
from tests import reference
from tests.reference import ROOT
from tests.support.api import texts

PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md"), *ROOT.glob("*/README.md")]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", (ROOT / page).read_text(), re.DOTALL | re.MULTILINE)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.fixture
def commands(server, tmp_path, monkeypatch):
    """Runs the `elysium` commands of some blocks in this process, as on the server's machine. Returns each output."""
    monkeypatch.chdir(tmp_path)
    variables = dict.fromkeys(["ELYSIUM_URL", "ELYSIUM_KEY", "ELYSIUM_AGENT", "ELYSIUM_SCOPE"])
    variables["ELYSIUM_DATA_DIR"] = str(server.data_dir)

    def run(line):
        result = CliRunner().invoke(main, shlex.split(line, comments=True), env=variables, catch_exceptions=False)
        assert result.exit_code == 0, (line, result.output)
        return result.stdout

    pattern = r"^(?:export \w+=\$\()?(?:\.venv/bin/)?elysium (.*?)\)?$"
    return lambda *scripts: [run(line) for line in re.findall(pattern, "".join(scripts), re.MULTILINE)]


@pytest.fixture
def program(server, monkeypatch, capsys):
    """Runs a page's Python with a key, and returns what it prints."""

    def run(page, key):
        monkeypatch.setenv("ELYSIUM_URL", server.url)
        monkeypatch.setenv("ELYSIUM_KEY", key.strip())
        capsys.readouterr()
        exec("\n".join(blocks(page, "python")), {})
        return capsys.readouterr().out

    return run


@pytest.mark.parametrize("page", reference.PAGES)
def test_the_committed_reference_is_current(committed, page):
    committed(page, reference.page(page, reference.PAGES[page]()))


def test_links_between_pages_lead_somewhere():
    for page in PAGES:
        for target, anchor in re.findall(r"\]\((?!https?:)([^)#\s]*)#?([^)]*)", page.read_text()):
            linked = page.parent / (target or page.name)
            assert linked.exists(), f"{page.name} links to {target}"
            assert not anchor or anchor in anchors(linked), f"{page.name} links to {target}#{anchor}"


def test_the_readme_finds_its_note(commands):
    assert "Invoices go to Priya" in commands(*blocks("README.md", "sh"))[-1]


def test_the_tutorials_agent_recalls_a_chat_thinks_and_reflects(commands, program, operator):
    *setup, request = blocks("docs/tutorial.md", "sh")
    key = commands(*setup)[-1]
    first = program("docs/tutorial.md", key)
    assert first.startswith("I can't come on Friday, I'm moving to Porto.\n")
    assert "Send Priya the March invoice" in first
    commands(request)
    assert "Confirm the address before sending an invoice." in program("docs/tutorial.md", key)
    assert texts(operator.lessons("my-agent")) == ["Confirm the address before sending an invoice."]


@pytest.mark.slow
@pytest.mark.own_server
def test_the_pages_of_commands_run(commands, operator):
    commands(*(block for page in ("concepts", "search", "settings") for block in blocks(f"docs/{page}.md", "sh")))
    assert [lesson["helpful"] for lesson in operator.lessons()] == [1]
    _, _, found, listed, *_ = commands(*blocks("docs/history.md", "sh"))
    assert all("Alder Mill" in output and "Birch Yard" not in output for output in (found, listed))
    assert operator("{ promises { dueDate } }") == [{"dueDate": "2031-03-24"}]


def test_the_api_guides_cycle_runs(operator):
    claim = note = None
    for document in blocks("docs/api.md", "graphql"):
        body = operator.post(document, claim=claim, note=note).json()
        assert "errors" not in body, body
        claim = body["data"].get("reflectionClaim", {}).get("id")
        note = body["data"].get("noteSave", {}).get("note", {}).get("id")
    assert texts(operator.lessons()) == ["Confirm the address before sending an invoice"]


@pytest.mark.slow
def test_the_scopes_guide_runs_and_prints_what_it_says(commands, program, operator, tmp_path):
    setup, *others = blocks("docs/scopes.md", "sh")
    operator.request()
    assert program("docs/scopes.md", *commands(setup)) == "".join(blocks("docs/scopes.md", "text"))
    assert texts(operator.scoped("user:bob").lessons()) == ["Confirm the address before shipping."]
    operator.save("Prefers phone calls", "PERSON", tags=["user:cleo"])
    commands(*others)
    assert "Lives in Porto" in (tmp_path / "ann.md").read_text() and "Oslo" not in (tmp_path / "ann.md").read_text()
    left = operator("{ notes(allScopes: true) { nodes { scope text } } }")["nodes"]
    assert {note["scope"] for note in left} == {None, "user:bob", "user:cleo"}
    assert "Annika" not in json.dumps(left)


def test_the_conversations_guide_runs(commands, program, agent):
    assert program("docs/conversations.md", agent.key).startswith("ASSISTANT")
    *_, shown, erased = commands(*blocks("docs/conversations.md", "sh"))
    assert "I moved to Porto last week." in shown and "Erased 3 messages" in erased


def test_the_learning_guide_runs_and_prints_what_it_says(commands, program, agent):
    assert program("docs/learning.md", agent.key) == "".join(blocks("docs/learning.md", "text"))
    assert all("Ordered flour at 3 pm" in output for output in commands(*blocks("docs/learning.md", "sh")))
    week = agent(*blocks("docs/learning.md", "graphql"))["weeks"][-1]
    assert (week["settled"], week["failed"]) == (2, 1)


def test_the_pitfalls_guide_runs_and_prints_what_it_says(commands, program, agent, monkeypatch):
    monkeypatch.setitem(Client.advised.__kwdefaults__, "timeout", 60)
    assert program("docs/pitfalls.md", agent.key) == "".join(blocks("docs/pitfalls.md", "text"))
    assert "--context prod-eu" in commands(*blocks("docs/pitfalls.md", "sh"))[0]
    assert agent.scoped("ann").pitfalls("shell", "kubectl rollout undo")[0]["lesson"]


def test_the_import_guides_export_is_imported_and_copied(commands, operator, tmp_path):
    (tmp_path / "example.jsonl").write_text(*blocks("docs/import-export.md", "json"))
    commands("elysium import example.jsonl\n", blocks("docs/import-export.md", "sh")[0])
    assert texts(operator('{ notes(agent: "copy") { nodes { text } } }')["nodes"]) == ["Dana works at Birch"]


def test_the_commands_and_options_that_pages_name_exist():
    for page in PAGES:
        written = page.read_text().partition(reference.MARK)[0]
        for line in re.findall(r"(?:^|[`/(])elysium ([a-z][^`$)\n]*)", written, re.MULTILINE):
            words, command = line.split(), main
            while words and isinstance(command, click.Group) and not words[0].startswith("-"):
                command = command.get_command(click.Context(command), words.pop(0))
                assert command, f"{page.name}: {line}"
            options = {name for one in command.params for name in (*one.opts, *one.secondary_opts)}
            assert {word for word in words if word.startswith("--")} <= options, f"{page.name}: {line}"
