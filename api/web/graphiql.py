"""GraphiQL, at `/graphql`. Its 4 MB of code come from a CDN, and run only if they match their hashes."""

from starlette.responses import Response

from api.web.page import document

CDN = "https://unpkg.com"
# In the order in which they must run.
SCRIPTS = {
    "react@18.2.0/umd/react.production.min.js": "tMH8h3BGESGckSAVGZ82T9n90ztNXxvdwvdM6UoR56cYcf+0iGXBliJ29D+wZ/x8",
    "react-dom@18.2.0/umd/react-dom.production.min.js": (
        "bm7MnzvK++ykSwVJ2tynSE5TRdN+xL418osEVF2DE/L/gfWHj91J2Sphe582B1Bh"
    ),
    "graphiql@3.8.3/graphiql.min.js": "HbRVEFG0JGJZeAHCJ9Xm2+tpknBQ7QZmNlO/DgZtkZ0aJSypT96YYGRNod99l9Ie",
    "@graphiql/plugin-explorer@1.0.2/dist/index.umd.js": (
        "2oonKe47vfHIZnmB6ZZ10vl7T0Y+qrHQF2cmNTaFDuPshpKqpUMGMc9jgj9MLDZ9"
    ),
}
STYLES = {
    "graphiql@3.8.3/graphiql.min.css": "Mq3vbRBY71jfjQAt/DcjxUIYY33ksal4cgdRt9U/hNPvHBCaT2JfJ/PTRiPKf0aM",
    "@graphiql/plugin-explorer@1.0.2/dist/style.css": (
        "5DFJlDPW2tSATRbM8kzoP1j194jexLswuNmClWoRr2Q0x7R68JIQzPHZ02Faktwi"
    ),
}


def graphiql_page() -> Response:
    """The files are only preloaded here, so that the page can still show a message if the CDN hangs."""
    links = "\n".join(
        f'<link rel="preload" as="{kind}" href="{CDN}/{path}" integrity="sha384-{digest}" crossorigin>'
        for kind, files in (("script", SCRIPTS), ("style", STYLES))
        for path, digest in files.items()
    )
    scripts, styles = (" ".join(f"{CDN}/{path}" for path in files) for files in (SCRIPTS, STYLES))
    # GraphiQL's dialogs add style elements, and its style sheet holds its fonts.
    policy = (
        f"script-src 'self' {scripts}; style-src 'self' 'unsafe-inline' {styles}; font-src data:; img-src 'self' data:"
    )
    return document("graphiql.html", policy, links=links)
