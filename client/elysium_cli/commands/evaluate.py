"""`elysium eval`."""

import secrets
from contextlib import suppress
from pathlib import Path

import click

from elysium_cli.connection import command
from elysium_cli.evaluation.scoring import Outcome, Summary
from elysium_cli.output import print_result, progress, remark, table, wait_for_embedding
from elysium_cli.terminal import one_line
from elysium_client import Client, ElysiumError

MAX_FAILURES = 20
HEADINGS = ("KIND", "CHECKS", "PASSED", "HELD", "QUOTED", "UNWANTED", "CHARACTERS")


@command("eval")
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--max-characters", type=click.IntRange(1), metavar="N", help="Each briefing's budget.")
@click.option("--at-least", type=click.FloatRange(0, 1), default=1.0, help="The share of checks that must pass.")
@click.option("--keep", is_flag=True, help="Keep the scratch agent, to look at its briefings.")
def evaluate(client: Client, file: Path, max_characters: int | None, at_least: float, keep: bool) -> None:
    """Check that briefings hold what a model needs.

    It loads the chats of FILE into a scratch agent, which needs an operator key, and asks for each situation's
    briefing. The exit status is 1 if too few checks pass, or if a briefing holds anything that must be absent.
    """
    # These load Pydantic and YAML, which `elysium --help` must not wait for.
    from elysium_cli.evaluation import cases, running

    users, agent, outcomes = cases.read(file), f"eval-{secrets.token_hex(4)}", []
    total = sum(len(messages) for user in users for messages in user.conversations.values())
    try:
        with progress("Loading", total) as advance:
            running.load(client, agent, users, advance)
        wait_for_embedding(client)
        with progress("Checking", sum(len(user.checks) for user in users)) as advance:
            for outcome in running.ask(client, agent, users, max_characters):
                outcomes.append(outcome)
                advance(1)
    finally:
        if keep:
            remark(f"The agent `{agent}` was kept. Its first user has the scope user:1.")
        else:
            with suppress(ElysiumError):
                client.erase_agent(agent)
    names = sorted({one.kind for one in outcomes})
    kinds = {kind: Summary.of([one for one in outcomes if one.kind == kind]) for kind in names}
    whole, failures = Summary.of(outcomes), [one for one in outcomes if not one.passed]
    lines = [line for failure in failures[:MAX_FAILURES] for line in _described(failure)]
    if len(failures) > MAX_FAILURES:
        lines.append(f"{len(failures) - MAX_FAILURES:,} more failed. --json lists them all.\n")
    shown = [*(kinds.items() if len(kinds) > 1 else ()), ("all", whole)]
    rows = ((kind, *map(_cell, vars(one).values())) for kind, one in shown)
    print_result({"all": whole, "kinds": kinds, "failures": failures}, *lines, *table(HEADINGS, rows))
    if whole.unwanted or whole.passed < at_least * whole.checks:
        raise SystemExit(1)


def _described(failure: Outcome) -> list[str]:
    problems = {"Missing": failure.missing, "Not quoted: message": failure.unquoted, "Must be absent": failure.unwanted}
    lines = [f"  {name} {one_line(string)!r}" for name, strings in problems.items() for string in strings]
    return [f"User {failure.user}: {one_line(failure.situation)}", *lines, ""]


def _cell(value: float | None) -> str:
    return "" if value is None else f"{value:.2f}" if isinstance(value, float) else f"{value:,}"
