"""Helpers that declare the schema. Docstrings become descriptions, and resolvers return database rows directly."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from enum import Enum
from typing import Annotated, Any, TypeVar, dataclass_transform

import strawberry

from models import bounds

F = TypeVar("F", bound=Callable[..., Any])
C = TypeVar("C", bound=type)


@dataclass(frozen=True)
class Cost:
    """What a field adds to the cost of a query, once for each item of the lists around it."""

    # Left out, it is 1, or more for a root field.
    points: int | None = None
    # The assumed length of its list, or the name of the argument, its own or its parent's, that gives the length.
    items: int | str = 1
    # The length to assume if the selection goes on below the items, and so can cycle back to the same long list.
    nested_items: int | None = None


def docstring(thing: object) -> str:
    return " ".join((inspect.getdoc(thing) or "").split())


def attribute(description: str, *, items: int | str = 1, **options: Any) -> Any:
    """A field read from the attribute of its name, or a field of an input. `Cost` explains `items`."""
    field = strawberry.field(description=description, metadata={Cost: Cost(items=items)}, **options)
    if field.default_value is None:
        field.default_value = strawberry.UNSET  # Still None in Python, but without `= null` in the schema.
    return field


def optional(description: str) -> Any:
    """A field of an input that is None if it is left out."""
    return attribute(description, default=None)


def argument(
    description: str, *, cost: Callable[[Any], int] | None = None, between: tuple[int, int] | None = None
) -> Any:
    """An argument. `cost` gives what its value adds to the field's cost.

    `between` is checked before anything runs. A resolver below a mutation could check it only after the write.
    """
    return strawberry.argument(description=description, metadata={"cost": cost, "between": between})


def returns(
    graphql_type: Any,
    description: str | None = None,
    *,
    subscription: bool = False,
    cost: int | None = None,
    items: int | str = 1,
    nested_items: int | None = None,
) -> Callable[[F], Any]:
    """A resolver whose result is shown as `graphql_type`. `Cost` explains the last three arguments."""

    def declare(resolver: F) -> Any:
        field: Any = strawberry.field(
            resolver=resolver,
            graphql_type=graphql_type,
            description=description or docstring(resolver),
            is_subscription=subscription,
            metadata={Cost: Cost(cost, items, nested_items)},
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
    return {name: some.value for name, some in vars(changes).items() if some} if changes else {}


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
    # It costs more, as it reads the versions that have ended since.
    argument(
        "Answer with the notes as they were at this moment. A bare date is the end of that day.",
        cost=lambda _: 10_000,
    ),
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
First = Annotated[int, argument("How many to return, from 1 to 100.", between=(1, bounds.PAGE))]
After = Annotated[str | None, argument("The `endCursor` of the previous page.")]
Width = Annotated[
    int | None,
    argument("The most characters to keep of each text. Left out: all.", between=(1, bounds.MESSAGE_TEXT)),
]
