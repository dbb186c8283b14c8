"""Commands for webhooks."""

from collections.abc import Iterable
from itertools import islice
from typing import TYPE_CHECKING, cast

import click

from elysium_cli.arguments import WEBHOOK_EVENTS, ListByDefault, confirm, one_of, yes_option
from elysium_cli.connection import Connection, Failure, connected
from elysium_cli.output import echo, format_time, json_option, print_result, print_table

if TYPE_CHECKING:
    from elysium_client import WebhookEvent

# The commands spell an event as a payload's `type` does.
TYPES = {event: event.lower().replace("_", ".") for event in WEBHOOK_EVENTS}


@click.group(cls=ListByDefault)
def webhooks() -> None:
    """List, create, test and remove an agent's webhooks, and see their deliveries."""


@webhooks.command("list")
@json_option
@connected
def list_webhooks(connection: Connection, as_json: bool) -> None:
    """List the agent's webhooks, without their secrets."""
    found = connection.client.webhooks()
    rows = ((one.id, one.url, _types(one.events), "off" if one.disabled_at else "on", one.last_error) for one in found)
    print_table(found, as_json, ("ID", "URL", "EVENTS", "STATE", "LAST ERROR"), rows, "No webhooks.")


@webhooks.command()
@click.argument("receiver", metavar="URL")
@click.option(
    "--event", "types", type=one_of(list(TYPES.values())), multiple=True, help="What to send; repeatable. Default: all."
)
@json_option
@connected
def create(connection: Connection, receiver: str, types: tuple[str, ...], as_json: bool) -> None:
    """Send the agent's events to URL, and print the signing secret this once.

    Standard output holds the secret alone. The host must be public, or in the server's ELYSIUM_WEBHOOK_PRIVATE_HOSTS.
    """
    events = [cast("WebhookEvent", event) for event, type in TYPES.items() if type in types or not types]
    created = connection.client.create_webhook(receiver, events)
    if not as_json:
        made = f"Made webhook {created.webhook.id} for {created.webhook.agent}, which is sent {_types(events)}."
        echo(f"{made} Its secret is shown only now:", err=True)
    print_result(created, as_json, created.secret)


@webhooks.command()
@click.argument("id")
@json_option
@connected
def test(connection: Connection, id: str, as_json: bool) -> None:
    """Send a test event now, and exit with 1 if it fails. If it succeeds, a webhook that is off is switched on."""
    tested = connection.client.test_webhook(id)
    if tested.error:
        raise Failure(tested.error)
    print_result(tested, as_json, f"The receiver took the test event, and webhook {id} is on.")


@webhooks.command()
@click.argument("id")
@click.option("--limit", "-n", type=click.IntRange(1), default=20, show_default=True, help="How many to list.")
@json_option
@connected
def deliveries(connection: Connection, id: str, limit: int, as_json: bool) -> None:
    """List a webhook's last deliveries and their errors, the newest first."""
    found = list(islice(connection.client.webhook_deliveries(id), limit))
    rows = (
        (
            format_time(one.created_at),
            _types([one.event]),
            one.note_id or one.reflection_id,
            one.status.lower(),
            one.attempts,
            format_time(one.next_attempt_at),
            one.last_error,
        )
        for one in found
    )
    print_table(found, as_json, ("TIME", "EVENT", "ABOUT", "STATUS", "TRIES", "NEXT", "ERROR"), rows, "No deliveries.")


@webhooks.command()
@click.argument("id")
@yes_option
@json_option
@connected
def remove(connection: Connection, id: str, yes: bool, as_json: bool) -> None:
    """Remove a webhook, with its secret and what has not been delivered yet."""
    confirm(f"remove webhook {id}, with its secret and what has not been delivered yet", yes)
    connection.client.remove_webhook(id)
    print_result({"id": id}, as_json, f"Removed webhook {id}.")


def _types(events: Iterable[str]) -> str:
    return ", ".join(TYPES.get(event, event) for event in events)
