"""The `elysium` command. A command's module is imported when it is run, because the hook runs on every prompt."""

from importlib import import_module

import click

VERSION = "0.2.0"
# The commands of each module.
COMMANDS = {
    "commands.agents": "agents settings",
    "commands.briefings": "briefing shown sentences",
    "commands.conversations": "conversations",
    "commands.demo": "demo",
    "commands.evaluate": "eval",
    "commands.experience": "experience",
    "commands.extraction": "extraction",
    "commands.keys": "keys",
    "commands.lessons": "lessons rate watch",
    "commands.limits": "limits",
    "commands.mcp": "mcp",
    "commands.notes": "remember mark unarchive pin expire share erase show history",
    "commands.pitfalls": "pitfalls",
    "commands.recall": "search notes promises",
    "commands.reflections": "reflect reflections",
    "commands.scopes": "scopes",
    "commands.server": "serve backup restore",
    "commands.status": "status",
    "commands.transfer": "export import",
    "commands.webhooks": "webhooks",
    "hook.command": "hook",
}
_MODULES = {name: module for module, names in COMMANDS.items() for name in names.split()}


class LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(_MODULES)

    def get_command(self, ctx: click.Context, name: str) -> click.Command | None:
        members = vars(import_module(f"{__name__}.{_MODULES[name]}")).values() if name in _MODULES else ()
        return next((one for one in members if isinstance(one, click.Command) and one.name == name), None)


@click.group(cls=LazyGroup, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(VERSION)
def main() -> None:
    """Elysium Memory: notes, promises and lessons for agents that run for months."""
