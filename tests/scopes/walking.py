"""Operations that are generated from the schema, so that they cover fields which do not exist yet."""

import itertools
import json
from collections import Counter

from graphql import (
    build_schema,
    get_named_type,
    get_nullable_type,
    is_enum_type,
    is_input_object_type,
    is_leaf_type,
    is_list_type,
    is_required_argument,
    is_required_input_field,
)

from api.schema.root import schema

SCHEMA = build_schema(str(schema))
# Every text that a walk sends. The notes of the tests hold it, so that they match.
WORD = "parcel"
ALL_PATHS_DEPTH = 3
EXPANSIONS = 2
SCALARS = {"String": WORD, "Int": 1, "Float": 1, "Decimal": 1, "Boolean": True, "DateTime": "2026-01-01"}
SCALARS["JSON"] = {"type": "note", "kind": "IDEA", "text": WORD}


def values(type, ids):
    """Values of an input type: one for each id, and otherwise one."""
    type = get_nullable_type(type)
    if is_list_type(type):
        return [[value] for value in values(type.of_type, ids)]
    if is_input_object_type(type):
        return combinations({name: one for name, one in type.fields.items() if is_required_input_field(one)}, ids)
    if is_enum_type(type):
        return [next(iter(type.values))]
    return ids if type.name == "ID" else [SCALARS[type.name]]


def combinations(inputs, ids):
    choices = itertools.product(*(values(one.type, ids) for one in inputs.values()))
    return [dict(zip(inputs, chosen, strict=True)) for chosen in choices]


def selection(type, arguments, expanded, above=()):
    """Every field of a type, down each path until a type comes again. Fields take those `arguments` that they have.

    Paths multiply, so below a few levels a type that `expanded` already counts a few times gives only its scalars.
    """
    type = get_named_type(type)
    if is_leaf_type(type):
        return ""
    selected = ["__typename"]
    descends = type not in above and (len(above) < ALL_PATHS_DEPTH or expanded[type] < EXPANSIONS)
    expanded[type] += descends
    for name, field in type.fields.items():
        # `noteSchema` is a constant, whose parts would pass for rows and counts.
        if name != "noteSchema" and (descends or is_leaf_type(get_named_type(field.type))):
            [required] = combinations({key: one for key, one in field.args.items() if is_required_argument(one)}, ["0"])
            given = required | {key: value for key, value in arguments.items() if key in field.args}
            listed = ", ".join(f"{key}: {json.dumps(value)}" for key, value in given.items())
            selected.append(
                name + (listed and f"({listed})") + selection(field.type, arguments, expanded, (*above, type))
            )
    return f" {{ {' '.join(selected)} }}"


def operations(operation, name, arguments, nested_arguments, ids=("0",), deep=True):
    """The documents and variables that call one root field, with those `arguments` that it has, and select all."""
    field = getattr(SCHEMA, f"{operation}_type").fields[name]
    given = {key: value for key, value in arguments.items() if key in field.args}
    required = {key: one for key, one in field.args.items() if is_required_argument(one) and key not in given}
    declared = ", ".join(f"${key}: {field.args[key].type}" for key in given | required)
    passed = ", ".join(f"{key}: ${key}" for key in given | required)
    call = f"({declared}) {{ {name}({passed})" if passed else f"{{ {name}"
    above = () if deep else (get_named_type(field.type),)
    document = f"{operation} {call}{selection(field.type, nested_arguments, Counter(), above)} }}"
    return [(document, given | variables) for variables in combinations(required, ids)]


def objects(value):
    """Every object in an answer."""
    if isinstance(value, dict):
        yield value
    if isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from objects(item)
