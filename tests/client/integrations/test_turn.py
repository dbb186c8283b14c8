import asyncio
import threading
import uuid

import anyio
import pytest

from elysium_client import AsyncClient, Client, ConflictError, InvalidError, UnreachableError
from elysium_client import _turn as turns
from tests.support.api import WAIT
from tests.test_docs import blocks


@pytest.fixture(params=["with", "async with"])
def take(request, relay, agent):
    """Runs `body(turn)` inside a turn, on the client of that kind, and returns the turn."""

    def take(body, situation="yes", conversation="chat", **options):
        async def awaited():
            async with AsyncClient(relay.url, agent.key, retries=1) as memory:
                async with memory.turn(situation, conversation, **options) as turn:
                    body(turn)
                return turn

        if request.param == "async with":
            return asyncio.run(awaited())
        with Client(relay.url, agent.key, retries=1) as memory, memory.turn(situation, conversation, **options) as turn:
            body(turn)
        return turn

    return take


def replying(text, error=None, **attributes):
    def body(turn):
        for name, value in {"reply": text, **attributes}.items():
            setattr(turn, name, value)
        if error:
            raise error

    return body


def said(client):
    return [message.text for message in client.messages("chat")]


def thoughts(client):
    return [(one.status, one.succeeded, one.result) for one in client.experience()][::-1]


def test_the_page_runs(run_page, client, capsys):
    user = client.scoped("user:8")
    user.remember("We deliver to Porto on Mondays")
    run_page("loop.md", ask=lambda standing, prompt: "On Mondays." if "on Mondays" in prompt else "No idea.")
    expected = ["Can you deliver to Porto?", "On Mondays.", "And to Faro?", "On Mondays."]
    assert [message.text for message in user.messages("ticket-4711")] == expected
    assert thoughts(user) == [("CONFIRMED", None, "On Mondays."), ("CONFIRMED", True, "On Mondays.")]
    assert [capsys.readouterr().out] == blocks("docs/integrations/loop.md", "json")


def test_a_turn_quotes_its_own_conversation_unless_the_model_has_it(client):
    client.add_messages([{"role": "user", "content": "The parcel goes to Faro"}], "ticket")
    for in_context, is_quoted in ((1, False), (0, True)):
        with client.turn("Where does the parcel go?", "ticket", in_context=in_context) as turn:
            assert ("Faro" in turn.prompt) == is_quoted and turn.prompt.endswith("Where does the parcel go?")
    assert "The parcel goes to Faro" in [one.message.text for one in client.shown(turn.thought.id) if one.message]


def test_a_repeated_turn_is_stored_again_and_a_retried_request_is_not(take, client, relay):
    take(replying("OK"))
    relay.lose += ["thoughtOpen", "transcriptSave"]
    turn = take(replying("OK", succeeded=False, result="The order was gone"))
    assert not relay.lose and said(client) == ["yes", "OK", "yes", "OK"]
    assert thoughts(client) == [("CONFIRMED", None, "OK"), ("CONFIRMED", False, "The order was gone")]
    assert turn.thought == next(client.experience())


def test_a_job_that_runs_again_is_stored_once_and_keeps_its_failures(take, client):
    job = uuid.UUID(int=1)
    for _ in range(2):
        with pytest.raises(TimeoutError):
            take(replying(None, TimeoutError()), idempotency_key=job)
    chat = [{"role": "user", "content": [{"type": "text", "text": "yes"}]}, {"role": "assistant", "content": "OK"}]
    take(lambda turn: turn.add(chat), idempotency_key=job)
    take(replying("OK"), idempotency_key=job)
    assert said(client) == ["yes", "OK"]
    assert thoughts(client) == [("CONFIRMED", False, "TimeoutError")] * 2 + [("CONFIRMED", None, "OK")]
    with pytest.raises(ConflictError):
        take(replying("OK"), "no", idempotency_key=job)


def test_an_exception_fails_the_thought_and_an_interruption_drops_it(take, client):
    with pytest.raises(ValueError, match="No stock"):
        take(replying("One moment", ValueError("No stock\0"), succeeded=True))
    with pytest.raises(KeyboardInterrupt):
        take(replying("Half", KeyboardInterrupt()))
    with pytest.raises(SystemExit):
        take(replying("Done", SystemExit(), succeeded=True))
    assert said(client) == ["yes", "One moment", "yes", "Half", "yes", "Done"]
    failed = ("CONFIRMED", False, "ValueError: No stock\ufffd")
    assert thoughts(client) == [failed, ("DROPPED", None, "Half"), ("CONFIRMED", True, "Done")]


@pytest.mark.parametrize(("error", "attempts"), [(None, 2), (ValueError("Mine"), 2), (KeyboardInterrupt(), 1)])
def test_a_server_that_is_down_on_the_way_out_hides_no_exception(take, relay, caplog, error, attempts):
    def body(turn):
        for _ in range(5):
            relay.reply(502)
        replying("OK", error)(turn)

    with pytest.raises(type(error) if error else UnreachableError) as raised:
        take(body)
    assert len(relay.requests) == 1 + attempts
    assert not error or ("HTTP 502" in raised.value.__notes__[-1] and "not stored" in caplog.text)


@pytest.mark.parametrize("kind", [Client, AsyncClient])
def test_a_cancellation_that_repeats_at_every_await_loses_nothing(server, agent, client, kind):
    async def handle():
        memory = client if kind is Client else AsyncClient(server.url, agent.key)
        with anyio.CancelScope() as request:
            async with memory.turn("yes", "chat") as turn:
                turn.reply = "Half"
                request.cancel()
                await asyncio.Event().wait()
        assert request.cancelled_caught
        await asyncio.gather(*turns._closing)
        if kind is AsyncClient:
            await memory.close()

    asyncio.run(handle())
    assert (said(client), thoughts(client)) == (["yes", "Half"], [("DROPPED", None, "Half")])


def test_a_cancelled_task_does_not_wait_for_a_silent_server(client, monkeypatch):
    monkeypatch.setattr(turns, "CANCEL_SECONDS", 0)
    answering, transport = threading.Event(), client._requests.transport
    post = transport.post

    async def held(body):
        assert answering.wait(WAIT)
        return await post(body)

    async def handle():
        with pytest.raises(TimeoutError):
            async with asyncio.timeout(None) as deadline, client.turn("yes", "chat"):
                transport.post = held
                deadline.reschedule(0)
                await asyncio.Event().wait()
        [storing] = turns._closing
        answering.set()
        await storing

    asyncio.run(handle())
    assert said(client) == ["yes"]


def test_only_a_known_outcome_credits_the_lessons(take, client, agent):
    lesson = client.learn("Check the stock before an order").note
    take(replying("OK"), "Order from stock")
    take(replying("OK", succeeded=True), "Order from stock")
    for error in (ValueError(), KeyboardInterrupt()):
        with pytest.raises(type(error)):
            take(replying("OK", error), "Order from stock")
    note = agent("query($id: ID!) { note(id: $id) { trackRecord { shown succeeded failed } } }", id=lesson.id)
    assert note["trackRecord"] == {"shown": 4, "succeeded": 1, "failed": 1}


def test_a_secret_is_masked_in_the_thought_as_in_the_messages(client, agent):
    with pytest.raises(OSError), client.turn(f"Use {agent.key}", "chat") as turn:
        raise OSError(f"{agent.key} was refused. " * 300)
    assert said(client) == [turn.thought.text] == ["Use [masked]"] and agent.key not in turn.thought.result


def test_of_a_whole_transcript_only_the_turn_is_stored(client):
    chat = [{"role": "system", "content": "The briefing"}]
    for answer in ("Sure?", "Done"):
        with client.turn("yes", "chat") as turn:
            chat += [{"role": "user", "content": "yes", "timestamp": "2999-01-01"}, {"role": "tool", "content": "ok"}]
            turn.add(chat)
            chat.append({"role": "assistant", "content": answer})
            turn.add(chat[-1])
            turn.reply = answer
    assert said(client) == ["yes", "ok", "Sure?", "yes", "ok", "Done"]


def test_a_chat_that_opens_with_a_greeting_and_is_added_as_it_grows_is_stored_once(client):
    client.remember("We deliver to Porto on Mondays")
    chat = [{"role": "assistant", "content": "How can I help?"}]
    with client.turn("Do you deliver to Porto?", "chat") as turn:
        for role, text in [("user", turn.prompt), ("assistant", "One moment"), ("assistant", "We do")]:
            chat.append({"role": role, "content": text})
            turn.add(chat)
    assert "Mondays" in turn.prompt and said(client) == ["Do you deliver to Porto?", "One moment", "We do"]


def test_long_texts_are_whole_in_the_messages_and_fit_the_thought(client):
    question = "A line of a log\n" * 2_100 + "What went wrong?"
    with client.turn(question, "chat") as turn:
        turn.reply = "Nothing. " * 4_000
    assert said(client) == [question, turn.reply]
    assert turn.thought.text.endswith("What went wrong?") and len(turn.thought.result) == 32_000


def test_mistakes_are_refused_where_they_are_made(client, server, agent):
    for situation, conversation in [(["Hi"], "chat"), ("Hi", 7), ("Hi", " "), ("Hi", "a\nb"), ("Hi", "x" * 256)]:
        with pytest.raises(InvalidError):
            client.turn(situation, conversation)
    with pytest.raises(TypeError, match="AsyncClient"), AsyncClient(server.url, agent.key).turn("Hi", "chat"):
        pass
    with client.turn("Hi", None) as turn:
        with pytest.raises(AttributeError):
            turn.success = True
        with pytest.raises(InvalidError, match="`add`"):
            turn.reply = {"role": "assistant", "content": "Hello"}
        with pytest.raises(InvalidError, match="not a message"):
            turn.add("Hello")
    with pytest.raises(RuntimeError), turn:
        pass
    assert (list(client.conversations()), thoughts(client)) == ([], [("CONFIRMED", None, None)])


def test_the_thought_is_settled_even_if_a_message_is_refused(client):
    with pytest.raises(InvalidError, match="speaker"), client.turn("Hi", "chat") as turn:
        turn.add({"role": "assistant", "content": "Hello", "name": "x" * 201})
    assert thoughts(client) == [("CONFIRMED", None, "Hello")]


def test_erasing_the_conversation_leaves_nothing_of_the_turn(client, operator, server):
    ann = client.scoped("ann")
    # Neither text of the thought is that of a message, so only its id links them.
    with ann.turn("Biopsy question", "chat") as turn:
        turn.add([{"role": "user", "content": "Was it positive?"}, {"role": "assistant", "content": "It was."}])
        turn.result, turn.succeeded = "The biopsy came back positive", True
    assert "biopsy came back" in ann.briefing("biopsy").text.partition("Tried before")[2]
    with Client(server.url, operator.key, scope="ann") as admin:
        assert admin.erase_conversation("chat") == 2
    assert "iopsy" not in ann.briefing("biopsy").text and list(ann.experience()) == []
