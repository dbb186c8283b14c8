"""The custom scalars."""

from datetime import datetime
from decimal import Decimal, InvalidOperation
from typing import Any

import strawberry
from graphql import FloatValueNode, IntValueNode, ValueNode, value_from_ast_untyped
from strawberry.scalars import JSON

from models import bounds


def _decimal(value: object) -> Decimal:
    try:
        if isinstance(value, str | int | float) and (number := Decimal(str(value))).is_finite():
            return number
    except InvalidOperation:
        pass
    raise ValueError('Give a finite number, best as a string such as "49.90".')


def _decimal_literal(node: ValueNode, variables: Any = None) -> Decimal:
    """A number written in the query keeps all its digits."""
    exact = isinstance(node, IntValueNode | FloatValueNode)
    return _decimal(node.value if exact else value_from_ast_untyped(node, variables))  # type: ignore[attr-defined]


SCALARS: dict[object, Any] = {
    datetime: strawberry.scalar(
        name="DateTime",
        description="RFC 3339. A time without an offset, and a bare date, are in the agent's time zone.",
        serialize=datetime.isoformat,
        parse_value=bounds.time,
    ),
    Decimal: strawberry.scalar(
        name="Decimal",
        description="An exact decimal number. Returned as a string; a number is accepted too.",
        serialize=str,
        parse_value=_decimal,
        parse_literal=_decimal_literal,
    ),
    JSON: strawberry.scalar(
        name="JSON", description="Any JSON value.", serialize=lambda value: value, parse_value=lambda value: value
    ),
}
