"""Commands for the extraction of notes from messages."""

from itertools import islice
from typing import TYPE_CHECKING

import click

from elysium_cli.arguments import confirm, yes_option
from elysium_cli.commands.reflections import run_model
from elysium_cli.connection import Connection, connected
from elysium_cli.output import echo, format_time, json_option, one_line, print_json, print_result, print_table

if TYPE_CHECKING:
    from elysium_client import Agent, ExtractionProgress, NoteSaved

MAX_LISTED = 100


@click.group()
def extraction() -> None:
    """See and steer how notes are drawn from messages."""


@extraction.command()
@json_option
@connected
def status(connection: Connection, as_json: bool) -> None:
    """Show the backlog, the tokens used, and the batches that are set aside."""
    client = connection.client
    agent, progress = client.agent(), client.extraction()
    batches = list(islice(client.set_aside_batches(), MAX_LISTED))
    rows = [
        ("Extraction", describe_extraction(agent, progress)),
        ("Tokens", f"{progress.prompt_tokens:,.0f} sent, {progress.completion_tokens:,.0f} received"),
        *([("Last error", progress.last_error)] if progress.last_error else []),
        *(
            (f"Batch {one.id}", f"{one.scope or 'no scope'}, {one.conversation}, {one.size} messages: {one.last_error}")
            for one in batches
        ),
    ]
    print_table({"extracts": agent.extracts, "progress": progress, "set_aside": batches}, as_json, ("", ""), rows)


@extraction.command()
@json_option
@connected
def on(connection: Connection, as_json: bool) -> None:
    """Turn extraction on for the agent.

    What was said while it was off is held until `elysium extraction backfill`.
    """
    _switch(connection, True, as_json)


@extraction.command()
@json_option
@connected
def off(connection: Connection, as_json: bool) -> None:
    """Turn extraction off for the agent.

    Its messages are still stored and searched.
    """
    _switch(connection, False, as_json)


@extraction.command()
@click.argument("batch", required=False)
@json_option
@connected
def retry(connection: Connection, batch: str | None, as_json: bool) -> None:
    """Try a batch that was set aside again, or all of them."""
    count = connection.client.retry_extraction(batch)
    print_result({"batches": count}, as_json, f"Batches that will be tried again: {count:,}.")


@extraction.command()
@yes_option
@json_option
@connected
def backfill(connection: Connection, yes: bool, as_json: bool) -> None:
    """Let the server's model read the messages that are held."""
    if held := connection.client.extraction().backlog.held:
        confirm(f"send {held:,} messages to the server's model, which costs tokens", yes)
    count = connection.client.backfill_extraction()
    print_result({"messages": count}, as_json, f"Messages that are no longer held: {count:,}.")


@extraction.command()
@click.option(
    "--with",
    "command",
    required=True,
    metavar="COMMAND",
    help="A shell command that reads a prompt and prints a reply.",
)
@click.option("--max-characters", type=int, metavar="N", help="The maximum length of each prompt.")
@json_option
@connected
def run(connection: Connection, command: str, max_characters: int | None, as_json: bool) -> None:
    """Extract all that is due, with a model of your own."""
    client, batches = connection.client, 0
    saved: list[NoteSaved] = []
    while (
        new := client.extract(lambda one: run_model(command, one.prompt), max_characters=max_characters)
    ) is not None:
        batches += 1
        saved += new
        for one in [] if as_json else new:
            echo(f"Note {one.note.id}: {one_line(one.note.text)}")
    if as_json:
        print_json(saved)
    else:
        echo(f"Batches read: {batches:,}.", err=True)


def describe_extraction(agent: "Agent", progress: "ExtractionProgress") -> str:
    backlog = progress.backlog
    state = f"by the {agent.reflector.lower()}" if agent.extracts else "off"
    pause = f", paused until {format_time(progress.paused_until)}" if progress.paused_until else ""
    return (
        f"{state}{pause}; messages: {backlog.waiting:,} waiting, {backlog.held:,} held, {backlog.set_aside:,} set aside"
    )


def _switch(connection: Connection, extracts: bool, as_json: bool) -> None:
    client = connection.client
    agent = client.update_agent(client.agent().name, extracts=extracts)
    print_result(agent, as_json, f"Extraction for {agent.name}: {describe_extraction(agent, client.extraction())}.")
