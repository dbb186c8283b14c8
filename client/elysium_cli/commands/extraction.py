"""Commands for the extraction of notes from messages."""

from functools import partial
from itertools import islice

import click

from elysium_cli.arguments import confirm
from elysium_cli.commands.reflections import model_option, prompt_length_option, run_model
from elysium_cli.connection import Group, option
from elysium_cli.output import facts, format_time, labelled, print_result
from elysium_cli.terminal import echo
from elysium_client import Agent, Client, ExtractionProgress, NoteSaved

MAX_LISTED = 100

extraction = Group("extraction", help="See and steer how notes are drawn from messages.")


@extraction.command()
def status(client: Client) -> None:
    """Show the backlog, the tokens used, and the batches that are set aside."""
    agent, progress = client.agent(), client.extraction()
    batches = list(islice(client.set_aside_batches(), MAX_LISTED))
    details = {
        "Extraction": describe_extraction(agent, progress),
        "Tokens": f"{progress.prompt_tokens:,.0f} sent, {progress.completion_tokens:,.0f} received",
        "Last error": progress.last_error,
    }
    for one in batches:
        place = f"{one.scope or 'no scope'}, {one.conversation}"
        details[f"Batch {one.id}"] = f"{place}, {one.size} messages: {one.last_error}"
    print_result({"extracts": agent.extracts, "progress": progress, "set_aside": batches}, *facts(details))


@extraction.command()
def on(client: Client) -> None:
    """Turn extraction on for the agent.

    What was said while it was off is held until `elysium extraction backfill`.
    """
    _switch(client, True)


@extraction.command()
def off(client: Client) -> None:
    """Turn extraction off for the agent.

    Its messages are still stored and searched.
    """
    _switch(client, False)


@extraction.command()
@click.argument("batch", required=False)
def retry(client: Client, batch: str | None) -> None:
    """Try a batch that was set aside again, or all of them."""
    count = client.retry_extraction(batch)
    print_result({"batches": count}, f"Batches that will be tried again: {count:,}.")


@extraction.command()
def backfill(client: Client, yes: bool) -> None:
    """Let the server's model read the messages that are held."""
    if held := client.extraction().backlog.held:
        confirm(f"send {held:,} messages to the server's model, which costs tokens", yes)
    count = client.backfill_extraction()
    print_result({"messages": count}, f"Messages that are no longer held: {count:,}.")


@extraction.command()
@model_option(required=True)
@prompt_length_option
def run(client: Client, command: str, max_characters: int | None) -> None:
    """Extract all that is due, with a model of your own."""
    batches: list[list[NoteSaved]] = []
    extract = partial(client.extract, lambda claim: run_model(command, claim.prompt), max_characters=max_characters)
    for batch in iter(extract, None):
        batches.append(batch)
        if batch and not option("as_json"):
            echo("\n".join(labelled("Note", (saved.note for saved in batch))))
    print_result([saved for batch in batches for saved in batch], empty=f"Batches read: {len(batches):,}.")


def describe_extraction(agent: Agent, progress: ExtractionProgress) -> str:
    backlog = progress.backlog
    state = f"by the {agent.reflector.lower()}" if agent.extracts else "off"
    pause = f", paused until {format_time(progress.paused_until)}" if progress.paused_until else ""
    messages = f"{backlog.waiting:,} waiting, {backlog.held:,} held, {backlog.set_aside:,} set aside"
    return f"{state}{pause}; messages: {messages}"


def _switch(client: Client, extracts: bool) -> None:
    agent = client.update_agent(client.agent().name, extracts=extracts)
    print_result(agent, f"Extraction for {agent.name}: {describe_extraction(agent, client.extraction())}.")
