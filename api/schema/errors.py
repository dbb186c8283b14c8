"""Gives every error a code, and hides the server's internals from the caller."""

import logging
import re

from asgi_correlation_id import correlation_id
from graphql import (
    ArgumentNode,
    DocumentNode,
    GraphQLError,
    Node,
    ObjectFieldNode,
    VariableDefinitionNode,
    Visitor,
    visit,
)
from strawberry.schema.exceptions import InvalidOperationTypeError

from models.db.outages import outage
from models.errors import Code, ServiceError, invalid

log = logging.getLogger(__name__)

MAX_MESSAGE_CHARACTERS = 600
_PATH = re.compile(r"^Variable '\$\w+' has invalid value(?: at (\S+))?:")
_NAMED_FIELD = re.compile(r"(?:required|unknown) field '(\w+)'")


def as_error(error: ServiceError) -> GraphQLError:
    return GraphQLError(str(error), extensions=error.extensions)


def add_code(error: GraphQLError, document: DocumentNode | None) -> None:
    """Give the error its code, in place."""
    if error.extensions and "code" in error.extensions:
        return
    cause: BaseException | None = error
    while isinstance(cause, GraphQLError):
        cause = cause.original_error
    if isinstance(cause, ServiceError):
        coded = cause
    elif isinstance(cause, InvalidOperationTypeError):
        coded = ServiceError(Code.INVALID, cause.as_http_error_reason("GET"))
    elif not error.path and (cause is None or error.nodes):
        # GraphQL itself refused the request. Its message may quote a value of any length.
        message = error.message
        if len(message) > MAX_MESSAGE_CHARACTERS:
            message = f"{message[: MAX_MESSAGE_CHARACTERS // 2]} … {message[-MAX_MESSAGE_CHARACTERS // 2 :]}"
        coded = ServiceError(Code.INVALID, message, _field(error, document))
        if coded.field and "Int cannot represent" in message:
            coded = invalid(coded.field, "must be a whole number of at most nine digits.")
    elif cause is None and error.message.startswith("Argument "):
        coded = ServiceError(Code.INVALID, error.message[:MAX_MESSAGE_CHARACTERS], _field(error, document))
    else:
        coded = unexpected(cause or error)
    error.message, error.extensions = str(coded), coded.extensions


def drop_tracebacks(error: BaseException | None) -> None:
    """Break the cycles between errors and their frames, which would keep a request until a garbage collection."""
    while error:
        error.__traceback__ = None
        error = getattr(error, "original_error", None) or error.__cause__ or error.__context__


def unexpected(cause: BaseException) -> ServiceError:
    if error := outage(cause):
        return error
    log.error("Unexpected error", exc_info=cause)
    return ServiceError(
        Code.INTERNAL, f"The server failed. Its log has the details, under request {correlation_id.get()}."
    )


def _field(error: GraphQLError, document: DocumentNode | None) -> str | None:
    """The name of the argument or input field that caused the error."""
    if named := _NAMED_FIELD.search(error.message):
        return named[1]
    if (path := _PATH.match(error.message)) and (names := re.findall(r"\.(\w+)", path[1] or "")):
        return str(names[-1])
    if not error.nodes or document is None:
        return None
    target = error.nodes[0]
    found: list[str] = []

    class Finder(Visitor):
        def enter(self, node: Node, _key: object, parent: object, _path: object, ancestors: list[object]) -> None:
            variable = isinstance(target, VariableDefinitionNode) and target.variable.name.value
            if node is target or (node.kind == "variable" and node.name.value == variable):  # type: ignore[attr-defined]
                enclosing = [n for n in (*ancestors, parent, node) if isinstance(n, ArgumentNode | ObjectFieldNode)]
                found.extend(argument.name.value for argument in enclosing[-1:])

    visit(document, Finder())
    return found[0] if found else None
