"""Seeded damage to files and records. Each is imported or refused: never a crash, and never INTERNAL."""

import json
import random
from contextlib import suppress

import pytest

from elysium_cli.transfer.errors import FileRefused
from tests.support.api import Refused
from tests.transfer.samples import EXPORT_V1, FILES, GRAPH, MARKDOWN, MEM0, TABLE

pytestmark = pytest.mark.slow

ROUNDS = 100
SPLINTERS = [
    *(bytes([byte]) for byte in b"\"',;\t|\n\r{}[]:#-*`\\ 0\x00\xff\xe9"),
    *[b"\\ud83d", b"\\u0000", b"null", b"NaN", b"1e999", b"9" * 5_000, b"\xef\xbb\xbf", b"\xed\xa0\x80"],
    *[b"<!--", b"\n---\n"],
    *[b"0001-01-01T00:00+23:59", b"99/99/9999", b"\n```\n", b"\n|-|-|\n", b" <!-- elysium ", "²٣".encode()],
]
VALUES = [None, True, -1, 0, 2**31, 2**70, 1.5, "", " ", "\0", "\ud83d", "x" * 9_000, [], {}, [None], {"\ud83d": 1}]
VALUES += ["9999-12-31T23:59:59-23:00", "0001-01-01", "1000-01-01", "ARCHIVED", "LESSON", "1-", "9" * 18 + "-", ["\0"]]
RECORDS = [json.loads(line) for line in EXPORT_V1.read_text().splitlines()]
IMPORT = "mutation($records: [JSON!]!) { memoryImport(records: $records) { notes } }"


def damaged(content, rng):
    content = bytearray(content)
    for _ in range(rng.randint(1, 3)):
        at = rng.randrange(len(content) + 1)
        moved = content[rng.randrange(len(content) + 1) :][: rng.randrange(80)]
        content[at : at + rng.choice([0, 0, 1, 5, 40])] = rng.choice([b"", moved, *rng.sample(SPLINTERS, 4)])
    return bytes(content)


def retyped(records, rng):
    records = [dict(record) for record in records]
    record = rng.choice(records)
    record[rng.choice([*record, rng.choice(["\ud83d", "tags", "date"])])] = rng.choice(VALUES)
    return records


@pytest.fixture
def files(clock, cli):
    clock.advance(days=91)
    cli.load(EXPORT_V1.read_bytes())
    exports = [cli.export("--format", format) for format in ("jsonl", "csv", "markdown")]
    return [
        *exports,
        *(file.read_bytes() for file in sorted(FILES.iterdir())),
        *(text.encode() for text in (TABLE, MEM0, GRAPH, MARKDOWN)),
    ]


def test_what_the_check_lets_through_the_server_takes(files, read, agent):
    rng = random.Random(1)
    cases = [damaged(file, rng) for file in files for _ in range(ROUNDS // 4)]
    for items in (RECORDS, json.loads(MEM0)["results"], list(map(json.loads, GRAPH.splitlines()))):
        cases += ["\n".join(map(json.dumps, retyped(items, rng))) for _ in range(ROUNDS)]
    passed = []
    for case in cases:
        with suppress(FileRefused):
            passed.append(read(case))
    assert 0.1 < len(passed) / len(cases) < 0.9
    notes = list({json.dumps(one): one for records in passed for one in records if one["type"] == "note"}.values())
    for start in range(0, len(notes), 200):
        batch = [note | {"status": "KEPT", "archiveReason": None} for note in notes[start : start + 200]]
        agent(IMPORT, records=batch)


def test_the_mutation_answers_any_record_with_a_code(clock, agent):
    clock.advance(days=30)
    rng, codes = random.Random(2), set()
    for number in range(ROUNDS):
        record = rng.choice(RECORDS[1:-1])
        try:
            agent(IMPORT, records=retyped([record | {"key": f"k{number}"} if "key" in record else record], rng))
            codes.add("stored")
        except Refused as refusal:
            codes.add(refusal.code)
    assert codes == {"stored", "INVALID"}
