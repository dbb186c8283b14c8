"""A tool is made from a function. Its signature and its docstring are what the model is shown."""

import inspect
import re
from collections.abc import Awaitable, Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Annotated, Any, Literal, NamedTuple, NewType

from elysium_client._api import bounds
from elysium_client.errors import ElysiumError

Effect = Literal["reads", "adds", "adds once", "overwrites"]
Function = Callable[..., Awaitable[str]]


class Hint(NamedTuple):
    """A keyword for an argument's JSON Schema. It is the API that enforces the bound."""

    keyword: str
    value: int


Id = NewType("Id", str)
Ids = Annotated[list[Id], Hint("maxItems", bounds.LINKS)]
LongText = Annotated[str, Hint("maxLength", bounds.LONG_TEXT)]
Importance = Annotated[int, Hint("minimum", 1), Hint("maximum", 5)]
PageSize = Annotated[int, Hint("minimum", 1), Hint("maximum", bounds.PAGE)]


@dataclass(frozen=True)
class Tool:
    """`function` takes an `AgentMemory` and then the model's arguments. Only MCP offers those that are keyword-only."""

    function: Function
    effect: Effect

    @property
    def name(self) -> str:
        return self.function.__name__


def tool(effect: Effect) -> Callable[[Function], Tool]:
    return lambda function: Tool(function, effect)


class Signature(NamedTuple):
    summary: str
    # Each argument with its description.
    arguments: list[tuple[inspect.Parameter, str]]

    @classmethod
    def of(cls, source: Callable[..., Any]) -> "Signature":
        """Reads a function or a dataclass whose docstring describes each argument under `Args:`."""
        summary, _, listed = (inspect.getdoc(source) or "").partition("\nArgs:")
        _, *parts = (" ".join(part.split()) for part in re.split(r"\n {4}(\w+): ", listed))
        described = dict(zip(parts[::2], parts[1::2], strict=True))
        parameters = (one for one in inspect.signature(source).parameters.values() if one.name != "memory")
        return cls(" ".join(summary.split()), [(one, described[one.name]) for one in parameters])


def given(**values: object) -> dict[str, Any]:
    """Leaves out None and "", which a model that must fill in every argument sends for those that it does not need."""
    return {name: value for name, value in values.items() if value not in (None, "")}


def section(heading: str, lines: Iterable[str]) -> list[str]:
    return [heading, *listed] if (listed := list(lines)) else []


def continuation(page: Mapping[str, Any]) -> list[str]:
    more = f'There are more. Repeat this call with after "{page["pageInfo"]["endCursor"]}".'
    return [more] if page["pageInfo"]["hasNextPage"] else []


def explained(error: ElysiumError, names: Mapping[str, str]) -> str:
    """An error's message, with the argument at fault called what the tool calls it: in snake case, or by `names`."""
    name = re.sub("(?<=[a-z])[A-Z]", lambda capital: f"_{capital[0].lower()}", error.field or "")
    name = names.get(name, name)
    if not error.message.startswith("Variable '$"):
        return error.message.replace(f"`{error.field}`", f"`{name}`")
    # GraphQL itself refused the value, in terms of variables and types that the model knows nothing of.
    if error.field in ("dueAt", "expiresAt", "asOf"):
        return f"`{name}` must be a date such as 2026-03-24, or 2026-03-24T09:30:00+01:00."
    return f"`{name}`: {error.message.partition(': ')[2]}"
