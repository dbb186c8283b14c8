import json
import random

import pytest

from models.leases import Shown
from scheduler.extraction import instructions
from scheduler.extraction.reply import Reply, read
from scheduler.llm.failures import Failure
from tests.scheduler.test_reply import any_json, strict
from tests.support.api import refused
from tests.support.extraction import claim

NOTE = {"text": "Ann has a cat.", "kind": "person", "sources": [1]}
ANSWER = json.dumps({"notes": [NOTE], "settled": [{"id": 2, "status": "kept", "sources": [1]}]})


@pytest.mark.parametrize(
    "content",
    [
        f"<think>Hm.</think>Here:\n```json\n{ANSWER}\n```",
        json.dumps([NOTE]),
        json.dumps(NOTE),
        '{"Notes": [{"content": "Ann has a cat.", "type": "Person", "source_ids": "id 1", "due": "soon"},],}',
    ],
)
def test_other_shapes_are_read(content):
    assert [(one.kind, one.text, one.sources, one.due) for one in read(content).notes] == [
        ("PERSON", "Ann has a cat.", [1], None)
    ]


@pytest.mark.parametrize("content", ["", " \n", "{}", "[]", '{"notes": []}', '```json\n{"notes": null}\n```'])
def test_an_empty_reply_is_an_answer(content):
    assert (read(content).notes, read(content).settled) == ([], [])


@pytest.mark.parametrize(
    "junk",
    [
        *("Ann has a cat.", "null", "42", "<think>Hm", "<html>502</html>", instructions.TASK),
        *('{"error": "overloaded"}', '[{"error": {"code": 429}}]', '["Error: 429"]', '{"notes": "None of note."}'),
    ],
    ids=lambda junk: junk[:30],
)
def test_junk_is_no_answer(junk):
    with pytest.raises(Failure):
        read(junk)


def test_no_cut_through_an_answer_is_an_answer():
    for end in range(1, len(ANSWER)):
        with pytest.raises(Failure):
            read(ANSWER[:end])


def test_any_values_are_read_or_refused():
    chance, taken = random.Random(1), 0
    for _ in range(300):
        fields = {
            name: any_json(chance, 1)
            for name in ("kind", "importance", "due", "until", "pinned", "sources", "id", "status")
        }
        answer = read(
            json.dumps(
                {"notes": [{**fields, "text": "A fact."}, any_json(chance, 2)], "settled": fields, "forget": fields}
            )
        )
        taken += all(one.importance >= 1 and 0 < len(one.text) <= 1_000 for one in answer.notes)
    assert taken == 300


def test_the_schema_is_strict_and_has_the_fields_of_the_prompts_example_in_their_order():
    schema = Reply.strict_schema(Shown(frozenset({8}), frozenset({3})))
    sources = {"type": "array", "items": {"type": "integer", "enum": [8]}, "minItems": 1, "maxItems": 10}
    note = strict(
        text={"type": "string", "minLength": 8},
        kind={"type": "string", "enum": ["promise", "person", "outcome", "worldview", "thread", "idea"]},
        due={"type": ["string", "null"]},
        until={"type": ["string", "null"]},
        pinned={"type": "boolean"},
        supersedes={"type": "array", "items": {"type": "integer", "enum": [3]}, "maxItems": 3},
        importance={"type": "integer", "enum": [1, 2, 3, 4, 5]},
        sources=sources,
    )
    status = {"type": "string", "enum": ["kept", "broken", "cancelled"]}
    settled = strict(id={"type": "integer", "enum": [3]}, status=status, sources=sources)
    ids = {"type": "array", "items": {"type": "integer", "enum": [3]}, "maxItems": 10}
    forget = strict(request={"type": "string"}, ids=ids, messages=sources | {"minItems": 0})
    assert schema == strict(
        notes={"type": "array", "items": note, "maxItems": 30},
        settled={"type": "array", "items": settled, "maxItems": 30},
        forget={"type": "array", "items": forget, "maxItems": 10},
    )
    for name, entries in json.loads(instructions.EXAMPLE).items():
        assert all(list(schema["properties"][name]["items"]["properties"]) == list(entry) for entry in entries)


def test_a_budget_that_is_too_small_is_refused_before_a_batch_is_claimed(operator, clock):
    operator.say("I have a cat.")
    clock.advance(minutes=1)
    with refused("INVALID", "maxCharacters"):
        claim(operator, budget=2_999)
    assert claim(operator)["batch"]["attempts"] == 1
