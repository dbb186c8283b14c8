"""`elysium experience`, and how other commands print experience."""

from collections.abc import Iterable
from itertools import islice
from typing import TYPE_CHECKING

import click

from elysium_cli.arguments import EXPERIENCE_KINDS, EXPERIENCE_STATUSES, one_of
from elysium_cli.connection import Connection, all_scopes_option, connected, scope_option
from elysium_cli.output import excerpt, format_date, json_option, print_json, table

if TYPE_CHECKING:
    from elysium_client import Experience, ExperienceKind, ExperienceStatus


@click.command()
@click.option("--kind", "kinds", type=one_of(EXPERIENCE_KINDS), multiple=True, help="Only this kind. Repeatable.")
@click.option(
    "--status", "statuses", type=one_of(EXPERIENCE_STATUSES), multiple=True, help="Only this status. Repeatable."
)
@click.option("--succeeded/--failed", default=None, help="Only what went well, or only what failed.")
@click.option("--limit", "-n", type=click.IntRange(1, 10_000), default=50, show_default=True, help="How many to show.")
@all_scopes_option
@scope_option
@json_option
@connected
def experience(
    connection: Connection,
    kinds: "tuple[ExperienceKind, ...]",
    statuses: "tuple[ExperienceStatus, ...]",
    succeeded: bool | None,
    limit: int,
    all_scopes: bool,
    as_json: bool,
) -> None:
    """List thoughts, moves, experiments and goals, newest first."""
    listed = connection.client.experience(
        kinds=kinds or None, statuses=statuses or None, succeeded=succeeded, all_scopes=all_scopes
    )
    found = list(islice(listed, limit))
    if as_json:
        print_json(found)
    else:
        print_experience(found)


def print_experience(found: Iterable["Experience"]) -> None:
    rows = []
    for one in found:
        outcome = {True: "succeeded", False: "failed", None: one.status.lower()}[one.succeeded]
        text = excerpt(one.text) + (f" Result: {excerpt(one.result)}" if one.result else "")
        rows.append((one.id, one.scope, one.kind.lower(), outcome, format_date(one.created_at), text))
    table(("ID", "SCOPE", "KIND", "OUTCOME", "DATE", "TEXT"), rows, "No experience matches.")
