"""How each part of the server is doing: for `/health`, the `health` query and `/metrics`."""

import asyncio
from dataclasses import asdict, dataclass
from importlib.metadata import version

from prometheus_client import CONTENT_TYPE_LATEST
from starlette.requests import Request
from starlette.responses import JSONResponse, Response

from api.server.auth import authenticate, refusal_response
from api.server.services import Services
from models.db.outages import outage
from models.errors import ServiceError
from models.reflections import wakeups
from search.engine import ComponentHealth

VERSION = version("elysium-memory")
CHECK_SECONDS = 5


@dataclass(frozen=True)
class Health:
    version: str
    ready: bool
    settled: bool
    database: ComponentHealth
    index: ComponentHealth
    embedding: ComponentHealth
    llm: ComponentHealth
    index_lag: int
    embedding_lag: int


async def check(services: Services) -> Health:
    llm = services.reflector.health()
    try:
        async with asyncio.timeout(CHECK_SECONDS):
            await services.store.sql("SELECT 1")
        search = await services.engine.health()
    except Exception as error:
        if not (cause := outage(error)):
            raise
        unknown = ComponentHealth("down", "Unknown while the database is out of reach.")
        return Health(VERSION, False, False, ComponentHealth("down", str(cause)), unknown, unknown, llm, 0, 0)
    database = ComponentHealth("ok", "PostgreSQL" if services.store.cluster else "SQLite")
    return Health(
        VERSION,
        True,
        search.settled,
        database,
        search.index,
        search.embedding,
        llm,
        search.index_lag,
        search.embedding_lag,
    )


async def health(request: Request) -> Response:
    """Ready means that writes are taken, which needs the database alone."""
    report = await check(request.state.services)
    body = asdict(report)
    body["indexLag"], body["embeddingLag"] = body.pop("index_lag"), body.pop("embedding_lag")
    return JSONResponse(body, 200 if report.ready else 503, {"Cache-Control": "no-store"})


async def metrics(request: Request) -> Response:
    services: Services = request.state.services
    try:
        (await authenticate(services, request.headers.get("authorization"))).require_operator()
    except ServiceError as refusal:
        return refusal_response(refusal)
    report = await check(services)
    readings = {
        "database_up": int(report.ready),
        "sockets": services.sockets.total(),
        "subscriptions": services.subscriptions.total(),
    }
    if report.ready:
        backlog = await wakeups.backlog(services.store.now())
        readings |= {f"reflections_{name}": count for name, count in asdict(backlog).items()}
        readings |= {"index_lag": report.index_lag, "embedding_lag": report.embedding_lag}
        readings["index_up"] = int(report.index.state != "down")
    return Response(services.metrics.render(readings), media_type=CONTENT_TYPE_LATEST)
