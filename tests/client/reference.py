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
    "Jobs": "Reflections and extraction",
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


def methods(owner):
    """Those of a class, and of the generated classes that it extends."""
    for one in (*(base for base in owner.__bases__ if "_api" in base.__module__), owner):
        nodes = (node for node in source(one).body if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef))
        yield from (method(node) for node in nodes if not node.name.startswith("_") and node.name != "url")


def sections():
    classes = {one.__name__: one for one in reversed(Client.__mro__)}
    for name, heading in AREAS.items():
        yield f"### {heading}\n\n" + "\n".join(methods(classes[name]))

    exported = [one for _, one in sorted(vars(elysium_client).items()) if inspect.isclass(one)]
    for heading, modules in (("Inputs", ("inputs", "_jobs")), ("Results", "results")):
        rows = []
        for one in exported:
            if one.__module__.endswith(modules):
                names = [name for name in one.__annotations__ if name != "_"]
                rows.append(f"| `{one.__name__}` | `{'`, `'.join(names)}` | {' '.join(one.__doc__.split())} |")
        yield "\n".join([f"### {heading}\n", "| Class | Fields | |", "|---|---|---|", *rows])

    errors = [one for one in exported if issubclass(one, ElysiumError) and one is not ElysiumError]
    rows = [f"| `{one.__name__}` | `{one.code}` | {one.__doc__} |" for one in errors]
    yield "\n".join(["### Exceptions\n", "| Class | Code | |", "|---|---|---|", *rows])


def page():
    return PAGE.read_text().partition(MARK)[0] + MARK + "".join(f"\n{section}\n" for section in sections())
