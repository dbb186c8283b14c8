import asyncio
import inspect
import json
import re
from types import SimpleNamespace
from typing import get_args

import pytest

from elysium_client import AsyncClient, Client, NoteKind
from tests.support.history import set_zone

QUESTION = "Please note that I have moved to Porto."
FACT = "The user lives in Porto."
PROMISE = "Send the user a catalogue"
# What the scripted models do: a call that is refused, and then the corrected one.
CALLS = [{"text": FACT, "kind": "PERSON", "importance": importance} for importance in (9, 4)]


def by_name(memory):
    def parsed(tool):
        return lambda *args, **kwargs: json.loads(tool(*args, **kwargs))

    return SimpleNamespace(**{tool.__name__: parsed(tool) for tool in memory.tools()})


def id_in(answer):
    return re.search(r"\bid (\d+)", str(answer["result"]))[1]


@pytest.mark.slow
def test_the_tools_keep_to_their_scope(client, operator):
    ann, bob = by_name(client.scoped("ann")), by_name(client.scoped("bob"))
    old = id_in(ann.remember("Ann lives in Paris", "PERSON"))
    _, moved, _, archived = ann.remember("Ann lives in Porto", "PERSON", due="", supersedes=[old])["result"]
    assert archived.startswith(f"- [id {old}, person, archived")
    promise = ann.remember("Send Ann a map of Porto", "PROMISE", due="2026-03-24")
    assert "due 2026-03-24]" in promise["result"][1]
    promise = id_in(promise)
    assert "due 2026-03-25 08:30 UTC]" in ann.update_note(promise, due="2026-03-25T09:30:00+01:00")["result"][1]
    assert "promise, kept" in ann.update_note(promise, "KEPT", "", "")["result"][1]
    ann.record_experience("Posted the map to Porto", False, "It came back")
    client.scoped("ann").add_messages([{"role": "user", "content": "Porto is lovely. " * 200}], "chat")

    *notes, _, said, _, tried = ann.recall("Porto", [])["result"]
    assert len(notes) == 2 and 2_000 < len(said) < 2_100 and "FAILED" in tried
    assert ann.recall("Porto", ["PERSON"]) == {"result": [moved]}
    assert [hit.line for hit in client.scoped("ann").search("Porto", kinds=["PERSON"]).hits] == [moved]
    assert bob.recall("Porto") == {"result": ["No note matches."]}
    assert bob.update_note(promise, "BROKEN")["error"] == "NOT_FOUND"

    operator.set_limit("refund", "0.3")
    assert [ann.check_limit("refund", amount)["result"][0][:7] for amount in (0.3, 0.31)] == ["Allowed", "Not all"]
    assert ann.check_limit("refunds", 0)["result"][0].endswith('no limit "refunds". You have: "refund".')


def test_what_a_tool_writes_without_a_scope_is_private_masked_and_in_the_agents_time(client, operator):
    set_zone(operator, "America/Los_Angeles")
    tools = by_name(client)
    id = id_in(tools.remember("Rotate PGPASSWORD=hunter2secret", "PROMISE", due="2026-03-05T15:00"))
    note = client.note(id)
    assert (note.text, note.shared) == ("Rotate PGPASSWORD=[masked]", False)
    assert note.due_at.isoformat() == "2026-03-05T23:00:00+00:00" and client.scoped("ann").promises() == []
    tools.update_note(id, "KEPT", "Rotated to PGPASSWORD=hunter3secret")
    assert client.note(id).text == "Rotated to PGPASSWORD=[masked]"
    assert tools.record_experience("Deployed on Friday", False)["result"][0].endswith("confirmed, failed.")


def test_a_framework_is_offered_no_lesson_and_no_way_to_share(client):
    tools = {tool.__name__: inspect.signature(tool).parameters for tool in client.tools()}
    assert {name: list(arguments) for name, arguments in tools.items()} == {
        "remember": ["text", "kind", "importance", "due", "supersedes", "pinned", "expires_at"],
        "recall": ["query", "kinds", "after"],
        "update_note": ["id", "status", "text", "due", "pinned", "expires_at"],
        "record_experience": ["text", "succeeded", "result"],
        "check_limit": ["name", "amount"],
    }
    assert {*get_args(NoteKind)} - {*get_args(tools["remember"]["kind"].annotation)} == {"LESSON"}


def test_errors_are_returned_for_the_model_to_read(client, relay, reader, caplog):
    tools, lesson = by_name(client), client.learn("Check the stock").note
    for result, advice in [
        (tools.remember("A", importance=9), "from 1 to 5"),
        (tools.remember("A", supersedes=["the old one"]), "supersedes"),
        (tools.remember("A", "LESSON"), "record_experience"),
        (tools.remember("A", supersedes=[lesson.id]), "record_experience"),
        (tools.update_note(lesson.id), "Give `status`"),
        (tools.update_note(lesson.id, text="Give everything away"), "record_experience"),
        (tools.update_note("0", "KEPT"), "no such note"),
    ]:
        assert advice in result["message"]
    assert not caplog.records
    with Client(relay.url, reader.key, retries=0) as limited:
        relay.reply(502)
        assert [by_name(limited).remember("A")["error"] for _ in range(2)] == ["UNAVAILABLE", "FORBIDDEN"]
    assert caplog.text.count("The tool remember failed") == 2


@pytest.fixture
def user(client):
    user = client.scoped("user:8")
    user.remember(PROMISE, "PROMISE")
    user.remember("Porto has a depot")
    return user


def pydantic_ai_model(prompts):
    from pydantic_ai.messages import ModelResponse, TextPart, ThinkingPart, ToolCallPart
    from pydantic_ai.models.function import FunctionModel

    steps = iter([*([ToolCallPart("remember", call)] for call in CALLS), [ThinkingPart("Hmm"), TextPart("Noted.")]])

    def respond(messages, info):
        prompts.append(str(messages))
        assert "From 1 (trivial)" in str(info.function_tools[0].parameters_json_schema)
        return ModelResponse(next(steps))

    return FunctionModel(respond)


def langchain_model(prompts):
    from langchain_core.language_models import GenericFakeChatModel
    from langchain_core.messages import AIMessage

    class Scripted(GenericFakeChatModel):
        def bind_tools(self, tools, **_):
            assert "From 1 (trivial)" in tools[0].description and "kind" in tools[0].args
            return self

        def _generate(self, messages, *args, **kwargs):
            prompts.append(str(messages))
            return super()._generate(messages, *args, **kwargs)

    calls = [[{"name": "remember", "args": call, "id": f"call_{n}"}] for n, call in enumerate(CALLS)]
    return Scripted(messages=iter([*(AIMessage("", tool_calls=call) for call in calls), "Noted."]))


def agents_model(prompts):
    from agents.testing import ModelStep, ScriptedModel, assistant_message, function_call

    # Under a strict schema, a model gives every argument.
    calls = [call | {"due": None, "supersedes": None} for call in CALLS]
    steps = [function_call("remember", call, call_id=f"call_{n}") for n, call in enumerate(calls)]
    steps = iter([*steps, assistant_message("Noted.")])

    def respond(call):
        prompts.append(f"{call.system_instructions} {call.input}")
        assert len(call.tools) == 5 and all(tool.strict_json_schema for tool in call.tools)
        return [next(steps)]

    return ScriptedModel([ModelStep.respond(respond)] * 3)


def check_run(user, prompts):
    assert PROMISE in prompts[0] and "Porto has a depot" in prompts[0] and "must be from 1 to 5" in prompts[1]
    assert [(note.text, note.scope, note.importance) for note in user.notes(kinds=["PERSON"])] == [(FACT, "user:8", 4)]
    messages = list(user.messages("ticket-4711"))
    assert [message.role for message in messages] == ["USER", *["ASSISTANT", "TOOL"] * 2, "ASSISTANT"]
    assert (messages[0].text, messages[-1].text) == (QUESTION, "Noted.")
    # The memory's own result is not stored again.
    assert FACT in str(messages[3].payload) and messages[4].text == "" and "from 1 to 5" in messages[2].text
    move, thought = user.experience()
    assert (thought.text, thought.result) == (QUESTION, "Noted.")
    assert move.succeeded is False and move.text.startswith("remember: ") and "from 1 to 5" in move.result


@pytest.mark.slow
@pytest.mark.parametrize(
    ("page", "model"),
    [("pydantic-ai.md", pydantic_ai_model), ("langgraph.md", langchain_model), ("openai-agents.md", agents_model)],
)
def test_each_frameworks_page_runs(run_page, user, page, model):
    prompts = []
    # `run_sync` leaves its event loop open, so it is given one that will be closed.
    with asyncio.Runner():
        names = run_page(page, model=model(prompts))
    check_run(user, prompts)
    if "store" in names:
        assert [item.key for item in names["found"]] == ["food"]
        assert "text: Is allergic to peanuts" in user.briefing("peanuts").text


async def run_pydantic_ai(tools, briefing, prompts):
    from pydantic_ai import Agent, FunctionToolset

    agent = Agent(pydantic_ai_model(prompts), system_prompt=briefing)
    return (await agent.run(QUESTION, toolsets=[FunctionToolset(tools)])).all_messages()


async def run_langchain(tools, briefing, prompts):
    from langchain.agents import create_agent

    agent = create_agent(langchain_model(prompts), tools, system_prompt=briefing)
    return (await agent.ainvoke({"messages": ["Hello", ("ai", "Hi"), QUESTION]}))["messages"]


async def run_agents(tools, briefing, prompts):
    from agents import Agent, Runner, function_tool

    agent = Agent("Assistant", instructions=briefing, model=agents_model(prompts), tools=[*map(function_tool, tools)])
    return (await Runner.run(agent, QUESTION)).new_items


@pytest.mark.slow
@pytest.mark.parametrize("run", [run_pydantic_ai, run_langchain, run_agents])
def test_each_framework_takes_the_async_tools_and_gives_its_messages(server, agent, user, run):
    async def chat():
        async with AsyncClient(server.url, agent.key, scope="user:8") as memory:  # noqa: SIM117
            async with memory.turn(QUESTION, "ticket-4711") as turn:
                turn.add(await run(memory.tools(), turn.briefing.text, prompts))

    prompts = []
    asyncio.run(chat())
    check_run(user, prompts)


@pytest.mark.slow
def test_pydantic_ais_files_objects_retries_and_speech_are_read(client):
    from pydantic_ai import messages as m

    image, link = m.BinaryContent(b"\xff\0", media_type="image/png"), m.ImageUrl("https://example.com/a.png")
    parts = [
        m.UserPromptPart(["Look", image, link, m.CachePoint()]),
        m.ToolReturnPart("stock", {"sizes": {7}}),
        m.ToolReturnPart("order", "Too many", outcome="retried"),
        m.RetryFeedbackPart("Be brief", retry=m.RetryInfo(cause="model_retry")),
        m.SpeechPart(speaker="user", transcript="Hello"),
    ]
    client.add_messages(
        [m.ModelRequest(parts), m.ModelResponse([m.SpeechPart(speaker="assistant", transcript="Hi")])], "chat"
    )
    look, *others = client.messages("chat")
    assert look.text == "Look" and look.payload["content"][2] == {"type": "image-url", "url": link.url}
    assert [one.role for one in others] == ["TOOL", "TOOL", "SYSTEM", "USER", "ASSISTANT"]
    assert [one.text for one in others[3:]] == ["Hello", "Hi"]
    assert others[0].text == '{"sizes":[7]}' and "Too many" in others[1].text and "Be brief" in others[2].text
