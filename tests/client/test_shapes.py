import json
import uuid
from types import SimpleNamespace

import numpy as np
import pytest

from elysium_client import Client, InvalidError
from elysium_client._conversations import calls, shapes
from tests.client.shapes import ARGUMENTS, FAILURES, INPUT, OUTPUTS, WHY

CALLS = "query($name: String!) { messages(conversation: $name) { nodes { text toolCall { tool input failed } } } }"


def pydantic_ai_failure():
    from pydantic_ai.messages import ModelRequest, ModelResponse, ToolCallPart, ToolReturnPart

    result = ToolReturnPart("weather", WHY, "1", outcome="failed")
    return [ModelResponse([ToolCallPart("weather", ARGUMENTS, "1")]), ModelRequest([result])]


@pytest.fixture
def memory(server, agent):
    with Client(server.url, agent.key) as client:
        yield client


@pytest.mark.slow
@pytest.mark.parametrize("shape", [*FAILURES, "Pydantic AI"])
def test_a_result_finds_its_call_in_the_same_list_or_an_earlier_one(memory, agent, shape):
    items = FAILURES.get(shape) or pydantic_ai_failure()
    with memory.turn("Weather?", "together") as turn:
        turn.add(items)
    for item in items:
        memory.add_messages([item], "apart")
    for name in ("together", "apart"):
        [result] = [one for one in agent(CALLS, name=name)["nodes"] if one["toolCall"]]
        call = result["toolCall"]
        assert (call["tool"], json.loads(call["input"]), call["failed"]) == ("weather", INPUT, True)
        assert WHY in result["text"]


def test_parallel_calls_each_get_their_result_and_a_denied_one_is_no_call():
    uses = [{"type": "tool_use", "id": id, "name": id, "input": INPUT} for id in "ab"]
    results = [{"type": "tool_result", "tool_use_id": id, "content": "18 C"} for id in "ba"]
    results.append({"type": "tool-result", "toolName": "c", "output": {"type": "execution-denied"}})
    entries = shapes.read({"role": "assistant", "content": uses}) + shapes.read({"role": "user", "content": results})
    calls.pair(entries)
    made = [{"tool": tool, "input": ARGUMENTS, "failed": False} for tool in "ba"]
    assert [entry.as_input(None)["toolCall"] for entry in entries] == [None, *made, None]


def test_a_failure_is_told_from_output_that_only_mentions_one():
    for expected, outputs in OUTPUTS.items():
        assert [one for one in outputs if calls.is_failure(one) is not expected] == []
    assert calls.is_failure(TimeoutError())


def test_langchains_messages_are_read_in_each_form():
    from langchain_core.load import dumpd
    from langchain_core.messages import AIMessage, HumanMessage, messages_to_dict

    chat = [HumanMessage("Hi", name="Ana"), AIMessage("Hello")]
    for form in (list, messages_to_dict, dumpd):
        read = [entry for item in form(chat) for entry in shapes.read(item)]
        assert [(one.role, one.speaker, one.text) for one in read] == [
            ("USER", "Ana", "Hi"),
            ("ASSISTANT", None, "Hello"),
        ]


def test_a_result_of_a_pydantic_ai_that_states_no_outcome_has_not_failed():
    part = SimpleNamespace(part_kind="tool-return", tool_name="weather", tool_call_id="1", content="18 C")
    [entry] = shapes.read(SimpleNamespace(kind="request", parts=[part]))
    assert (entry.text, entry.result.failed) == ("18 C", False)


def test_no_value_beside_the_text_loses_the_reply(memory):
    from langchain_core.messages import ToolMessage

    deep = []
    for _ in range(50):
        deep = [deep]
    artifact = [uuid.UUID(int=1), b"PNG", np.float32(0.5), float("nan"), deep, np.zeros(150_000)]
    signed = {"role": "model", "parts": [{"text": "Done", "thought_signature": b"\xff"}]}
    memory.add_messages([ToolMessage("Found", tool_call_id="1", artifact=artifact), signed], "chat")
    result, reply = memory.messages("chat")
    assert result.payload["artifact"][:4] == [str(uuid.UUID(int=1)), "UE5H", 0.5, "nan"]
    assert (result.text, reply.text) == ("Found", "Done")


def test_citations_leave_a_sentence_whole():
    blocks = [{"text": "They say "}, {"text": "it is green", "citations": [{"cited_text": "Green"}]}, {"text": "."}]
    [entry] = shapes.read({"role": "assistant", "content": [{"type": "text", **one} for one in blocks]})
    assert entry.text == "They say it is green."


@pytest.mark.parametrize(
    "item",
    [
        {"role": "user", "message": "Hi"},
        {"role": "user", "content": {"body": "Hi"}},
        {"role": "user", "content": [{"type": "text", "value": "Hi"}]},
        {"type": "user", "message": {"role": "user", "content": "Hi"}},
        {"type": "utterance", "words": "Hi"},
    ],
)
def test_a_shape_that_is_not_understood_is_an_error(memory, item):
    with pytest.raises(InvalidError, match="At index 0"):
        memory.add_messages([item], "chat")


def test_an_imported_list_gets_the_ids_that_the_release_gave_it():
    items = [{"role": "system", "content": "Be brief"}, {"role": "user", "content": "Hi", "name": "Ana"}]
    items += FAILURES["Chat Completions"] + FAILURES["Anthropic"]
    assert list(shapes.import_ids([entry for item in items for entry in shapes.read(item)])) == [
        "system:2d3d9a4dc994eea1",
        "0:c1858a08ee71c3a5",
        "1:6872e036ecebbcda",
        "2:b4dfaba2a819716b",
        "3:f2fd80b9876ac515",
        "4:834e9e8ed41f5d43",
    ]
