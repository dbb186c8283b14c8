import pytest
from graphql import get_named_type, is_object_type

from api.schema.fields import Cost
from api.schema.root import schema
from tests.support.api import NOTE, refused


def test_ordinary_queries_are_within_the_cost(operator):
    whole = f"fragment Whole on Note {{ __typename {NOTE} }}"
    for document in [
        "{ promises { ...Whole supersedes { id text } evidence { id text result } } }",
        "{ briefing { openPromises { ...Whole } lessons { ...Whole } memories { ...Whole } } }",
        "{ notes(first: 100) { edges { cursor node { ...Whole supersedes { id text } agent { name } } } } }",
        "{ agents(first: 100) { nodes { reflections { nodes { experience { totalCount } } } } } lessons { ...Whole } }",
    ]:
        assert "errors" not in operator.post(f"{document} {whole}").json(), document
    document = """mutation($notes: [NoteInput!]!) {
        notesSave(notes: $notes) { note { ...Whole } archived { ...Whole } similar { ...Whole } } }"""
    with refused("INVALID", "text"):
        operator(f"{document} {whole}", notes=[{"kind": "IDEA", "text": ""}] * 1000)


def test_work_cannot_be_multiplied(operator):
    def repeated(field, times):
        return " ".join(f"a{n}: {field}" for n in range(times))

    for document in [
        f"{{ __schema {{ types {{ {repeated('name', 100)} }} }} }}",
        f"{{ {repeated('__schema { types { name } }', 5)} }}",
        f"{{ {repeated('notes { totalCount }', 101)} }}",
        "{ lessons { supersedes { supersededBy { supersedes { supersededBy { id } } } } } }",
    ]:
        with refused("LIMIT_EXCEEDED", saying="cost"):
            operator(document)


def test_an_answer_of_the_same_long_texts_over_and_over_is_refused(operator):
    operator.save_all([f"Note {n}" for n in range(100)])
    for _ in range(11):
        operator.record("x" * 32_000, result="y" * 32_000)
    with refused("LIMIT_EXCEEDED", saying="32 MiB"):
        operator("{ notes(first: 100) { nodes { agent { experience { nodes { text result } } } } } }")


def test_a_bad_size_below_a_mutation_is_refused_before_the_write(operator):
    operator.request()
    with refused("INVALID", "maxCharacters"):
        operator("mutation { reflectionClaim { id prompt(maxCharacters: 5) } }")
    with refused("INVALID", "first"):
        operator("""mutation { noteSave(note: {kind: IDEA, text: "x"}) {
            note { agent { experience(first: 200) { totalCount } } } } }""")
    assert operator.count() == 0
    assert operator.claim()


def test_the_size_of_an_answer_counts_its_aliases(operator):
    operator.save_all([f"Note {n}" for n in range(100)])
    with refused("LIMIT_EXCEEDED", saying="32 MiB"):
        operator(f"{{ notes(first: 100) {{ nodes {{ {'a' * 700_000}: id }} }} }}")


def test_every_field_declares_its_cost_and_a_length_comes_from_a_real_argument():
    types = [type for name, type in schema._schema.type_map.items() if is_object_type(type) and name[0] != "_"]
    fields = [(type, name, field) for type in types for name, field in type.fields.items()]
    for type, name, field in fields:
        items = field.extensions["strawberry-definition"].metadata[Cost].items
        if isinstance(items, str) and items not in field.args:
            parents = [parent for _, _, parent in fields if get_named_type(parent.type) is type]
            assert parents and all(items in parent.args for parent in parents), (type, name)


def test_arguments_add_to_the_cost(operator):
    def fits(field, times):
        errors = operator.post("{ " + " ".join(f"a{n}: {field}" for n in range(times)) + " }").json().get("errors")
        assert not errors or "cost" in errors[0]["message"]
        return not errors

    for extra in ("thorough: true", 'asOf: "2026-01-01"'):
        assert not fits(f'search(query: "x", {extra}) {{ degraded }}', 17)
    assert fits('search(query: "x", thorough: false, asOf: null) { degraded }', 17)


@pytest.mark.parametrize("number", [float("inf"), float("nan")])
def test_a_number_in_place_of_a_list_is_refused_as_invalid(operator, number):
    with refused("INVALID"):
        operator("mutation($notes: [NoteInput!]!) { notesSave(notes: $notes) { outcome } }", notes=number)
