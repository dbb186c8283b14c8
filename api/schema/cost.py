"""Limits on the size and cost of a request, checked before it runs."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import islice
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
from models.conversations import backlog, findings
from models.errors import Code, ServiceError
from models.notes import book
from models.plumbing.pacing import paced
from models.reflections import claims
from scheduler.reflection import prompt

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
ITEMS_PER_STEP = 2_000

# A field costs 1, or its entry here, once for each item of the lists around it.
ROOT_FIELD_COST = 400
FIELD_COSTS = {
    "Query.search": 2_000,
    "Query.briefing": 2_000,
    "Query.notes": 2_000,
    "Query.health": 2_000,
    "Query.__type": 4_000,
    "Query.__schema": 50_000,
    "Query.memoryExport": 50_000,
    "Mutation.memoryImport": 100_000,
    "Mutation.thoughtOpen": 2_000,
    "Mutation.notesMove": 2_000,
    "Agent.scopes": 400,
    "Agent.nextLessonToLeave": 400,
    "Agent.weeks": 10_000,
    "ReflectionClaim.prompt": 10_000,
    "ExtractionClaim.prompt": 50_000,
    "ExtractionBatch.messages": 100,
    "ExtractionProgress.backlog": 400,
    "ExtractionProgress.lastError": 400,
    "ExtractionProgress.setAside": 400,
    "NoteSaved.similar": 20,
    "Webhook.lastError": 100,
}
# A search costs its entry above, or 1 for each character of this argument if that is more.
SEARCHED_TEXT = {"Query.search": "query", "Query.briefing": "situation", "Mutation.thoughtOpen": "situation"}
# What `thorough: true` adds to a search, which then takes up to six times as long.
THOROUGH_COST = 10_000
# What `asOf` adds to a search or a list, which then reads the versions that have ended since.
AS_OF_COST = 10_000
# The fields that hold the `first` items which their parent was asked for.
PAGED_FIELDS = ("nodes", "edges", "hits", "SearchResult.messages", "SearchResult.experience")
# The assumed length of each list that has no `first` argument.
LIST_SIZES = {
    "Query.lessons": book.CAPACITY,
    "Query.promises": bounds.OPEN_PROMISES,
    "Briefing.openPromises": bounds.OPEN_PROMISES,
    "Briefing.lessons": book.CAPACITY,
    "Briefing.memories": bounds.PAGE,
    "Briefing.messages": 10,
    "Briefing.triedBefore": 5,
    "Briefing.openGoals": 10,
    "Reflection.lessons": claims.MAX_LESSONS,
    "Note.supersedes": 3,
    "Note.evidence": 5,
    "Note.sources": 3,
    "Message.notes": 3,
    "ExtractionBatch.messages": backlog.BATCH_MESSAGES,
    "Mutation.extractionAnswer": findings.MAX_NOTES,
    "NoteSaved.similar": 5,
    "Agent.limits": 10,
    "Query.webhooks": bounds.WEBHOOKS,
}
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
        entries = iter(value.items() if isinstance(value, dict) else enumerate(value))
        async for _ in paced(range(0, len(value), ITEMS_PER_STEP)):
            containers += [
                (str(key) if named else name, item, depth + 1)
                for key, item in islice(entries, ITEMS_PER_STEP)
                if isinstance(item, dict | list)
            ]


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
    if (total := _Estimate(root, fragments, values).cost(operation.selection_set, root)) > MAX_COST:
        raise limit_exceeded(
            f"The query's cost is {total:,}; the limit is {MAX_COST:,}. Ask for smaller pages or fewer fields."
        )


@dataclass
class _Estimate:
    root: object
    fragments: Fragments
    variables: dict[str, Any]

    def cost(self, selected: SelectionSetNode, parent: Any, page: int = 1) -> int:
        total = 0
        for node in fields_in(selected, self.fragments):
            name = f"{parent.name}.{node.name.value}"
            given = {one.name.value: value_from_ast_untyped(one.value, self.variables) for one in node.arguments or ()}
            total += FIELD_COSTS.get(name, ROOT_FIELD_COST if parent is self.root else 1)
            if name == "ReflectionClaim.prompt" and isinstance(budget := given.get("maxCharacters"), int):
                # This is checked here, so that the claim is not taken first.
                bounds.between(budget, "maxCharacters", prompt.MIN_CHARACTERS, bounds.BUDGET)
            if name in SEARCHED_TEXT and isinstance(text := given.get(SEARCHED_TEXT[name]), str):
                total += max(min(len(text), bounds.LONG_TEXT) - FIELD_COSTS[name], 0)
            if name in SEARCHED_TEXT and given.get("thorough") is True:
                total += THOROUGH_COST
            if isinstance(given.get("asOf"), str):
                total += AS_OF_COST
            if node.selection_set and (field := parent.fields.get(node.name.value)):
                each = self.cost(node.selection_set, get_named_type(field.type), _page_size(field, given))
                is_paged = node.name.value in PAGED_FIELDS or name in PAGED_FIELDS
                total += each * (page if is_paged else self._items(name, given, node.selection_set))
        return total

    def _items(self, name: str, given: dict[str, Any], below: SelectionSetNode) -> int:
        if name == "Note.supersedes" and any(inner.selection_set for inner in fields_in(below, self.fragments)):
            return bounds.LINKS  # A nested selection can cycle back to the same long list.
        if name in ("Note.history", "Agent.weeks"):
            return _requested_size(given, "last") or bounds.PAGE
        batch = given.get("notes") or given.get("messages")
        return min(len(batch), bounds.BATCH) if isinstance(batch, list) else LIST_SIZES.get(name, 1)


def _requested_size(given: dict[str, Any], argument: str) -> int | None:
    """The resolver checks this too, but under a mutation it would do so only after the write."""
    if isinstance(requested := given.get(argument), int | float):
        bounds.between(requested, argument, 1, bounds.PAGE)
        return int(requested)
    return None


def _page_size(field: GraphQLField, given: dict[str, Any]) -> int:
    first = field.args.get("first")
    return _requested_size(given, "first") or (
        int((first.default.value if first.default else first.default_value) or 1) if first else 1
    )


async def check_response_size(data: object) -> None:
    """A query can select one long text through many paths, and each becomes a copy when the response is encoded."""
    containers: list[Any] = [[data]]
    characters = 0
    async for container in paced(containers):
        for value in [*container, *container.values()] if isinstance(container, dict) else container:
            if isinstance(value, str):
                characters += len(value)
            elif isinstance(value, dict | list):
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
