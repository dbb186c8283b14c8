"""Helpers that declare the schema. Docstrings become descriptions, and resolvers return database rows directly."""

import inspect
from collections.abc import Callable
from datetime import datetime
from enum import Enum
from typing import Annotated, Any, TypeVar, dataclass_transform

import strawberry

F = TypeVar("F", bound=Callable[..., Any])
C = TypeVar("C", bound=type)


def docstring(thing: object) -> str:
    return " ".join((inspect.getdoc(thing) or "").split())


def attribute(description: str, **options: Any) -> Any:
    """A field read from the attribute of its name, or a field of an input."""
    field = strawberry.field(description=description, **options)
    if field.default_value is None:
        field.default_value = strawberry.UNSET  # Still None in Python, but without `= null` in the schema.
    return field


def argument(description: str) -> Any:
    return strawberry.argument(description=description)


def returns(graphql_type: Any, *, subscription: bool = False) -> Callable[[F], Any]:
    """A resolver whose result is shown as `graphql_type`."""

    def declare(resolver: F) -> Any:
        field: Any = strawberry.field(
            resolver=resolver, graphql_type=graphql_type, description=docstring(resolver), is_subscription=subscription
        )
        for parameter in field.arguments:
            if parameter.default is None:
                parameter.default = strawberry.UNSET
        return field

    return declare


def output(cls: C) -> C:
    return strawberry.type(cls, description=docstring(cls))


@dataclass_transform(kw_only_default=True)
def input_type(cls: C) -> C:
    return strawberry.input(cls, description=docstring(cls))


def enum(cls: type[Enum], description: str, name: str | None = None, **values: str) -> None:
    strawberry.enum(cls, name=name, description=description)
    for value in cls.__strawberry_definition__.values:  # type: ignore[attr-defined]
        value.description = values[value.name]


def sent_fields(changes: object) -> dict[str, Any]:
    """The `Maybe` fields that the caller sent, including those sent as null."""
    return {name: some.value for name, some in vars(changes).items() if some}


AgentName = Annotated[
    str | None, argument("The agent's name. Left out: the key's own agent, or `default` for an operator key.")
]
ReadScope = Annotated[
    str | None, argument("One user's scope, seen with the shared notes. Left out: the key's scope, or what has none.")
]
WriteScope = Annotated[
    str | None, argument("One user's scope: 1 to 200 printable characters. Left out: the key's scope, or none.")
]
OwnScope = Annotated[str | None, argument("One user's scope. Left out: the key's scope, or what has none.")]
AllScopes = Annotated[bool, argument("Everything that the key may read, instead of one `scope`.")]
AsOf = Annotated[
    datetime | None,
    argument("Answer with the notes as they were at this moment. A bare date is the end of that day for the agent."),
]
IdempotencyKey = Annotated[
    str | None,
    argument("Makes a retry safe for 30 days: the same input returns the first result, and other input CONFLICT."),
]
ClaimKey = Annotated[
    str | None,
    argument("Makes a retry safe: the same key returns the same claim, or CLAIM_EXPIRED once that has ended."),
]
RawReply = Annotated[str, argument("A model's reply to the claim's `prompt`, as it came: up to 2,000,000 characters.")]
First = Annotated[int, argument("How many to return, from 1 to 100.")]
After = Annotated[str | None, argument("The `endCursor` of the previous page.")]
