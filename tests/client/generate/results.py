"""A frozen dataclass for each fragment that has the name of its type, and a `Literal` for each enum."""

from graphlib import TopologicalSorter

from graphql import (
    FieldNode,
    FragmentSpreadNode,
    Visitor,
    get_named_type,
    is_enum_type,
    is_leaf_type,
    visit,
)

from tests.client.generate.source import (
    FILES,
    FRAGMENTS,
    OUTPUT_SCALARS,
    SCHEMA,
    annotation,
    docstring,
    optional,
    snake,
)

CLASSES = [name for name, fragment in FRAGMENTS.items() if fragment.type_condition.name.value == name]
ENUMS = [name for name, type in SCHEMA.type_map.items() if is_enum_type(type) and not name.startswith("__")]
NAMES = [*ENUMS, *CLASSES]
# Whoever has one of these can act with it, so a repr leaves them out of logs.
SECRETS = {"ApiKeyCreated.secret", "WebhookCreated.secret", "ReflectionClaim.id", "ExtractionClaim.id"}
TRUE_IF = {"LimitCheck": "allowed"}


def class_of(selected):
    """The class whose fragment a selection set spreads, directly or through another fragment."""
    for node in selected.selections:
        if isinstance(node, FragmentSpreadNode):
            name = node.name.value
            if found := name if name in CLASSES else class_of(FRAGMENTS[name].selection_set):
                return found
    return None


def extras(name):
    """The fields that are selected beside a class's fragment."""
    found = {}

    class Finder(Visitor):
        def enter_selection_set(self, selected, *_):
            if class_of(selected) == name:
                found.update({node.name.value: node for node in selected.selections if isinstance(node, FieldNode)})

    for document in FILES.values():
        visit(document, Finder())
    return found.values()


def held(type, node):
    """What a field holds in Python. A link that selects a single field holds that field's value."""
    named = get_named_type(type)
    if is_leaf_type(named):
        return OUTPUT_SCALARS.get(named.name, named.name)
    if found := class_of(node.selection_set):
        return found
    (only,) = node.selection_set.selections
    return held(named.fields[only.name.value].type, only)


def attribute(name, node, is_optional):
    field = SCHEMA.type_map[name].fields[node.name.value]
    written = annotation(field.type, held(field.type, node))
    if f"{name}.{node.name.value}" in SECRETS:
        written += " = field(repr=False)"
    elif is_optional and written.startswith("list"):
        written += " = field(default_factory=list)"
    elif is_optional:
        # An object is the same whichever call returned it.
        written = f"{optional(written)} = field(default=None, compare=False)"
    return f"    {snake(node.name.value)}: {written}\n{docstring(field.description, 4)}"


def definition(name):
    fragment = FRAGMENTS[name]
    selected = fragment.selection_set.selections
    text = f"{SCHEMA.type_map[name].description} {fragment.description.value if fragment.description else ''}"
    lines = [f"@dataclass(frozen=True)\nclass {name}:", docstring(text, 4), ""]
    lines += [attribute(name, node, False) for node in selected if not node.directives]
    lines += [attribute(name, node, True) for node in (*(one for one in selected if one.directives), *extras(name))]
    if name in TRUE_IF:
        lines.append(f"\n    def __bool__(self) -> bool:\n        return self.{TRUE_IF[name]}")
    return "\n".join(lines)


def module():
    def needed(name):
        nested = (node.selection_set for node in (*FRAGMENTS[name].selection_set.selections, *extras(name)))
        return filter(None, (class_of(selected) for selected in nested if selected))

    enums = [f"{name} = Literal{list(SCHEMA.type_map[name].values)}" for name in ENUMS]
    ordered = TopologicalSorter({name: needed(name) for name in CLASSES}).static_order()
    return "\n".join([f"__all__ = {NAMES}\n", *enums, *map(definition, ordered)])
