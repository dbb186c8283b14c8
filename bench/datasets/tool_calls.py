"""Runs of an agent as their tool calls: tau-bench's, and model-written shell sessions."""

import gzip
import json
import re
import tomllib
from dataclasses import dataclass
from pathlib import Path

from bench.harness.client import BenchError

SOURCE = "tau-bench's runs are in historical_trajectories/ of https://github.com/sierra-research/tau-bench."
SHELL = Path(__file__).parents[1] / "data" / "shell.toml"
_WITH_DIGIT = re.compile(r"\S*\d\S*")


@dataclass(frozen=True)
class Call:
    tool: str
    input: str
    output: str = ""
    # What failures with the same cause have in common. It is None for a success.
    cause: str | None = None
    # What advice must hold to be right, and what it must not. None marks a failure that should get no advice.
    fix: tuple[str, ...] | None = ()


@dataclass(frozen=True)
class Session:
    user: str
    calls: list[Call]


def tau(path: Path) -> list[Session]:
    """Two errors have one cause if their tool is the same, and their words are but for those with a digit."""
    try:
        runs = json.loads(gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes())
        sessions = []
        for run in sorted(runs, key=lambda run: (run["trial"], run["task_id"])):
            made, calls = dict[str, dict[str, str]](), []
            for message in run["traj"]:
                made |= {call["id"]: call["function"] for call in message.get("tool_calls") or ()}
                if message["role"] == "tool":
                    function, output = made[message["tool_call_id"]], message["content"]
                    cause = (
                        f"{function['name']}: {_WITH_DIGIT.sub('#', output)}" if output.startswith("Error") else None
                    )
                    calls.append(Call(function["name"], function["arguments"], output, cause))
            sessions.append(Session(f"task:{run['task_id']}", calls))
    except (OSError, ValueError, LookupError, TypeError) as error:
        raise BenchError(f"{path} holds no runs of tau-bench ({error!r}). {SOURCE}") from None
    return sessions


def shell() -> list[Session]:
    def call(given: str | list[str], fixes: dict[str, list[str]]) -> Call:
        if isinstance(given, list):
            return Call("Bash", given[0], given[1], given[2], tuple(fixes[given[2]]) if given[2] in fixes else None)
        verb, _, path = given.partition(" ")
        return Call("Edit", json.dumps({"file_path": path})) if verb == "edit" else Call("Bash", given)

    return [
        Session(project["name"], [call(one, project["fixes"]) for one in session])
        for project in tomllib.loads(SHELL.read_text())["project"]
        for session in project["sessions"]
    ]
