"""The commands that work on the server's own files. Where only the client is installed, they say what to install."""

from importlib import metadata

import click


def _missing(name: str) -> click.Command:
    def refuse(words: tuple[str, ...]) -> None:
        advice = "Install elysium-memory, with `pip install /path/to/the/clone`, or run this where it is installed."
        raise click.ClickException(f"`elysium {name}` needs the server, and only the client is installed. {advice}")

    words, help = click.Argument(["words"], nargs=-1), "Needs the server, which is the package elysium-memory."
    return click.Command(name, {"ignore_unknown_options": True}, refuse, [words], help)


# Trying the import instead would run any package of the user's own that is called `api`.
if list(metadata.distributions(name="elysium-memory")):
    from api.commands.backup import backup, restore
    from api.commands.serve import serve
else:
    serve, backup, restore = map(_missing, ("serve", "backup", "restore"))
