"""`python -m bench`: runs the sections and prints one table."""

import os
import platform
import tempfile
from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path

import click
import psutil

from bench.datasets import beam, locomo, tool_calls
from bench.datasets.conversations import Conversation
from bench.harness.client import BenchError
from bench.harness.run import Run, progress
from bench.harness.table import Row, markdown
from bench.sections import (
    book,
    briefings,
    chat,
    erasure,
    experience,
    fairness,
    growth,
    hook,
    load,
    messages,
    pitfalls,
    quality,
    scopes,
    speed,
    thorough,
    throughput,
    tick,
    transcripts,
    updates,
)

# A section starts what it needs and yields its rows. The table keeps this order.
SECTIONS: dict[str, Callable[[Run], Iterable[Row]]] = {
    "briefings": briefings.briefings,
    "recall": quality.recall,
    "terms": quality.terms,
    "beam": quality.beam,
    "updates": updates.updates,
    "changes": quality.changes,
    "unrelated": quality.unrelated,
    "thorough": thorough.thorough,
    "turns": messages.turns,
    "search": speed.search,
    "scale": speed.scale,
    "growth": growth.growth,
    "agents": speed.agents,
    "scopes": scopes.scopes,
    "save": speed.save,
    "messages": messages.messages,
    "transcripts": transcripts.transcripts,
    "experience": experience.experience,
    "cost": chat.cost,
    "crowd": chat.crowd,
    "intake": chat.intake,
    "erasure": erasure.erasure,
    "trickle": erasure.trickle,
    "replay": pitfalls.replay,
    "pitfalls": pitfalls.speed,
    "book": book.mistakes,
    "throughput": throughput.throughput,
    "fairness": fairness.fairness,
    "sqlite": load.sqlite,
    "postgres": load.postgres,
    "subscribers": load.subscribers,
    "tick": tick.tick,
    "hook": hook.hook,
}


def _section_names(context: click.Context, option: click.Parameter, value: str | None) -> list[str]:
    names = value.replace(",", " ").split() if value else list(SECTIONS)
    if unknown := [name for name in names if name not in SECTIONS]:
        raise click.BadParameter(f"{unknown[0]!r} is not one of {', '.join(SECTIONS)}.")
    return [name for name in SECTIONS if name in names]


def _conversations(
    read: Callable[[Path], list[Conversation]], source: str, path: Path | None, quick: bool
) -> list[Conversation]:
    if path is None:
        progress(f"The rows of a data set are left out without its file. {source}")
        return []
    try:
        conversations = read(path)
    except BenchError as error:
        raise click.ClickException(str(error)) from error
    if not quick:
        return conversations
    first = next(conversation for conversation in conversations if conversation.questions)
    return [replace(first, questions=first.questions[:40])]


def _setting(run: Run) -> str:
    machine = f"{platform.system()} {platform.machine()}, {os.cpu_count()} cores"
    setting = f"{machine}, {psutil.virtual_memory().total / 1e9:.0f} GB, Python {platform.python_version()}."
    if run.model:
        setting += f" Elysium's embedding model: {run.model}."
    return setting + (" A quick run on small samples: the targets are meant for the full sizes." if run.quick else "")


@click.command(epilog=f"{locomo.SOURCE}\n\n{beam.SOURCE}")
@click.option("--locomo", "path", type=click.Path(path_type=Path), help="LoCoMo's JSON file.")
@click.option("--beam", "beam_path", type=click.Path(path_type=Path), help="A folder of BEAM's chats.")
@click.option(
    "--chats",
    "chats_path",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="A folder of `elysium eval` files.",
)
@click.option("--tau", type=click.Path(path_type=Path), help="A file of tau-bench's runs, which may be gzipped.")
@click.option("--only", metavar="SECTIONS", callback=_section_names, help=f"Some of: {', '.join(SECTIONS)}.")
@click.option("--quick", is_flag=True, help="Small sizes, to show that the sections run.")
@click.option("--keep", type=click.Path(file_okay=False, path_type=Path), help="Keep and reuse loaded stores here.")
@click.option("--borrow-vectors", is_flag=True, help="Embed 10,000 notes, and lend their vectors to larger stores.")
@click.option("--no-mem0", is_flag=True, help="Measure Elysium alone.")
@click.option("--model", help="Elysium's embedding model, in place of the default. mem0 keeps the default.")
def main(
    path: Path | None,
    beam_path: Path | None,
    chats_path: Path | None,
    tau: Path | None,
    only: list[str],
    quick: bool,
    keep: Path | None,
    borrow_vectors: bool,
    no_mem0: bool,
    model: str | None,
) -> None:
    """Measures Elysium beside mem0, on servers of its own, and prints one Markdown table."""
    conversations = _conversations(locomo.read, locomo.SOURCE, path, quick)
    chats = _conversations(beam.read, beam.SOURCE, beam_path, quick)
    turns = _conversations(locomo.read_turns, locomo.SOURCE, path, quick) if path else []
    try:
        tool_runs = tool_calls.tau(tau) if tau else []
    except BenchError as error:
        raise click.ClickException(str(error)) from error
    rows: list[Row] = []
    failed = []
    with tempfile.TemporaryDirectory(prefix="elysium-bench-") as scratch:
        stores = (keep or Path(scratch)).resolve()
        run = Run(
            conversations, quick, not no_mem0, model, Path(scratch), stores, borrow_vectors, chats, turns, chats_path
        )
        run = replace(run, tool_runs=tool_runs)
        try:
            for name in only:
                progress(name)
                try:
                    rows += SECTIONS[name](run)
                except BenchError as error:
                    progress(f"{name} failed: {error}")
                    failed.append(name)
                    rows.append(Row(f"Section `{name}`", "failed", met=False))
        finally:
            # An interrupt must not cost the sections that are done.
            click.echo(f"{_setting(run)}\n\n{markdown(rows)}")
    if failed:
        raise click.ClickException(f"These sections failed: {', '.join(failed)}.")


if __name__ == "__main__":
    main(prog_name="python -m bench")
