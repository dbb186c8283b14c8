"""The whole schema."""

import strawberry
from strawberry.schema.config import StrawberryConfig

from api.schema.execution import FieldExecutor
from api.schema.executor import CheckedSchema, ReuseDocument
from api.schema.fields import output
from api.schema.operations import (
    agents,
    erasures,
    experience,
    extractions,
    keys,
    limits,
    messages,
    notes,
    pitfalls,
    reflections,
    scopes,
    search,
    settings,
    subscriptions,
    transfer,
    webhooks,
)
from api.schema.scalars import SCALARS

MEMORY = (search, notes, messages, extractions, experience, pitfalls, erasures, reflections)
AREAS = (*MEMORY, agents, scopes, limits, settings, keys, webhooks, subscriptions, transfer)


def root(name: str, part: str, description: str) -> type:
    """A root type, made of the class called `part` in each area that has one."""
    parts = tuple(strawberry.type(getattr(area, part)) for area in reversed(AREAS) if hasattr(area, part))
    return output(type(name, parts, {"__doc__": description}))


READS = """Reads. A failure is a top-level error with `extensions.code`, and `extensions.field` where one input caused
it: UNAUTHENTICATED, FORBIDDEN, NOT_FOUND, INVALID, CONFLICT, LIMIT_EXCEEDED, CLAIM_EXPIRED, RATE_LIMITED, UNAVAILABLE
or INTERNAL."""

schema = CheckedSchema(
    root("Query", "Queries", READS),
    root("Mutation", "Mutations", "Writes. Each is all or nothing, and is on disk when it is answered."),
    subscriptions.Subscription,
    extensions=[ReuseDocument],
    execution_context_class=FieldExecutor,
    config=StrawberryConfig(scalar_map=SCALARS),
)
