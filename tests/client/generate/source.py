"""The schema and the operations, and how their names, types and descriptions are written in Python."""

import re
import textwrap
from pathlib import Path

from graphql import (
    FragmentDefinitionNode,
    OperationDefinitionNode,
    build_schema,
    get_nullable_type,
    is_list_type,
    is_non_null_type,
    parse,
)

ROOT = Path(__file__).parents[3]
SCHEMA = build_schema((ROOT / "schema.graphql").read_text())
FILES = {file.stem: parse(file.read_text()) for file in sorted((ROOT / "client/operations").glob("*.graphql"))}
DEFINITIONS = [node for document in FILES.values() for node in document.definitions]
FRAGMENTS = {node.name.value: node for node in DEFINITIONS if isinstance(node, FragmentDefinitionNode)}
OPERATIONS = [node for node in DEFINITIONS if isinstance(node, OperationDefinitionNode)]

OUTPUT_SCALARS = {"ID": "str", "String": "str", "Int": "int", "Float": "float", "Boolean": "bool", "JSON": "Any"}
OUTPUT_SCALARS |= {"Date": "date", "DateTime": "datetime", "Decimal": "Decimal"}
INPUT_SCALARS = OUTPUT_SCALARS | {"DateTime": "date | str", "Decimal": "Decimal | float | str"}


def snake(name):
    return re.sub(r"(?<=[a-z])(?=[A-Z])", "_", name).lower()


def annotation(type, inner, sequence="list"):
    """The annotation for a GraphQL type whose named type is `inner` in Python."""
    bare = get_nullable_type(type)
    written = f"{sequence}[{annotation(bare.of_type, inner, sequence)}]" if is_list_type(bare) else inner
    return written if is_non_null_type(type) else optional(written)


def optional(written):
    return written if written == "Any" or written.endswith("None") else f"{written} | None"


def docstring(text, indent):
    """A description, with the names that it quotes in snake case."""
    words = re.sub(r"`([a-z]\w+)`", lambda found: f"`{snake(found[1])}`", " ".join(text.split()))
    words = re.sub(r"\b[Nn]ull\b", "None", words).replace("\\", "\\\\").removesuffix('"')
    return textwrap.fill(f'"""{words}"""', 120, initial_indent=" " * indent, subsequent_indent=" " * indent)


def imports(module, names):
    return f"from elysium_client.{module} import {', '.join(names)}\n"
