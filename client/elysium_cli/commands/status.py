"""`elysium status`."""

import click

from elysium_cli.commands.agents import describe_progress
from elysium_cli.commands.extraction import describe_extraction
from elysium_cli.commands.keys import describe_key
from elysium_cli.commands.lessons import describe_waiting
from elysium_cli.connection import EXIT_CODES, command, option
from elysium_cli.output import counted, facts, print_result
from elysium_client import Client, HealthPart, NotFoundError, Week

WEEKS = 4


@command(scoped=True)
def status(client: Client) -> None:
    """Show how the server and the agent are doing.

    Each of the last four weeks in which something was settled has a line, which counts all scopes unless one is given.
    It exits with 3 if the server, its database or its index is down.
    """
    health, key = client.health(), client.viewer()
    try:
        agent = client.agent()
    except NotFoundError:
        if option("agent"):
            raise
        agent = None  # The operator has erased `default`.
    details: dict[str, object] = {
        "Server": f"{client.url}, version {health.version}",
        "Database": _state(health.database),
        "Index": _state(health.index),
        "Embedding": _state(health.embedding),
        "Reranker": _state(health.reranker),
        "Model": _state(health.llm),
        "Backlog": f"{health.index_lag:,} to index, {health.embedding_lag:,} to embed",
        "Key": describe_key(key),
    }
    is_whole = not (option("scope") or key.scope)
    waiting = len(client.waiting_lessons()) if agent else 0
    extraction = client.extraction() if agent and is_whole else None
    weeks = client.weeks(WEEKS, all_scopes=is_whole) if agent else []
    if agent:
        details |= {
            "Agent": agent.name,
            "Scope": option("scope"),
            "Lessons": f"{agent.lesson_count} of {agent.lesson_capacity}",
            "Sharing": waiting and describe_waiting(waiting),
            "Open promises": str(agent.open_promise_count),
            "Next reflection": describe_progress(agent),
            "Extraction": extraction and describe_extraction(agent, extraction),
        }
    details |= {f"Week of {week.start}": _describe(week) for week in weeks}
    report = {"url": client.url, "health": health, "key": key, "agent": agent, "extraction": extraction}
    print_result(report | {"weeks": weeks, "waitingLessons": waiting}, *facts(details))
    if not health.ready or "down" in (health.database.state, health.index.state):
        raise click.exceptions.Exit(EXIT_CODES["UNAVAILABLE"])


def _state(part: HealthPart) -> str:
    return f"{part.state}: {part.detail}".removesuffix(": ")


def _describe(week: Week) -> str:
    parts = []
    if week.settled:
        repeats = counted(week.repeated_failures, "repeat")
        parts.append(f"{counted(week.settled, 'outcome')}, {week.failed:,} failed ({repeats})")
    if week.promises_kept or week.promises_kept_late or week.promises_broken:
        late, broken = week.promises_kept_late, week.promises_broken
        parts.append(f"{counted(week.promises_kept, 'promise')} kept, {late:,} kept late, {broken:,} broken")
    return "; ".join(parts)
