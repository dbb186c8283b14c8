"""`elysium demo`."""

import json
import re
import shlex
import sys
import tomllib
from contextlib import suppress
from datetime import datetime
from importlib.resources import files
from typing import get_args
from urllib.parse import quote

from elysium_cli.connection import Failure, command, locate, on_command_line, option
from elysium_cli.terminal import echo
from elysium_cli.transfer.remote import Remote
from elysium_cli.transfer.spool import Spooled
from elysium_client import Client, ConflictError, Note, NoteStatus

NAME = "demo"
DATA = files("elysium_cli") / "demo"
ABOUT = tomllib.loads((DATA / "month.toml").read_text(encoding="utf-8"))
# The first note's tag and metadata tell the demo from a user's agent of the same name.
TAG = "made-up"
LOADING, LOADED = {"demo": "loading"}, {"demo": "loaded"}


@command(json=False)
def demo(client: Client) -> None:
    """Fill the agent `demo` with a made-up month.

    It needs an operator key, and writes to no agent but one that it created. --agent gives that agent another name.
    Run again, it finishes an interrupted run, and otherwise changes nothing.
    """
    # ELYSIUM_AGENT is ignored, because it names an agent that is in real use.
    name = (on_command_line("agent") and option("agent")) or NAME
    client = client.for_agent(name)
    marker = _marker(client, name)
    if marker.metadata == LOADED:
        echo(f"The agent `{marker.agent}` already holds the made-up month. Nothing was changed.")
    else:
        _load(client, marker)
        echo(f"The agent `{marker.agent}` now holds a month as the assistant of a coffee roastery.")
    notes, chats = client.notes(all_scopes=True), client.conversations(all_scopes=True)
    lists = notes, client.scopes(), chats, client.reflections(all_scopes=True)
    counts = (sum(1 for _ in items) for items in lists)
    echo("All of it is made up: {} notes, {} users, {} conversations and {} reflections.".format(*counts))
    _suggest(client, marker.agent)


def _marker(client: Client, name: str) -> Note:
    """Creates the agent and its first note, or finds those that an earlier run created."""
    with suppress(ConflictError):
        client.create_agent(name)
        client.remember(ABOUT["about"], importance=2, tags=[TAG], metadata=LOADING)
    for note in client.notes(tags=[TAG], statuses=get_args(NoteStatus)):
        if note.metadata in (LOADING, LOADED):
            return note
    advice = "It was left as it is. Give the demo another name with --agent."
    raise Failure(f"There is already an agent `{name}`, and it is not the demo. {advice}", "CONFLICT")


def _load(client: Client, marker: Note) -> None:
    """Fills the agent. Its records and its turn have keys, so a second run adds nothing twice."""
    # Otherwise a server with a model would reflect on made-up data, and pay for the calls.
    shift = client.update_agent(marker.agent, self_reflects=True).created_at - ABOUT["end"]
    for limit in ABOUT["limits"]:
        client.set_limit(**limit)
    text = (DATA / "month.jsonl").read_text(encoding="utf-8")
    text = re.sub(r"[\d-]{10}T[\d:]{8}Z", lambda time: (datetime.fromisoformat(time[0]) + shift).isoformat(), text)
    Remote(client, marker.agent).send(Spooled(0, "", json.loads(line)) for line in text.splitlines())
    latest = ABOUT["turn"]
    with client.scoped(ABOUT["user"]).turn(latest["said"], latest["conversation"], idempotency_key=NAME) as turn:
        turn.reply = latest["reply"]
    client.update(marker.id, metadata=LOADED)


def _suggest(client: Client, name: str) -> None:
    def line(*words: str) -> str:
        given = (flag for flag in ("url", "data_dir") if on_command_line(flag))
        return "  " + shlex.join(["elysium", *words, *(f"--{flag.replace('_', '-')}={option(flag)}" for flag in given)])

    _, key = locate(option("url"), option("key"), option("data_dir"))
    # The key is printed only to a terminal, so that it stays out of logs.
    fragment = f"#key={quote(key, safe='')}" if sys.stdout.isatty() else ""
    agent_flag = ("--agent", name)
    lines = [
        f"\nOpen the page:\n\n  {client.url}/agents/{name}{fragment}\n\nOr try:\n",
        *(line("search", query, *agent_flag) for query in ABOUT["searches"]),
        line("search", ABOUT["user_search"], "--scope", ABOUT["user"], *agent_flag),
        line("briefing", ABOUT["situation"], *agent_flag),
        line("promises", *agent_flag),
        line("lessons", *agent_flag),
    ]
    if client.health().llm.state != "off":
        lines += [
            "\nThe server's model leaves this agent alone. To let it reflect:\n",
            line("agents", "set", name, "--no-self-reflects"),
            line("reflect", *agent_flag),
        ]
    echo("\n".join([*lines, "\nTo remove it:\n", line("agents", "erase", name)]))
