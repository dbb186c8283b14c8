"""Importing Claude Code's folder of transcripts."""

import json
import subprocess

import pytest

from tests.support.api import texts
from tests.support.extraction import backlog

BILLING = "repo:github.com/acme/billing"


def entry(id, role, content, **more):
    message = {"role": role, "content": content}
    return {"type": role, "uuid": id, "timestamp": "2026-02-06T10:00:01.000Z", "message": message, **more}


@pytest.fixture
def repository(tmp_path):
    subprocess.run(["git", "init", "--quiet", tmp_path / "billing"], check=True)
    subprocess.run(
        ["git", "-C", tmp_path / "billing", "remote", "add", "origin", "git@github.com:acme/billing"], check=True
    )
    return tmp_path / "billing"


@pytest.fixture
def projects(tmp_path):
    return tmp_path / "projects"


def write(file, cwd, *entries, session=None):
    lines = [
        {"type": "file-history-snapshot"},
        *({"sessionId": session or file.stem, "cwd": str(cwd)} | one for one in entries),
    ]
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text("".join(json.dumps(line) + "\n" for line in lines))
    return file


def stop(cli, file, cwd):
    event = {"hook_event_name": "Stop", "session_id": file.stem, "transcript_path": str(file), "cwd": str(cwd)}
    assert cli.run("hook", "--timeout", "40", input=json.dumps(event)).output == ""


def test_each_session_goes_once_into_its_repositorys_scope(agent, cli, repository, projects, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))
    monkeypatch.delenv("CLAUDE_PROJECT_DIR", raising=False)
    first = [entry("u1", "user", "Rename it"), entry("a1", "assistant", "Renamed.", cwd=str(tmp_path))]
    stop(cli, write(projects / "billing/s2.jsonl", repository, *first), repository)
    copied = [one | {"forkedFrom": {"sessionId": "s2"}} for one in first]
    fork = write(projects / "billing/s1.jsonl", repository, *copied, entry("u2", "user", "Undo it", timestamp="never"))
    write(projects / "billing/s2/subagents/agent-1.jsonl", repository, entry("x", "user", "Look", isSidechain=True))
    gone = write(projects / "gone/s3.jsonl", tmp_path / "gone", entry("u3", "user", "Hello"))
    gone.write_bytes(gone.read_bytes() + b'{"type": "user", "message": "\xe2')
    (projects / "billing/MEMORY.md").write_text("- Uses pnpm")
    (projects / "history.jsonl").write_text('{"display": "Rename it", "sessionId": "s2"}')

    result = cli.run("import", projects)
    assert result.stdout.startswith("Added 2 messages. Already there: 2. Repeated in the file: 2.\n")
    assert "gone/s3.jsonl: line 3: is not valid JSON" in result.stderr and backlog(agent)[1] == 2
    stop(cli, fork, repository)
    assert [(one["scope"], one["conversation"], one["text"]) for one in cli.records("message")] == [
        (BILLING, "claude-code:s2", "Rename it"),
        (BILLING, "claude-code:s2", "Renamed."),
        (f"folder:{(tmp_path / 'gone').resolve()}", "claude-code:s3", "Hello"),
        (BILLING, "claude-code:s1", "Undo it"),
    ]
    assert (cli.run("import", projects).stdout[:13], cli.records("note")) == ("Added 0 notes", [])
    cli.run("import", "-", "--scope", "mine", input=fork.read_bytes())
    assert texts(agent.scoped("mine").messages("claude-code:s1")) == ["Rename it", "Renamed.", "Undo it"]


def test_old_transcripts_give_pitfalls_on_the_first_day(agent, cli, repository, projects):
    def call(id, command, output, failed=False):
        use = {"type": "tool_use", "id": id, "name": "Bash", "input": {"command": command}}
        result = {"type": "tool_result", "tool_use_id": id, "content": output, "is_error": failed}
        return entry(f"{id}-use", "assistant", [use]), entry(f"{id}-result", "user", [result])

    error = "Exit code 1\nnpm ERR! ERESOLVE unable to resolve dependency tree"
    for session in ("s1", "s2"):
        failure = call(f"{session}-a", "npm install dayjs", error, failed=True)
        fix = call(f"{session}-b", "npm install dayjs --legacy-peer-deps", "added 1 package")
        write(projects / f"billing/{session}.jsonl", repository, *failure, *fix)
    for _ in range(2):
        assert cli.run("import", projects).exit_code == 0
    [pitfall] = agent.scoped(BILLING).pitfalls("Bash", "npm install dayjs")
    assert (pitfall["failures"], "ERESOLVE" in pitfall["error"]) == (2, True) and "--legacy-peer-deps" in pitfall["fix"]
    assert agent.scoped("repo:github.com/acme/shop").pitfalls() == []
