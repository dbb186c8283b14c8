"""GraphiQL, at `/graphql`."""

from starlette.responses import HTMLResponse, Response
from strawberry.http.ides import get_graphql_ide_html


def graphiql_page() -> Response:
    return HTMLResponse(get_graphql_ide_html("graphiql"))
