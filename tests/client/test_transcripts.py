"""A conversation ends up as its host has it. The files in `reported/` are model-written, and describe themselves."""

import json
import random
from pathlib import Path

import pytest

from elysium_client import Client
from tests.support import extraction
from tests.support.api import refused


@pytest.fixture
def memory(relay, agent):
    with Client(relay.url, agent.key) as client:
        yield client


def reported(name):
    return json.loads((Path(__file__).parent / f"reported/{name}.json").read_text())


def chat(*texts):
    return [{"role": ("user", "assistant")[n % 2], "content": text} for n, text in enumerate(texts)]


def live(memory, name="chat"):
    return [one.text for one in memory.messages(name) if not one.withdrawn and one.role != "SYSTEM"]


def withdrawn(memory):
    return [one.text for one in memory.messages("chat") if one.withdrawn]


class Host:
    """`said` is all that was said, less what was replaced. The host has only `kept` of it, after any `summary`."""

    def __init__(self, seed):
        self.random, self.has_ids = random.Random(seed), seed % 2
        self.said, self.kept, self.summary, self.count = [], [], [], 0

    def message(self, role, text=None):
        self.count += 1
        own_id = {"id": f"m{self.count}"} if self.has_ids else {}
        return {"role": role, "content": text or f"{role} {self.count}", **own_id}

    def add(self, *messages):
        self.said += messages
        self.kept += messages

    def answer(self):
        if self.random.random() < 0.2:
            call = {"id": f"call{self.count}", "function": {"name": "cart", "arguments": "{}"}}
            self.add(self.message("assistant") | {"content": "", "tool_calls": [call]})
            self.add(self.message("tool", "ok") | {"tool_call_id": call["id"]})
        self.add(self.message("assistant"))

    def questions(self):
        return [at for at, one in enumerate(self.kept) if one["role"] == "user"]

    def cut(self, at):
        del self.said[at - len(self.kept) :], self.kept[at:]

    def append(self):
        self.add(self.message("user", self.random.choice([None, "Add one coffee"])))
        self.answer()

    def regenerate(self):
        self.cut(self.questions()[-1] + 1)
        self.answer()

    def edit(self):
        self.cut(self.random.choice(self.questions()[2:]))
        self.add(self.message("user"))
        self.answer()

    def correct(self):
        """An edit that keeps what follows, and the message's id."""
        self.kept[self.random.choice(self.questions()[2:])]["content"] = self.message("user")["content"]

    def trim(self):
        del self.kept[self.random.choice([0, self.questions()[1]]) : self.questions()[-2]]
        self.append()

    def summarise(self):
        del self.kept[: self.questions()[-2]]
        self.summary = [self.message(self.random.choice(["user", "system"]), f"So far {self.count}")]
        self.append()

    def step(self):
        steps = [self.append] * 3 + [self.regenerate, lambda: None] * bool(self.said)
        steps += [self.edit, self.correct, self.trim, self.summarise] * (len(self.questions()) > 3)
        self.random.choice(steps)()
        return [{"role": "system", "content": f"It is {self.count}"}, *self.summary, *self.kept]


@pytest.mark.slow
@pytest.mark.parametrize("seed", [0, 1, *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(2, 8))])
def test_the_live_messages_are_all_that_was_said_less_what_was_replaced(memory, seed):
    host = Host(seed)
    for _ in range(12 if seed < 2 else 50):
        memory.add_messages(sent := host.step(), "chat")
        assert live(memory) == [one["content"] for one in host.said], sent


@pytest.mark.slow
def test_an_edited_turn_gives_way_with_its_notes_and_survives_an_export(memory, server, operator, tmp_path):
    case = reported("edited-turn")
    may = memory.remember("The cabin is booked for May").note
    said = memory.add_messages(case["first"], "chat")
    [june] = extraction.extract(
        server, extraction.note("The cabin is for June", {"id": said[2].id}, supersedes=[may.id])
    )
    assert memory.note(may.id).status == "ARCHIVED" and "June" in memory.briefing(case["query"]).text

    memory.add_messages(case["second"], "chat")
    assert (memory.note(june["id"]).archive_reason, memory.note(may.id).status) == ("WITHDRAWN", "OPEN")
    memory.add_messages([*case["second"], *chat("Add a sauna in August", "Done")], "chat")
    memory.add_messages([*case["second"], *chat("Add a boat", "Done")], "chat")
    assert extraction.backlog(operator) == (4, 0, 0)
    server.clock.advance(minutes=1)
    prompt = extraction.claim(operator)["prompt"]
    assert "boat" in prompt and "June" not in prompt and "August" not in prompt
    assert operator.command("conversations", "show", "chat").count(", withdrawn") == 3

    operator.new_agent("copy")
    operator.command("export", "--output", str(tmp_path / "all.jsonl"))
    operator.command("import", str(tmp_path / "all.jsonl"), "--agent", "copy")
    with Client(server.url, operator.key, agent="copy") as copy:
        for client in (memory, copy):
            briefing = client.briefing(case["query"]).text
            assert case["current"] in briefing and case["withdrawn"] not in briefing
            assert not any("June" in hit.message.text for hit in client.search("14 June").messages)
            assert client.add_messages([*case["second"], *chat("Add a boat", "Done")], "chat") == []
            assert live(client) == [*(one["content"] for one in case["second"]), "Add a boat", "Done"]


@pytest.mark.with_model
def test_a_regenerated_reply_gives_way(memory):
    case = reported("regenerated-reply")
    for reply in case["replies"]:
        memory.add_messages(chat(case["question"], reply), "chat")
    memory.add_messages([*chat(case["question"], reply), *case["next"]], "chat")
    assert (live(memory)[:2], withdrawn(memory)) == ([case["question"], reply], case["replies"][:1])
    briefing = memory.briefing(case["query"]).text
    assert case["current"] in briefing and case["withdrawn"] not in briefing


def test_a_first_turn_that_was_said_again_is_restored_once_the_host_sends_turns_alone(memory, clock):
    turns = [*[("Add one coffee", "Added")] * 2, ("Add one coffee", "That is three"), *[("Pay", "Paid")] * 2]
    memory.add_messages(chat(*turns[0]), "chat")  # It is retried at once.
    for turn in turns:
        memory.add_messages(chat(*turn), "chat")
        clock.advance(minutes=1)
    assert live(memory) == [text for turn in turns for text in turn]


def test_an_edit_of_the_first_message_shows_only_by_what_follows_it(memory):
    memory.add_messages(chat("June", "Booked", "A sauna", "Added"), "chat")
    memory.add_messages(chat("July", "Booked", "A sauna", "Added"), "chat")
    assert (live(memory), withdrawn(memory)) == (["July", "Booked", "A sauna", "Added"], ["June"])
    # A host that trims its history down to the newest turn, and then grows it again, sends just what an edit would.
    memory.add_messages(chat("A boat", "Done"), "chat")
    memory.add_messages(chat("A boat", "Done", "Oars", "Two"), "chat")
    assert live(memory) == ["July", "Booked", "A sauna", "Added", "A boat", "Done", "Oars", "Two"]


def test_an_id_that_comes_with_new_text_gives_way(memory):
    case = reported("same-id-new-text")
    memory.add_messages(case["first"], "chat")
    assert [one.external_id for one in memory.add_messages(case["second"], "chat")] == ["m1", "m2"]
    assert withdrawn(memory) == [one["content"] for one in case["first"]]
    memory.add_messages(chat("Thanks", "Welcome"), "chat")
    memory.add_messages([case["first"][0] | {"content": "It is 411."}], "chat", append=True)
    assert live(memory) == ["It is 411.", case["second"][1]["content"], "Thanks", "Welcome"]


def test_a_host_that_makes_new_ids_for_each_transcript_is_stored_once(memory):
    talk = chat("A", "B", "C", "D", "E", "F")
    for end in (2, 4, 6):
        memory.add_messages([one | {"id": f"{end}-{at}"} for at, one in enumerate(talk[:end])], "chat")
    assert live(memory) == list("ABCDEF")


@pytest.mark.parametrize("host", reported("trimmed-history")["hosts"], ids=str)
def test_a_trimmed_history_is_stored_once(memory, host):
    case, talk = reported("trimmed-history"), []
    for n in range(case["turns"]):
        talk += chat(case["question"].format(n=n), case["answer"].format(n=n))
        head = talk[: host["head"]] if "head" in host else chat(host["summary"]) * (len(talk) > host["tail"])
        memory.add_messages([*head, *talk[host.get("head", 0) :][-host["tail"] :]], "chat")
    talk[-1]["content"] = "Another answer"
    memory.add_messages(talk[-4:], "chat")
    assert live(memory) == [one["content"] for one in talk] and len(withdrawn(memory)) == 1
    assert [one.text for one in memory.messages("chat") if one.role == "SYSTEM"] == [host.get("summary")] * (
        "summary" in host
    )


@pytest.mark.slow
@pytest.mark.parametrize("has_ids", [False, True])
def test_a_long_transcript_sends_only_its_last_turn_and_can_be_edited_far_back(memory, relay, has_ids):
    talk = [one | ({"id": str(n)} if has_ids else {}) for n, one in enumerate(chat(*map(str, range(1_204))))]
    memory.add_messages(talk[:1_200], "chat")
    relay.requests.clear()
    memory.add_messages(talk[:1_202], "chat")
    assert [len(one["variables"]["messages"]) for one in relay.requests] == [3]
    talk[700]["content"] = "Corrected"
    assert [one.text for one in memory.add_messages(talk, "chat")] == ["Corrected", "1202", "1203"]
    talk[100:] = [talk[100] | {"content": "Edited"}, {"role": "assistant", "content": "Anew", "id": "new"}]
    memory.add_messages(talk[-20:], "chat")
    assert live(memory) == [one["content"] for one in talk]


def test_what_the_release_stored_is_not_stored_again(memory, agent):
    secret = "Use PGPASSWORD=hunter22 there"
    # These are the ids that its clients derived.
    agent.say({"role": "SYSTEM", "text": "Be brief", "externalId": "system:2d3d9a4dc994eea1"})
    agent.say(
        *({"text": text, "externalId": f"{n}:{'0' * 16}"} for n, text in enumerate(["Hi", "Hello", secret, "OK"]))
    )
    whole = [{"role": "system", "content": "Be brief"}, *chat("Hi", "Hello", secret, "OK", "Bye")]
    assert [one.text for one in memory.add_messages(whole, "chat")] == ["Bye"] and withdrawn(memory) == []


def test_a_turn_closes_in_one_request_which_also_withdraws_what_was_edited(memory, relay):
    case = reported("edited-turn")
    for talk in (case["first"][:2], case["first"], case["second"]):
        relay.requests.clear()
        with memory.turn(talk[-2]["content"], "chat") as turn:
            turn.add([*talk[:-1], talk[-1] | {"created_at": "2025-03-05T18:30:00-08:00"}])
        assert len(relay.requests) == 2 and turn.thought.result == talk[-1]["content"]
    assert live(memory) == [one["content"] for one in talk]
    assert list(memory.messages("chat"))[-1].created_at.isoformat() == "2025-03-05T18:30:00-08:00"
    found = memory.search("cabin booked for 14 June")
    assert "June" not in memory.briefing(case["query"]).text + repr(found) and "July" in repr(found)


def test_a_turn_passes_over_history_that_add_messages_can_still_store(memory):
    talk = chat("A", "B", "C", "D")
    with memory.turn("C", "chat") as turn:
        turn.add(talk)
    assert live(memory) == ["C", "D"]
    memory.add_messages(talk, "chat")
    assert live(memory) == list("ABCD")


SAVE = """mutation($messages: [MessageInput!]!, $digests: String, $indexes: [Int!], $from: Int) {
    transcriptSave(conversation: "chat", messages: $messages, digests: $digests, indexes: $indexes, newFrom: $from) {
        withdrawn missing messages { text } } }"""


def test_the_mutation_takes_a_plain_list_and_refuses_a_wrong_one(agent, memory):
    def inputs(*texts):
        return [{"role": one["role"].upper(), "text": one["content"]} for one in chat(*texts)]

    memory.add_messages(chat("A", "B", "C", "D"), "chat")
    assert agent(SAVE, messages=inputs("A", "B", "C", "E")) == {
        "withdrawn": 1,
        "missing": [],
        "messages": [{"text": "E"}],
    }
    assert agent(SAVE, messages=[], digests="u" + "0" * 17)["missing"] == [0]
    for field, wrong in [
        ("digests", {"digests": "u123"}),
        ("digests", {"digests": "u" + "0" * 17 + " "}),
        ("indexes", {"indexes": [1]}),
        ("indexes", {"indexes": []}),
        ("newFrom", {"from": 2}),
        ("messages", {"messages": [one | {"externalId": "a"} for one in inputs("A", "B")]}),
    ]:
        with refused("INVALID", field):
            agent(SAVE, **{"messages": inputs("A")} | wrong)
    assert live(memory) == list("ABCE")


@pytest.mark.parametrize("role", ["user", "system"])
def test_a_briefing_is_not_stored_again(memory, operator, role):
    case, talk = reported("briefing-stored-again"), []
    note = memory.remember(case["note"]).note
    operator.set_limit("hay", "5")
    for question in case["questions"]:
        briefing = memory.briefing(question).text
        assert briefing.count(case["word"]) == 1
        parts = [{"type": "text", "text": briefing}, {"type": "text", "text": question}]
        asked = (
            [{"role": "user", "content": parts}]
            if role == "user"
            else [{"role": role, "content": briefing}, *chat(question)]
        )
        memory.add_messages([*talk, *asked, {"role": "assistant", "content": "Yes"}], "chat")
        talk += chat(question, "Yes")
    with memory.turn(f"{briefing}\nAnd pears?", "chat") as turn:
        turn.reply = "<think>Toggenburgs do.</think>Yes"
    operator.erase(note.id)
    assert (turn.thought.text, turn.thought.result) == ("And pears?", "Yes")
    messages = list(memory.messages("chat"))
    assert [one.text for one in messages] == [*(one["content"] for one in talk), "And pears?", "Yes"]
    assert case["word"] not in repr(messages[:-1]) + repr(memory.search(case["word"]))


@pytest.mark.slow
def test_a_result_of_recall_is_not_stored_in_any_form(memory, agent, operator):
    case = reported("recall-stores-itself")
    note, recall = memory.remember(case["note"], tags=["home"]).note, memory.tools()[1]
    forms = [str, lambda text: [{"type": "text", "text": text}], lambda text: repr([text]), json.loads]
    for form in (*forms, lambda _: agent.tool("recall", query=case["query"])):
        with memory.turn(case["question"], "chat") as turn:
            result = recall(case["query"])
            assert result.count(case["word"]) == 1
            call = {"id": "1", "function": {"name": "recall", "arguments": "{}"}}
            turn.add({"role": "assistant", "tool_calls": [call]})
            turn.add({"role": "tool", "tool_call_id": "1", "content": form(result)})
            turn.reply = "I have looked it up."
    memory.add_messages(chat(f'Given {result} where is "it"?'), "chat")
    operator.erase(note.id)
    assert case["word"] not in recall(case["query"]) + repr(list(memory.messages("chat")))
    assert live(memory)[-1].endswith('where is "it"?')


@pytest.mark.parametrize("case", reported("inline-reasoning")["chats"], ids=["tags", "Gemini"])
def test_reasoning_is_kept_only_in_the_payload(memory, case):
    memory.add_messages(case["chat"], "chat")
    _, reply = memory.messages("chat")
    assert case["guess"] not in reply.text and case["answer"] in reply.text and case["guess"] in str(reply.payload)


@pytest.mark.slow
def test_langchains_summary_is_not_the_users(memory):
    from langchain.agents import create_agent
    from langchain.agents.middleware import SummarizationMiddleware
    from langchain_core.language_models import FakeListChatModel

    case, messages = reported("framework-summary"), []
    summarising = SummarizationMiddleware(
        FakeListChatModel(responses=[case["recap"]]), trigger=("messages", 4), keep=("messages", 2)
    )
    agent = create_agent(FakeListChatModel(responses=["Beans"]), middleware=[summarising])
    for question in case["questions"]:
        messages = agent.invoke({"messages": [*messages, *chat(question)]})["messages"]
        memory.add_messages(messages, "chat")
    assert live(memory) == [text for question in case["questions"] for text in (question, "Beans")]
    assert [one.role for one in memory.messages("chat") if case["recap"] in one.text] == ["SYSTEM"]


@pytest.mark.parametrize("has_ids", [False, True])
@pytest.mark.parametrize(("erased", "start"), [("CD", 2), ("EF", 2), ("F", 4)])
def test_a_window_does_not_bring_back_what_was_erased_at_either_end(memory, operator, relay, has_ids, erased, start):
    talk = [one | ({"id": one["content"]} if has_ids else {}) for one in chat(*"ABCDEFGH")]
    with Client(relay.url, operator.key) as admin:
        for message in memory.add_messages(talk[:-2], "chat"):
            if message.text in erased:
                admin.erase_message(message.id)
    memory.add_messages(talk[start:], "chat")
    assert live(memory) == [one["content"] for one in talk if one["content"] not in erased]


def test_a_turn_that_follows_an_erased_one_is_stored_if_the_host_dropped_that_too(memory, operator, relay):
    with Client(relay.url, operator.key) as admin:
        for message in memory.add_messages(chat(*"ABCD"), "chat")[2:]:
            admin.erase_message(message.id)
    memory.add_messages(chat(*"ABEF"), "chat")
    assert live(memory) == list("ABEF")


@pytest.mark.parametrize("status", ["kept", "cancelled"])
def test_a_promise_is_open_again_if_the_message_that_settled_it_gives_way(memory, server, status):
    promise = memory.remember("Send the quote", "PROMISE").note
    *_, reply = memory.add_messages(chat("Hi", "Hello", "And the quote?", "That is dealt with."), "chat")
    extraction.extract(server, settled=[{"id": promise.id, "status": status, "sources": [reply.id]}])
    assert memory.note(promise.id).status != "OPEN"
    memory.add_messages(chat("Hi", "Hello", "And the quote?", "I am still at it."), "chat")
    assert memory.note(promise.id).status == "OPEN"


def test_a_briefing_is_left_out_of_a_tools_input(memory, agent):
    memory.remember("The goats are Toggenburgs")
    task = {"prompt": memory.briefing("goats").text + "\nOrder hay."}
    call = {"id": "1", "function": {"name": "delegate", "arguments": json.dumps(task)}}
    result = {"role": "tool", "tool_call_id": "1", "content": "Ordered"}
    memory.add_messages([{"role": "assistant", "tool_calls": [call]}, result], "chat")
    stored = repr(agent('{ messages(conversation: "chat") { nodes { payload toolCall { input } } } }'))
    assert "Toggenburgs" in task["prompt"] and "Toggenburgs" not in stored and stored.count("Order hay.") == 2
