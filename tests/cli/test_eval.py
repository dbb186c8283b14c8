import gzip
import json
from datetime import UTC, datetime

import pytest

from tests.test_docs import blocks

CASES = """
conversations:
  2026-01-05 lunch:
    - user: The boiler is in the cellar.
    - &no {assistant: No}
    - *no
checks:
  - situation: Where is the boiler?
    contains: IN THE CELLAR!
    absent: attic
  - situation: What is the code of the safe?
    contains: 0417
"""


def agents(operator):
    return [agent["name"] for agent in operator("{ agents { nodes { name } } }")["nodes"]]


def test_the_manuals_example_passes(elysium, operator, tmp_path):
    (file := tmp_path / "cases.yaml").write_text(*blocks("docs/briefings.md", "yaml"))
    assert elysium.json("eval", file)["failures"] == [] and agents(operator) == ["default"]


@pytest.mark.slow
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_it_says_what_was_missing_and_fails_below_the_share(elysium, tmp_path, encoding):
    (file := tmp_path / "cases.yml").write_text(CASES, encoding, newline="\r\n")
    printed = elysium("eval", file, code=1).stdout
    assert "User 1: What is the code of the safe?\n  Missing '0417'" in printed and "boiler" not in printed
    assert elysium.json("eval", file, "--at-least", 0.5)["all"]["held"] == 0.5


def test_it_reads_dated_chats_with_evidence_and_fails_on_what_must_be_absent(elysium, operator, clock, tmp_path):
    clock.now = datetime.now(UTC)
    said = {
        "role": "USER",
        "text": "The safe\nis behind the clock.",
        "externalId": "a",
        "createdAt": "2020-05-01T12:00Z",
    }
    checks = [{"kind": "dated", "situation": "What happened yesterday?", "evidence": ["a"], "absent": ["clock"]}]
    user = {"now": "2020-05-02T12:00:00Z", "conversations": {"chat": [said]}, "checks": checks}
    other = user | {"conversations": {"chat": [said | {"text": "Bought a vase"}]}}
    (file := tmp_path / "chats.jsonl.gz").write_bytes(
        gzip.compress(f"{json.dumps(user)}\n{json.dumps(other)}".encode())
    )
    report = elysium.json("eval", file, "--at-least", 0, "--keep", code=1)
    assert (report["kinds"]["dated"]["quoted"], report["all"]["passed"]) == (1, 1)
    assert [(one["user"], one["unwanted"]) for one in report["failures"]] == [(1, ["clock"])]
    assert len(agents(operator)) == 2


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "is empty"),
        ("checks: [", "line 1"),
        (CASES.replace("absent", "absnet"), "checks.0.absnet"),
        (CASES.replace("contains: 0417", "evidence: x"), "names 'x'"),
        (CASES.replace("contains: 0417", "kind: empty"), "give some words"),
        (CASES.replace("2026", "2926"), "conversation 2926-01-05 lunch"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause_and_leaves_no_agent(elysium, operator, tmp_path, text, cause):
    (file := tmp_path / "cases.yaml").write_text(text)
    assert cause in elysium("eval", file, code=2).stderr and agents(operator) == ["default"]
