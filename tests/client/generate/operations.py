"""An `Operation` for each operation, and a method for each that has a description. See client/operations/README.md."""

from graphql import (
    FieldNode,
    TypeInfo,
    TypeInfoVisitor,
    Visitor,
    get_named_type,
    get_nullable_type,
    is_leaf_type,
    is_list_type,
    is_non_null_type,
    print_ast,
    type_from_ast,
    visit,
)

from tests.client.generate import inputs, results
from tests.client.generate.source import (
    FILES,
    FRAGMENTS,
    OPERATIONS,
    OUTPUT_SCALARS,
    SCHEMA,
    annotation,
    docstring,
    imports,
    optional,
    snake,
)

TYPES = imports("_api.results", results.NAMES) + imports(
    "_api.inputs", [*inputs.NAMES, *map(inputs.fields_of, inputs.CLASSES)]
)
# The optional variable that a method also takes by position.
POSITIONAL = {
    "SetTimeZone": "timeZone",
    "Briefing": "situation",
    "Settle": "result",
    "Share": "text",
    "SetLimit": "unit",
    "Weeks": "last",
    "RetryExtraction": "batch",
}
# The mutations that do no harm if they run twice, though they take no idempotency key.
REPEATABLE = {"Settle", "Reinforce", "SetTimeZone"}


def constant(node):
    return snake(node.name.value).upper()


def text_of(node):
    """A definition on one line, without its description."""
    printed = print_ast(node)
    return " ".join(printed.removeprefix(print_ast(node.description) if node.description else "").split())


def fragments_in(node):
    found = {}

    class Finder(Visitor):
        def enter_fragment_spread(self, spread, *_):
            fragment = FRAGMENTS[spread.name.value]
            found.update(dict.fromkeys([fragment.name.value, *fragments_in(fragment)]))

    visit(node, Finder())
    return list(found)


def result_of(operation):
    """The fields that lead to the result, its annotation, and what is built of the answer there.

    The path goes on for as long as a single field is selected. A selection that has no class stays a dict.
    """
    parent, selected, path, lists = SCHEMA.get_root_type(operation.operation), operation.selection_set, [], 0
    while len(selected.selections) == 1 and isinstance(node := selected.selections[0], FieldNode):
        type = parent.fields[node.name.value].type
        path.append((node.alias or node.name).value)
        parent, selected = get_named_type(type), node.selection_set
        if is_leaf_type(parent):
            break
        lists += is_list_type(get_nullable_type(type))
    if not path:
        return path, "Any", None
    if is_leaf_type(parent):
        inner = OUTPUT_SCALARS[parent.name]
        built = inner if inner in ("date", "datetime", "Decimal") else None
    elif parent.name.endswith("Connection") and (built := results.class_of(selected.selections[0].selection_set)):
        return path, f"Page[{built}]", built
    else:
        built = results.class_of(selected)
        inner, lists = built or "Any", lists - is_list_type(get_nullable_type(type))
    return path, "list[" * lists + annotation(type, inner) + "]" * lists, built


def module():
    lines = [TYPES, imports("_operation", ["Operation", "Page"])]
    lines += [f"_{constant(node)} = {' ' + text_of(node)!r}" for node in FRAGMENTS.values()]
    for node in OPERATIONS:
        path, written, built = result_of(node)
        document = " + ".join([repr(text_of(node)), *(f"_{constant(FRAGMENTS[name])}" for name in fragments_in(node))])
        lines.append(f"{constant(node)}: Operation[{written}] = Operation({document}, {tuple(path)}, {built})")
    return "\n".join(lines)


def defaults_in(operation):
    """The schema's default for each argument that is given a variable, by the variable's name."""
    info, found = TypeInfo(SCHEMA), {}

    class Finder(Visitor):
        def enter_argument(self, node, *_):
            if node.value.kind == "variable" and info.get_argument().ast_node:
                found[node.value.name.value] = inputs.default_of(info.get_argument())

    visit(operation, TypeInfoVisitor(info, Finder()))
    return found


def method(operation):
    positional, named, keywords, passed = ["self"], [], [], [f"operations.{constant(operation)}"]
    passed += ["retry=True"] * (operation.name.value in REPEATABLE)
    defaults = defaults_in(operation)
    for variable in operation.variable_definitions or ():
        given, type = variable.variable.name.value, type_from_ast(SCHEMA, variable.type)
        if given in ("agent", "after"):
            continue
        name, written, default = snake(given), inputs.taken(type), defaults.get(given)
        default = default if variable.default_value is None else getattr(variable.default_value, "value", None)
        if fields := inputs.CLASSES.get(written):
            positional += [f"{one}: {inputs.taken(type.of_type.fields[one].type)}{fields[one]}" for one in fields]
            keywords.append(f"**fields: Unpack[{inputs.fields_of(written)}]")
            passed.append(f"{name}={written}({', '.join(fields)}, **fields)")
            continue
        passed.append(f"{name}={name}")
        if get_named_type(type).name in inputs.KEYWORDS:
            keywords.append(f"**{name}: Unpack[{get_named_type(type).name}]")
        elif is_non_null_type(type):
            positional.append(f"{name}: {written}")
        elif POSITIONAL.get(operation.name.value) == given:
            positional.append(f"{name}: {optional(written)} = None")
        elif isinstance(default, bool | str):
            named.append(f"{name}: {written.removesuffix(' | None')} = {default!r}")
        else:
            named.append(f"{name}: {optional(written)} = None")
    arguments = ", ".join([*positional, *(["*"] if named else []), *named, *keywords])
    head, call = f"def {snake(operation.name.value)}({arguments})", ", ".join(passed)
    _, written, built = result_of(operation)
    if written.startswith("Page["):
        head, body = f"@stream\n    {head} -> AsyncGenerator[{built}, None]", f"return self._pages({call})"
    elif operation.operation.value == "mutation" and written == "str":
        # It only repeats the id of what it removed.
        head, body = f"@call\n    async {head} -> None", f"await self._run({call})"
    else:
        head, body = f"@call\n    async {head} -> {written}", f"return await self._run({call})"
    return f"    {head}:\n{docstring(operation.description.value, 8)}\n        {body}\n"


def methods():
    """A class for each file of operations."""
    lines = [TYPES, imports("_base", ["Base"]), imports("_methods", ["call", "stream"])]
    lines.append(imports("_api", ["operations"]))
    for name, document in FILES.items():
        if described := [node for node in document.definitions if node in OPERATIONS and node.description]:
            lines += [f"class {name.title()}(Base):", *map(method, described)]
    return "\n".join(lines)
