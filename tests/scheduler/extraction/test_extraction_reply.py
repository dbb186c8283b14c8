import json
import random

import pytest

from scheduler.extraction import instructions
from scheduler.extraction.reply import read
from scheduler.llm.failures import Failure
from tests.scheduler.test_reply import any_json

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
    assert [(one.kind, one.text, one.sources, one.due_at) for one in read(content).findings] == [
        ("PERSON", "Ann has a cat.", [1], None)
    ]


@pytest.mark.parametrize("content", ["", " \n", "{}", "[]", '{"notes": []}', '```json\n{"notes": null}\n```'])
def test_an_empty_reply_is_an_answer(content):
    assert (read(content).findings, read(content).settlements) == ([], [])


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
        fields = {name: any_json(chance, 1) for name in ("kind", "importance", "due", "sources", "id", "status")}
        answer = read(json.dumps({"notes": [{**fields, "text": "A fact."}, any_json(chance, 2)], "settled": fields}))
        taken += all(one.importance in range(1, 6) and 0 < len(one.text) <= 1_000 for one in answer.findings)
    assert taken == 300
