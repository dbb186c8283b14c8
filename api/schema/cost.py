"""Bounds on what one request may ask for, checked before any of it is done."""

from collections.abc import Iterator, Mapping
from typing import Any

from graphql import (
    DocumentNode,
    FieldNode,
    FragmentDefinitionNode,
    FragmentSpreadNode,
    GraphQLField,
    GraphQLSchema,
    InlineFragmentNode,
    OperationDefinitionNode,
    SelectionSetNode,
    get_named_type,
    value_from_ast_untyped,
)

from models import bounds
from models.errors import Code, ServiceError
from models.notes import book
from models.reflections import claims
from scheduler.reflection import prompt

DOCUMENT_CHARACTERS = 1024 * 1024
TOKENS = 50_000
DEPTH = 10
SELECTIONS = 1_000
NESTED_ALIASES = 30
COST = 200_000
ANSWER_CHARACTERS = 64 * 1024 * 1024
VARIABLE_VALUES = 250_000
VARIABLE_LIST = 20_000
VARIABLE_DEPTH = 50

# A field costs 1, or its entry here, once for each item of the lists around it.
ROOT_WORK = 400
WORK = {
    "Query.search": 2_000,
    "Query.briefing": 2_000,
    "Query.notes": 2_000,
    "Query.health": 2_000,
    "Query.__type": 4_000,
    "Query.__schema": 50_000,
    "Query.memoryExport": 50_000,
    "Mutation.memoryImport": 100_000,
    "Mutation.thoughtOpen": 2_000,
    "ReflectionClaim.prompt": 10_000,
    "NoteSaved.similar": 20,
}
# The fields that hold the `first` items which their parent was asked for.
PAGED = ("nodes", "edges", "hits")
# The items that a list without `first` is reckoned to hold.
ITEMS = {
    "Query.lessons": book.CAPACITY,
    "Query.promises": bounds.OPEN_PROMISES,
    "Briefing.openPromises": bounds.OPEN_PROMISES,
    "Briefing.lessons": book.CAPACITY,
    "Briefing.memories": bounds.PAGE,
    "Reflection.lessons": claims.MAX_LESSONS,
    "Note.supersedes": 3,
    "Note.evidence": 5,
    "NoteSaved.similar": 5,
    "Agent.limits": 10,
}
Fragments = Mapping[str, FragmentDefinitionNode]


def too_much(problem: str) -> ServiceError:
    return ServiceError(Code.LIMIT_EXCEEDED, problem)


def fragments_of(document: DocumentNode) -> Fragments:
    return {node.name.value: node for node in document.definitions if isinstance(node, FragmentDefinitionNode)}


def check_shape(document: DocumentNode) -> None:
    """Comes before validation, whose own work grows with the square of the selections."""
    fragments = fragments_of(document)
    unvisited = set(fragments)
    selections = aliases = 0

    def walk(selected: SelectionSetNode, depth: int, inside: frozenset[str]) -> None:
        nonlocal selections, aliases
        for node in selected.selections:
            selections += 1
            if selections > SELECTIONS:
                raise too_much(f"The query's cost is too high: it has over {SELECTIONS:,} selections. Split it.")
            if isinstance(node, FieldNode):
                aliases += bool(node.alias and depth != 1)
                if aliases > NESTED_ALIASES:
                    raise too_much(f"The query's cost is too high: over {NESTED_ALIASES} nested fields have aliases.")
                if depth > DEPTH:
                    raise too_much(f"The query is nested past the greatest depth, {DEPTH}. Split it.")
                if node.selection_set:
                    # Tools need deep introspection, which validation bounds by a rule of its own.
                    below = -SELECTIONS if node.name.value in ("__schema", "__type") else depth + 1
                    walk(node.selection_set, below, inside)
            elif isinstance(node, InlineFragmentNode):
                walk(node.selection_set, depth, inside)
            elif isinstance(node, FragmentSpreadNode) and (name := node.name.value) in fragments and name not in inside:
                unvisited.discard(name)
                walk(fragments[name].selection_set, depth, inside | {name})

    for definition in document.definitions:
        if isinstance(definition, OperationDefinitionNode):
            walk(definition.selection_set, 1, frozenset())
    for definition in document.definitions:
        if isinstance(definition, FragmentDefinitionNode):
            name = definition.name.value
            if name in unvisited or fragments[name] is not definition:
                walk(definition.selection_set, -SELECTIONS, frozenset([name]))


def check_variables(variables: Mapping[str, Any]) -> None:
    """Comes before the variables are converted, which takes long for a list of millions."""
    waiting = [(name, value, 1) for name, value in variables.items() if isinstance(value, dict | list)]
    values = len(variables)
    while waiting:
        name, value, depth = waiting.pop()
        values += len(value)
        if depth > VARIABLE_DEPTH:
            raise ServiceError(
                Code.INVALID, f"`{name}` is nested past the greatest depth, {bounds.METADATA_DEPTH}.", name
            )
        if len(value) > VARIABLE_LIST or values > VARIABLE_VALUES:
            message = (
                f"`{name}` holds too many values. Send at most {bounds.BATCH:,} notes, and {VARIABLE_VALUES:,} values."
            )
            raise ServiceError(Code.INVALID, message, name)
        named = isinstance(value, dict) and name != "metadata"
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            if isinstance(item, dict | list):
                waiting.append((str(key) if named else name, item, depth + 1))


def check_cost(
    schema: GraphQLSchema, operation: OperationDefinitionNode, fragments: Fragments, variables: Mapping[str, Any]
) -> None:
    """For a valid document."""
    values = {
        definition.variable.name.value: value_from_ast_untyped(definition.default_value)
        for definition in operation.variable_definitions or ()
        if definition.default_value
    } | dict(variables)

    def given(node: FieldNode, argument: str) -> object:
        found = (one.value for one in node.arguments or () if one.name.value == argument)
        return next((value_from_ast_untyped(value, values) for value in found), None)

    def page_size(node: FieldNode, field: GraphQLField) -> int:
        """Checked here as well as by its list, which below a mutation would refuse it only after the write."""
        if isinstance(asked := given(node, "first"), int | float):
            bounds.between(asked, "first", 1, bounds.PAGE)
            return int(asked)
        first = field.args.get("first")
        return int(first.default.value if first.default else first.default_value) if first else 1

    def items(name: str, node: FieldNode, below: SelectionSetNode) -> int:
        if name == "Note.supersedes" and any(inner.selection_set for inner in fields_in(below, fragments)):
            return bounds.LINKS  # The way on may lead back to the same long list, again and again.
        batch = given(node, "notes")
        return min(len(batch), bounds.BATCH) if isinstance(batch, list) else ITEMS.get(name, 1)

    def cost(selected: SelectionSetNode, parent: Any, page: int = 1) -> int:
        total = 0
        for node in fields_in(selected, fragments):
            name = f"{parent.name}.{node.name.value}"
            total += WORK.get(name, ROOT_WORK if parent is root else 1)
            if name == "ReflectionClaim.prompt" and isinstance(room := given(node, "maxCharacters"), int):
                bounds.between(room, "maxCharacters", prompt.LEAST, bounds.BUDGET)  # Before the claim is taken.
            if node.selection_set and (field := parent.fields.get(node.name.value)):
                each = cost(node.selection_set, get_named_type(field.type), page_size(node, field))
                total += each * (page if node.name.value in PAGED else items(name, node, node.selection_set))
        return total

    root = schema.get_root_type(operation.operation)
    if (total := cost(operation.selection_set, root)) > COST:
        raise too_much(f"The query's cost is {total:,}; the most is {COST:,}. Ask for smaller pages or fewer fields.")


def check_answer(data: object) -> None:
    """The same long texts can be reached by many ways, and only become copies when the answer is encoded."""
    waiting, characters = [data], 0
    while waiting:
        value = waiting.pop()
        if isinstance(value, str):
            characters += len(value)
        elif isinstance(value, dict | list):
            waiting += value.values() if isinstance(value, dict) else value
    if characters > ANSWER_CHARACTERS:
        raise too_much("The answer would be over 64 MiB. Ask for less; what a mutation wrote is stored.")


def fields_in(selected: SelectionSetNode, fragments: Fragments) -> Iterator[FieldNode]:
    for node in selected.selections:
        if isinstance(node, FieldNode):
            yield node
        elif isinstance(node, InlineFragmentNode):
            yield from fields_in(node.selection_set, fragments)
        elif isinstance(node, FragmentSpreadNode):
            yield from fields_in(fragments[node.name.value].selection_set, fragments)
