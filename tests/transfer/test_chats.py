"""The chats here are made up, in the shapes that public descriptions of the two downloads give."""

import io
import json
import zipfile

import pytest

from elysium_cli.transfer.readers.decoding import CHUNK
from elysium_client import Client
from elysium_client._api import bounds
from tests.support.api import texts

ROOT = "00000000-0000-4000-8000-000000000000"
PLAIN = [
    {"role": "user", "content": "Yes"},
    {"role": "assistant", "content": "Noted"},
    {"role": "user", "content": "Yes"},
]


def node(parent, role, *parts, content=None, time=1_700_000_100.5, **more):
    content = content or {"content_type": "text", "parts": list(parts)}
    return {"parent": parent, "message": {"author": {"role": role}, "create_time": time, "content": content, **more}}


def chatgpt(title="Trip\nplans", current="f", id="67ab12cd-1", **more):
    image, spoken = {"content_type": "image_asset_pointer"}, {"content_type": "audio_transcription", "text": "To Porto"}
    mapping = {
        "root": {"parent": None, "message": None},
        "a": node("root", "user", "Instructions", metadata={"is_visually_hidden_from_conversation": True}),
        "b": node("a", "user", image, spoken, time=None),
        "c": node("b", "assistant", "search('Porto')", recipient="web"),
        "d": node("c", "tool", "Results"),
        "e": node("d", "assistant", content={"content_type": "thoughts", "thoughts": []}),
        "f": node("e", "assistant", "Take the train.\ue200cite\ue202turn0search0\ue201", recipient="all"),
        "old": node("b", "assistant", "Take a plane."),
    }
    return {"title": title, "create_time": 1_700_000_000, "mapping": mapping | more, "current_node": current, "id": id}


def claude(with_parents=True):
    def message(uuid, parent, sender, text, **more):
        fields = {"uuid": uuid, "sender": sender, "text": text, "created_at": "2025-03-01T10:00:00.123456Z", **more}
        return fields | ({"parent_message_uuid": parent} if with_parents else {})

    blocks = [{"type": "thinking", "thinking": "Hmm"}, {"type": "tool_use"}, {"type": "text", "text": "It is short."}]
    messages = [
        message("a", ROOT, "human", "Read this", attachments=[{"file_name": "a.txt", "extracted_content": "A poem"}]),
        message("b", "a", "assistant", "First try", content=[]),
        message("c", "a", "assistant", "Hmm It is short.", content=blocks),
    ]
    return {"uuid": "9f8e7d6c-1", "name": "", "chat_messages": messages}


def zipped(**files):
    with zipfile.ZipFile(content := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, value in files.items():
            archive.writestr(name, json.dumps(value))
    return content.getvalue()


@pytest.mark.parametrize("wrap", [lambda chat: [chat], lambda chat: chat, lambda chat: {"conversations": [chat]}])
def test_chatgpts_current_branch(read, wrap):
    assert [
        (one["conversation"], one["role"], one["text"], one["createdAt"]) for one in read(json.dumps(wrap(chatgpt())))
    ] == [
        ("Trip plans (67ab12cd)", "USER", "To Porto", "2023-11-14T22:15:00.500000Z"),
        ("Trip plans (67ab12cd)", "ASSISTANT", "Take the train.", "2023-11-14T22:15:00.500000Z"),
    ]


def test_a_tree_without_a_current_node_or_with_a_cycle(read):
    assert texts(read(json.dumps([chatgpt(current=None)]))) == ["To Porto", "Take a plane."]
    assert texts(read(json.dumps([chatgpt(a=node("f", "user", "Round"))]))) == ["Round", "To Porto", "Take the train."]


def test_claudes_last_branch_and_attachments(read):
    records = read(json.dumps([{"uuid": "empty", "name": None, "chat_messages": []}, claude()]))
    assert [(one["role"], one["speaker"], one["text"]) for one in records] == [
        ("TOOL", "a.txt", "A poem"),
        ("USER", None, "Read this"),
        ("ASSISTANT", None, "It is short."),
    ]
    assert (records[1]["conversation"], records[1]["createdAt"]) == (
        "Untitled (9f8e7d6c)",
        "2025-03-01T10:00:00.123456Z",
    )
    assert texts(read(json.dumps([claude(with_parents=False)])))[2:] == ["First try", "It is short."]


def test_a_newer_download_adds_only_what_is_new(agent, cli):
    first = cli.attempt(json.dumps([chatgpt()]), "--scope", "ana")
    assert first.stdout == "Added 2 messages.\nScope ana: 2 messages.\n" and "hidden messages): 5." in first.stderr
    newer = [chatgpt(current="g", g=node("f", "user", "Booked")), chatgpt(id="second")]
    report = cli.load(json.dumps(newer), "--scope", "ana")
    assert (report["messages"], report["known"]) == (3, 2)
    assert texts(agent.scoped("ana").messages("Trip plans (67ab12cd)")) == ["To Porto", "Take the train.", "Booked"]
    assert cli.load(json.dumps([chatgpt(title="Renamed")]), "--scope", "ana")["messages"] == 0


def test_the_zip_and_the_unpacked_folder(cli, tmp_path):
    files = {"conversations-000.json": [chatgpt()], "conversations-001.json": [claude()], "user.json": {"id": 1}}
    content = zipped(**files)
    assert cli.load(content)["messages"] == 5
    zipfile.ZipFile(io.BytesIO(content)).extractall(tmp_path / "unpacked")
    assert cli.run("import", tmp_path / "unpacked").stdout == "Added 0 notes. Already there: 5.\n"
    assert "cannot be read" in cli.refusal(content[:60] + bytes(20) + content[80:])
    assert "unpack it" in cli.refusal(zipped(**{"user.json": {}}))


def test_a_download_is_read_in_pieces_and_a_long_message_is_split(read):
    long = "word " * (CHUNK // 2)
    chats = [chatgpt(id=str(n), f=node("e", "assistant", long if n == 50 else "Short")) for n in range(100)]
    records = read(json.dumps(chats))
    assert len(records) == 201 and "".join(texts(records[101:103])) == long


@pytest.mark.parametrize("half", ["\ud83d", "\ude00"])
def test_half_an_emoji_does_not_stop_a_download(read, half):
    said = texts(read(json.dumps([chatgpt(f=node("e", "assistant", f"Cut {half} here", size=2**70))])))[1]
    assert said == "Cut \ufffd here"


def test_damage_is_named(refusal):
    content = json.dumps([chatgpt(), chatgpt(id="2")])
    assert refusal(content[:-40]).startswith("item 2: is not valid JSON, or was cut short")
    assert "cut short" in refusal(content[:-1])
    assert "Additional data" in refusal(content + content)
    missing = refusal(json.dumps([chatgpt(b={"message": {}})]))
    assert missing == "item 1: `mapping.b.message.author.role`: field required."
    assert refusal(json.dumps([{"role": "judge", "content": "Hm"}, *PLAIN])).startswith("item 1: has the role 'judge'")


@pytest.mark.parametrize(
    "content", [json.dumps(PLAIN), "\n".join(map(json.dumps, PLAIN)), json.dumps({"messages": PLAIN})]
)
def test_a_plain_list(read, content):
    records = read(content, "logs/monday.json")
    assert [(one["conversation"], one["role"], one["text"]) for one in records] == [
        ("monday", message["role"].upper(), message["content"]) for message in PLAIN
    ]


def test_a_list_that_has_grown_and_a_conversation_on_each_line(agent, cli):
    assert cli.load(json.dumps(PLAIN[:2]), "--conversation", "chat")["messages"] == 2
    assert cli.load(json.dumps(PLAIN), "--conversation", "chat")["messages"] == 1
    assert texts(agent.messages()) == ["Yes", "Noted", "Yes"]
    assert cli.load("\n".join([json.dumps({"messages": PLAIN})] * 2))["messages"] == 6
    assert "is for notes" in cli.refusal(json.dumps(PLAIN), "--scope-column", "role")


@pytest.mark.parametrize("batch", [1, 1_000])
def test_a_list_that_a_program_has_stored_adds_only_what_is_new(server, agent, cli, monkeypatch, batch):
    secret = {"role": "assistant", "content": "Push with ghp_" + "aB3dE6gH9" * 4}
    chat = [{"role": "system", "content": "Be brief"}, *PLAIN, secret]
    later = [{"role": "user", "content": "Thanks"}, {"role": "assistant", "content": "Welcome"}, PLAIN[0]]
    with Client(server.url, agent.key) as memory:
        memory.add_messages(chat, "chat")
        with memory.turn("Thanks", "chat") as turn:
            turn.reply = "Welcome"
        before = texts(agent.messages())
        assert cli.load(json.dumps(chat + later), "--conversation", "chat", "--dry-run")["known"] == 7
        monkeypatch.setattr(bounds, "BATCH", batch)
        assert [cli.load(json.dumps(chat + later), "--conversation", "chat")["messages"] for _ in range(2)] == [1, 0]
        assert memory.add_messages(chat + later, "chat") == []
    assert texts(agent.messages()) == [*before, "Yes"]


def test_chats_as_a_data_frame_saves_them(read):
    table = "conversation_id,role,content\n7,user,Yes\n7,assistant,Noted"
    assert read(table.replace("7", "7.0")) == read(table)
    turns = [{"from": "human", "value": "Yes"}, {"from": "gpt", "value": None}]
    assert texts(read(json.dumps({"conversations": turns}))) == ["Yes", ""]


def test_memories_with_a_role_are_still_notes(read):
    for content, options in (([{"memory": "Likes tea", "role": "user"}], {}), (PLAIN[:1], {"text_column": "content"})):
        assert [record["type"] for record in read(json.dumps(content), **options)] == ["note"]
