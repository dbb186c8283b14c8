"""Commands for lessons."""

from typing import Literal

import click

from elysium_cli.arguments import one_of
from elysium_cli.commands.notes import share
from elysium_cli.commands.recall import mention_scopes, print_event
from elysium_cli.connection import Group, command
from elysium_cli.output import counted, format_time, note_table, print_result, remark
from elysium_cli.terminal import echo
from elysium_client import Client

lessons = Group("lessons", help="List the lesson book, and share lessons with every scope.")
lessons.add_command(share)


@lessons.command("list", scoped=True)
def list_lessons(client: Client, all_scopes: bool) -> None:
    """List the lesson book, strongest first."""
    book = client.lessons(all_scopes=all_scopes)
    lines = note_table(
        client,
        book,
        strength=lambda lesson: f"{lesson.strength:.2f}",
        imp=lambda lesson: lesson.importance,
        rated=lambda lesson: f"+{lesson.helpful} -{lesson.harmful}",
    )
    print_result(book, *lines, empty="No lessons yet.")
    mention_scopes(client, "lessonCount(allScopes: true)", len(book))
    if waiting := client.waiting_lessons():
        remark(describe_waiting(len(waiting)))


def describe_waiting(count: int) -> str:
    advice = "Scopes read a private lesson after `elysium lessons share ID`, or `--all`."
    return f"{counted(count, 'lesson waits', 'lessons wait')} to be shared. {advice}"


@command(scoped=True)
@click.argument("verdict", type=one_of(Literal["helpful", "harmful"]))
def rate(client: Client, id: str, verdict: str) -> None:
    """Say whether a lesson helped or misled."""
    lesson = client.rate(id, helpful=verdict == "helpful")
    print_result(lesson, f"Lesson {lesson.id} is now rated {lesson.helpful} helpful, {lesson.harmful} harmful.")


@command(scoped=True)
@click.option("--after", metavar="ID", help="First print the lessons after this one; 0 for all.")
def watch(client: Client, after: str | None) -> None:
    """Print each new lesson as it is learned.

    It runs until Ctrl-C, and misses nothing when the server restarts. An operator key without --agent watches every
    agent, and without --scope every scope. With --json, each line is one lesson.
    """
    after = client.lesson_cursor() if after is None else after
    echo("Watching for lessons. Ctrl-C stops.", err=True)
    for lesson in client.watch_lessons(after):
        print_event(lesson, format_time(lesson.created_at))
