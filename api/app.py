"""The Starlette application."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from starlette.applications import Starlette
from starlette.middleware import Middleware
from starlette.middleware.cors import CORSMiddleware
from starlette.routing import Route, WebSocketRoute

from api.http import monitoring
from api.http.graphql import GraphQLEndpoint
from api.http.websocket import WebSocketEndpoint
from api.mcp import http as mcp
from api.server.config import Config
from api.server.logs import REQUEST_IDS
from api.server.services import Services, open_services
from api.web import graphiql, page
from models.db.store import Clock, system_clock
from search.index.client import Address


def create_app(config: Config, clock: Clock = system_clock, parent: Address | None = None) -> Starlette:
    """Handlers find the services in `request.state.services`. A worker is told where its `parent` has Meilisearch."""

    @asynccontextmanager
    async def lifespan(app: Starlette) -> AsyncIterator[dict[str, Services]]:
        async with open_services(config, clock, parent) as services:
            yield {"services": services}

    cors = Middleware(
        CORSMiddleware,
        allow_origins=config.cors_origins,
        allow_methods=["GET", "POST"],
        allow_headers=["*"],
        expose_headers=["Retry-After", "X-Request-ID"],
    )
    return Starlette(
        routes=[
            Route("/graphql", GraphQLEndpoint()),
            WebSocketRoute("/graphql", WebSocketEndpoint(config.cors_origins)),
            Route("/health", monitoring.health),
            Route("/metrics", monitoring.metrics),
            Route("/mcp", mcp.endpoint, methods=["GET", "POST", "DELETE"]),
            *page.routes,
            *graphiql.routes,
        ],
        middleware=[REQUEST_IDS, *([cors] if config.cors_origins else [])],
        exception_handlers={404: page.not_found},
        lifespan=lifespan,
    )
