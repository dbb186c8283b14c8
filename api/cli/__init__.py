"""The `elysium` command. Modules here import what is slow inside their commands, so that `--help` answers at once."""

import click

from api.cli.commands.admin.agents import agents, settings
from api.cli.commands.admin.backup import backup, restore
from api.cli.commands.admin.demo import demo
from api.cli.commands.admin.keys import keys
from api.cli.commands.admin.limits import limits
from api.cli.commands.admin.serve import serve
from api.cli.commands.admin.status import status
from api.cli.commands.admin.webhooks import webhooks
from api.cli.commands.conversations import conversations
from api.cli.commands.experience import experience
from api.cli.commands.extraction import extraction
from api.cli.commands.hook import hook
from api.cli.commands.mcp import mcp
from api.cli.commands.notes import erase, history, mark, rate, remember, show, unarchive
from api.cli.commands.recall import briefing, lessons, notes, promises, search, watch
from api.cli.commands.reflections import reflect, reflections
from api.cli.commands.scopes import scopes
from api.cli.commands.transfer import export, import_


@click.group(context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="elysium-memory")
def main() -> None:
    """Elysium Memory: notes, promises and lessons for agents that run for months."""


# A command that talks to a server takes `@connected` from api.cli.connection.
for command in (demo, status, remember, mark, unarchive, rate, erase, show, history):
    main.add_command(command)
for command in (search, notes, lessons, promises, experience, briefing):
    main.add_command(command)
for command in (conversations, extraction, watch, reflect, reflections, agents, scopes, settings, keys, limits):
    main.add_command(command)
for command in (webhooks, serve, backup, restore, mcp, hook, export, import_):
    main.add_command(command)
