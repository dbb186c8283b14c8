"""The hook learns from tool calls and thoughts, with no help from Claude."""

import shlex
from datetime import timedelta

import pytest

from tests.cli.hook.recorded import call, line
from tests.cli.hook.session import SCOPE, Session
from tests.support.api import texts
from tests.support.servers import ELYSIUM

UP = "docker compose up -d testdb"
THOUGHTS = """query($scope: String) { agent { experience(scope: $scope, kinds: [THOUGHT]) {
    nodes { text status result } } } }"""


def refusal(port):
    return f"Exit code 1\n FAIL  src/db.test.ts\nError: connect ECONNREFUSED 127.0.0.1:{port}"


def work(session, prompt, *entries, reply="Done."):
    """One turn. Returns what its prompt was told."""
    told = session.ask(prompt)
    session.write(line(prompt), *entries, line(reply, "assistant"))
    session("Stop", last_assistant_message=reply)
    return told


def failing_tests(port=5433):
    return call("npm test", refusal(port), failed=True), call("ls"), call(UP), call("npm test", "3 passed")


def thoughts(scoped):
    return [tuple(one.values()) for one in reversed(scoped(THOUGHTS)["experience"]["nodes"])]


def test_the_second_session_is_told_the_fix_and_the_third_starts_with_it(session, billing, scoped):
    def fail(session, **fields):
        return session("PostToolUseFailure", tool_input={"command": "npm test"}, error=refusal(6543), **fields)

    assert fail(session) is None
    assert work(session, "Is the checkout ready to ship?", *failing_tests()) is None
    for name, prompt in (("second", "Run the tests"), ("same words", "Is the checkout ready to ship?")):
        second = Session(session.command, billing, name)
        assert UP not in (second("SessionStart") or "") and second.ask(prompt).count(UP) == 1
    assert UP in fail(second) and fail(second, is_interrupt=True) is None
    work(second, "Try again", *failing_tests(6543))
    third = Session(session.command, billing, "third")
    assert f'"npm test" Error: "Error: connect ECONNREFUSED …" What worked: "{UP}' in third("SessionStart")

    standing = "query($scope: String) { briefing(scope: $scope) { standing } }"
    before = scoped(standing)
    work(third, "Once more", *failing_tests(7000))
    assert scoped(standing) == before
    listed = session.command("pitfalls", "--scope", SCOPE).stdout
    assert " 3 " in listed and UP in listed
    session.command("pitfalls", "erase", scoped.pitfalls()[0]["id"], "--yes")
    assert UP not in (Session(session.command, billing, "fourth")("SessionStart") or "")


def test_a_bare_prompt_adds_nothing(session, billing):
    earlier = {"continue": "Dropping the staging tables next.", "yes": "Force-pushed the branch."}
    for prompt, reply in (earlier | {"go ahead": "Deleted the old bucket."}).items():
        work(session, prompt, reply=reply)
    later = Session(session.command, billing, "second")
    assert [later.ask(prompt) for prompt in ("Continue.", "yes")] == [None, None]


def test_each_prompt_is_a_thought_and_a_reply_is_stored_once_though_the_transcript_lags(session, scoped, operator):
    for prompt in ("Rename the module", "No, the package"):
        session.ask(prompt)
        session.write(line(prompt))
    session.write(call("git mv a b"))
    for _ in range(2):
        session("Stop", last_assistant_message="Renamed.")
    said = ["Rename the module", "No, the package", "", "Renamed."]
    assert texts(scoped.messages(session.conversation)) == said
    session.write(line("Renamed.", "assistant"))
    work(session, "Now the tests", reply="Renamed.")
    stored = scoped.messages(session.conversation)
    assert texts(stored) == [*said, "Now the tests", "Renamed."]
    operator("mutation($id: ID!) { messageErase(id: $id) }", id=stored[-1]["id"])
    assert thoughts(scoped) == [(said[0], "CONFIRMED", None), (said[1], "CONFIRMED", "Renamed.")]


@pytest.mark.process
def test_prompts_make_a_reflection_due_and_carrying_it_out_starts_no_hook(session, billing, scoped, server, clock):
    for number in range(6):
        work(session, f"Run suite {number}", *failing_tests())
    clock.now += timedelta(hours=25)
    server.tick()
    _, *words, _ = shlex.split(Session(session.command, billing, "later")("SessionStart").split("`")[1])
    # This stands in for Claude Code, which runs its hooks and then answers.
    inner = shlex.quote(Session(None, billing, "inner").event("UserPromptSubmit", prompt="Reflect"))
    hook = f"echo {inner} | {ELYSIUM} hook --timeout=50 --url={server.url} --key={scoped.key}"
    reply = '{"lessons": [{"text": "Start testdb before npm test."}]}'
    session.command(*words, f"grep -q 'FAILED 6 times.*{UP}' && {hook} && echo {shlex.quote(reply)}")
    assert texts(scoped.lessons()) == ["Start testdb before npm test."] and len(thoughts(scoped)) == 6
