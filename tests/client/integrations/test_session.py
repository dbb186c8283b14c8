import asyncio
import random

import pytest

from elysium_client import AsyncClient, InvalidError

pytestmark = pytest.mark.slow

ITEMS = [
    {"role": "user", "content": "yes"},
    {"role": "developer", "content": "Be brief"},
    {"type": "message", "id": "__fake_id__", "role": "assistant", "content": [{"type": "output_text", "text": "OK"}]},
    {"type": "reasoning", "id": "rs_1", "summary": [], "encrypted_content": None},
    {"type": "function_call", "id": "fc_1", "call_id": "1", "name": "stock", "arguments": "{}"},
    {"type": "function_call_output", "call_id": "1", "output": ""},
    {"id": "msg_1"},
]


@pytest.fixture
def session_of():
    from elysium_client.integrations.openai_agents import ElysiumSession

    return ElysiumSession


@pytest.fixture
def session(session_of, client):
    return session_of("chat", client)


def user(text):
    return {"role": "user", "content": text}


def test_it_behaves_as_the_sdks_own_session(session_of, server, agent):
    from agents import Session, SessionSettings, SQLiteSession

    async def compare():
        rng, settings = random.Random(1), SessionSettings(limit=60)
        model = SQLiteSession("chat", session_settings=settings)
        async with AsyncClient(server.url, agent.key) as client:
            session = session_of("chat", client, session_settings=settings)
            assert isinstance(session, Session)
            for _ in range(100):
                adding = ("add_items", rng.choices(ITEMS, k=rng.choice([0, 1, 2, 30])))
                calls = [adding, ("pop_item",), ("get_items", rng.choice([None, 0, 2, 500])), ("clear_session",)]
                [(name, *arguments)] = rng.choices(calls, [4, 5, 5, 1])
                assert await getattr(session, name)(*arguments) == await getattr(model, name)(*arguments), name
        model.close()

    asyncio.run(compare())


def test_a_run_is_sent_what_an_earlier_run_said(session_of, client):
    from agents import Agent, Runner
    from agents.testing import ScriptedModel, assistant_message

    model = ScriptedModel([[assistant_message("OK")]] * 3)
    for scope in ("ann", "bob", "ann"):
        asyncio.run(Runner.run(Agent("A", model=model), "yes", session=session_of("chat", client.scoped(scope))))
    assert [[item["role"] for item in call.input] for call in model.calls[1:]] == [
        ["user"],
        ["user", "assistant", "user"],
    ]


def test_racing_and_retried_pops_take_one_item_each_and_forget_nothing(session, client, relay):
    async def race():
        relay.lose += ["messagesAdd"] * 3
        await session.add_items([user(f"Walrus {n}") for n in range(5)])
        popped = await asyncio.gather(*(session.pop_item() for _ in range(4)))
        assert sorted(item["content"] for item in popped) == [f"Walrus {n}" for n in range(1, 5)]
        assert await session.get_items() == [user("Walrus 0")]
        await session.clear_session()
        assert await session.pop_item() is None

    asyncio.run(race())
    assert len(client.search("walrus").messages) == client.extraction().backlog.waiting == 5


def test_large_items_return_whole_and_a_broken_one_not_at_all(session, client, operator):
    image = user([{"type": "input_image", "image_url": "data:image/png;base64," + "A" * 1_200_000}])
    items = [user("Look"), image, user('A "line" é\n' * 10_000)]
    asyncio.run(session.add_items(items))
    assert asyncio.run(session.get_items()) == items
    assert asyncio.run(session.pop_item()) == items[2]
    operator("mutation($id: ID!) { messageErase(id: $id) }", id=list(client.messages("chat"))[2].id)
    assert asyncio.run(session.get_items()) == items[:1]


def test_it_continues_a_conversation_that_was_stored_in_another_way(session, client):
    chat = [user("Hi"), {"role": "tool", "content": "18 C"}, {"role": "assistant", "content": "Hello"}]
    client.add_messages(chat, "chat", append=True)
    assert asyncio.run(session.pop_item()) == chat[2]
    with pytest.raises(InvalidError, match="At index 1"):
        asyncio.run(session.add_items([user("Fine"), "Not an item"]))
    assert asyncio.run(session.get_items()) == chat[:1]
