"""The `elysium` command. Modules here import what is slow inside their commands, so that `--help` answers at once."""

import click

from api.cli.demo import demo
from api.cli.mcp import mcp
from api.cli.serve import serve
from api.cli.transfer import export, import_


@click.group(context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="elysium-memory")
def main() -> None:
    """Elysium Memory: notes, promises and lessons for agents that run for months."""


# A command that talks to a server takes `@connected` from api.cli.connection.
main.add_command(serve)
main.add_command(demo)
main.add_command(mcp)
main.add_command(export)
main.add_command(import_)
