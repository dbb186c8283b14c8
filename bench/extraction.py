"""`python -m bench.extraction --url URL --model NAME`: what a real model extracts from short chats."""

import re
import time
import tomllib
from collections import Counter
from dataclasses import dataclass, field
from datetime import timedelta
from pathlib import Path
from typing import Any

import click

from bench.harness.client import Client
from bench.harness.llm import POLL_SECONDS, model_options, serve_with_model

CHATS = Path(__file__).parent / "data" / "chats.toml"
SAID_AT, KNOWN_AT = "2026-03-02T10:00:00Z", "2026-02-20T10:00:00Z"

_SAVE = """mutation($scope: String, $note: NoteInput!) { noteSave(scope: $scope, note: $note) { outcome } }"""
_ADD = """mutation($scope: String, $messages: [MessageInput!]!) {
    messagesAdd(scope: $scope, conversation: "chat", messages: $messages) { id } }"""
_NOTES = """query($scope: String) {
    notes(scope: $scope, first: 100, orderBy: OLDEST, filter: {statuses: [OPEN, KEPT, BROKEN, ARCHIVED]}) {
        nodes { kind text status dueDate dueAt extracted pinned expiresAt } } }"""
_PROGRESS = """{ agent { extraction {
    backlog { waiting } lastError promptTokens completionTokens setAside { nodes { scope lastError } } } } }"""

Json = dict[str, Any]


@dataclass
class Chat:
    name: str
    user: str
    messages: list[str]
    known: list[Json] = field(default_factory=list)
    facts: list[str] = field(default_factory=list)
    promises: list[Json] = field(default_factory=list)
    optional: list[str] = field(default_factory=list)
    pins: list[str] = field(default_factory=list)
    ends: list[Json] = field(default_factory=list)
    at: str = SAID_AT

    def load(self, client: Client) -> None:
        for note in self.known:
            client.call(
                _SAVE, scope=self.name, note={"kind": note["kind"], "text": note["text"], "createdAt": KNOWN_AT}
            )
        senders = {"role": "USER", "speaker": self.user}, {"role": "ASSISTANT"}
        turns = [{**senders[n % 2], "text": text, "createdAt": self.at} for n, text in enumerate(self.messages)]
        client.call(_ADD, scope=self.name, messages=turns)

    def score(self, notes: list[Json]) -> Counter[str]:
        """Takes the scope's notes once the model is done."""
        promises = [note for note in notes if note["extracted"] and note["kind"] == "PROMISE"]
        facts = [note for note in notes if note["extracted"] and note["kind"] != "PROMISE"]
        undertaken = [promise["pattern"] for promise in self.promises]
        counts = Counter[str]()
        for pattern in self.facts:
            counts["facts found" if _matching(facts, [pattern]) else "facts missed"] += 1
        for promise in self.promises:
            found = _matching(promises, [promise["pattern"]])
            counts["promises found" if found else "promises missed"] += 1
            counts["promises with the right date"] += any(
                str(one["dueAt"])[:10] == str(promise["due"]) for one in found
            )
        counts["facts invented"] = len(facts) - len(_matching(facts, [*self.facts, *self.optional, *undertaken]))
        counts["promises invented"] = len(promises) - len(_matching(promises, undertaken))
        pinned, ending = ([note for note in notes if note.get(name)] for name in ("pinned", "expiresAt"))
        for pattern in self.pins:
            counts["pins made" if _matching(pinned, [pattern]) else "pins missed"] += 1
        for end in self.ends:
            # A date ends at the next midnight.
            days = [one["expiresAt"][:10] for one in _matching(ending, [end["pattern"]])]
            counts["ends given" if str(end["last"] + timedelta(days=1)) in days else "ends missed"] += 1
        counts["pins invented"] = len(pinned) - len(_matching(pinned, self.pins))
        counts["ends invented"] = len(ending) - len(_matching(ending, [end["pattern"] for end in self.ends]))
        status = {note["text"]: note["status"] for note in notes if not note["extracted"]}
        for note in self.known:
            if status[note["text"]] == note["becomes"]:
                counts["changes made"] += note["becomes"] != "OPEN"
            else:
                counts["changes missed" if status[note["text"]] == "OPEN" else "wrong changes"] += 1
        return counts


ROWS = (
    *("facts found", "facts missed", "facts invented"),
    *("promises found", "promises with the right date", "promises missed", "promises invented"),
    *("changes made", "changes missed", "wrong changes"),
    *("pins made", "pins missed", "pins invented", "ends given", "ends missed", "ends invented"),
)


def read_chats() -> dict[str, Chat]:
    return {name: Chat(name, **fields) for name, fields in tomllib.loads(CHATS.read_text()).items()}


def _matching(notes: list[Json], patterns: list[str]) -> list[Json]:
    return [note for note in notes if any(re.search(pattern, note["text"], re.I) for pattern in patterns)]


def _await_extraction(client: Client) -> Json:
    reported = None
    while (progress := client.call(_PROGRESS)["agent"]["extraction"])["backlog"]["waiting"]:
        if progress["lastError"] not in (None, reported):
            click.echo(f"An attempt failed, and will be retried. {(reported := progress['lastError'])}", err=True)
        time.sleep(POLL_SECONDS)
    return dict(progress)


@click.command()
@model_options
@click.option("--only", multiple=True, type=click.Choice(list(read_chats())), help="Run only these chats.")
def main(url: str, model: str, key: str | None, only: tuple[str, ...]) -> None:
    """Starts a server with this model, gives it each chat in a scope of its own, and scores the notes."""
    chats = [chat for name, chat in read_chats().items() if name in only or not only]
    totals = Counter[str]()
    with serve_with_model(url, model, key, EMBEDDING_MODEL="none") as server:
        for chat in chats:
            chat.load(server)
        progress = _await_extraction(server)
        for chat in chats:
            notes = server.call(_NOTES, scope=chat.name)["notes"]["nodes"]
            totals += chat.score(notes)
            click.echo(chat.name)
            for note in notes:
                facts = ["new" if note["extracted"] else "known", note["kind"], note["status"], note["dueDate"]]
                facts += [note["pinned"] and "pinned", note["expiresAt"] and f"until {note['expiresAt']}"]
                click.echo(f"  [{', '.join(filter(None, facts)).lower()}] {note['text']}")
    for batch in progress["setAside"]["nodes"]:
        click.echo(f"{batch['scope']} was set aside. {batch['lastError']}")
    click.echo("\n" + "\n".join(f"{row:30}{totals[row]}" for row in ROWS))
    click.echo(f"{'tokens in and out':30}{progress['promptTokens']:.0f} and {progress['completionTokens']:.0f}")


if __name__ == "__main__":
    main()
