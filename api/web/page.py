"""The page: one document for every view, and the static files that it and GraphiQL load."""

import hashlib
import os
from pathlib import Path
from string import Template

from starlette.datastructures import Headers
from starlette.requests import Request
from starlette.responses import HTMLResponse, PlainTextResponse, Response
from starlette.routing import BaseRoute, Mount, Route
from starlette.staticfiles import PathLike, StaticFiles
from starlette.types import Scope

FILES = Path(__file__).with_name("static")
VIEWS = ("/", "/agents/{name}", "/agents/{name}/conversations", "/agents/{name}/settings", "/operator")
# Listed here because `mimetypes` on Windows may report JavaScript as plain text. No other file type is served.
MEDIA_TYPES = {".css": "text/css", ".graphql": "text/plain", ".js": "text/javascript", ".svg": "image/svg+xml"}
POLICY = "script-src 'self'; style-src 'self'; img-src 'self'; require-trusted-types-for 'script'"
_BASE_POLICY = "default-src 'none'; connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"


def document(name: str, policy: str, **markup: str) -> Response:
    """Renders an HTML template. Its Content-Security-Policy allows `policy`, and connections to this server only."""
    headers = {
        "Cache-Control": "no-store",
        "Content-Security-Policy": f"{_BASE_POLICY}; {policy}",
        "Referrer-Policy": "no-referrer",
        "X-Content-Type-Options": "nosniff",
    }
    return HTMLResponse(Template((FILES / name).read_text(encoding="utf-8")).substitute(markup), headers=headers)


class Assets(StaticFiles):
    """The ETag is a hash of the content, because an upgrade may leave a file's date and size unchanged."""

    def file_response(
        self, full_path: PathLike, stat_result: os.stat_result, scope: Scope, status_code: int = 200
    ) -> Response:
        path = Path(full_path)
        if path.suffix not in MEDIA_TYPES:
            return Response(status_code=404)
        content = path.read_bytes()
        headers = {
            "Cache-Control": "no-cache",
            "ETag": f'"{hashlib.sha256(content).hexdigest()[:32]}"',
            "X-Content-Type-Options": "nosniff",
        }
        if self.is_not_modified(Headers(headers), Headers(scope=scope)):
            return Response(status_code=304, headers=headers)
        return Response(content, status_code, headers, MEDIA_TYPES[path.suffix])


_assets = Assets(directory=FILES)


async def page(request: Request) -> Response:
    """The page includes the server's time, so that overdue promises are right even if the browser's clock is not."""
    return document("index.html", POLICY, now=request.state.services.store.now().isoformat(timespec="milliseconds"))


async def not_found(request: Request, error: Exception) -> Response:
    """A browser gets the page, which says that there is no such address and offers a way on."""
    is_browser = "text/html" in request.headers.get("accept", "")
    response = await page(request) if is_browser else PlainTextResponse("Not Found")
    response.status_code = 404
    return response


async def favicon(request: Request) -> Response:
    return await _assets.get_response("favicon.svg", request.scope)


routes: list[BaseRoute] = [
    *(Route(path, page) for path in VIEWS),
    Route("/favicon.ico", favicon),
    Mount("/static", _assets),
]
