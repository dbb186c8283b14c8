import json
import time

import pytest

from models import speech
from models.tables.conversations import MessageRole

ENTRY = r'- [user "Ana ]", 2026-03-05, in "chat"] "Say \"hi\" to C:\\" In reply to: "Who?"'
ADVICE = "\n\n<elysium-memory>\nStart the database.\n</elysium-memory>"


@pytest.mark.parametrize(
    ("role", "text", "said"),
    [
        ("USER", f'## Any heading\n{ENTRY}\n{ENTRY}\nIs "that" so?', 'Is "that" so?'),
        ("USER", f'{ENTRY} Is "that" so?', 'Is "that" so?'),
        ("USER", json.dumps(json.dumps([ENTRY, "kept"])), json.dumps(json.dumps(["", "kept"]))),
        ("USER", '<pasted_content id="a">\nI moved.\n</pasted_content id="a">\nReply to it.', "Reply to it."),
        ("TOOL", f"Error: refused{ADVICE}", "Error: refused"),
        ("TOOL", json.dumps({"error": f"refused{ADVICE}"}), json.dumps({"error": "refused\n\n"})),
        ("ASSISTANT", "<think>\nHmm\n</think>\n\nYes", "Yes"),
        ("ASSISTANT", "Hmm\n</think>\nYes", "Yes"),
        ("ASSISTANT", "Is it `ls`?\n```\nls\n```\n</think>\n\nRun `ls`.", "Run `ls`."),
        ("ASSISTANT", "<thought>Hmm</thought>Yes", "Yes"),
        ("ASSISTANT", "<thinking>It was cut o", ""),
    ],
)
def test_what_the_speaker_did_not_say_is_left_out(role, text, said):
    assert speech.said(MessageRole(role), text) == said


@pytest.mark.parametrize("role", MessageRole)
def test_words_that_only_look_so_are_kept(role):
    for text in (
        ' - [x] "Buy milk"\n- [2026-03-05, Bob] "A quotation"\n',
        "It wraps text in <elysium-memory> and </elysium-memory>.",
        "Qwen ends with `</think>`.",
        "Like this:\n```\n<think>\nHmm\n</think>\n```",
        "It ends with:\n```\n</think>\n```",
        "Like this:\n```\n<think>Hmm</think>\n```",
    ):
        assert speech.said(role, text) == text


@pytest.mark.slow
@pytest.mark.parametrize(
    "piece", ["- [user ", "- [id 1, 2026-03-05", '- [user, 2026-03-05] "\\', "<elysium-memory>\n", "\\"]
)
def test_no_text_takes_long(piece):
    start = time.process_time()
    for role in MessageRole:
        speech.said(role, ('- [user, 2026-03-05] "<' + piece * 100_000)[:100_000])
    assert time.process_time() - start < 5
