"""A wrapped tool's failure comes with its earlier fix, in each framework and with nothing recorded by hand."""

import asyncio
import inspect
import json
import socket

import pytest

from elysium_client import AsyncClient, Client

WRONG = "kubectl rollout restart deploy/api"
RIGHT = f"{WRONG} --context prod-eu"
ERROR = "error: current-context is not set"


def shell(command: str, quiet: bool = False) -> str:
    """Run a command.

    Args:
        command: What to run.
        quiet: Whether to print less.
    """
    return "restarted" if "--context" in command else ERROR


async def with_pydantic_ai(tool):
    from pydantic_ai import Agent
    from pydantic_ai.messages import ModelResponse, TextPart, ToolCallPart
    from pydantic_ai.models.function import FunctionModel

    steps = iter([*(ToolCallPart("shell", {"command": one}) for one in (WRONG, RIGHT)), TextPart("Restarted api.")])
    agent = Agent(FunctionModel(lambda *_: ModelResponse([next(steps)])), tools=[tool])
    return (await agent.run("Restart the api")).all_messages()


async def with_langchain(tool):
    from langchain.agents import create_agent
    from langchain_core.language_models import GenericFakeChatModel
    from langchain_core.messages import AIMessage

    class Scripted(GenericFakeChatModel):
        def bind_tools(self, tools, **_):
            assert list(tools[0].args) == ["command", "quiet"]
            return self

    calls = [[{"name": "shell", "args": {"command": one}, "id": str(len(one))}] for one in (WRONG, RIGHT)]
    model = Scripted(messages=iter([*(AIMessage("", tool_calls=call) for call in calls), "Restarted api."]))
    return (await create_agent(model, [tool]).ainvoke({"messages": ["Restart the api"]}))["messages"]


async def with_agents(tool):
    from agents import Agent, Runner, function_tool
    from agents.testing import ModelStep, ScriptedModel, assistant_message, function_call

    calls = [function_call("shell", {"command": one, "quiet": False}, call_id=str(len(one))) for one in (WRONG, RIGHT)]
    steps = iter([*calls, assistant_message("Restarted api.")])
    model = ScriptedModel([ModelStep.respond(lambda _: [next(steps)])] * 3)
    return (await Runner.run(Agent("Ops", model=model, tools=[function_tool(tool)]), "Restart the api")).new_items


@pytest.mark.slow
@pytest.mark.parametrize("run", [with_pydantic_ai, with_langchain, with_agents])
def test_the_second_turn_is_told_the_fix_in_its_briefing_and_in_the_failing_result(server, agent, run):
    async def turn(conversation):
        async with AsyncClient(server.url, agent.key) as memory, memory.turn("Restart the api", conversation) as turn:
            turn.add(messages := await run(memory.advised(shell, timeout=60)))
        return turn.briefing.text, str(messages)

    assert not any("What worked" in text for text in asyncio.run(turn("first")))
    assert all(f'What worked: "{RIGHT}"' in text for text in asyncio.run(turn("second")))
    [pitfall] = agent.pitfalls()
    assert (pitfall["error"], pitfall["failures"]) == (ERROR, 2)
    assert agent("{ agent { weeks(last: 1) { failed } } }")["weeks"] == [{"failed": 2}]
    assert agent.find_in("experience", "kubectl") and "What worked" not in str(agent.messages("second"))


def test_every_kind_of_function_and_of_failure_keeps_its_form(client, server, agent, relay):
    agent.call((WRONG, ERROR), RIGHT, tool="shell")
    tool = client.advised(shell, timeout=60)
    assert (inspect.signature(tool), tool.__doc__, tool.__name__) == (inspect.signature(shell), shell.__doc__, "shell")
    assert tool(RIGHT) == "restarted" and not relay.requests
    assert tool(WRONG).startswith(f"{ERROR}\n\n<elysium-memory>") and RIGHT in tool(command=WRONG)

    async def reports(context, command):
        return {"exit_code": 1, "stderr": ERROR}

    result = asyncio.run(client.advised(reports, name="shell", timeout=60)(object(), WRONG))
    assert result["exit_code"] == 1 and RIGHT in result["advice"]

    def raises(command):
        raise failure

    for failure in (RuntimeError(ERROR), OSError(5, ERROR)):
        with pytest.raises(type(failure), match="--context prod-eu") as raised:
            client.advised(raises, name="shell", timeout=60)(WRONG)
        assert raised.value is failure


@pytest.mark.parametrize(
    ("failure", "written"),
    [
        (json.dumps({"error": "no region is set"}), str),
        ("Working\n" * 50 + "no region is set\nexit code: 1", str),
        ({"exit_code": 1, "stderr": ERROR}, json.dumps),
        ({"exit_code": 1, "stderr": ERROR}, repr),
        ({"city": "Oslo", "error": "no region is set"}, repr),
        (ERROR, lambda text: json.dumps({"error": text})),
    ],
    ids=range(6),
)
def test_a_failure_that_was_given_advice_is_stored_as_the_same_failure(client, agent, failure, written):
    tool = client.advised(lambda region: "Deployed" if region else failure, name="deploy", timeout=60)
    for conversation in ("first", "second"):
        for region in ("", "eu"):
            output = tool(region) if region else written(result := tool(region))
            call = {"type": "function_call", "name": "deploy", "arguments": json.dumps({"region": region})}
            items = [call, {"type": "function_call_output", "output": output}]
            client.add_messages([item | {"call_id": f"in-{region}"} for item in items], conversation)
    assert "What worked" in str(result) and [one["failures"] for one in agent.pitfalls()] == [2]


def test_a_function_that_hides_being_async_is_awaited(server, agent):
    async def run():
        async with AsyncClient(server.url, agent.key) as memory:
            return await memory.advised(lambda command: asyncio.to_thread(shell, command), name="shell")(RIGHT)

    assert asyncio.run(run()) == "restarted"


def test_a_server_that_is_silent_or_absent_leaves_the_result_as_it_is():
    async def awaited(url):
        async with AsyncClient(url, "any") as memory:
            return await memory.advised(shell, timeout=0.05)(WRONG)

    with socket.create_server(("127.0.0.1", 0)) as silent:
        url = f"http://127.0.0.1:{silent.getsockname()[1]}"
        with Client(url, "any") as memory:
            assert memory.advised(shell, timeout=0.05)(WRONG) == asyncio.run(awaited(url)) == ERROR
    with Client(url, "any") as memory:
        assert memory.advised(shell, timeout=60)(WRONG) == ERROR
