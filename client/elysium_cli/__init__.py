"""The `elysium` command. Modules here import what is slow inside their commands, so that `--help` answers at once."""

import click

from api.commands.backup import backup, restore
from api.commands.serve import serve
from elysium_cli.commands.admin.agents import agents, settings
from elysium_cli.commands.admin.demo import demo
from elysium_cli.commands.admin.keys import keys
from elysium_cli.commands.admin.limits import limits
from elysium_cli.commands.admin.status import status
from elysium_cli.commands.admin.webhooks import webhooks
from elysium_cli.commands.conversations import conversations
from elysium_cli.commands.experience import experience
from elysium_cli.commands.extraction import extraction
from elysium_cli.commands.hook import hook
from elysium_cli.commands.mcp import mcp
from elysium_cli.commands.notes import erase, history, mark, rate, remember, show, unarchive
from elysium_cli.commands.recall import briefing, lessons, notes, promises, search, watch
from elysium_cli.commands.reflections import reflect, reflections
from elysium_cli.commands.scopes import scopes
from elysium_cli.commands.transfer import export, import_


@click.group(context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="elysium-memory")
def main() -> None:
    """Elysium Memory: notes, promises and lessons for agents that run for months."""


# A command that talks to a server takes `@connected` from elysium_cli.connection.
for command in (demo, status, remember, mark, unarchive, rate, erase, show, history):
    main.add_command(command)
for command in (search, notes, lessons, promises, experience, briefing):
    main.add_command(command)
for command in (conversations, extraction, watch, reflect, reflections, agents, scopes, settings, keys, limits):
    main.add_command(command)
for command in (webhooks, serve, backup, restore, mcp, hook, export, import_):
    main.add_command(command)
