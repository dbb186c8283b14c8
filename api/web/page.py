"""The page: one document for every view, and the static files that it and GraphiQL load."""

import hashlib
from pathlib import Path
from string import Template

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import HTMLResponse, PlainTextResponse, Response
from starlette.routing import Route

FILES = Path(__file__).with_name("static")
VIEWS = ("/", "/agents/{name}", "/agents/{name}/conversations", "/agents/{name}/settings", "/operator")
# Listed here because `mimetypes` on Windows may report JavaScript as plain text. No other file type is served.
MEDIA_TYPES = {".css": "text/css", ".graphql": "text/plain", ".js": "text/javascript", ".svg": "image/svg+xml"}
ASSETS = {file.relative_to(FILES).as_posix() for file in FILES.rglob("*") if file.suffix in MEDIA_TYPES}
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


async def asset(request: Request) -> Response:
    """The ETag is a hash of the content, because an upgrade may leave a file's date and size unchanged."""
    if (name := request.path_params.get("name", "favicon.svg")) not in ASSETS:
        raise HTTPException(404)
    content = (FILES / name).read_bytes()
    etag = f'"{hashlib.sha256(content).hexdigest()[:32]}"'
    headers = {"Cache-Control": "no-cache", "ETag": etag, "X-Content-Type-Options": "nosniff"}
    if etag in request.headers.get("if-none-match", ""):
        return Response(status_code=304, headers=headers)
    return Response(content, headers=headers, media_type=MEDIA_TYPES[Path(name).suffix])


async def page(request: Request) -> Response:
    """The page includes the server's time, so that overdue promises are right even if the browser's clock is not."""
    return document("index.html", POLICY, now=request.state.services.store.now().isoformat(timespec="milliseconds"))


async def not_found(request: Request, error: Exception) -> Response:
    """A browser gets the page, which says that there is no such address and offers a way on."""
    is_browser = "text/html" in request.headers.get("accept", "")
    response = await page(request) if is_browser else PlainTextResponse("Not Found")
    response.status_code = 404
    return response


routes = [*(Route(path, page) for path in VIEWS), Route("/favicon.ico", asset), Route("/static/{name:path}", asset)]
