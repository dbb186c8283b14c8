import json

import pytest
from click.testing import CliRunner

from bench import recall

CONVERSATION = {
    "conversation": {
        "session_1_date_time": "1:56 pm on 8 May, 2023",
        "session_2_date_time": "9:05 am on 2 June, 2023",
    },
    "observation": {
        "session_1_observation": {
            "Ada": [["Ada keeps bees on the roof.", "D1:1"], ["Ada repairs antique clocks.", ["D1:2", "D1:3"]]]
        },
        "session_2_observation": {"Bo": [["Bo sailed to Iceland.", "D2:1"]]},
    },
    "qa": [
        {"question": "Who keeps bees?", "evidence": ["D1:1"], "category": 4},
        {"question": "Who repairs clocks?", "evidence": ["D1:2; D2:1"], "category": 1},
        {"question": "Which volcano erupted?", "evidence": ["D2:1"], "category": 3},
        {"question": "No note cites this one.", "evidence": ["D9:9"], "category": 4},
        {"question": "Does Bo keep bees?", "evidence": ["D1:1"], "category": 5},
    ],
}


@pytest.fixture
def path(tmp_path):
    path = tmp_path / "locomo.json"
    path.write_text(json.dumps([CONVERSATION]))
    return path


def run(path, url, key):
    return CliRunner().invoke(recall.main, [str(path)], env={"ELYSIUM_URL": url, "ELYSIUM_KEY": key})


def test_recall_scores_a_running_server_and_leaves_no_agent_behind(server, path):
    result = run(path, server.url, server.operator.key)
    assert result.exit_code == 0, result.output
    figures = dict(line.rsplit(maxsplit=1) for line in result.output.splitlines())
    assert figures == {"notes": "3", "questions": "3", "recall@10": "0.500", "MRR": "0.667", "no hits": "33.3%"}
    assert server.operator("{ agents { nodes { name } } }")["nodes"] == [{"name": "default"}]


def test_a_wrong_key_is_named(server, path):
    result = run(path, server.url, "wrong")
    assert result.exit_code == 1
    assert "UNAUTHENTICATED" in result.output


@pytest.mark.parametrize("content", [None, "not JSON", "[]", '{"a": 1}', '[{"qa": []}]'])
def test_a_file_that_is_not_locomo_gets_its_address(server, tmp_path, content):
    path = tmp_path / "other.json"
    if content:
        path.write_text(content)
    result = run(path, server.url, server.operator.key)
    assert result.exit_code == 1
    assert "snap-research/locomo" in result.output
