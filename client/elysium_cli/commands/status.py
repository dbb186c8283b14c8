"""`elysium status`."""

import click

from elysium_cli.commands.agents import describe_progress
from elysium_cli.commands.extraction import describe_extraction
from elysium_cli.commands.keys import describe_key
from elysium_cli.commands.lessons import describe_waiting
from elysium_cli.connection import EXIT_CODES, command, option
from elysium_cli.output import counted, print_table
from elysium_client import Client, NotFoundError, Week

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
    parts = {
        "Database": health.database,
        "Index": health.index,
        "Embedding": health.embedding,
        "Reranker": health.reranker,
        "Model": health.llm,
    }
    rows: list[tuple[str, object]] = [
        ("Server", f"{client.url}, version {health.version}"),
        *((name, f"{part.state}: {part.detail}".removesuffix(": ")) for name, part in parts.items()),
        ("Backlog", f"{health.index_lag:,} to index, {health.embedding_lag:,} to embed"),
        ("Key", describe_key(key)),
    ]
    waiting = client.waiting_lessons() if agent else []
    if agent:
        rows += [
            ("Agent", agent.name),
            *([("Scope", option("scope"))] if option("scope") else []),
            ("Lessons", f"{agent.lesson_count} of {agent.lesson_capacity}"),
            *([("Sharing", describe_waiting(len(waiting)))] if waiting else []),
            ("Open promises", agent.open_promise_count),
            ("Next reflection", describe_progress(agent)),
        ]
    extraction = client.extraction() if agent and not (option("scope") or key.scope) else None
    if agent and extraction:
        rows.append(("Extraction", describe_extraction(agent, extraction)))
    weeks = client.weeks(WEEKS, all_scopes=not (option("scope") or key.scope)) if agent else []
    rows += [(f"Week of {week.start}", described) for week in weeks if (described := _describe(week))]
    report = {"url": client.url, "health": health, "key": key, "agent": agent, "extraction": extraction}
    print_table(report | {"weeks": weeks, "waitingLessons": len(waiting)}, ("", ""), rows)
    if not health.ready or "down" in (health.database.state, health.index.state):
        raise click.exceptions.Exit(EXIT_CODES["UNAVAILABLE"])


def _describe(week: Week) -> str:
    parts = []
    if week.settled:
        repeats = counted(week.repeated_failures, "repeat")
        parts.append(f"{counted(week.settled, 'outcome')}, {week.failed:,} failed ({repeats})")
    if week.promises_kept or week.promises_kept_late or week.promises_broken:
        late, broken = week.promises_kept_late, week.promises_broken
        parts.append(f"{counted(week.promises_kept, 'promise')} kept, {late:,} kept late, {broken:,} broken")
    return "; ".join(parts)
