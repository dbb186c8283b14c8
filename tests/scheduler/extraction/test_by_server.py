"""Extraction by the server's model."""

import pytest

from models import bounds
from models.errors import invalid
from scheduler.extraction import findings
from tests.scheduler.endpoint import LESSON, ask, fails, finish, says, teaches
from tests.support.api import texts
from tests.support.extraction import RETRY, SWITCH, backlog, claim, new_messages, note, progress, reply
from tests.support.waiting import eventually

BACKFILL = "mutation { extractionBackfill }"
TWENTY = [f"Line {n}" for n in range(20)]


def notes_each(request):
    """A model that makes a note of the first new message, or draws a lesson."""
    if request.body["response_format"]["json_schema"]["name"] == "reflection":
        return teaches()
    first = new_messages(request.prompt)[0]
    return says(reply(note(f"Said: {first['text']}", first)))


def asked(endpoint):
    return [one["text"] for request in endpoint.requests for one in new_messages(request.prompt)]


def test_a_chat_becomes_notes_with_no_other_client(llm_server, endpoint):
    endpoint.answer, ann = notes_each, llm_server.operator.scoped("ann")
    ann.say("I moved to Berlin")
    finish(llm_server, seconds=59)
    assert not endpoint.requests
    finish(llm_server, seconds=1)
    assert ann.find("Berlin") == ["Said: I moved to Berlin"]
    ann.say(*TWENTY)
    eventually(lambda: ann.count() == 2)
    state = progress(llm_server.operator)
    assert (state["promptTokens"], state["completionTokens"], backlog(llm_server.operator)) == (1400, 100, (0, 0, 0))


@pytest.mark.slow
def test_a_model_that_is_turned_on_leaves_the_old_backlog_until_asked(start, endpoint):
    endpoint.answer, server = notes_each, start()
    server.operator.say("Old")
    server.restart(llm_url=endpoint.url, llm_model="tutor")
    server.operator.say("New")
    server.restart()
    finish(server, minutes=1)
    assert (asked(endpoint), backlog(server.operator)) == (["New"], (0, 1, 0))
    assert server.operator(BACKFILL) == 1
    finish(server)
    assert (asked(endpoint), backlog(server.operator)) == (["New", "Old"], (0, 0, 0))


@pytest.mark.parametrize(("out", "back"), [({"on": False}, {"on": True}), ({"own": True}, {"own": False})])
def test_what_an_agent_said_while_it_was_out_is_held(llm_server, endpoint, out, back):
    endpoint.answer, operator = notes_each, llm_server.operator
    operator(SWITCH, **out)
    operator.say(*TWENTY)
    finish(llm_server, minutes=1)
    operator(SWITCH, **back)
    finish(llm_server, minutes=1)
    assert (endpoint.requests, backlog(operator)) == ([], (0, 20, 0))
    assert claim(operator)


@pytest.mark.slow
def test_a_long_import_starves_neither_a_reflection_nor_a_live_conversation(start_with_llm, endpoint):
    server = start_with_llm(llm_concurrency=1)
    operator = server.operator
    endpoint.answer = lambda request: endpoint.slowly(notes_each(request))(request)
    operator.say(*(f"Imported {n}" for n in range(200)), conversation="import")
    eventually(lambda: endpoint.requests)
    operator.say("Live")
    ask(operator)
    server.tick(minutes=1)
    endpoint.released.set()
    finish(server)
    order = [texts(new_messages(request.prompt))[:1] for request in endpoint.requests]
    assert order == [["Imported 0"], [], ["Live"], *([f"Imported {n}"] for n in range(40, 200, 40))]
    assert texts(operator.lessons()) == [LESSON]


def test_one_agents_conversations_are_read_side_by_side(llm_server, endpoint):
    endpoint.answer = endpoint.slowly(says(reply()))
    for number in range(6):
        llm_server.operator.say("Hello", conversation=f"chat {number}")
    llm_server.tick(minutes=1)
    eventually(lambda: len(endpoint.requests) == 4)
    endpoint.released.set()
    finish(llm_server)
    assert len(endpoint.requests) == 6


@pytest.mark.slow
def test_a_batch_too_long_for_the_model_is_read_in_parts(llm_server, endpoint):
    too_long = fails(400, "This exceeds the context length.")
    accepted = []
    endpoint.answer = lambda one: too_long if len(one.prompt) > 5_000 else accepted.append(one) or says(reply())
    said = llm_server.operator.say(*(f"{n} {'word ' * 100}" for n in range(20)))
    finish(llm_server)
    assert [one["id"] for request in accepted for one in new_messages(request.prompt)] == [one["id"] for one in said]


def test_bad_replies_are_billed_and_set_aside(llm_server, endpoint):
    operator = llm_server.operator
    replies = iter([says(reply(note("Cut."))[:20], "length"), says(""), says("I cannot help with that.")])
    endpoint.answer = lambda _: next(replies)
    operator.say("Hello")
    for minutes in (1, 1, 4, 600):
        finish(llm_server, minutes=minutes)
    assert (backlog(operator), progress(operator)["promptTokens"], operator.count()) == ((0, 0, 1), 2100, 0)
    endpoint.answer = notes_each
    assert operator(RETRY) == 1
    eventually(operator.count)


def test_a_scope_full_of_promises_gets_the_rest_of_a_reply(llm_server, endpoint, monkeypatch, caplog):
    monkeypatch.setattr(bounds, "OPEN_PROMISES", 2)
    operator, ann = llm_server.operator, llm_server.operator.scoped("ann")
    old, _ = ann.save_all(["Call on Monday", "Send the map"], "PROMISE")
    fact, promise = ann.say("I moved to Berlin and got a cat", "I will send a card, and call on Friday instead")
    endpoint.answer = says(
        reply(
            note("Ann lives in Berlin", fact),
            note("Send a card", promise, kind="promise"),
            note("Ann has a cat", fact),
            note("Call on Friday", promise, kind="promise", supersedes=[int(old)]),
        )
    )
    finish(llm_server, minutes=1)
    llm_server.settle()
    assert (ann.find("Berlin"), ann.find("cat"), ann.find("card")) == (["Ann lives in Berlin"], ["Ann has a cat"], [])
    assert texts(ann('{ promises(scope: "ann") { text } }')) == ["Send the map", "Call on Friday"]
    assert (backlog(operator), llm_server.health()["llm"]["state"]) == ((0, 0, 0), "ok")
    assert "was left out. The most open promises of a scope is 2." in caplog.text


@pytest.mark.slow
@pytest.mark.parametrize("error", [invalid("text", "is bad."), OverflowError()])
def test_trouble_with_storing_in_one_scope_pauses_no_other(llm_server, endpoint, monkeypatch, error):
    endpoint.answer, operator, store = notes_each, llm_server.operator, findings.store

    async def store_unless_cursed(tx, messages, *others):
        if messages[0].text == "Cursed":
            raise error
        return await store(tx, messages, *others)

    monkeypatch.setattr(findings, "store", store_unless_cursed)
    for number in range(6):
        operator.scoped("ann").say("Cursed", conversation=f"chat {number}")
    finish(llm_server, minutes=1)
    assert (len(endpoint.requests), progress(operator)["pausedUntil"]) == (6, None)
    assert progress(operator)["lastError"] and llm_server.health()["llm"]["state"] != "down"
    operator.scoped("bob").say(*TWENTY)
    finish(llm_server)
    assert operator.scoped("bob").count() == 1


def test_a_scope_erased_during_the_call_stays_erased(llm_server, endpoint):
    operator = llm_server.operator
    endpoint.answer = lambda request: endpoint.slowly(notes_each(request))(request)
    operator.scoped("ann").say(*TWENTY)
    eventually(lambda: endpoint.requests)
    operator.erase_scope("ann")
    endpoint.released.set()
    finish(llm_server, hours=1)
    assert operator("{ agent { scopes { totalCount } } }")["scopes"]["totalCount"] == 0
    assert (operator("{ notes(allScopes: true) { totalCount } }")["totalCount"], len(endpoint.requests)) == (0, 1)


@pytest.mark.slow
def test_a_kill_in_mid_extraction_loses_and_doubles_nothing(spawn, endpoint):
    endpoint.answer = endpoint.slowly(says(reply()))
    server = spawn(llm_url=endpoint.url, llm_model="tutor", tick_seconds=0.2)
    first, *_ = server.operator.say(*TWENTY)
    eventually(lambda: endpoint.requests)
    server.kill()
    endpoint.answer = says(reply(note("It rained.", first, kind="outcome")))
    server.start()
    eventually(lambda: backlog(server.operator) == (0, 0, 0))
    assert (server.operator.count(), asked(endpoint)) == (1, TWENTY * 2)


@pytest.mark.slow
@pytest.mark.parametrize("kept", [2_050, 4_096])
def test_a_prompt_that_the_endpoint_cut_in_silence_is_read_again_in_parts(llm_server, endpoint, kept):
    """Ollama keeps half of a context of 4,096 tokens that overflows. Older versions kept all of it."""
    accepted = []

    def ollama(request):
        response, tokens = says(reply()), len(request.prompt) * 2 // 5
        response.body["usage"]["prompt_tokens"] = tokens if tokens < 4_096 else kept
        accepted.extend(new_messages(request.prompt) if tokens < 4_096 else [])
        return response

    endpoint.answer = ollama
    said = llm_server.operator.say(*(f"{n} {'It is a fine day, so we go out. ' * 18}" for n in range(20)))
    finish(llm_server)
    assert [one["id"] for one in accepted] == [one["id"] for one in said]
    assert backlog(llm_server.operator) == (0, 0, 0) and progress(llm_server.operator)["promptTokens"] > kept + 4_096
