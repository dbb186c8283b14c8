"""Rules for every field. These tests walk the schema, so a new field cannot be left out."""

import logging
import re

import pytest
from graphql import build_schema, get_named_type, get_nullable_type, is_leaf_type, is_required_argument, is_scalar_type

from api.schema.root import schema
from tests.support.api import Api, Refused, refused

SCHEMA = build_schema(str(schema))
ROOTS = {"query": SCHEMA.query_type, "mutation": SCHEMA.mutation_type, "subscription": SCHEMA.subscription_type}
FIELDS = [(kind, name, field) for kind, root in ROOTS.items() for name, field in root.fields.items()]
OPERATORS_ONLY = {
    name for _, name, field in FIELDS if re.search(r"Operator\s+keys\s+only|needs an operator key", field.description)
}
SAMPLES = {
    "String": "sample",
    "Int": 1,
    "Float": 1,
    "Boolean": True,
    "Decimal": "1",
    "ID": "1",
    "DateTime": "2026-01-01",
}


def sample(type):
    type = get_nullable_type(type)
    if hasattr(type, "of_type"):
        return [sample(type.of_type)]
    if hasattr(type, "fields"):
        return {name: sample(field.type) for name, field in type.fields.items() if is_required_argument(field)}
    return SAMPLES.get(type.name, {"type": "note"}) if is_scalar_type(type) else next(iter(type.values))


def call(client, kind, name, field, /, **given):
    values = {arg: sample(spec.type) for arg, spec in field.args.items() if is_required_argument(spec)} | given
    declared = ", ".join(f"${arg}: {field.args[arg].type}" for arg in values)
    passed = ", ".join(f"{arg}: ${arg}" for arg in values)
    selection = "" if is_leaf_type(get_named_type(field.type)) else "{ __typename }"
    document = f"{kind}({declared}) {{ {name}({passed}) {selection} }}".replace("()", "")
    if kind != "subscription":
        return client(document, **values)
    with client.subscribe(document, "sse", **values) as heard:
        return heard()


def outcome(*arguments, **given):
    try:
        return call(*arguments, **given)
    except Refused as refusal:
        return refusal.code, refusal.message


def test_the_committed_schema_is_the_one_served(committed):
    committed("schema.graphql", f"{schema}\n")


def test_everything_is_described():
    for type in SCHEMA.type_map.values():
        if not type.name.startswith("__"):
            assert type.description, type.name
            for name, member in {**getattr(type, "fields", {}), **getattr(type, "values", {})}.items():
                assert member.description, f"{type.name}.{name}"
                assert all(arg.description for arg in getattr(member, "args", {}).values()), f"{type.name}.{name}"


@pytest.mark.parametrize("key", [None, "ely_wrong"])
def test_every_field_refuses_a_missing_or_wrong_key(server, key):
    stranger = Api(server.http, key)
    for field in FIELDS:
        with refused("UNAUTHENTICATED"):
            call(stranger, *field)
    with refused("UNAUTHENTICATED"):
        stranger("{ __schema { types { name } } }")


@pytest.mark.slow
def test_a_reader_changes_nothing_and_an_agent_nothing_of_the_operators(agent, reader):
    assert {"limitSet", "limitRemove", "settingsUpdate", "agentUpdate", "apiKeyCreate", "apiKeys"} < OPERATORS_ONLY
    for kind, name, field in FIELDS:
        for client in [reader] * (kind == "mutation") + [agent, reader] * (name in OPERATORS_ONLY):
            with refused("FORBIDDEN"):
                call(client, kind, name, field)
        if kind != "subscription" and name not in OPERATORS_ONLY:
            assert "FORBIDDEN" not in str(outcome(agent, kind, name, field)), name


@pytest.mark.slow
@pytest.mark.parametrize("neighbour", ["ann1", "team:ann"])
def test_another_agents_name_or_id_answers_as_one_that_does_not_exist(operator, neighbour):
    ann, other = operator.new_agent("ann"), operator.new_agent(neighbour)
    note, (thought,) = ann.save("Private", "LESSON"), ann.think(1)
    reflection, claim = operator.request("ann")["id"], ann.claim()
    before = ann.note(note["id"]), ann.reflections()
    checked = 0
    for kind, name, field in FIELDS:
        id = thought if name.startswith("experience") else reflection if name == "reflection" else note["id"]
        theirs = {"agent": ("ann", "nobody"), "id": (id, "999999"), "claim": (claim, "999999.x")}
        if name.startswith("agent"):
            theirs["name"] = theirs["agent"]
        for argument in theirs.keys() & field.args.keys():
            real, missing = (outcome(other, kind, name, field, **{argument: value}) for value in theirs[argument])
            assert real == missing, name
            assert real is None or real[0] in ("NOT_FOUND", "FORBIDDEN"), name
            checked += 1
    assert checked > 35
    with refused("NOT_FOUND", "supersedes"):
        other.save("Mine", supersedes=[note["id"]])
    with refused("NOT_FOUND", "evidence"):
        other('mutation($e: [ID!]!) { lessonSave(lesson: {text: "Mine", evidence: $e}) { outcome } }', e=[thought])
    assert other("{ agents { totalCount nodes { name } } }") == {"totalCount": 1, "nodes": [{"name": neighbour}]}
    assert (other.find("private"), other.count()) == ([], 0)
    assert (ann.note(note["id"]), ann.reflections()) == before


LISTS = [
    """{ notes(first: 100, filter: {statuses: [OPEN, ARCHIVED]}) { totalCount nodes { agent { name } evidence { id }
        supersededBy { id } supersedes { id } reflection { lessons { id } } } } }""",
    """{ lessons { agent { settings { reflectionHours } } evidence { id }
        reflection { experience(first: 2) { totalCount } } } }""",
    """{ agents { nodes { lessonCount openPromiseCount limits { name } limitChanges(first: 2) { nodes { keyName } }
        settings { reflectionHours } nextReflection { current { id } } experience(first: 3) { totalCount nodes { id } }
        reflections(first: 9) { totalCount
            nodes { agent { id } lessons { id } experience(first: 3) { nodes { id } } } } } } }""",
    "{ apiKeys { nodes { agent { name } } } }",
]


@pytest.mark.slow
def test_lists_and_ticks_make_a_fixed_number_of_queries(server, operator, caplog):
    def grow(numbers):
        for n in numbers:
            operator.new_agent(f"agent-{n}")
            for name in ("default", f"agent-{n}"):
                operator.set_limit(f"limit {n}", 1, agent=name)
                operator.request(name)
                lesson = {"text": f"Lesson {n}", "evidence": operator.think(1, name)}
                operator.complete(
                    operator.claim(name), lesson | {"supersedes": operator.save_all([f"Old {n}"], agent=name)}
                )
        server.settle()

    def queries(act):
        counts = []
        for _ in range(3):  # The least of three leaves out a background job's.
            with caplog.at_level(logging.DEBUG, "tortoise.db_client"):
                caplog.clear()
                act()
                counts.append(len([record for record in caplog.records if record.name == "tortoise.db_client"]))
        return min(counts)

    acts = [lambda document=document: operator(document) for document in LISTS] + [server.tick]
    grow(range(2))
    few = list(map(queries, acts))
    grow(range(2, 9))
    assert list(map(queries, acts)) == few
    assert min(few) > 1
