"""`elysium experience`, and how other commands print experience."""

from collections.abc import Iterable
from typing import Any

import click

from elysium_cli.arguments import limit_option, one_of
from elysium_cli.connection import command
from elysium_cli.output import excerpt, format_date, limited, print_result, table
from elysium_client import Client, Experience, ExperienceKind, ExperienceStatus


@command(scoped=True)
@click.option("--kind", type=one_of(ExperienceKind), multiple=True, help="Only this kind. Repeatable.")
@click.option("--status", type=one_of(ExperienceStatus), multiple=True, help="Only this status. Repeatable.")
@click.option("--succeeded/--failed", default=None, help="Only what went well, or only what failed.")
@limit_option(default=50)
def experience(client: Client, limit: int, kind: Any, status: Any, succeeded: bool | None, all_scopes: bool) -> None:
    """List thoughts, moves, experiments and goals, newest first."""
    listed = client.experience(kinds=kind or None, statuses=status or None, succeeded=succeeded, all_scopes=all_scopes)
    found = limited(listed, limit)
    print_result(found, *experience_table(found), empty="No experience matches.")


def experience_table(found: Iterable[Experience], whole: bool = False) -> list[str]:
    rows, cut = [], str if whole else excerpt
    for one in found:
        outcome = {True: "succeeded", False: "failed", None: one.status.lower()}[one.succeeded]
        text = cut(one.text) + (f" Result: {cut(one.result)}" if one.result else "")
        rows.append((one.id, one.scope, one.kind.lower(), outcome, format_date(one.created_at), text))
    return table(("ID", "SCOPE", "KIND", "OUTCOME", "DATE", "TEXT"), rows)
