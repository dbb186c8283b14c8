"""Commands for reflections."""

import time
from contextlib import suppress
from itertools import islice
from typing import TYPE_CHECKING

import click

from elysium_cli.arguments import read_text
from elysium_cli.connection import Connection, Failure, connected
from elysium_cli.output import echo, format_time, json_option, one_line, print_json, print_table

if TYPE_CHECKING:
    from elysium_client import Client, Conclusion, Reflection, ReflectionClaim

POLL_SECONDS = 0.5


@click.command()
@click.option(
    "--with", "command", metavar="COMMAND", help="A shell command that reads the prompt and prints an answer."
)
@click.option("--lesson", "lessons", multiple=True, metavar="TEXT", help="A lesson of your own. Up to four.")
@click.option("--closing", metavar="TEXT", help="A closing text of your own; `-` reads standard input.")
@click.option("--if-due", is_flag=True, help="Do nothing unless a reflection is waiting.")
@click.option("--max-characters", type=int, metavar="N", help="The maximum length of the prompt.")
@json_option
@connected
def reflect(
    connection: Connection,
    command: str | None,
    lessons: tuple[str, ...],
    closing: str | None,
    if_due: bool,
    max_characters: int | None,
    as_json: bool,
) -> None:
    """Run a reflection now.

    Alone, it makes one due, and if the server's model runs it, waits for the lessons. With --with, --lesson or
    --closing, this command carries it out. Making one due needs an operator key; an agent's key can carry out one that
    is waiting.
    """
    from elysium_client import Conclusion, ForbiddenError

    client, manual = connection.client, bool(lessons) or closing is not None
    if command and manual:
        raise click.UsageError("Give either --with, or --lesson and --closing.")
    if not (command or manual):
        if if_due:
            raise click.UsageError("--if-due needs --with, --lesson or --closing.")
        _report(_request(client), as_json)
        return
    conclusion = Conclusion(lessons, read_text(closing or ""))

    def answer(claim: "ReflectionClaim") -> "str | Conclusion":
        return run_model(command, claim.prompt) if command else conclusion

    if not if_due:
        with suppress(ForbiddenError):
            client.request_reflection()
    reflection = client.reflect(answer, max_characters=max_characters)
    if reflection is None and not if_due:
        raise Failure("No reflection is free to claim, so nothing was saved. See `elysium status`.", "CONFLICT")
    _report(reflection, as_json)


@click.command()
@click.option("--limit", "-n", type=click.IntRange(1, 10_000), default=20, show_default=True, help="How many to show.")
@json_option
@connected
def reflections(connection: Connection, limit: int, as_json: bool) -> None:
    """List past reflections, newest first."""
    found = list(islice(connection.client.reflections(), limit))
    rows = (
        (one.id, format_time(one.due_at), one.status.lower(), len(one.lessons), one.last_error or one.closing)
        for one in found
    )
    print_table(found, as_json, ("ID", "DUE", "STATUS", "LESSONS", "CLOSING OR ERROR"), rows, "No reflections yet.")


def _request(client: "Client") -> "Reflection":
    reflection = client.request_reflection()
    agent = client.agent()
    if agent.next_reflection.nothing_to_study and agent.reflector == "SERVER" and reflection.status == "PENDING":
        echo("There is nothing to study yet, so the server's model will wait for experience.", err=True)
        return reflection
    if agent.reflector == "AGENT":
        return reflection
    echo("Waiting for the server's model. Ctrl-C leaves it running.", err=True)
    while reflection.status != "COMPLETED":
        if reflection.status == "FAILED" or reflection.retry_at:
            raise Failure(f"The attempt at reflection {reflection.id} failed. {reflection.last_error}")
        time.sleep(POLL_SECONDS)
        reflection = next(one for one in client.reflections() if one.id == reflection.id)
    return reflection


def run_model(command: str, prompt: str) -> str:
    """The prompt holds stored text, so it goes to standard input and never into the command line."""
    import subprocess

    done = subprocess.run(command, shell=True, input=prompt.encode(), stdout=subprocess.PIPE, check=False)
    if done.returncode:
        raise Failure(f"The command of --with exited with {done.returncode}. The attempt has ended.")
    try:
        return done.stdout.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise Failure("The command of --with must print UTF-8 text. The attempt has ended.") from None


def _report(reflection: "Reflection | None", as_json: bool) -> None:
    if as_json:
        print_json(reflection)
    elif reflection is None:
        echo("No reflection is waiting.", err=True)
    elif reflection.status == "COMPLETED":
        echo(f"Reflection {reflection.id} is complete.")
        for lesson in reflection.lessons:
            echo(f"Lesson {lesson.id}: {one_line(lesson.text)}")
    elif reflection.status == "RUNNING":
        echo(f"Reflection {reflection.id} is already under way.")
    else:
        echo(f"Reflection {reflection.id} is waiting for its agent. To carry it out here, pass --with or --lesson.")
