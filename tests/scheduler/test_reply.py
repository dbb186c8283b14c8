import json
import random

import pytest

from models.leases import Shown
from scheduler.llm.failures import Failure
from scheduler.reflection import instructions
from scheduler.reflection.reply import Reply, read
from tests.scheduler.endpoint import ask, reflect, says
from tests.support.api import refused, texts

TEXT = 'Strip <think> tags, "quotes" and {braces}; then </think> too.'
ANSWER = json.dumps(
    {
        "lessons": [{"text": TEXT, "importance": 4, "evidence": ["1"], "supersedes": ["2"]}],
        "verdicts": [{"id": "2", "helpful": False}],
        "closing": "Done.",
    },
    indent=1,
)
DRAFT = '{"lessons": [{"text": "Only a draft."}]}'


def fields(reply):
    return [(lesson.text, lesson.importance, lesson.evidence, lesson.supersedes) for lesson in reply.lessons]


def lessons(*given):
    return read(json.dumps({"lessons": given})).lessons


@pytest.mark.parametrize(
    "wrapped",
    [
        "@",
        "\ufeff@",
        "Here is {my} answer: @ I hope that it helps {you}.",
        "```json\n@\n```",
        "Sure!\n```\n@\n```\nAnything else?",
        f'<think>Maybe {DRAFT}, or {{"</think>\n@',
        f"Maybe {DRAFT}\n</think>\n\n```json\n@\n```",
        "[THINK]Hm.[/THINK]@",
        f"First {DRAFT}, but better: @",
        'The call gave {"error": 429}, so: @ and not {"other": 1}',
        '{"reflection": @}',
        "[@]",
    ],
)
def test_wrapped_json_is_read(wrapped):
    reply = read(wrapped.replace("@", ANSWER))
    assert (fields(reply), reply.verdicts, reply.closing) == ([(TEXT, 4, [1], [2])], {2: False}, "Done.")


@pytest.mark.parametrize(
    "content",
    [
        '["Ask first."]',
        '```json\n[{"text": "Ask first."}]\n```',
        '{"lesson": "Ask first.", "importance": null}',
        '{"Lessons": "Ask first."}',
        '{"lessons": {"content": "Ask first."}}',
        '{"lessons": ["", " ", "...", null, 7, [], {"text": 7}, "Ask first.", "ask FIRST."]}',
    ],
)
def test_other_shapes_are_read(content):
    assert fields(read(content)) == [("Ask first.", 3, [], [])]


MALFORMED = [
    'Here you are: {"lessons": [{"text": "Close it }]}."} {"text": "Two."}]} Anything else?',
    "Here you are: {'lessons': ['Close it }]}.', 'Two.']}",
    '```json\n{"closing": "A long day, with much to learn from it.", "lessons": ["Close it }]}.", "Two.",],}\n```',
    '{"lessons": [{"text": "Close it }]}.", "importance": ' + "9" * 5_000 + '}, "Two."]}',
]


@pytest.mark.parametrize("content", MALFORMED, ids=lambda content: content[:40])
def test_complete_but_malformed_json_is_repaired(content):
    assert [lesson.text for lesson in read(content).lessons] == ["Close it }]}.", "Two."]


@pytest.mark.parametrize(
    "prose",
    [
        "Ask first.",
        "1. Ask first.\n2. Then act.",
        'The API gave {"error": 429}, so fill in {name} and wait.',
        "[Monday] Lessons: ask first.",
        "I can't help customers without an order number, so I ask for it first.",
        "I cannot provide refunds without approval.",
        "Errors in invoices: check the currency.",
        "Common error: paying twice.",
        "Error messages should name the field.",
        "Rate limit requests to the supplier.",
        "An error occurred because I skipped the check, so I will not.",
        "先问清楚再行动。",
    ],
)
def test_prose_is_the_closing_text(prose):
    reply = read(prose)
    assert (reply.closing, reply.lessons) == (prose, [])


def test_json_without_lessons_falls_back_on_its_closing_text():
    assert read('{"lessons": [], "closing": "Ask first."}').closing == "Ask first."


ANSWER_WITH = "mutation($c: ID!, $r: String!) { reflectionAnswer(claim: $c, reply: $r) { lessons { text } } }"
STUDIED = "Refunded order 7 twice because the ledger was stale"
UNRELATED = ["Credit balance is too low", "Rate limit exceeded.", "Request timed out.", "An unexpected error occurred."]


@pytest.mark.parametrize("prose", [*UNRELATED, '"Credit balance is too low"', "Error: order 7 was refunded twice"])
@pytest.mark.with_model
def test_prose_that_is_no_reflection_is_a_failed_attempt_and_the_period_is_kept(server, operator, prose):
    operator.record(STUDIED)
    operator.request()
    with refused("INVALID", "reply"):
        operator(ANSWER_WITH, c=operator.claim(), r=prose)
    [reflection] = operator.reflections()
    assert (reflection["status"], reflection["lessons"]) == ("PENDING", [])
    assert prose.strip('"') in reflection["lastError"]
    server.tick(minutes=1)
    claim = operator("mutation { reflectionClaim { id prompt } }")
    assert STUDIED in claim["prompt"] and "If you give no lesson, it becomes one." in claim["prompt"]
    closing = "I should reload the ledger before a refund."
    assert texts(operator(ANSWER_WITH, c=claim["id"], r=closing)["lessons"]) == [closing]


@pytest.mark.parametrize("secret", ["f" * 100, "\0"])
def test_an_answer_under_a_garbled_claim_is_refused_and_leaves_the_claim(operator, secret):
    operator.record(STUDIED)
    operator.request()
    claim, reply = operator.claim(), '{"lessons": ["Reload the ledger."]}'
    with refused("CLAIM_EXPIRED", "claim"):
        operator(ANSWER_WITH, c=claim + secret, r=reply)
    assert texts(operator(ANSWER_WITH, c=claim, r=reply)["lessons"]) == ["Reload the ledger."]


def test_prose_may_bear_on_a_promise_and_needs_no_prompt(operator):
    operator.save("Send the catalogue", "PROMISE", status="KEPT")
    operator.request()
    closing = "The catalogue went out in time."
    assert texts(operator(ANSWER_WITH, c=operator.claim(), r=closing)["lessons"]) == [closing]


def test_a_closing_in_json_or_given_to_complete_is_not_checked(operator):
    ask(operator)
    done = operator(ANSWER_WITH, c=operator.claim(), r='{"lessons": [], "closing": "Error: never hide one."}')
    assert texts(done["lessons"]) == ["Error: never hide one."]
    ask(operator)
    assert texts(operator.complete(operator.claim(), closing=UNRELATED[0])["lessons"]) == UNRELATED[:1]


def test_the_servers_model_fails_an_attempt_with_unrelated_prose(llm_server, endpoint):
    endpoint.answer = says(UNRELATED[0])
    reflection = reflect(llm_server)
    assert (reflection["status"], reflection["lessons"]) == ("PENDING", [])
    assert reflection["lastError"].endswith(f"It said: {UNRELATED[0]}")
    assert llm_server.health()["llm"]["state"] == "down"


def strict(**properties):
    return {"type": "object", "properties": properties, "required": list(properties), "additionalProperties": False}


def test_the_schema_is_strict_and_offers_only_the_ids_that_were_shown():
    schema = Reply.strict_schema(Shown(frozenset({12, 11}), frozenset({5})))
    note = {"type": "integer", "enum": [5]}
    lesson = strict(
        evidence={"type": "array", "items": {"type": "integer", "enum": [11, 12]}, "minItems": 1, "maxItems": 10},
        text={"type": "string", "minLength": 20},
        importance={"type": "integer", "enum": [1, 2, 3, 4, 5]},
        supersedes={"type": "array", "items": note, "maxItems": 3},
    )
    assert schema == strict(
        lessons={"type": "array", "items": lesson, "minItems": 1, "maxItems": 4},
        verdicts={"type": "array", "items": strict(id=note, helpful={"type": "boolean"})},
        closing={"type": "string"},
    )
    assert list(schema["properties"]["lessons"]["items"]["properties"]) == lesson["required"]


def test_a_schema_has_no_enum_that_is_empty_or_too_long():
    lesson = Reply.strict_schema(Shown(frozenset(range(1, 900))))["properties"]["lessons"]["items"]["properties"]
    assert lesson["evidence"]["items"] == {"type": "integer"}
    assert lesson["supersedes"]["items"] == {"type": "integer"}


@pytest.mark.parametrize(
    "junk",
    [
        *("", " \n", "...", "null", "42", "{}", "[]", '""', "```json\n```", "```\n```", "<think>Hm.</think>"),
        '{"lessons": []}',
        '{"error": "overloaded"}',
        '{"lessons": [{"text": "One."}, {"text": "Tw',
        'The format is {"lessons": [...]}',
        '{"lessons": [{"text": "One."}, {"text": "Tw}',
        '```json\n{"lessons": [{"text": "One."},\n```',
        "Here you are: {lessons: [One]}",
        'Here you are: {"less',
        f'Like {DRAFT}, so: {{"lessons": [',
        f"<think>Perhaps {DRAFT}",
        instructions.FULL,
        "<html><body>Bad gateway</body></html>",
        "I'm sorry, but I can't assist with that request.",
        "I cannot help with that.",
        *(
            "Error: rate limit exceeded",
            '"Error: rate limit exceeded"',
            "429 Too Many Requests",
            "500 Internal Server Error",
        ),
        *("openai.RateLimitError: slow down", "Error code: 529 - overloaded", "[ERROR] no key", "API Error (503)"),
        "Traceback (most recent call last):",
        '{"a":' * 50_000,
    ],
    ids=lambda junk: junk[:40],
)
def test_junk_is_no_lesson(junk):
    with pytest.raises(Failure):
        read(junk)


@pytest.mark.parametrize("content", [ANSWER, *MALFORMED[:3]], ids=lambda content: content[:40])
def test_no_cut_through_an_answer_is_a_lesson(content):
    for end in range(content.index("{") + 1, content.rindex("}") + 1):
        with pytest.raises(Failure):
            read(content[:end])


def test_the_four_most_important_stay():
    given = [{"text": f"Lesson {n}", "importance": rank} for n, rank in enumerate([6, 2, 9, 7, 6, 10])]
    assert [lesson.text for lesson in lessons(*given)] == ["Lesson 0", "Lesson 2", "Lesson 3", "Lesson 5"]


@pytest.mark.parametrize(
    ("given", "taken"),
    [
        (9, 5),
        (0, 1),
        (3.7, 4),
        (1e308, 5),
        ("4", 4),
        ("2/5", 2),
        ("High", 4),
        ("odd", 3),
        (True, 3),
        (float("nan"), 3),
        (9**400, 5),
    ],
    ids=lambda value: str(value)[:8],
)
def test_importance_is_brought_into_range(given, taken):
    assert lessons({"text": "Ask.", "importance": given})[0].importance == taken


def test_text_is_made_fit_to_store():
    long, odd = lessons("A whole sentence. " * 100, "A NUL \x00 and a half \ud83d")
    assert len(long.text) <= 1_000 and long.text.endswith("sentence.")
    assert odd.text == "A NUL \ufffd and a half \ufffd"


def test_ids_and_verdicts_in_other_spellings():
    [lesson] = lessons({"text": "Ask.", "evidence_ids": [1, "1", "id 2", "#3", -4, 1.5, True, 9**30], "replaces": 5})
    assert (lesson.evidence, lesson.supersedes) == ([1, 2, 3], [5])
    verdicts = [
        {"lesson_id": "lesson 1", "verdict": "harmful"},
        {"id": 2, "helpful": "true"},
        {"id": 3, "helpful": None},
        *({"id": 4, "helpful": helpful} for helpful in (True, False)),
    ]
    assert read(json.dumps({"lessons": ["Ask."], "verdicts": verdicts})).verdicts == {1: False, 2: True}


ATOMS = [
    None,
    True,
    0,
    1,
    2,
    -1,
    9**40,
    1e308,
    float("inf"),
    "",
    "1",
    "2",
    "high",
    "Ask.",
    "\x00",
    "a\ud83d",
    "Long. " * 170,
]
NAMES = ["lessons", "text", "importance", "evidence", "supersedes", "replaces", "verdicts", "id", "helpful", "closing"]
SCRAPS = [
    "<think>",
    "</think>",
    "```",
    "```json",
    "{",
    "}",
    "[",
    "]",
    '"',
    "\\",
    ",",
    "\n",
    "\x00",
    "\udc00",
    "Words. ",
]


def any_json(chance, depth):
    match chance.randrange(3) if depth else 0:
        case 0:
            return chance.choice(ATOMS)
        case 1:
            return [any_json(chance, depth - 1) for _ in range(chance.randrange(7))]
    return {name: any_json(chance, depth - 1) for name in chance.sample(NAMES, chance.randrange(7))}


def any_reply(chance):
    some = [{"text": chance.choice(ATOMS[-4:]), **{n: any_json(chance, 1) for n in NAMES[2:]}} for _ in range(6)]
    shaped = json.dumps({"lessons": some, "verdicts": some, "closing": any_json(chance, 1)})
    content = chance.choice([ANSWER, shaped, json.dumps(any_json(chance, 3))])
    for _ in range(chance.randrange(4)):
        at = chance.choice([0, len(content), chance.randrange(len(content) + 1)])
        content = content[:at] + chance.choice(SCRAPS) + content[at + chance.choice([0, 0, 1, 20]) :]
    return content


@pytest.mark.slow
def test_any_reply_is_read_or_refused():
    chance = random.Random(1)
    taken = 0
    for _ in range(1_000):
        try:
            reply = read(any_reply(chance))
        except Failure:
            continue
        taken += 1
        assert (reply.lessons or reply.closing.strip()) and len(reply.lessons) <= 4
        for lesson in reply.lessons:
            assert 0 < len(lesson.text) <= 1_000 and lesson.importance in range(1, 6)
            assert b"\x00" not in lesson.text.encode()
    assert 200 < taken < 800


@pytest.mark.slow
def test_any_reply_completes_or_fails_cleanly_in_the_server(llm_server, endpoint):
    chance = random.Random(2)
    llm_server.operator.think()
    endings = set()
    for _ in range(30):
        endpoint.answer = says(any_reply(chance))
        reflection = reflect(llm_server)
        endings.add(reflection["status"])
        if reflection["status"] == "COMPLETED":
            assert 1 <= len(reflection["lessons"]) <= 4
        else:
            assert reflection["lastError"].startswith("The model"), endpoint.answer
    assert {"COMPLETED", "PENDING"} <= endings
