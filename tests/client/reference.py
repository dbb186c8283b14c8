"""Writes the reference of docs/client.md from the client's source: `make generated`."""

import ast
import inspect
import textwrap
from pathlib import Path

import elysium_client
from elysium_client import Client, ElysiumError

PAGE = Path(__file__).parents[2] / "docs/client.md"
MARK = "<!-- Generated from the code by `make generated`. -->\n"
AREAS = {
    "Looping": "A model's loop",
    "Memory": "Memory",
    "Conversations": "Conversations",
    "Reflecting": "Reflections",
    "Extracting": "Extraction",
    "Operating": "Operating",
    "Base": "The client itself",
}


def source(thing):
    return ast.parse(textwrap.dedent(inspect.getsource(thing))).body[0]


def words(node):
    return " ".join(ast.get_docstring(node).split())


def method(node):
    arguments = ast.unparse(node.args).removeprefix("self").removeprefix(", ").replace("'", '"')
    result = ast.unparse(node.returns).replace("'", '"')
    if result.startswith("AsyncGenerator"):
        result = result.replace("AsyncGenerator", "Iterator").replace(", None]", "]")
    return f"- `{node.name}({arguments}) -> {result}`\\\n  {words(node)}"


def sections():
    classes = {one.__name__: one for one in Client.__mro__}
    for name, heading in AREAS.items():
        nodes = [
            node for node in source(classes[name]).body if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef)
        ]
        public = [node for node in nodes if not node.name.startswith("_") and node.name != "url"]
        yield f"### {heading}\n\n" + "\n".join(map(method, public))

    exported = [one for one in map(vars(elysium_client).get, elysium_client.__all__) if inspect.isclass(one)]
    for heading, module in (("Inputs", "_inputs"), ("Results", "_results")):
        rows = []
        for node in (source(one) for one in exported if one.__module__.endswith(module)):
            names = [line.target.id for line in node.body if isinstance(line, ast.AnnAssign) and line.target.id != "_"]
            rows.append(f"| `{node.name}` | `{'`, `'.join(names)}` | {words(node)} |")
        yield "\n".join([f"### {heading}\n", "| Class | Fields | |", "|---|---|---|", *rows])

    errors = [one for one in exported if issubclass(one, ElysiumError) and one is not ElysiumError]
    rows = [f"| `{one.__name__}` | `{one.code}` | {one.__doc__} |" for one in errors]
    yield "\n".join(["### Exceptions\n", "| Class | Code | |", "|---|---|---|", *rows])


def page():
    return PAGE.read_text().partition(MARK)[0] + MARK + "".join(f"\n{section}\n" for section in sections())
