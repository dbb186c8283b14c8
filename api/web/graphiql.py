"""GraphiQL, at `/graphql`, and its code, which the server downloads when a browser first asks for it."""

import logging
from pathlib import PurePath

from starlette.requests import Request
from starlette.responses import FileResponse, PlainTextResponse, Response
from starlette.routing import Route

from api.web import packages
from api.web.page import MEDIA_TYPES, document
from models.plumbing.downloads import DownloadError

log = logging.getLogger(__name__)

PATH = f"/graphiql/{packages.VERSION}"
SERVED = [name for name in packages.FILES if PurePath(name).suffix in MEDIA_TYPES]
# GraphiQL's dialogs add style elements, and its style sheet holds its fonts.
POLICY = "script-src 'self'; style-src 'self' 'unsafe-inline'; font-src data:; img-src 'self' data:"
# Anyone can read this, so the cause, which may name a private host, is only in the log.
UNAVAILABLE = (
    "The server could not download GraphiQL from the npm registry, and its log says why. "
    "Reload to try again. Behind a firewall, start the server with npm_config_registry set to a mirror."
)


def graphiql_page() -> Response:
    """The page's script loads the files, so that it can say why if they do not come."""
    return document("graphiql.html", POLICY, files=" ".join(f"{PATH}/{name}" for name in SERVED))


async def graphiql_file(request: Request) -> Response:
    name = request.path_params["name"]
    if name not in SERVED:
        return Response(status_code=404)
    try:
        file = await packages.package_file(name)
    except DownloadError as error:
        log.warning("Could not download GraphiQL: %s", error)
        return PlainTextResponse(UNAVAILABLE, 503, {"Cache-Control": "no-store"})
    headers = {"Cache-Control": "public, max-age=31536000, immutable", "X-Content-Type-Options": "nosniff"}
    return FileResponse(file, headers=headers, media_type=MEDIA_TYPES[file.suffix])


routes = [Route(f"{PATH}/{{name:path}}", graphiql_file)]
