"""The way in for every operation, on every transport: the key, the rate, the bounds, and coded errors."""

import logging
import time
from collections.abc import AsyncGenerator, Iterator
from contextlib import aclosing
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import strawberry
from graphql import DocumentNode, GraphQLError, GraphQLSchema, OperationType, get_operation_ast, parse, validate
from strawberry.extensions import SchemaExtension
from strawberry.types.execution import ExecutionContext, ExecutionResult, PreExecutionError

from api.schema import cost
from api.schema.context import Caller, Context
from api.schema.errors import as_error, explain
from api.server.auth import authenticate
from models.errors import Code, ServiceError

log = logging.getLogger(__name__)

CACHED_CHARACTERS = 10_000
ERRORS_SHOWN = 10


@dataclass(frozen=True)
class Admitted:
    context: Context
    field: str
    subscribes: bool


class Rejected(Exception):
    def __init__(self, errors: list[GraphQLError]) -> None:
        self.errors = errors


class AlreadyChecked(SchemaExtension):
    """Hands Strawberry the document that the gate parsed and validated."""

    def on_parse(self) -> Iterator[None]:
        self.execution_context.graphql_document = self.execution_context.context.document
        self.execution_context.pre_execution_errors = []
        yield


class GatedSchema(strawberry.Schema):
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
            admitted = await self._admit(context_value, query, variable_values, operation_name)
        except Rejected as rejected:
            return _refused(context_value, rejected)
        if admitted.subscribes:
            message = "A subscription needs a websocket, or the header `Accept: text/event-stream`."
            return _refused(context_value, Rejected([as_error(ServiceError(Code.INVALID, message))]))
        result = await super().execute(
            query, variable_values, admitted.context, operation_name=operation_name, **options
        )
        return _recorded(admitted, _bounded(result), started)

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
                admitted = await self._admit(context_value, query, variable_values, operation_name)
            except Rejected as rejected:
                yield _refused(context_value, rejected)
                return
            source = await stream(query, variable_values, admitted.context, operation_name=operation_name, **options)
            async with aclosing(source):
                async for result in source:
                    if isinstance(result, ExecutionResult):
                        result = _bounded(result)
                        result = result if admitted.subscribes else _recorded(admitted, result, started)
                    yield result

        return results()

    async def subscribe(self, query: str | None, **options: Any) -> AsyncGenerator[Any, None]:  # type: ignore[override]
        """The older websocket protocol comes this way, and its clients send queries and mutations too."""
        return await self.stream(query, **options)

    def process_errors(self, errors: list[GraphQLError], execution_context: ExecutionContext | None = None) -> None:
        for error in errors:
            explain(error, execution_context.graphql_document if execution_context else None)

    async def _admit(
        self, caller: Caller, query: str | None, variables: dict[str, Any] | None, operation_name: str | None
    ) -> Admitted:
        try:
            access = await authenticate(caller.services, caller.authorization)
            caller.services.rate_limit.spend(access.key.id)
            document = (_cached if len(query or "") <= CACHED_CHARACTERS else _checked)(self._schema, query or "")
            operation = get_operation_ast(document, operation_name)
            if operation is None:
                raise ServiceError(
                    Code.INVALID, "Name one of the document's operations in `operationName`.", "operationName"
                )
            if operation.operation is OperationType.MUTATION:
                access.require_writer()
            subscribes = operation.operation is OperationType.SUBSCRIPTION
            fragments = cost.fragments_of(document)
            cost.check_variables(variables or {})
            cost.check_cost(self._schema, operation, fragments, variables or {})
        except ServiceError as refusal:
            raise Rejected([as_error(refusal)]) from None
        field = next(cost.fields_in(operation.selection_set, fragments)).name.value
        return Admitted(Context(caller.services, access, document), field, subscribes)


def _checked(schema: GraphQLSchema, query: str) -> DocumentNode:
    if len(query) > cost.DOCUMENT_CHARACTERS:
        raise cost.too_much("The query's text is over 1 MiB. Pass long values as variables.")
    document = None
    try:
        document = parse(query, max_tokens=cost.TOKENS)
        cost.check_shape(document)
        problems = validate(schema, document, max_errors=ERRORS_SHOWN)
    except GraphQLError as error:
        problems = [error]
    except RecursionError:
        raise cost.too_much(f"The query is nested past the greatest depth, {cost.DEPTH}. Split it.") from None
    if document and not problems:
        return document
    for problem in problems:
        explain(problem, document)
    raise Rejected(problems)


_cached = lru_cache(256)(_checked)


def _refused(caller: Caller, rejected: Rejected) -> ExecutionResult:
    codes = _codes(rejected.errors)
    caller.services.metrics.count_errors(codes)
    log.info("refused %s", ",".join(codes))
    # Built anew, since Strawberry hangs up on a socket that it sees a syntax error from.
    plain = [
        GraphQLError(e.message, source=e.source, positions=e.positions, extensions=e.extensions)
        for e in rejected.errors
    ]
    return PreExecutionError(data=None, errors=plain)


def _bounded(result: ExecutionResult) -> ExecutionResult:
    try:
        cost.check_answer(result.data)
    except ServiceError as refusal:
        return ExecutionResult(None, [as_error(refusal)])
    return result


def _recorded(admitted: Admitted, result: ExecutionResult, started: float) -> ExecutionResult:
    seconds, codes = time.perf_counter() - started, _codes(result.errors or [])
    context = admitted.context
    context.services.metrics.observe(admitted.field, seconds)
    context.services.metrics.count_errors(codes)
    log.info("%s key=%d %s %.1f ms", admitted.field, context.access.key.id, ",".join(codes) or "ok", seconds * 1000)
    return result


def _codes(found: list[GraphQLError]) -> list[str]:
    return sorted({str((error.extensions or {}).get("code")) for error in found})
