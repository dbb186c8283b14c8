"""Commands for reflections."""

import os
import subprocess
import time
from contextlib import suppress
from functools import partial

import click

from elysium_cli.arguments import limit_option, read_text
from elysium_cli.connection import Failure, command
from elysium_cli.output import labelled, limited, print_result, print_table
from elysium_cli.terminal import echo
from elysium_client import Client, Conclusion, ForbiddenError, Reflection, ReflectionClaim

POLL_SECONDS = 0.5

model_option = partial(
    click.option, "--with", "command", metavar="COMMAND", help="A shell command that reads a prompt and prints a reply."
)
prompt_length_option = click.option("--max-characters", type=int, metavar="N", help="The maximum length of a prompt.")


@command(scoped=True)
@model_option()
@click.option("--lesson", "lessons", multiple=True, metavar="TEXT", help="A lesson of your own. Up to four.")
@click.option("--closing", metavar="TEXT", help="A closing text of your own; `-` reads standard input.")
@click.option("--if-due", is_flag=True, help="Do nothing unless a reflection is waiting.")
@prompt_length_option
def reflect(
    client: Client,
    command: str | None,
    lessons: tuple[str, ...],
    closing: str | None,
    if_due: bool,
    max_characters: int | None,
) -> None:
    """Run a reflection now.

    Alone, it makes one due, and if the server's model runs it, waits for the lessons. With --with, --lesson or
    --closing, this command carries it out. Making one due needs an operator key; an agent's key can carry out one that
    is waiting. With --scope, it is that scope's own reflection.
    """
    manual = bool(lessons) or closing is not None
    if command and manual:
        raise click.UsageError("Give either --with, or --lesson and --closing.")
    if not (command or manual):
        if if_due:
            raise click.UsageError("--if-due needs --with, --lesson or --closing.")
        _report(_request(client))
        return
    conclusion = Conclusion(lessons, read_text(closing or ""), by_hand=True)

    def answer(claim: ReflectionClaim) -> str | Conclusion:
        return run_model(command, claim.prompt) if command else conclusion

    if not if_due:
        with suppress(ForbiddenError):
            client.request_reflection()
    reflection = client.reflect(answer, max_characters=max_characters)
    if reflection is None and not if_due:
        raise Failure("No reflection is free to claim, so nothing was saved. See `elysium status`.", "CONFLICT")
    _report(reflection)


@command(scoped=True)
@limit_option(default=20)
def reflections(client: Client, limit: int, all_scopes: bool) -> None:
    """List past reflections, newest first."""
    found = limited(client.reflections(all_scopes=all_scopes), limit)
    rows = ((r.id, r.scope, r.due_at, r.status.lower(), len(r.lessons), r.last_error or r.closing) for r in found)
    print_table(found, ("ID", "SCOPE", "DUE", "STATUS", "LESSONS", "CLOSING OR ERROR"), rows, "No reflections yet.")


def _request(client: Client) -> Reflection:
    reflection = client.request_reflection()
    agent = client.agent()
    if agent.reflector == "AGENT":
        return reflection
    echo("Waiting for the server's model. Ctrl-C leaves it running.", err=True)
    while True:
        # It is read after the agent, who also has nothing to study once a quick model has completed it.
        reflection = next(one for one in client.reflections() if one.id == reflection.id)
        if reflection.status == "COMPLETED":
            return reflection
        if reflection.status == "FAILED" or reflection.retry_at:
            raise Failure(f"The attempt at reflection {reflection.id} failed. {reflection.last_error}")
        if agent.next_reflection.nothing_to_study and reflection.status == "PENDING":
            echo("There is nothing to study yet, so the server's model will wait for experience.", err=True)
            return reflection
        time.sleep(POLL_SECONDS)


def run_model(command: str, prompt: str) -> str:
    """Runs the command of --with. The prompt holds stored text, so it never goes into the command line."""
    # The command may be Claude Code, whose hook would store this prompt as a session's.
    variables = os.environ | {"ELYSIUM_HOOK": "off"}
    done = subprocess.run(command, shell=True, env=variables, input=prompt.encode(), stdout=subprocess.PIPE)
    if done.returncode:
        raise Failure(f"The command of --with exited with {done.returncode}. The attempt has ended.")
    try:
        return done.stdout.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise Failure("The command of --with must print UTF-8 text. The attempt has ended.") from None


def _report(reflection: Reflection | None) -> None:
    if reflection is None:
        print_result(None, empty="No reflection is waiting.")
        return
    waiting = "waiting for its agent. To carry it out here, pass --with or --lesson"
    state = {"COMPLETED": "complete", "RUNNING": "already under way"}.get(reflection.status, waiting)
    print_result(reflection, f"Reflection {reflection.id} is {state}.", *labelled("Lesson", reflection.lessons))
