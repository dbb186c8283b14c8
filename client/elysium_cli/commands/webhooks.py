"""Commands for webhooks."""

from collections.abc import Iterable
from typing import get_args

import click

from elysium_cli.arguments import confirm, limit_option
from elysium_cli.connection import Failure, Group
from elysium_cli.output import limited, print_result, print_table, remark
from elysium_client import Client, WebhookEvent

# The commands spell an event as a payload's `type` does.
TYPES = {event: event.lower().replace("_", ".") for event in get_args(WebhookEvent)}
TYPE = click.Choice(list(TYPES.values()), case_sensitive=False)

webhooks = Group("webhooks", help="List, create, test and remove an agent's webhooks, and see their deliveries.")


@webhooks.command("list")
def list_webhooks(client: Client) -> None:
    """List the agent's webhooks, without their secrets."""
    found = client.webhooks()
    rows = ((one.id, one.url, _types(one.events), "off" if one.disabled_at else "on", one.last_error) for one in found)
    print_table(found, ("ID", "URL", "EVENTS", "STATE", "LAST ERROR"), rows, "No webhooks.")


@webhooks.command()
@click.argument("receiver", metavar="URL")
@click.option("--event", "types", type=TYPE, multiple=True, help="What to send; repeatable. Default: all.")
def create(client: Client, receiver: str, types: tuple[str, ...]) -> None:
    """Send the agent's events to URL, and print the signing secret this once.

    Standard output holds the secret alone. The host must be public, or in the server's ELYSIUM_WEBHOOK_PRIVATE_HOSTS.
    """
    events = [event for event, type in TYPES.items() if type in types or not types]
    created = client.create_webhook(receiver, events)
    made = f"Made webhook {created.webhook.id} for {created.webhook.agent}, which is sent {_types(events)}."
    remark(f"{made} Its secret is shown only now:")
    print_result(created, created.secret)


@webhooks.command()
def test(client: Client, id: str) -> None:
    """Send a test event now, and exit with 1 if it fails. If it succeeds, a webhook that is off is switched on."""
    tested = client.test_webhook(id)
    if tested.error:
        raise Failure(tested.error)
    print_result(tested, f"The receiver took the test event, and webhook {id} is on.")


@webhooks.command()
@limit_option(default=20)
def deliveries(client: Client, id: str, limit: int) -> None:
    """List a webhook's last deliveries and their errors, the newest first."""
    found, rows = limited(client.webhook_deliveries(id), limit), []
    for one in found:
        event = one.created_at, _types([one.event]), one.note_id or one.reflection_id
        rows.append((*event, one.status.lower(), one.attempts, one.next_attempt_at, one.last_error))
    print_table(found, ("TIME", "EVENT", "ABOUT", "STATUS", "TRIES", "NEXT", "ERROR"), rows, "No deliveries.")


@webhooks.command()
def remove(client: Client, id: str, yes: bool) -> None:
    """Remove a webhook, with its secret and what has not been delivered yet."""
    confirm(f"remove webhook {id}, with its secret and what has not been delivered yet", yes)
    client.remove_webhook(id)
    print_result({"id": id}, f"Removed webhook {id}.")


def _types(events: Iterable[str]) -> str:
    return ", ".join(TYPES.get(event, event) for event in events)
