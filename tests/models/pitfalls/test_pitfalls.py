import json
from datetime import timedelta

import pytest

from tests.scopes.calls import export, load
from tests.support.api import refused, texts

SECRET = "ghp_" + "aB3dE6gH9" * 4
UP = "docker compose up -d testdb"
FIX = f"{UP}; then the same call again"
MOVES = "query($scope: String) { agent { experience(scope: $scope, first: 100) { nodes { text result succeeded } } } }"
WEEK = "{ agent { weeks(last: 1) { settled failed repeatedFailures } } }"


def no_database(port=5433, file="orders"):
    return "npm test", f"Exit code 1\nFAIL src/{file}.test.ts\nError: connect ECONNREFUSED 127.0.0.1:{port}"


def edit(path):
    made = {"tool": "Edit", "input": json.dumps({"file_path": path}), "failed": False}
    return {"role": "TOOL", "text": "", "toolCall": made}


def moves(client):
    return client(MOVES)["experience"]["nodes"]


def test_a_call_is_stored_masked_and_found_by_its_input(agent):
    agent.call((f"kubectl rollout restart --token {SECRET}", f"error: token {SECRET} was refused"))
    query = '{ search(query: "kubectl") { messages { message { line toolCall { tool input failed } } } } }'
    [hit] = agent(query)["messages"]
    masked = "kubectl rollout restart --token [masked]"
    assert hit["message"]["toolCall"] == {"tool": "Bash", "input": masked, "failed": True}
    assert masked in hit["message"]["line"] and agent.find_in("experience", "kubectl") == [f"Bash: {masked}"]
    assert SECRET not in json.dumps([export(agent), agent.pitfalls()])
    assert agent.pitfalls("Bash", "kubectl rollout undo", f"error: token {SECRET} was refused")
    for tool, key in (("Bash", "command"), ("save", "path")):
        agent.call((json.dumps({key: "a\0\ud800"}), "Error"), json.dumps({key: "a\0\ud800 b\0"}), tool=tool)
    with refused("INVALID", "toolCall"):
        agent.call("ls", role="USER")
    with refused("INVALID", "tool"):
        agent.call("ls", tool="a\nb")
    with refused("INVALID", "tool"):
        agent.pitfalls(input="ls")


def test_the_fix_is_what_changed_something_since_the_last_failure(agent):
    agent.call(no_database(), "npm install", no_database(), "cat compose.yml", "git status")
    assert [one["fix"] for one in agent.pitfalls()] == [None]
    agent.call("npm test", conversation="another")
    agent.call(no_database(), UP, edit("src/db.ts"), "npm test 2>&1 | tail")
    agent.call(no_database(6543, "users"), "npm ci", UP, "npm test", conversation="later")
    [pitfall] = agent.pitfalls()
    assert (pitfall["action"], pitfall["failures"], pitfall["fix"]) == ("npm test", 4, FIX)
    assert pitfall["text"] == (
        '- [pitfall, FAILED 4 times, last 2026-03-02] "Bash: npm test" Error: '
        f'"FAIL src/users.test.ts\\nError: connect ECONNREFUSED 127.0.0.1:6543" What worked: "{FIX}"'
    )
    assert agent.pitfalls("Bash", "npm run test -- src/a") == [pitfall] and not agent.pitfalls("Bash", "npm ci")
    assert agent.pitfalls("Bash", "npm run e2e", "psql: could not connect: Connection refused") == [pitfall]
    assert not agent.pitfalls("Bash", "npm test", "Error: Cannot find module 'pg'")
    assert all(UP in move["result"] and move["succeeded"] is False for move in moves(agent))
    assert agent(WEEK)["weeks"] == [{"settled": 4, "failed": 4, "repeatedFailures": 3}]


def test_reading_the_help_is_no_fix_and_the_steps_for_a_later_error_do_not_replace_one(agent):
    unset = "deploy api", "error: no region is set"
    agent.call(unset, "deploy api --help", "deploy api --region eu")
    assert agent.pitfalls("Bash", *unset)[0]["fix"] == "deploy api --region eu"
    agent.call(unset, ("deploy api --region us", "error: logged out"), "login", "deploy api --region us")
    assert agent.pitfalls("Bash", *unset)[0]["fix"] == "deploy api --region eu"


def test_a_fix_that_has_just_been_carried_out_is_not_told_again(agent, clock):
    agent.call(no_database(), UP, "npm test")
    agent.call("git pull", (UP, "Error: no daemon"), conversation="second")
    assert FIX in texts(agent.pitfalls("Bash", "npm test"))[0]
    agent.call(UP, "docker compose down", conversation="second")
    assert agent.pitfalls("Bash", "npm test")
    agent.call(UP, "docker ps", conversation="second")
    assert not agent.pitfalls("Bash", "npm test") and agent.pitfalls("Bash", *no_database())
    clock.now += timedelta(hours=2)
    assert agent.pitfalls("Bash", "npm test")


def test_a_step_on_the_line_of_the_success_keeps_its_pitfall_from_fading(agent):
    agent.call(no_database(), f"{UP} && npm test", "npm test")
    agent.call(UP, "npm test", conversation="took the advice")
    assert agent.pitfalls("Bash", "npm test")
    agent.call("npm test", conversation="needed none")
    assert not agent.pitfalls("Bash", "npm test")


def test_a_search_that_finds_nothing_and_a_silent_failure_get_no_advice_of_another(operator):
    operator.save("Give grep the option -F for plain text", "LESSON")
    operator.call(("npm run lint", "Exit code 1"), "npm ci", "npm run lint")
    for command in ("grep heron a.md", "git grep heron", "ls | xargs grep heron", "npm run build"):
        assert not operator.pitfalls("Bash", command, "Exit code 1")
    operator.call(("git grep heron", "Exit code 1"), ("ls | xargs grep heron", "Exit code 123"))
    assert [one["action"] for one in operator.pitfalls()] == ["npm lint"]


def test_erasing_a_step_that_only_needed_time_takes_it_out_of_every_move(operator):
    _, step, *_ = operator.call(no_database(), "start-heron", no_database(), "npm test")
    assert "heron" in operator.pitfalls()[0]["fix"]
    operator("mutation($id: ID!) { messageErase(id: $id) }", id=step["id"])
    assert "heron" not in json.dumps(export(operator))


def test_a_fix_is_offered_for_a_similar_error_unless_it_names_the_difference(agent):
    agent.call(("make", "Error: relation 'rates' does not exist"), "make migrate", "make")
    agent.call(("make", "Error: Cannot find module 'pg'"), "npm install pg", "make")
    [similar] = agent.pitfalls("Bash", "make", "Error: relation 'fees' does not exist")
    assert "migrate" in similar["fix"] and not agent.pitfalls("Bash", "make", "Error: Cannot find module 'zod'")


def test_a_changed_input_is_a_fix_and_a_call_that_has_it_is_not_warned(agent):
    def book(user, **more):
        return json.dumps({"user": user, "seat": "aisle", **more})

    agent.call((book("ann_lee"), "Error: ann_lee has 0 miles"), book("ann_lee", pay="card"), tool="book")
    agent.call((book("bo_ek"), "Error: bo_ek has 12 miles"), tool="book", conversation="second")
    [pitfall] = agent.pitfalls("book", book("cy"))
    assert (pitfall["failures"], pitfall["fix"]) == (2, 'the call with {"pay": "card"}')
    assert not agent.pitfalls("book", book("cy", pay="card"))
    # Once the tool seldom fails, only an input that has failed is worth a warning.
    agent.call(*(book(f"user{n}", pay="card") for n in range(30)), tool="book", conversation="third")
    assert not agent.pitfalls("book", book("cy")) and agent.pitfalls("book", book("bo_ek"))


def test_ordinary_work_gives_no_warning_and_what_did_not_fail_no_move(agent):
    red = "npm test", "FAIL cart.test.ts\nAssertionError: expected 0 to be 42"
    for session in "ab":
        agent.call(red, edit("src/cart.ts"), "npm run build", "npm test", conversation=session)
        agent.call(("cat a.md", "cat: a.md: No such file or directory"), "cat b.md", conversation=session)
    assert not agent.pitfalls("Bash", "npm test") and not agent.pitfalls("Bash", "cat a.md")
    assert not agent.pitfalls("Bash", "npm test", "FAIL tax.test.ts\nAssertionError: expected 1 to be 7")
    before = moves(agent)
    agent.call(("npm ls | grep left-pad", "Exit code 1"), ("rm -r x", "[Request interrupted by user for tool use]"))
    assert moves(agent) == before
    # The pipe hides the exit code, so this is no success.
    hidden = {"tool": "Bash", "input": "npm test | tail", "failed": False}
    agent.call(no_database(), "npm ci", {"role": "TOOL", "text": no_database()[1], "toolCall": hidden})
    assert [one["fix"] for one in agent.pitfalls("Bash", "npm test")] == [None]


def test_a_pitfall_fades_with_time_and_when_its_input_works_without_the_fix(agent, clock):
    agent.call(no_database(), UP, "npm test", "npm test")
    agent.call(UP, "npm test", conversation="took the advice")
    assert agent.pitfalls("Bash", "npm test")
    agent.call("npm test", conversation="needed none")
    assert not agent.pitfalls("Bash", "npm test") and not agent.pitfalls()
    assert agent.pitfalls("Bash", *no_database())[0]["fix"] == FIX
    agent.call(no_database(), conversation="back again")
    assert agent.pitfalls("Bash", "npm test")
    clock.now += timedelta(days=62)
    assert not agent.pitfalls("Bash", "npm test") and agent.pitfalls("Bash", *no_database())


def test_a_briefing_tells_of_a_pitfall_that_matches_and_always_of_one_that_recurs(agent):
    def briefing(situation):
        return agent("query($it: String) { briefing(situation: $it) { standing situational } }", it=situation)

    agent.call(no_database(), UP, "npm test")
    assert UP in briefing("npm test")["situational"] and UP not in str(briefing("Draw a heron"))
    agent.call(no_database(6543), conversation="second")
    assert UP in (standing := briefing("Draw a heron")["standing"])
    agent.call(no_database(7654, "users"), conversation="third")
    assert briefing("npm test")["standing"] == standing


def test_retention_leaves_a_pitfall_and_erasing_the_scope_does_not(operator, server, clock):
    (repo := operator.scoped("repo")).call(no_database(), UP, "npm test")
    operator.configure(retentionDays=7)
    clock.now += timedelta(days=9)
    server.tick()
    assert not repo.messages() and not moves(repo) and repo.pitfalls("Bash", "npm test")[0]["fix"] == FIX
    operator.erase_scope("repo")
    assert not export(operator)


def test_it_stays_in_its_scope_until_an_operator_shares_a_lesson(operator):
    for user in ("ann", "bo", "cy"):
        operator.scoped(user).call((f'{{"who": "{user}"}}', "Error: gift cards cannot pay for changes"), tool="rebook")
    newcomer = operator.new_key("AGENT", "default", "dee")
    assert not newcomer.pitfalls() and not newcomer.pitfalls("rebook", "{}") and not operator.pitfalls()
    assert not newcomer.pitfalls("rebook", "{}", "Error: gift cards cannot pay for changes", all_scopes=True)
    [common] = operator.pitfalls(all_scopes=True)
    assert (common["scopes"], common["failures"]) == (3, 3)
    operator.save("Never rebook twice in a day", "LESSON", shared=False)
    operator.save("Be brief", "LESSON")
    lesson = operator.save("With rebook, pay by credit card: gift cards cannot pay for changes", "LESSON")
    [advice] = newcomer.pitfalls("rebook", "{}")
    assert (advice["lesson"]["id"], advice["fix"], advice["failures"]) == (lesson["id"], lesson["text"], 0)
    assert lesson["text"] in advice["text"] and not newcomer.pitfalls("refund", "{}")
    assert newcomer.pitfalls("upgrade", "{}", "Error: gift cards cannot pay for changes")[0]["fix"] == lesson["text"]
    assert [one["failures"] for one in operator.scoped("ann").pitfalls("rebook", "{}")] == [1, 0]
    operator.erase_scope("ann")
    assert operator.pitfalls(all_scopes=True)[0]["scopes"] == 2


def test_erasing_calls_takes_their_words_out_of_pitfalls_fixes_and_moves(operator):
    operator.call(no_database(file="early"), UP, "npm test", conversation="first")
    _, step, _ = operator.call(no_database(file="late"), "start-heron", "npm test", conversation="second")
    assert "heron" in operator.pitfalls()[0]["fix"] and operator.find_in("experience", "heron")
    operator("mutation($id: ID!) { messageErase(id: $id) }", id=step["id"])
    assert "heron" not in json.dumps(export(operator)) and not operator.find_in("experience", "heron")
    assert operator.pitfalls()[0]["fix"] == FIX
    operator('mutation { conversationErase(conversation: "second") }')
    [pitfall] = operator.pitfalls()
    assert pitfall["failures"] == 1 and "early" in pitfall["error"] and "late" not in json.dumps(moves(operator))
    operator('mutation { conversationErase(conversation: "first") }')
    assert not export(operator)
    operator.call(no_database())
    operator("mutation($id: ID!) { pitfallErase(id: $id) }", id=operator.pitfalls()[0]["id"])
    assert [record["type"] for record in export(operator)] == ["message"] and operator(WEEK)["weeks"][0]["failed"] == 0


def test_an_import_gives_the_same_pitfalls_and_moves_with_or_without_the_messages(operator):
    operator.scoped("repo").call(no_database(), no_database(), UP, "npm test")
    records, [pitfall] = export(operator.scoped("repo")), operator.scoped("repo").pitfalls()
    for name, kept in (("whole", records), ("retained", [one for one in records if one["type"] == "pitfall"])):
        other = operator.new_agent(name).scoped("repo")
        for _ in range(2):
            load(other, kept)
        assert other.pitfalls() == [pitfall | {"id": other.pitfalls()[0]["id"]}]
        assert moves(other) == (moves(operator.scoped("repo")) if name == "whole" else [])


@pytest.mark.slow
def test_endless_failures_are_counted_and_a_reflection_sees_their_pitfall_once(operator):
    huge = "npm test", "ok\n" * 15_000 + no_database()[1] + "\nat x" * 9_000
    operator.call(*(no_database(port) for port in range(300)), huge, UP, "npm test")
    assert len(moves(operator)) == 20 and max(map(len, texts(operator.pitfalls()))) < 700
    assert operator(WEEK)["weeks"] == [{"settled": 301, "failed": 301, "repeatedFailures": 300}]
    operator.request()
    prompt = operator("mutation { reflectionClaim { prompt } }")["prompt"]
    [line] = [line for line in prompt.split("\n") if "npm test" in line]
    assert all(part in line for part in ("- [id ", "FAILED 301 times", "ECONNREFUSED", UP))
