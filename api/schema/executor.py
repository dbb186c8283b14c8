"""Runs every operation on every transport, with authentication, rate and cost limits, and coded errors."""

import logging
import re
import time
from collections import OrderedDict
from collections.abc import AsyncGenerator, Iterator
from contextlib import AbstractAsyncContextManager, aclosing, nullcontext
from dataclasses import dataclass, replace
from typing import Any

import strawberry
from graphql import (
    DocumentNode,
    GraphQLError,
    GraphQLSchema,
    OperationType,
    SelectionSetNode,
    Visitor,
    get_operation_ast,
    parse,
    validate,
    visit,
)
from strawberry.extensions import SchemaExtension
from strawberry.types.execution import ExecutionContext, ExecutionResult, PreExecutionError

from api.schema import cost
from api.schema.context import Caller, Context
from api.schema.errors import add_code, as_error
from models.errors import Code, ServiceError
from models.plumbing import pacing

log = logging.getLogger(__name__)

MAX_CACHED_CHARACTERS = 10_000
MAX_CACHED_DOCUMENTS = 256
# Validation takes quadratic time, so only a document within both of these sizes is validated on the event loop.
INLINE_CHARACTERS = 2_000
INLINE_WORDS = 80
MAX_ERRORS = 10

_documents: OrderedDict[str, DocumentNode] = OrderedDict()


@dataclass(frozen=True)
class Operation:
    context: Context
    field: str
    is_subscription: bool
    # A query holds one of its key's slots while it runs. Writes need none, as they queue by agent.
    slot: AbstractAsyncContextManager[Any]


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
        self,
        query: str | None,
        variable_values: dict[str, Any] | None,
        context_value: Caller,
        operation_name: str | None = None,
        **options: Any,
    ) -> ExecutionResult:
        started = time.perf_counter()
        try:
            prepared = await self._prepare(context_value, query, variable_values, operation_name)
        except Rejected as rejected:
            return _rejection_result(context_value, rejected)
        async with prepared.slot:
            result = await super().execute(
                query, variable_values, prepared.context, operation_name=operation_name, **options
            )
        return _record(prepared, await _limit_size(result), started)

    async def stream(  # type: ignore[override]
        self,
        query: str | None,
        variable_values: dict[str, Any] | None,
        context_value: Caller,
        operation_name: str | None = None,
        **options: Any,
    ) -> AsyncGenerator[Any, None]:
        stream = super().stream

        async def results() -> AsyncGenerator[Any, None]:
            started = time.perf_counter()
            try:
                prepared = await self._prepare(context_value, query, variable_values, operation_name)
            except Rejected as rejected:
                yield _rejection_result(context_value, rejected)
                return
            source = await stream(query, variable_values, prepared.context, operation_name=operation_name, **options)
            async with aclosing(source):
                if prepared.is_subscription:
                    async for event in source:
                        yield await _limit_size(event) if isinstance(event, ExecutionResult) else event
                else:
                    # The slot is released before the answer is sent, which a slow client could delay.
                    async with prepared.slot:
                        answers = [answer async for answer in source]
                    for answer in answers:
                        yield (
                            _record(prepared, await _limit_size(answer), started)
                            if isinstance(answer, ExecutionResult)
                            else answer
                        )

        return results()

    async def subscribe(self, query: str | None, **options: Any) -> AsyncGenerator[Any, None]:  # type: ignore[override]
        """Strawberry calls this for the older websocket protocol, whose clients also send queries and mutations."""
        return await self.stream(query, **options)

    def process_errors(self, errors: list[GraphQLError], execution_context: ExecutionContext | None = None) -> None:
        for error in errors:
            add_code(error, execution_context.graphql_document if execution_context else None)

    async def _prepare(
        self, caller: Caller, query: str | None, variables: dict[str, Any] | None, operation_name: str | None
    ) -> Operation:
        try:
            access = await caller.admit()
            pacing.current_key.set(access.key.id)
            document = await _document(self._schema, query or "")
            operation = get_operation_ast(document, operation_name)
            if operation is None:
                raise ServiceError(
                    Code.INVALID, "Name one of the document's operations in `operationName`.", "operationName"
                )
            if operation.operation is OperationType.MUTATION:
                access.require_writer()
            is_subscription = operation.operation is OperationType.SUBSCRIPTION
            fragments = cost.fragments_of(document)
            await cost.check_variables(variables or {})
            cost.check_cost(self._schema, operation, fragments, variables or {})
        except ServiceError as error:
            raise Rejected([as_error(error)]) from None
        field = next(cost.fields_in(operation.selection_set, fragments)).name.value
        context = Context(caller.services, access, document)
        slot = context.read_slot if operation.operation is OperationType.QUERY else nullcontext()
        return Operation(context, field, is_subscription, slot)


class _DropRepeats(Visitor):
    """A selection that is written twice adds nothing to the answer, but validation would compare every pair of them."""

    def leave_selection_set(self, node: SelectionSetNode, *_: object) -> SelectionSetNode | None:
        distinct = {one.loc and one.loc.source.body[one.loc.start : one.loc.end]: one for one in node.selections}
        return replace(node, selections=tuple(distinct.values())) if len(distinct) < len(node.selections) else None


async def _document(schema: GraphQLSchema, query: str) -> DocumentNode:
    if document := _documents.get(query):
        _documents.move_to_end(query)
    elif len(query) <= INLINE_CHARACTERS and len(re.findall(r"\w+", query)) <= INLINE_WORDS:
        document = _parse_and_validate(schema, query)
    else:
        document = await pacing.offload(_parse_and_validate, schema, query)
    if len(query) <= MAX_CACHED_CHARACTERS:
        _documents[query] = document
        if len(_documents) > MAX_CACHED_DOCUMENTS:
            _documents.popitem(last=False)
    return document


def _parse_and_validate(schema: GraphQLSchema, query: str) -> DocumentNode:
    if len(query) > cost.MAX_DOCUMENT_CHARACTERS:
        raise cost.limit_exceeded("The query's text is over 1 MiB. Pass long values as variables.")
    document = None
    try:
        document = parse(query, max_tokens=cost.MAX_TOKENS)
        cost.check_shape(document)
        document = visit(document, _DropRepeats())
        problems = validate(schema, document, max_errors=MAX_ERRORS)
    except GraphQLError as error:
        problems = [error]
    except RecursionError:
        raise cost.limit_exceeded(f"The query is nested past the greatest depth, {cost.MAX_DEPTH}. Split it.") from None
    if document and not problems:
        return document
    for problem in problems:
        add_code(problem, document)
    raise Rejected(problems)


def refusal(caller: Caller, error: ServiceError) -> ExecutionResult:
    """The result of a request that its transport refuses before the schema sees it."""
    return _rejection_result(caller, Rejected([as_error(error)]))


def _rejection_result(caller: Caller, rejected: Rejected) -> ExecutionResult:
    codes = _codes(rejected.errors)
    caller.services.metrics.count_errors(codes)
    log.info("refused %s", ",".join(codes))
    # The errors are copied, because Strawberry closes the websocket if it recognises a syntax error.
    plain = [
        GraphQLError(e.message, source=e.source, positions=e.positions, extensions=e.extensions)
        for e in rejected.errors
    ]
    return PreExecutionError(data=None, errors=plain)


async def _limit_size(result: ExecutionResult) -> ExecutionResult:
    try:
        await cost.check_response_size(result.data)
    except ServiceError as error:
        return ExecutionResult(None, [as_error(error)])
    return result


def _record(prepared: Operation, result: ExecutionResult, started: float) -> ExecutionResult:
    seconds, codes = time.perf_counter() - started, _codes(result.errors or [])
    context = prepared.context
    context.services.metrics.observe(prepared.field, seconds)
    context.services.metrics.count_errors(codes)
    log.info("%s key=%d %s %.1f ms", prepared.field, context.access.key.id, ",".join(codes) or "ok", seconds * 1000)
    return result


def _codes(found: list[GraphQLError]) -> list[str]:
    return sorted({str((error.extensions or {}).get("code")) for error in found})
