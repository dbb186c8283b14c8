"""Sources, and how far each conversation has been extracted, travel with an export."""

import pytest

from tests.support.extraction import ABANDON, answer, backlog, batch_texts, claim, extract, note

SOURCES = '{ notes(scope: "ann") { nodes { extracted sources { id text } } } }'


@pytest.mark.parametrize("scope", [(), ("--scope", "ann")])
def test_sources_and_progress_survive_an_export(server, operator, clock, tmp_path, scope):
    ann = operator.scoped("ann")
    ann.say("Set aside")
    for _ in range(3):
        clock.advance(minutes=4)
        operator(ABANDON, claim=claim(operator)["id"])
    said, _ = ann.say("I moved to Berlin", "")
    extract(server, note("Ann lives in Berlin.", said))
    ann.say("Unread")
    copy, file = operator.new_agent("copy"), str(tmp_path / "export.jsonl")
    operator.command("export", "--output", file, *scope)
    for _ in range(2):
        copy.command("import", file)

    [imported] = copy(SOURCES)["nodes"]
    [source] = imported["sources"]
    assert (imported["extracted"], source["text"], backlog(copy)) == (True, "I moved to Berlin", (0, 2, 0))
    for text in ("Set aside", "Unread"):
        taken = claim(copy)
        assert batch_texts(taken) == [text]
        answer(copy, taken)
    operator("mutation($id: ID!) { messageErase(id: $id) }", id=source["id"])
    assert (copy(SOURCES)["nodes"], ann.count()) == ([], 1)
