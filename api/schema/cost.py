"""Limits on the size and cost of a request, checked before it runs."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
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
    Undefined,
    get_named_type,
    value_from_ast_untyped,
)
from strawberry import UNSET
from strawberry.schema.schema_converter import GraphQLCoreConverter

from api.schema.fields import Cost
from models import bounds
from models.errors import Code, ServiceError
from models.plumbing.pacing import paced

MAX_DOCUMENT_CHARACTERS = 1024 * 1024
MAX_TOKENS = 50_000
MAX_DEPTH = 10
MAX_SELECTIONS = 1_000
MAX_NESTED_ALIASES = 30
MAX_COST = 200_000
MAX_RESPONSE_CHARACTERS = 32 * 1024 * 1024
MAX_VARIABLE_VALUES = 250_000
MAX_VARIABLE_ITEMS = 20_000
MAX_VARIABLE_DEPTH = 50

# Every other field declares its own `Cost`.
ROOT_FIELD_COST = 400
INTROSPECTION_COSTS = {"__type": 4_000, "__schema": 50_000}
_DECLARED = GraphQLCoreConverter.DEFINITION_BACKREF
Fragments = Mapping[str, FragmentDefinitionNode]


def limit_exceeded(problem: str) -> ServiceError:
    return ServiceError(Code.LIMIT_EXCEEDED, problem)


def too_many_values(name: str) -> ServiceError:
    advice = f"Send at most {bounds.BATCH:,} notes or messages, and {MAX_VARIABLE_VALUES:,} values."
    return ServiceError(Code.INVALID, f"`{name}` holds too many values. {advice}", name)


def fragments_of(document: DocumentNode) -> Fragments:
    return {node.name.value: node for node in document.definitions if isinstance(node, FragmentDefinitionNode)}


def check_shape(document: DocumentNode) -> None:
    """Runs before validation, whose time is quadratic in the number of selections."""
    fragments = fragments_of(document)
    unvisited = set(fragments)
    selections = aliases = 0

    def walk(selected: SelectionSetNode, depth: int, inside: frozenset[str]) -> None:
        nonlocal selections, aliases
        for node in selected.selections:
            selections += 1
            if selections > MAX_SELECTIONS:
                raise limit_exceeded(
                    f"The query's cost is too high: it has over {MAX_SELECTIONS:,} selections. Split it."
                )
            if isinstance(node, FieldNode):
                aliases += bool(node.alias and depth != 1)
                if aliases > MAX_NESTED_ALIASES:
                    raise limit_exceeded(
                        f"The query's cost is too high: over {MAX_NESTED_ALIASES} nested fields have aliases."
                    )
                if depth > MAX_DEPTH:
                    raise limit_exceeded(f"The query is nested past the greatest depth, {MAX_DEPTH}. Split it.")
                if node.selection_set:
                    # Tools need deep introspection queries, and validation limits those separately.
                    below = -MAX_SELECTIONS if node.name.value in ("__schema", "__type") else depth + 1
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
                walk(definition.selection_set, -MAX_SELECTIONS, frozenset([name]))


async def check_variables(variables: Mapping[str, Any]) -> None:
    """Runs before the variables are coerced, which is slow for a very long list."""
    containers = [(name, value, 1) for name, value in variables.items() if isinstance(value, dict | list)]
    values = len(variables)
    async for name, value, depth in paced(containers):
        values += len(value)
        if depth > MAX_VARIABLE_DEPTH:
            greatest = bounds.PAYLOAD_DEPTH if name == "payload" else bounds.METADATA_DEPTH
            raise ServiceError(Code.INVALID, f"`{name}` is nested past the greatest depth, {greatest}.", name)
        # A payload is passed on as it is, so its lists cost nothing to coerce.
        if (len(value) > MAX_VARIABLE_ITEMS and name != "payload") or values > MAX_VARIABLE_VALUES:
            raise too_many_values(name)
        named = isinstance(value, dict) and name not in ("metadata", "payload")
        entries = value.items() if isinstance(value, dict) else enumerate(value)
        async for key, item in paced(entries):
            if isinstance(item, (dict, list)):
                containers.append((str(key) if named else name, item, depth + 1))


def check_cost(
    schema: GraphQLSchema, operation: OperationDefinitionNode, fragments: Fragments, variables: Mapping[str, Any]
) -> None:
    """The document must already be validated."""
    values = {
        definition.variable.name.value: value_from_ast_untyped(definition.default_value)
        for definition in operation.variable_definitions or ()
        if definition.default_value
    } | dict(variables)
    root = schema.get_root_type(operation.operation)
    if (total := _Estimate(root, fragments, values).cost(operation.selection_set, root, {})) > MAX_COST:
        raise limit_exceeded(
            f"The query's cost is {total:,}; the limit is {MAX_COST:,}. Ask for smaller pages or fewer fields."
        )


@dataclass
class _Estimate:
    """A recursive closure in its place would be a reference cycle, and keep the variables until a collection."""

    root: object
    fragments: Fragments
    variables: dict[str, Any]

    def cost(self, selected: SelectionSetNode, parent: Any, parent_arguments: dict[str, Any]) -> int:
        total, usual = 0, ROOT_FIELD_COST if parent is self.root else 1
        for node in fields_in(selected, self.fragments):
            if not (field := parent.fields.get(node.name.value)):
                total += INTROSPECTION_COSTS.get(node.name.value, usual)
                continue
            declared: Cost = field.extensions[_DECLARED].metadata[Cost]
            arguments = _arguments(node, field, self.variables)
            total += declared.points or usual
            total += sum(_argument_cost(field, name, value) for name, value in arguments.items())
            if below := node.selection_set:
                goes_on = declared.nested_items and any(one.selection_set for one in fields_in(below, self.fragments))
                items = declared.nested_items if goes_on else declared.items
                each = self.cost(below, get_named_type(field.type), arguments)
                total += each * _length((parent_arguments | arguments).get(items) if isinstance(items, str) else items)
        return total


def _arguments(node: FieldNode, field: GraphQLField, variables: dict[str, Any]) -> dict[str, Any]:
    """The field's arguments that have a value. A variable's is not coerced yet, so it may be of any type."""
    values = {name: one.extensions[_DECLARED].default for name, one in field.args.items()}
    for one in node.arguments or ():
        if (value := value_from_ast_untyped(one.value, variables)) is not Undefined:
            values[one.name.value] = value
    return {name: value for name, value in values.items() if value is not None and value is not UNSET}


def _length(size: object) -> int:
    """The number of items that a count or a list asks for. Any other value is refused later, or is a list of one."""
    size = len(size) if isinstance(size, list) else size
    return int(max(1, min(size, bounds.BATCH))) if isinstance(size, int | float) else 1


def _argument_cost(field: GraphQLField, name: str, value: object) -> int:
    declared = field.args[name].extensions[_DECLARED].metadata
    if (between := declared.get("between")) and isinstance(value, int | float):
        bounds.between(value, name, *between)
    return int(cost(value)) if (cost := declared.get("cost")) else 0


async def check_response_size(data: object) -> None:
    """A query can select one long text through many paths, and each becomes a copy when the response is encoded."""
    containers: list[Any] = [[data]]
    characters = 0
    async for container in paced(containers):
        if isinstance(container, dict):
            characters += sum(map(len, container))
        for value in filter(None, container.values() if isinstance(container, dict) else container):
            if isinstance(value, str):
                characters += len(value)
            elif isinstance(value, (dict, list)):
                containers.append(value)
    if characters > MAX_RESPONSE_CHARACTERS:
        raise limit_exceeded("The answer would be over 32 MiB. Ask for less; what a mutation wrote is stored.")


def fields_in(selected: SelectionSetNode, fragments: Fragments) -> Iterator[FieldNode]:
    for node in selected.selections:
        if isinstance(node, FieldNode):
            yield node
        elif isinstance(node, InlineFragmentNode):
            yield from fields_in(node.selection_set, fragments)
        elif isinstance(node, FragmentSpreadNode):
            yield from fields_in(fragments[node.name.value].selection_set, fragments)
