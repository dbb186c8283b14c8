"""Commands that show what a model is given."""

from typing import Any

import click

from elysium_cli.arguments import read_text
from elysium_cli.commands.recall import DEGRADED
from elysium_cli.connection import Group, command
from elysium_cli.output import excerpt, format_date, print_result, print_table, remark
from elysium_cli.terminal import echo
from elysium_client import Client


@command(scoped=True)
@click.argument("situation", nargs=-1)
@click.option("--max-characters", type=int, metavar="N", help="Its maximum length. Promises may exceed it.")
@click.option("--conversation", metavar="NAME", help="The present chat, whose last messages are not quoted.")
@click.option("--in-context", type=int, metavar="N", help="How many messages those are. Left out: 20.")
@click.option("--think", is_flag=True, help="Also record a thought, which counts toward the next reflection.")
def briefing(client: Client, situation: tuple[str, ...], think: bool, **options: Any) -> None:
    """Print what the agent should have in mind.

    What must always be known, and then what best matches SITUATION, ready for a prompt. A SITUATION of `-` is read from
    standard input.
    """
    situation_text = read_text(*situation)
    if think:
        opened = client.think(situation_text, **options)
        result = opened.briefing
        if not opened.recorded:
            echo("The thought was not recorded, because the server's disk is full.", err=True)
    else:
        result = client.briefing(situation_text or None, **options)
    print_result(result, result.text)
    if result.degraded:
        remark(DEGRADED)


@command(scoped=True)
def shown(client: Client, thought: str) -> None:
    """List what a thought's briefing showed, and why.

    THOUGHT is an id from `elysium experience`.
    """
    found = client.shown(thought)
    documents = ((one, document) for one in found if (document := one.note or one.message or one.experience))
    rows = (
        (one.section, document.id, "; ".join(one.why), excerpt(" … ".join(one.passages) or document.text))
        for one, document in documents
    )
    print_table(found, ("SECTION", "ID", "WHY", "TEXT"), rows, "Nothing is on record of a briefing for it.")


sentences = Group("sentences", help="What a user has said that briefings keep in mind.")


@sentences.command("list", scoped=True)
def list_sentences(client: Client) -> None:
    """List the standing sentences, in the order in which a briefing takes them."""
    found = client.standing_sentences()
    rows = ((one.message.id, format_date(one.message.created_at), one.text) for one in found)
    print_table(found, ("MESSAGE", "DATE", "TEXT"), rows, "No standing sentences.")


@sentences.command("remove", scoped=True)
def remove_sentence(client: Client, message: str, text: str) -> None:
    """Take a sentence out of briefings, until it is said again. Its message stays."""
    print_result(client.remove_standing_sentence(message, text), "The sentence was taken out.")
