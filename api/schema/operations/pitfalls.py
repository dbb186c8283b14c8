"""Advice on tool calls."""

from datetime import datetime
from typing import Annotated

import strawberry

from api.schema import scoping
from api.schema.context import Info
from api.schema.fields import AgentName, AllScopes, First, OwnScope, argument, attribute, output, returns
from api.schema.types.notes import Note
from api.schema.types.scopes import InScope
from models import bounds
from models.erasing import operations as erasing
from models.errors import invalid
from models.tables import pitfalls as tables
from search import pitfalls as advice

Row = strawberry.Parent[tables.Pitfall]


@output
class Pitfall(InScope):
    """The failures of one action with one error, apart from ids, numbers and paths. It is advice, and blocks nothing.
    A lesson that matches a call is given in the same form, with no failures and with its text as the `fix`."""

    id: strawberry.ID | None = attribute("Null for a lesson.")
    action: str = attribute("The tool or, for a shell, the program and its subcommand.")
    tool: str = attribute("The tool's name.")
    input: str = attribute("That of its latest failure, in up to 2,000 characters.")
    error: str = attribute("That of its latest failure. A long output is cut around it.")
    fix: str | None = attribute("What was done between a failure and the next success of the action.")
    failures: int = attribute("How often it has been met.")
    scopes: int = attribute("With `allScopes`, how many scopes have met it. Its texts are then those of one of them.")
    last_failed_at: datetime = attribute("When it was last met.")
    lesson: Note | None = attribute("The lesson, if it is one.")

    @returns(str)
    async def text(pitfall: Row, info: Info) -> str:
        """The whole of it as one line, ready for a prompt. What a tool said is quoted."""
        return advice.line(pitfall, await info.context.zone(pitfall))


class Queries:
    @returns(list[Pitfall], cost=500, items="first")
    async def pitfalls(
        info: Info,
        agent: AgentName = None,
        scope: OwnScope = None,
        all_scopes: AllScopes = False,
        tool: Annotated[str | None, argument("A tool's name. Alone, it lists that tool's pitfalls.")] = None,
        input: Annotated[str | None, argument("The call's input, as in `ToolCallInput`.")] = None,
        error: Annotated[str | None, argument("The output of the call, if it has failed.")] = None,
        first: First = 3,
    ) -> list[tables.Pitfall]:
        """Advice from earlier tool calls. With `tool` and `input` it warns before a call, where that is worth the
        noise. With `error` too, it gives the fix that worked. Lessons that match the call follow. With none of these,
        it lists the commonest."""
        view = await scoping.root_view(info, agent, scope, all_scopes)
        if tool is not None:
            bounds.label(tool, "tool", bounds.TOOL)
        elif input is not None:
            raise invalid("tool", "is missing. Give the name of the tool that `input` is for.")
        for name, text in (("input", input), ("error", error)):
            bounds.text(text or "", name, bounds.MESSAGE_TEXT, blank=True)
        mask = info.context.mask_secrets
        return await advice.advise(info.context.store, view, tool, input, error, first, mask_secrets=mask)


class Mutations:
    @returns(strawberry.ID)
    async def pitfall_erase(info: Info, id: Annotated[strawberry.ID, argument("The pitfall's id.")]) -> int:
        """Deletes a pitfall and its moves for good, and returns its id. The messages stay. It needs an operator key, or
        one with `mayErase`."""
        info.context.access.require_eraser()
        pitfall = await info.context.access.writable(tables.Pitfall, id)
        await erasing.erase_pitfall(info.context.store, pitfall)
        return pitfall.id
