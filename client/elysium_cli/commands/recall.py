"""Commands that read an agent's memory."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import click

from elysium_cli.arguments import Json, Time, limit_option, one_of, read_text
from elysium_cli.commands.conversations import sender
from elysium_cli.commands.experience import experience_table
from elysium_cli.connection import BY_NAME, command, option
from elysium_cli.output import excerpt, format_date, format_due, limited, note_table, print_result, remark, table
from elysium_cli.terminal import echo, one_line
from elysium_client import Client, Experience, ExperienceHit, MessageHit, Note, NoteKind, NoteOrder, NoteStatus

DEGRADED = "Matches may be missing or misplaced: the index or a model was unavailable. See `elysium status`."
COLUMNS: dict[str, Callable[[Note], object]] = {
    "kind": lambda note: _kind(note),
    "imp": lambda note: note.importance,
    "date": lambda note: format_date(note.created_at),
}
FILTERS = [
    click.Option(["--kind", "-k", "kinds"], multiple=True, type=one_of(NoteKind), help="Any of these kinds."),
    click.Option(["--status", "statuses"], multiple=True, type=one_of(NoteStatus), help="Left out: not archived."),
    click.Option(["--tag", "-t", "tags"], multiple=True, metavar="TAG", help="All of these tags."),
    click.Option(["--any-tag", "any_tags"], multiple=True, metavar="TAG", help="At least one of these tags."),
    click.Option(["--ignore-tag-case"], is_flag=True, help="Let the tag `work` match `Work`."),
    click.Option(["--note-key"], metavar="NAME", help="Saved with this key."),
    click.Option(["--metadata"], type=Json(), help="With each entry of this JSON object in its metadata."),
    click.Option(["--shared/--private"], default=None, help="Only what every scope reads, or only the rest."),
    click.Option(["--pinned/--not-pinned"], default=None, help="Only pinned notes, or only the rest."),
    click.Option(["--min-importance"], type=click.IntRange(1, 5), help="At least this important."),
    click.Option(["--since", "created_after"], type=Time(future=False), help="Learned since: 2026-03-24, or 3d ago."),
    click.Option(["--before", "created_before"], type=Time(future=False), help="Learned before this time."),
    click.Option(["--as-of"], type=Time(future=False), help="The notes as of the end of 2026-03-03, or 3d ago."),
    BY_NAME["all_scopes"],
]


@command(scoped=True, options=FILTERS)
@click.argument("query", nargs=-1, required=True)
@click.option("--limit", "-n", type=click.IntRange(1, 100), default=10, show_default=True, help="How many to show.")
@click.option("--notes-only", is_flag=True, help="Leave out messages and experience.")
@click.option("--thorough/--quick", default=True, show_default=True, help="Have a reranker read the best matches.")
@click.option("--why", is_flag=True, help="Show why each note matched.")
def search(client: Client, query: tuple[str, ...], limit: int, thorough: bool, why: bool, **filter: Any) -> None:
    """Find notes, messages and experience by words or by a question.

    Lessons come first. A filter on anything but time leaves only notes. A QUERY of `-` is read from standard input. Put
    `--` before one that starts with a dash.
    """
    result = client.search(read_text(*query), first=limit, thorough=thorough, **_given(**filter))
    reasons = {hit.note.id: "; ".join(hit.why) for hit in result.hits}
    columns = {"why": lambda note: reasons[note.id]} if why else COLUMNS
    found = [replace(hit.note, text=_passage(hit.note.text, hit.passage)) for hit in result.hits]
    lines = note_table(client, found, **columns)
    if result.messages:
        headings = "ID", "SCOPE", "CONVERSATION", "FROM", "DATE", "TEXT"
        lines += ["\nMessages:", *table(headings, map(_message_row, result.messages))]
    if result.experience:
        lines += ["\nExperience:", *experience_table(map(_matching_part, result.experience), whole=True)]
    print_result(result, *lines, empty="Nothing stored bears on that.")
    if result.degraded:
        remark(DEGRADED)


@command(scoped=True, options=FILTERS)
@limit_option(default=50)
@click.option("--order", type=one_of(NoteOrder), default="newest", show_default=True, help="What comes first.")
def notes(client: Client, limit: int, order: NoteOrder, **filter: Any) -> None:
    """List notes."""
    shown = limited(client.notes(order=order, **_given(**filter)), limit)
    print_result(shown, *note_table(client, shown, **COLUMNS), empty="No notes.")


@command(scoped=True)
@click.option("--watch", is_flag=True, help="Print the overdue ones, then each as it falls due, until Ctrl-C.")
def promises(client: Client, watch: bool, all_scopes: bool) -> None:
    """List the open promises, overdue first.

    Close one with `elysium mark ID kept` or `elysium mark ID broken`.
    """
    if watch:
        echo("Watching for overdue promises. Ctrl-C stops.", err=True)
        for promise in client.watch_promises(all_scopes=all_scopes):
            print_event(promise, format_due(promise))
        return
    found = client.promises(all_scopes=all_scopes)
    lines = note_table(client, found, due=format_due, imp=lambda note: note.importance)
    print_result(found, *lines, empty="No open promises.")
    mention_scopes(client, "openPromiseCount(allScopes: true)", len(found))


def print_event(note: Note, time: str) -> None:
    cells = (time, note.agent, note.scope, note.id, one_line(note.text))
    print_result(note, "  ".join(filter(None, cells)))


def mention_scopes(client: Client, count_field: str, shown: int) -> None:
    """Says how many more the scopes hold, so that a list of what has no scope does not pass for the whole."""
    query = f"query($agent: String) {{ agent(name: $agent) {{ total: {count_field} }} }}"
    if (total := client.execute(query, {"agent": option("agent")}, retry=True)["agent"]["total"]) > shown:
        remark(f"Scopes hold {total - shown:,} more. Pass --scope or --all-scopes.")


def _kind(note: Note) -> str:
    state = note.status.lower() if note.status != "OPEN" else note.is_discredited and "discredited"
    state = state or (note.pinned and "pinned")
    return note.kind.lower() + (f" ({state})" if state else "")


def _passage(text: str, passage: str) -> str:
    return "…" * (not text.startswith(passage)) + passage + "…" * (not text.rstrip().endswith(passage.rstrip()))


def _matching_part(hit: ExperienceHit) -> Experience:
    def part(text: str) -> str:
        return _passage(text, hit.passage) if hit.passage in text else excerpt(text)

    return replace(hit.experience, text=part(hit.experience.text), result=part(hit.experience.result or ""))


def _message_row(hit: MessageHit) -> tuple[object, ...]:
    one, text = hit.message, _passage(hit.message.text, hit.passage)
    return one.id, one.scope, one.conversation, sender(one), format_date(one.created_at), text


def _given(note_key: str | None, **filter: Any) -> dict[str, Any]:
    return {name: value for name, value in {**filter, "key": note_key}.items() if value not in (None, ())}
