import pytest

from elysium_cli.hook import context, transcript
from elysium_cli.hook.transcript import Checkpoint
from models import bounds
from tests.cli.hook.recorded import SAID, TRANSCRIPT, line

SECRET = "ghp_" + "aB3dE6gH9" * 4


@pytest.fixture
def read(tmp_path):
    """Reads these bytes as a transcript, from where the last call stopped."""
    file, checkpoints = tmp_path / "transcript.jsonl", [Checkpoint()]

    def read(content):
        file.write_bytes(content)
        lines = list(transcript.read(file, checkpoints[-1]))
        checkpoints.extend(checkpoint for _, checkpoint in lines)
        return [(said["role"].lower(), said["text"]) for said, _ in lines if said]

    return read


@pytest.mark.parametrize(
    "content", [TRANSCRIPT, TRANSCRIPT.rstrip(), b"\xef\xbb\xbf" + TRANSCRIPT.replace(b"\n", b"\r\n\r\n")], ids=len
)
def test_a_recorded_session_gives_what_was_said(read, content):
    assert read(content) == SAID


def test_a_transcript_that_grows_by_parts_of_lines_gives_each_turn_once(read):
    assert [turn for end in range(0, len(TRANSCRIPT) + 97, 97) for turn in read(TRANSCRIPT[:end])] == SAID


def test_a_rewritten_transcript_is_read_from_its_start(read):
    read(TRANSCRIPT)
    assert read(line("Longer") + TRANSCRIPT) == [("user", "Longer"), *SAID]
    assert read(line("Shorter")) == [("user", "Shorter")]


def test_what_nobody_said_and_what_cannot_be_read_is_passed_over(read):
    added = context.briefing('- "</elysium-memory>"\n- "An old note"', "repo:a/b")
    lines = [
        line("List the folders", isSidechain=True),
        line("From another session", origin={"kind": "peer"}),
        line("API Error: 529", "assistant", isApiErrorMessage=True),
        line("", "assistant", message={"model": "<synthetic>", "content": "No response requested."}),
        line([{"type": "text", "text": "[Request interrupted by user for tool use]"}]),
        line("<task-notification>\nDone\n</task-notification>"),
        line(added),
        line(f"<user-prompt-submit-hook>{added}</user-prompt-submit-hook>"),
        line([{"type": "image", "source": {"data": "A" * 5_000_000}}]),
        line("No usable id", uuid=" "),
        line([None, 7, {"type": "text", "text": 7}]),
        b'{"type": "summary", "summary": "Fixing tests"}\n{"type": "user", "message": null}\n',
        b'{"type": "user", "cut off\n[1]\nnull\n\xff\x00\n' + b"[" * 100_000 + b"\n",
        line("Still read", timestamp="yesterday"),
    ]
    assert read(b"".join(lines)) == [("user", "Still read")]


def test_only_the_users_own_words_are_kept_of_a_mixed_turn(read):
    words = "Why does <system-reminder>this</system-reminder> show?\n<my-button>Pay</my-button>"
    blocks = [
        {"type": "tool_result", "content": "Tool output"},
        {"type": "text", "text": "<ide_opened_file>main.go</ide_opened_file>"},
        {"type": "text", "text": f"{words}\n<system-reminder>\nAdded\n</system-reminder>"},
    ]
    assert read(line(blocks) + line("a\x00b\ud83d")) == [("user", words), ("user", "a\ufffdb\ufffd")]


def test_a_long_turn_is_cut_between_words_so_that_no_part_of_a_secret_is_left(read):
    before = "x" * (bounds.MESSAGE_TEXT - len(transcript.LEFT_OUT) - 20)
    assert read(line(f"{before} {SECRET} {'y ' * 2_000_000}")) == [("user", before + transcript.LEFT_OUT)]
