"""Writes the reference of docs/cli.md from the commands: `make generated`."""

import inspect
from pathlib import Path

import click

from elysium_cli import main

PAGE = Path(__file__).parents[2] / "docs/cli.md"
MARK = "<!-- Generated from the code by `make generated`. -->\n"
COMMON = {"url", "key", "agent", "data_dir", "as_json", "help"}


def commands(group=main, path="elysium"):
    for name in group.list_commands(None):
        command = group.get_command(None, name)
        if isinstance(command, click.Group):
            yield from commands(command, f"{path} {name}")
        else:
            yield f"{path} {name}", command


def section(path, command):
    context = click.Context(command)
    usage = [piece for piece in command.collect_usage_pieces(context) if piece != "[OPTIONS]"]
    names = {parameter.name for parameter in command.params}
    usage += ["[--json]"] if "as_json" in names else []
    left_out = COMMON if "url" in names else ()
    options = [one for one in command.params if isinstance(one, click.Option) and one.name not in left_out]
    records = filter(None, (option.get_help_record(context) for option in options))
    rows = ["| `{}` | {} |".format(*(" ".join(cell.split()).replace("|", "\\|") for cell in row)) for row in records]
    table = "\n".join(["| Option | |", "|---|---|", *rows]) if rows else ""
    text = inspect.cleandoc(command.help).replace("\b\n", "")
    return "\n\n".join(filter(None, [f"### `{' '.join([path, *usage])}`", text, table]))


def page():
    return PAGE.read_text().partition(MARK)[0] + MARK + "".join(f"\n{section(*one)}\n" for one in commands())
