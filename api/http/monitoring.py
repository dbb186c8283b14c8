"""`/health`, `/metrics` and traces."""

from dataclasses import asdict

from opentelemetry import trace
from opentelemetry.trace.propagation.tracecontext import TraceContextTextMapPropagator
from prometheus_client import CONTENT_TYPE_LATEST
from pydantic_core import to_json
from starlette.datastructures import Headers
from starlette.requests import Request
from starlette.responses import Response
from starlette.types import ASGIApp, Receive, Scope, Send
from strawberry.utils.str_converters import to_camel_case

from api.http.responses import JSON, error_response
from api.server.health import check
from api.server.services import Services
from models.errors import ServiceError
from models.reflections import wakeups
from models.tables.webhooks import Delivery, DeliveryStatus


async def health(request: Request) -> Response:
    """The server is ready when it accepts writes, which needs only the database."""
    report = await check(request.state.services)
    body = {to_camel_case(name): value for name, value in asdict(report).items()}
    return Response(to_json(body), 200 if report.ready else 503, {"Cache-Control": "no-store"}, JSON)


async def metrics(request: Request) -> Response:
    services: Services = request.state.services
    try:
        (await services.authenticate(request.headers.get("authorization"))).require_operator()
    except ServiceError as error:
        return error_response(error)
    report = await check(services)
    values = {
        "database_up": int(report.ready),
        "sockets": services.sockets.total(),
        "subscriptions": services.subscriptions.total(),
    }
    if report.ready:
        backlog = await wakeups.backlog(services.store.now())
        values |= {f"reflections_{name}": count for name, count in backlog.items()}
        values |= {"index_lag": report.index_lag, "embedding_lag": report.embedding_lag}
        values["deliveries_pending"] = await Delivery.filter(status=DeliveryStatus.PENDING).count()
        values["deliveries_failed"] = await Delivery.filter(status=DeliveryStatus.FAILED).count()
        values["index_up"] = int(report.index.state != "down")
    return Response(services.metrics.render(values), media_type=CONTENT_TYPE_LATEST)


def joining_traces(app: ASGIApp) -> ASGIApp:
    """Makes a request's spans join its caller's trace, unless the host's own instrumentation has already done that."""

    async def joined(scope: Scope, receive: Receive, send: Send) -> None:
        headers = Headers(scope=scope)
        if scope["type"] != "http" or "traceparent" not in headers or trace.get_current_span().is_recording():
            return await app(scope, receive, send)
        with trace.use_span(trace.get_current_span(TraceContextTextMapPropagator().extract(headers))):
            return await app(scope, receive, send)

    return joined
