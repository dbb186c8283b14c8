"""The Starlette application."""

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
from api.web import graphiql, page


def create_app(config: Config) -> Starlette:
    """Handlers find the services in `request.state.services`, where the runner puts them."""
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
        middleware=[REQUEST_IDS, Middleware(monitoring.joining_traces), *([cors] if config.cors_origins else [])],
        exception_handlers={404: page.not_found},
    )
