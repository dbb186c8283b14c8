"""Runs every operation on every transport, with authentication, rate and cost limits, and coded errors."""

import logging
import re
import time
from collections.abc import AsyncGenerator, Awaitable, Callable, Iterator
from contextlib import aclosing, nullcontext
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import strawberry
from cachetools import LRUCache
from graphql import (
    DocumentNode,
    GraphQLError,
    GraphQLSchema,
    OperationType,
    SelectionSetNode,
    ValidationRule,
    Visitor,
    get_operation_ast,
    parse,
    specified_rules,
    validate,
    visit,
)
from opentelemetry.trace import SpanKind
from strawberry.extensions import SchemaExtension
from strawberry.types.execution import ExecutionContext, ExecutionResult, PreExecutionError

from api.schema import cost
from api.schema.context import Caller, Context
from api.schema.errors import add_code, as_error, drop_tracebacks
from models.errors import Code, ServiceError
from models.plumbing import pacing, tracing

log = logging.getLogger(__name__)

MAX_CACHED_CHARACTERS = 10_000
MAX_CACHED_DOCUMENTS = 256
# Validation takes quadratic time, so only a document within both of these sizes is validated on the event loop.
INLINE_CHARACTERS = 2_000
INLINE_WORDS = 80
MAX_ERRORS = 10

Variables = dict[str, Any] | None
_documents = LRUCache[str, DocumentNode](MAX_CACHED_DOCUMENTS)


@dataclass(frozen=True)
class Operation:
    context: Context
    type: OperationType
    field: str
    started: float

    async def answer(self, execute: Callable[[], Awaitable[ExecutionResult]]) -> ExecutionResult:
        """Run a query or a mutation, and trace, count and log it by its field, as its name is the caller's text."""
        context = self.context
        with tracing.span(f"{self.type.value} {self.field}", SpanKind.SERVER) as span:
            span.set_attribute("graphql.operation.type", self.type.value)
            # A query holds one of its key's slots while it runs. Writes need none, as they queue by agent.
            async with context.read_slot if self.type is OperationType.QUERY else nullcontext():
                result = await _within_size(await execute())
            if codes := _codes(result.errors or []):
                tracing.fail(span, codes[0])
        seconds = time.perf_counter() - self.started
        context.services.metrics.observe(self.field, seconds)
        context.services.metrics.count_errors(codes)
        log.info("%s key=%d %s %.1f ms", self.field, context.access.key.id, ",".join(codes) or "ok", seconds * 1000)
        return result


class Rejected(Exception):
    def __init__(self, errors: list[GraphQLError]) -> None:
        self.errors = errors


class ReuseDocument(SchemaExtension):
    """Hands Strawberry the document that is already parsed and validated."""

    def on_parse(self) -> Iterator[None]:
        self.execution_context.graphql_document = self.execution_context.context.document
        self.execution_context.pre_execution_errors = []
        yield


class CheckedSchema(strawberry.Schema):
    """The context value of an operation is a `Caller`; its resolvers get a `Context`."""

    async def execute(  # type: ignore[override]
        self, query: str, variable_values: Variables, context_value: Caller, **options: Any
    ) -> ExecutionResult:
        operation = await self._prepare(context_value, query, variable_values, options.get("operation_name"))
        if isinstance(operation, ExecutionResult):
            return operation
        return await operation.answer(partial(super().execute, query, variable_values, operation.context, **options))

    async def stream(self, query: str, **options: Any) -> AsyncGenerator[Any, None]:  # type: ignore[override]
        return self._results(query, **options)

    # Strawberry calls this for the older websocket protocol, whose clients also send queries and mutations.
    subscribe = stream  # type: ignore[assignment]

    async def _results(
        self, query: str, variable_values: Variables, context_value: Caller, **options: Any
    ) -> AsyncGenerator[ExecutionResult, None]:
        operation = await self._prepare(context_value, query, variable_values, options.get("operation_name"))
        if isinstance(operation, ExecutionResult):
            yield operation
            return
        source: AsyncGenerator[Any, None] = await super().stream(query, variable_values, operation.context, **options)
        async with aclosing(source):
            if operation.type is OperationType.SUBSCRIPTION:
                async for event in source:
                    yield await _within_size(event)
            else:
                yield await operation.answer(lambda: _only(source))

    def process_errors(self, errors: list[GraphQLError], execution_context: ExecutionContext | None = None) -> None:
        for error in errors:
            add_code(error, execution_context.graphql_document if execution_context else None)
            drop_tracebacks(error)

    async def _prepare(
        self, caller: Caller, query: str, variables: Variables, operation_name: str | None
    ) -> Operation | ExecutionResult:
        """Check an operation, and return it or its refusal."""
        started = time.perf_counter()
        try:
            access = await caller.admit()
            pacing.current_key.set(access.key.id)
            document = await _document(self._schema, query)
            if not (operation := get_operation_ast(document, operation_name)):
                raise ServiceError(
                    Code.INVALID, "Name one of the document's operations in `operationName`.", "operationName"
                )
            if operation.operation is OperationType.MUTATION:
                access.require_writer()
            fragments = cost.fragments_of(document)
            await cost.check_variables(variables or {})
            cost.check_cost(self._schema, operation, fragments, variables or {})
        except (ServiceError, Rejected) as error:
            return refusal(caller, error)
        field = next(cost.fields_in(operation.selection_set, fragments)).name.value
        return Operation(Context(caller.services, access, document), operation.operation, field, started)


class _GivingWay(Visitor):
    """Lets the event loop have the interpreter's lock at each field. It would otherwise wait 5 ms whenever it wakes."""

    def enter_field(self, *_: object) -> None:
        time.sleep(0)


class _GivingWayRule(_GivingWay, ValidationRule):
    pass


class _DropRepeats(_GivingWay):
    """A selection that is written twice adds nothing to the answer, but validation would compare every pair of them."""

    def leave_selection_set(self, node: SelectionSetNode, *_: object) -> SelectionSetNode | None:
        distinct = {one.loc and one.loc.source.body[one.loc.start : one.loc.end]: one for one in node.selections}
        return replace(node, selections=tuple(distinct.values())) if len(distinct) < len(node.selections) else None


async def _document(schema: GraphQLSchema, query: str) -> DocumentNode:
    if document := _documents.get(query):
        return document
    if len(query) <= INLINE_CHARACTERS and len(re.findall(r"\w+", query)) <= INLINE_WORDS:
        document = _parse_and_validate(schema, query)
    else:
        document = await pacing.offload(_parse_and_validate, schema, query)
    if len(query) <= MAX_CACHED_CHARACTERS:
        _documents[query] = document
    return document


def _parse_and_validate(schema: GraphQLSchema, query: str) -> DocumentNode:
    if len(query) > cost.MAX_DOCUMENT_CHARACTERS:
        raise cost.limit_exceeded("The query's text is over 1 MiB. Pass long values as variables.")
    document = None
    try:
        document = parse(query, max_tokens=cost.MAX_TOKENS)
        cost.check_shape(document)
        document = visit(document, _DropRepeats())
        problems = validate(schema, document, rules=[*specified_rules, _GivingWayRule], max_errors=MAX_ERRORS)
    except GraphQLError as error:
        problems = [error]
    except RecursionError:
        raise cost.limit_exceeded(f"The query is nested past the greatest depth, {cost.MAX_DEPTH}. Split it.") from None
    if document and not problems:
        return document
    for problem in problems:
        add_code(problem, document)
    raise Rejected(problems)


def refusal(caller: Caller, error: ServiceError | Rejected) -> ExecutionResult:
    """Count and log a request that is not executed, and return its result."""
    errors = error.errors if isinstance(error, Rejected) else [as_error(error)]
    caller.services.metrics.count_errors(codes := _codes(errors))
    log.info("refused %s", ",".join(codes))
    # The errors are copied, because Strawberry closes the websocket if it recognises a syntax error.
    plain = [GraphQLError(e.message, source=e.source, positions=e.positions, extensions=e.extensions) for e in errors]
    return PreExecutionError(data=None, errors=plain)


async def _only(results: AsyncGenerator[ExecutionResult, None]) -> ExecutionResult:
    [result] = [result async for result in results]
    return result


async def _within_size(result: ExecutionResult) -> ExecutionResult:
    try:
        await cost.check_response_size(result.data)
    except ServiceError as error:
        return ExecutionResult(None, [as_error(error)])
    return result


def _codes(found: list[GraphQLError]) -> list[str]:
    return sorted({str((error.extensions or {}).get("code")) for error in found})
