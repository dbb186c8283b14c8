import pytest
from pydantic import BaseModel

from elysium_client import ForbiddenError, InvalidError, NotFoundError
from elysium_client._conversations import shapes

CALL = {"id": "call_1", "type": "function", "function": {"name": "weather", "arguments": '{"city": "Porto"}'}}
RESULT = {"type": "tool_result", "tool_use_id": "toolu_1", "content": [{"type": "text", "text": "18 C"}]}


class Reply(BaseModel):
    """Like an SDK's object."""

    role: str = "assistant"
    content: object = None
    refusal: str | None = None


class Block(BaseModel):
    type: str = "text"
    text: str
    citations: list | None = None


def chat(*texts, system=None):
    turns = [{"role": ("user", "assistant")[n % 2], "content": text} for n, text in enumerate(texts)]
    return [{"role": "system", "content": system}, *turns] if system else turns


def stored(memory):
    return [message.text for message in memory.messages("chat") if not message.withdrawn]


@pytest.mark.parametrize(
    ("item", "expected"),
    [
        ({"role": "developer", "content": "Be brief"}, [("SYSTEM", "Be brief")]),
        ({"role": "assistant", "content": None, "tool_calls": [CALL]}, [("ASSISTANT", "")]),
        ({"role": "assistant", "content": None, "refusal": "No"}, [("ASSISTANT", "No")]),
        ({"role": "assistant", "audio": {"id": "a", "transcript": "Hi"}}, [("ASSISTANT", "Hi")]),
        ({"role": "user", "content": [{"type": "input_audio", "transcript": "Hi"}]}, [("USER", "Hi")]),
        ({"role": "tool", "tool_call_id": "call_1", "content": "18 C"}, [("TOOL", "18 C")]),
        ({"role": "tool", "content": {"celsius": 18}}, [("TOOL", '{"celsius": 18}')]),
        (
            {"role": "user", "content": [{"type": "input_text", "text": "A"}, {"type": "image_url"}, "B"]},
            [("USER", "A\n\nB")],
        ),
        (
            {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": "A"}]},
            [("ASSISTANT", "A")],
        ),
        ({"type": "reasoning", "content": [{"type": "reasoning_text", "text": "Hmm"}]}, [("ASSISTANT", "")]),
        ({"type": "function_call", "call_id": "1", "name": "weather", "arguments": "{}"}, [("ASSISTANT", "")]),
        ({"type": "function_call_output", "call_id": "1", "output": "18 C"}, [("TOOL", "18 C")]),
        (
            {"role": "assistant", "content": [{"type": "thinking", "thinking": "Hmm"}, {"type": "tool_use"}]},
            [("ASSISTANT", "")],
        ),
        ({"role": "user", "content": [RESULT]}, [("TOOL", "18 C")]),
        ({"role": "user", "content": [RESULT, {"type": "text", "text": "And?"}]}, [("TOOL", "18 C"), ("USER", "And?")]),
    ],
)
def test_each_shape_gives_its_text_and_keeps_the_item(item, expected):
    turns = shapes.read(item)
    assert [(turn.role, turn.text) for turn in turns] == expected
    assert (turns[0].as_input(None)["payload"], turns[0].speaker) == (item, None)


def test_a_transcript_is_stored_once_however_it_is_written(memory):
    first = [
        {"role": "user", "content": "Hi", "name": "Ana", "created_at": 1_700_000_000},
        Reply(content=[Block(text="Hello")]),
    ]
    hi, _ = memory.add_messages(first, conversation="chat")
    assert (hi.role, hi.speaker, hi.created_at.year, hi.conversation) == ("USER", "Ana", 2023, "chat")
    marked = [{"type": "text", "text": "Hi", "cache_control": {"type": "ephemeral"}}]
    again = [first[0] | {"content": marked}, {"role": "assistant", "content": "Hello", "id": "msg_1"}, *chat("Bye")]
    assert [message.text for message in memory.add_messages(again, "chat")] == ["Bye"]
    assert memory.add_messages(again, "chat") == memory.add_messages([], "chat") == []
    payloads = [message.payload for message in memory.messages("chat")]
    assert payloads == [None, {"role": "assistant", "content": [{"type": "text", "text": "Hello"}]}, None]


TALK = ["Hi", "Hello", "yes", "OK", "yes", "OK", "Hi", "Hello", "yes", "Done"]


@pytest.mark.parametrize(
    "sent",
    [
        [slice(0, end) for end in range(1, 11)],
        [slice(0, end) for end in range(2, 11, 2)],
        [slice(end - 1, end) for end in range(1, 11)],
        [slice(end - 2, end) for end in range(2, 11, 2)],
        [slice(max(end - 4, 0), end) for end in range(2, 11, 2)],
    ],
    ids=["whole", "whole by turns", "one message", "one turn", "a window"],
)
def test_repeated_words_are_neither_lost_nor_doubled(memory, sent):
    for number, part in enumerate(sent):
        memory.add_messages([*chat(system=f"Briefing {number // 2}"), *chat(*TALK)[part]], "chat")
    assert [text for text in stored(memory) if not text.startswith("Briefing")] == TALK
    assert len(stored(memory)) == len(TALK) + (len(sent) + 1) // 2


def test_the_first_turn_repeated_at_once_needs_append(memory, caplog):
    for _ in range(2):
        memory.add_messages(chat("yes", "OK"), "chat")
    assert stored(memory) == ["yes", "OK"] and "append=True" in caplog.text
    memory.add_messages(chat("yes", "OK"), "chat", append=True)
    for _ in range(2):
        memory.add_messages(chat("yes"), "chat")
    assert stored(memory) == ["yes", "OK", "yes", "OK", "yes", "yes"]


def test_erased_messages_stay_erased(memory, admin):
    private = memory.add_messages(chat("A", "B", "Private", "D"), "chat")[2]
    admin.erase_message(private.id)
    memory.add_messages(chat("A", "B", "Private", "D", "E", "F"), "chat")
    assert stored(memory) == ["A", "B", "D", "E", "F"]
    memory.add_messages(chat("A", "B", "Private", "D", "E", "Regenerated"), "chat")
    *_, last = memory.add_messages(chat("A", "B", "Private", "Edited", "E", "Regenerated", "G"), "chat")
    admin.erase_message(last.id)
    memory.add_messages(chat("A", "B", "Private", "Edited", "E", "Regenerated", "G", "H"), "chat")
    memory.add_messages(chat("Private", "Edited", "E", "Regenerated", "G", "H", "I"), "chat")
    assert stored(memory) == ["A", "B", "Edited", "E", "Regenerated", "H", "I"]


def test_ids_are_used_if_every_message_has_its_own(memory):
    def with_ids(*ids):
        return [{"role": "user", "content": "yes", "id": id} for id in ids]

    for ids in (["a"], ["a", "b"], ["b"], ["__fake_id__"], ["__fake_id__"]):
        memory.add_messages(with_ids(*ids), "chat")
    assert [message.external_id for message in memory.messages("chat")][:2] == ["a", "b"] and len(stored(memory)) == 4
    assert len(memory.add_messages(with_ids("c", "c"), "another")) == 2


@pytest.mark.slow
def test_a_large_transcript_goes_in_batches(memory):
    image = {"type": "image_url", "image_url": {"url": "data:image/png;base64," + "A" * 3_000_000}}
    long = "A line of a log\x00\n" * 10_000
    transcript = chat([{"type": "text", "text": "Look"}, image], long, *(f"Turn {n}" for n in range(1_100)))
    assert len(memory.add_messages(transcript, "chat")) == 1_103
    assert len(memory.add_messages([*transcript, *chat("One more")], "chat")) == 1
    look, *rest = memory.messages("chat")
    assert look.payload["content"][1]["image_url"] == {"url": "[3,000,022 characters left out]"}
    assert rest[0].text + rest[1].text == long.replace("\x00", "\ufffd") and rest[-2].text == "Turn 1099"


@pytest.mark.parametrize(
    "bad",
    [
        "Hello",
        {"content": "Hi"},
        {"role": "judge"},
        {"role": "user", "content": b"Hi"},
        {"role": "user", "name": "x" * 201},
    ],
)
def test_a_bad_item_is_named_by_its_place_in_the_list(memory, bad):
    memory.add_messages(chat("A", "B"), "chat")
    with pytest.raises(InvalidError, match=r"^At index 3: ") as raised:
        memory.add_messages([*chat("A", "B", "C"), bad], "chat")
    assert raised.value.extensions["index"] == 3 and stored(memory) == ["A", "B"]
    with pytest.raises(InvalidError, match="must be a list"):
        memory.add_messages(chat("A")[0], "chat")


def test_a_scopes_messages_are_found_quoted_and_erased(memory, admin):
    ana, question = memory.scoped("ana"), "Where does the walrus live?"
    [said] = ana.add_messages(chat("The walrus lives in Porto"), "chat")
    tried = ana.record("Fed the walrus", status="CONFIRMED", succeeded=False)
    goal = ana.record("Find a home", "GOAL")
    found, briefing = ana.search("walrus"), ana.briefing("walrus")
    assert (found.hits, found.messages[0].message, found.experience[0].experience) == ([], said, tried)
    assert (briefing.messages, briefing.tried_before, briefing.open_goals) == ([said], [tried], [goal])
    assert ana.search(question, notes_only=True).messages == ana.search(question, tags=["a"]).messages == []
    assert memory.search(question).messages == list(memory.conversations()) == []
    assert [(one.scope, one.name, one.message_count) for one in memory.conversations(all_scopes=True)] == [
        ("ana", "chat", 1)
    ]

    with pytest.raises(ForbiddenError):
        ana.erase_conversation("chat")
    with pytest.raises(NotFoundError):
        admin.scoped("ben").erase_message(said.id)
    assert (admin.erase_conversation("chat"), admin.scoped("ana").erase_conversation("chat")) == (0, 1)
