"""The offline evaluation, and its agreement with a server."""

import asyncio
import json

import pytest
from click.testing import CliRunner

from bench.datasets import beam, cases
from bench.datasets.conversations import ask, load
from bench.harness.client import Client
from bench.harness.memory import Elysium
from bench.ranking.__main__ import main
from bench.ranking.offline import retrieve
from search.ranking.settings import DEFAULTS

TEXTS = ["The rent is 900", "Ada keeps bees", "The rent was raised to 950"]
CHAT = {
    "messages": [{"id": id, "text": text, "at": f"2024-03-0{id + 1}T00:00:00Z"} for id, text in enumerate(TEXTS)],
    "questions": [
        {"question": "How much is the rent?", "evidence": [2], "outdated": [0]},
        {"question": "Which volcano erupted?", "evidence": [1]},
        {"question": "No message answers this.", "evidence": [9]},
    ],
}


@pytest.fixture
def path(tmp_path):
    path = tmp_path / "beam.json"
    path.write_text(json.dumps([CHAT, CHAT]))
    return path


def run(*arguments):
    return CliRunner().invoke(main, ["--model", "none", *map(str, arguments)])


@pytest.mark.slow
def test_it_gives_the_answers_that_a_server_gives(server, clock, path):
    conversation = cases.changing("harder", "change", beam.read(path)[0], clock.now)
    client = Client(server.url, server.operator.key)
    served = ask(Elysium(client), [load(Elysium(client), "default", conversation)])
    client.close()
    assert asyncio.run(retrieve(conversation, None, clock.now)).answers(DEFAULTS) == served
    assert any(answer.hits for answer in served)


@pytest.mark.slow
def test_it_scores_ablates_and_fits(path):
    result = run("--beam", path, "--ablate", "--try", "min_coverage=0.1", "--fit", "term_weight=0,1.5")
    header, _, *lines = (line.strip("| ").split(" | ") for line in result.output.splitlines())
    rows = {label: dict(zip(header[1:], map(float, values), strict=True)) for label, *values in lines}
    assert [rows["as they are"][f"BEAM {name}"] for name in ("recall", "MRR", "updates")] == [0.5, 0.5, 1]
    assert rows["without the flag change"]["plain changed"] < rows["as they are"]["plain changed"]
    assert rows["min_coverage=0.1"]["unrelated empty"] < rows["as they are"]["unrelated empty"]
    assert list(rows)[-2:] == ["term_weight=1.5", "cross-validated"]


def test_beam_is_read_from_its_own_folders(tmp_path):
    turns = [
        [
            {"role": "user", "id": 0, "time_anchor": "March-15-2024", "content": "The rent is 900 ->-> 1,1"},
            {"role": "assistant", "id": 1, "content": "Noted."},
        ],
        [{"role": "user", "id": 2, "content": "It is 950 now"}],
    ]
    questions = {
        "abstention": [{"question": "Who is the landlord?"}],
        "knowledge_update": [{"question": "Rent?", "source_chat_ids": {"original_info": [0], "updated_info": [2]}}],
        "temporal_reasoning": [{"question": "When?", "source_chat_ids": {"first_event": [0, 1], "second_event": [2]}}],
    }
    (labels := tmp_path / "1" / "probing_questions").mkdir(parents=True)
    (labels / "probing_questions.json").write_text(json.dumps(questions))
    (tmp_path / "1" / "chat.json").write_text(json.dumps([{"batch_number": 1, "turns": turns}]))
    [chat] = beam.read(tmp_path)
    assert [f"{note.created_at:%F %R} {note.text}" for note in chat.notes] == [
        "2024-03-15 00:01 The rent is 900",
        "2024-03-15 00:02 It is 950 now",
    ]
    assert [(q.text, q.evidence, q.outdated) for q in chat.questions] == [
        ("Rent?", {"2"}, {"0"}),
        ("When?", {"0", "2"}, set()),
    ]


@pytest.mark.parametrize("content", [None, "", "[]", '{"a": 1}', '[{"messages": [{"id": 1}]}]'])
def test_a_file_that_is_not_beam_gets_its_address(tmp_path, content):
    path = tmp_path / "other.json"
    if content is not None:
        path.write_text(content)
    result = run("--beam", path)
    assert result.exit_code == 1 and "mohammadtavakoli78/BEAM" in result.output


@pytest.mark.parametrize("setting", ["nothing=1", "cut=low", "cut"])
def test_a_wrong_setting_is_refused(setting):
    assert run("--try", setting).exit_code == 2
