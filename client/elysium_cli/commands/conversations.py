"""Commands for conversations."""

import sys
from itertools import islice
from textwrap import indent

import click

from elysium_cli.arguments import ListByDefault, confirm, yes_option
from elysium_cli.connection import Connection, Failure, all_scopes_option, connected, scope_option
from elysium_cli.output import counted, echo, format_time, json_option, one_line, print_json, print_result, print_table


@click.group(cls=ListByDefault)
def conversations() -> None:
    """List, read and erase conversations."""


@conversations.command("list")
@click.option("--limit", "-n", type=click.IntRange(0), default=50, show_default=True, help="How many; 0 for all.")
@all_scopes_option
@scope_option
@json_option
@connected
def list_conversations(connection: Connection, limit: int, all_scopes: bool, as_json: bool) -> None:
    """List the conversations, the last added to first."""
    listed = connection.client.conversations(all_scopes=all_scopes)
    shown = list(islice(listed, min(limit, sys.maxsize) or None))
    rows = ((one.scope, one.message_count, format_time(one.last_active_at), one.name) for one in shown)
    empty = "No conversations." + ("" if all_scopes or connection.scope else " For those of scopes, pass --all-scopes.")
    print_table(shown, as_json, ("SCOPE", "MESSAGES", "LAST ACTIVE", "NAME"), rows, empty)
    if next(listed, None):
        echo(f"There are more than these {limit}. For all of them, pass --limit 0.", err=True)


@conversations.command()
@click.argument("name")
@click.option("--last", type=click.IntRange(1, sys.maxsize), metavar="N", help="Only the last N messages.")
@scope_option
@json_option
@connected
def show(connection: Connection, name: str, last: int | None, as_json: bool) -> None:
    """Print a conversation's messages.

    With --json, their payloads too.
    """
    messages = list(islice(connection.client.messages(name, newest_first=bool(last)), last))
    if not messages:
        raise _missing()
    if last:
        messages.reverse()
    if as_json:
        print_json(messages)
        return
    for message in messages:
        speaker = f" ({one_line(message.speaker)})" if message.speaker else ""
        echo(f"{message.role.lower()}{speaker}, {format_time(message.created_at)}, id {message.id}")
        echo(indent(message.text or "(no text)", "  ") + "\n")


@conversations.command()
@click.argument("name")
@click.option("--message", "message_id", metavar="ID", help="Erase only this message of it.")
@yes_option
@scope_option
@json_option
@connected
def erase(connection: Connection, name: str, message_id: str | None, yes: bool, as_json: bool) -> None:
    """Delete a conversation, or one message, for good.

    Backups keep what they hold. It needs an operator key, or one made with --may-erase.
    """
    client = connection.client
    if not any(message_id in (None, message.id) for message in client.messages(name, newest_first=True)):
        raise _missing(message_id)
    what = f"the conversation {one_line(name)}" + (f" of the scope {connection.scope}" if connection.scope else "")
    confirm(f"delete {f'message {message_id} of ' if message_id else ''}{what} for good", yes)
    if message_id:
        client.erase_message(message_id)
    erased = 1 if message_id else client.erase_conversation(name)
    print_result({"messages": erased}, as_json, f"Erased {counted(erased, 'message')}.")


def _missing(message_id: str | None = None) -> Failure:
    what = "message in that conversation" if message_id is not None else "conversation"
    return Failure(f"There is no such {what}. Names are exact: see `elysium conversations --all-scopes`.", "NOT_FOUND")
