"""The input types: a `TypedDict` for each set of keyword arguments, and a dataclass for what is passed in lists."""

from graphql import get_named_type, is_non_null_type, value_from_ast_untyped

from tests.client.generate.results import ENUMS
from tests.client.generate.source import INPUT_SCALARS, SCHEMA, annotation, docstring, imports, snake

KEYWORDS = ["NoteFilter", "NoteChanges", "LimitChanges", "SettingsChanges"]
# Each dataclass with its positional fields. Its other fields are also keyword arguments, as `NoteFields` and so on.
CLASSES = {
    "NoteInput": {"text": "", "kind": ' = "WORLDVIEW"'},
    "LessonInput": {"text": ""},
    "ExperienceInput": {"text": "", "kind": ' = "MOVE"'},
}
NAMES = [*KEYWORDS, *CLASSES]


def fields_of(name):
    return name.replace("Input", "Fields")


def taken(type):
    name = get_named_type(type).name
    return annotation(type, INPUT_SCALARS.get(name, name), "Iterable" if name in CLASSES else "Sequence")


def default_of(field):
    """The schema's default for an argument or an input's field."""
    node = field.ast_node.default_value
    value = node and value_from_ast_untyped(node)
    return tuple(value) if isinstance(value, list) else value


def attribute(name, field, default=""):
    return f"    {snake(name)}: {taken(field.type)}{default}\n{docstring(field.description, 4)}"


def keywords(name, description, fields):
    attributes = (attribute(*field) for field in fields.items())
    return "\n".join([f"class {name}(TypedDict, total=False):", docstring(description, 4), "", *attributes])


def definition(name):
    type, positional = SCHEMA.type_map[name], CLASSES[name]
    others = {name: field for name, field in type.fields.items() if name not in positional}
    assert not any(is_non_null_type(field.type) and default_of(field) is None for field in others.values())
    return "\n".join(
        [
            f"@dataclass(frozen=True)\nclass {name}:",
            docstring(type.description, 4),
            "",
            *(attribute(name, type.fields[name], default) for name, default in positional.items()),
            "    _: KW_ONLY",
            *(attribute(name, field, f" = {default_of(field)!r}") for name, field in others.items()),
            keywords(fields_of(name), f"The keyword arguments of `{name}`.", others),
        ]
    )


def module():
    dicts = [keywords(name, SCHEMA.type_map[name].description, SCHEMA.type_map[name].fields) for name in KEYWORDS]
    return "\n".join([imports("_api.results", ENUMS), f"__all__ = {NAMES}", *dicts, *map(definition, CLASSES)])
