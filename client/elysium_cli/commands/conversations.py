"""Commands for conversations."""

import sys
from itertools import islice
from textwrap import indent

import click

from elysium_cli.arguments import erasing, limit_option
from elysium_cli.connection import Failure, Group, option
from elysium_cli.output import counted, format_time, limited, print_result, print_table
from elysium_cli.terminal import one_line
from elysium_client import Client, Message

conversations = Group("conversations", help="List, read and erase conversations.")


@conversations.command("list", scoped=True)
@limit_option(default=50)
def list_conversations(client: Client, limit: int, all_scopes: bool) -> None:
    """List the conversations, the one with the latest message first."""
    shown = limited(client.conversations(all_scopes=all_scopes), limit)
    rows = ((one.scope, one.message_count, one.last_active_at, one.name) for one in shown)
    empty = "No conversations." + ("" if all_scopes or option("scope") else " For those of scopes, pass --all-scopes.")
    print_table(shown, ("SCOPE", "MESSAGES", "LAST ACTIVE", "NAME"), rows, empty)


@conversations.command(scoped=True)
@click.option("--last", type=click.IntRange(1, sys.maxsize), metavar="N", help="Only the last N messages.")
def show(client: Client, name: str, last: int | None) -> None:
    """Print a conversation's messages.

    With --json, their payloads too.
    """
    messages = list(islice(client.messages(name, newest_first=bool(last)), last))
    if not messages:
        raise _missing()
    if last:
        messages.reverse()
    print_result(messages, *map(_described, messages))


@conversations.command(scoped=True)
@click.option("--message", "message_id", metavar="ID", help="Erase only this message of it.")
def erase(client: Client, name: str, message_id: str | None, yes: bool) -> None:
    """Delete a conversation, or one message, for good.

    Backups keep what they hold. It needs an operator key, or one made with --may-erase.
    """
    if not any(message_id in (None, message.id) for message in client.messages(name, newest_first=True)):
        raise _missing(message_id)
    what = f"the conversation {name}" + (f" of the scope {option('scope')}" if option("scope") else "")
    with erasing(client, f"delete {f'message {message_id} of ' if message_id else ''}{what} for good", yes):
        if message_id:
            client.erase_message(message_id)
        erased = 1 if message_id else client.erase_conversation(name)
        print_result({"messages": erased}, f"Erased {counted(erased, 'message')}.")


def _described(message: Message) -> str:
    heading = f"{sender(message)}, {format_time(message.created_at)}, id {message.id}"
    heading += ", withdrawn" * message.withdrawn
    return f"{heading}\n{indent(message.text or '(no text)', '  ')}\n"


def sender(message: Message) -> str:
    """Who said it. The role always comes first, since a user may go by the name "Assistant"."""
    return message.role.lower() + (f" ({one_line(message.speaker)})" if message.speaker else "")


def _missing(message_id: str | None = None) -> Failure:
    what = "message in that conversation" if message_id is not None else "conversation"
    return Failure(f"There is no such {what}. Names are exact: see `elysium conversations --all-scopes`.", "NOT_FOUND")
