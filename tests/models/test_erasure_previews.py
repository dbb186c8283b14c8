"""A preview of an erasure names what that erasure then removes."""

import pytest

from tests.support import extraction
from tests.support.api import refused, texts

PREVIEW = """query($conversation: ID, $message: ID, $experience: ID) {
    erasurePreview(conversationOf: $conversation, message: $message, experience: $experience) {
        messageCount noteCount experienceCount resultCount notes { text } experience { text } restored { text } } }"""
ERASE = {
    "conversation": 'mutation { conversationErase(scope: "ann", conversation: "chat") }',
    "message": "mutation($message: ID!) { messageErase(id: $message) }",
    "experience": "mutation($experience: ID!) { experienceErase(id: $experience) }",
}
NOTES = "{ notes(allScopes: true) { nodes { text } } }"


@pytest.mark.parametrize("what", ERASE)
def test_it_names_what_then_goes_and_comes_back(server, operator, agent, what):
    ann = agent.scoped("ann")
    old = ann.save("Ann lives in Oslo.", "PERSON")
    said, _ = ann.say("I moved from Oslo to Porto.", "Noted.")
    extraction.extract(server, extraction.note("Ann lives in Porto.", said, supersedes=[int(old["id"])]))
    thought, other = ann.record(said["text"]), ann.record("Something else", result="Noted.")
    operator.request()
    agent.complete(agent.claim(), {"text": "Goes.", "evidence": [thought]}, {"text": "Stays.", "evidence": [other]})
    target = {what: thought if what == "experience" else said["id"]}

    before = set(texts(operator(NOTES)["nodes"]))
    preview = operator(PREVIEW, **target)
    bound = operator.new_key("AGENT", scope="ann", may_erase=True)(PREVIEW, **target)
    assert (texts(bound["notes"]), bound["noteCount"]) == (texts(preview["notes"])[1:], preview["noteCount"] - 1)
    operator(ERASE[what], **target)
    after = set(texts(operator(NOTES)["nodes"]))
    drawn, restored = ([], []) if what == "experience" else (["Ann lives in Porto."], [old["text"]])
    assert texts(preview["notes"]) == ["Goes.", *drawn] == sorted(before - after, reverse=True)
    assert texts(preview["restored"]) == restored == list(after - before)
    assert texts(preview["experience"]) == [said["text"]]
    assert (preview["messageCount"], preview["resultCount"]) == (2 - len(ann.messages()), what == "conversation")


def test_it_takes_one_thing_that_the_key_could_erase(operator, agent):
    [said] = agent.scoped("bob").say("Hello")
    for arguments in ({}, {"message": said["id"], "conversation": said["id"]}):
        with refused("INVALID"):
            operator(PREVIEW, **arguments)
    with refused("NOT_FOUND"):
        operator.new_key("AGENT", scope="ann", may_erase=True)(PREVIEW, message=said["id"])
