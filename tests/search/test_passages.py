"""A hit knows which passage of its text matched."""

import pytest

from models.notes.filters import NoteFilter
from models.revisions import Source
from models.scopes import View
from models.tables.agents import Agent

FILLER = " ".join(f"The committee reviewed item {n} of the budget and moved on." for n in range(40))
ANSWER = "My daughter plays the cello in a youth orchestra."
LONG = f"{FILLER} {ANSWER} {FILLER}"


def passages(server, query):
    """The passage of the best hit in each table."""

    async def find():
        view = View.unscoped((await server.services.store.rows(Agent, "SELECT * FROM agent"))[0])
        found = await server.services.engine.search(view, query, NoteFilter(), 1, sources=list(Source))
        return [await hit.passage() for hits in (found.hits, found.messages, found.experience) for hit in hits]

    return server.call(find())


@pytest.mark.parametrize(
    "query",
    [
        "cello",
        "orchestar",
        pytest.param("Which musical instrument does the child practise?", marks=pytest.mark.with_model),
    ],
)
def test_the_passage_is_whole_sentences_around_the_match_in_every_table(server, agent, query):
    agent.save(LONG)
    agent.say({"text": LONG, "speaker": "Noor Haddad"})
    agent.record("Asked about the family", "MOVE", status="CONFIRMED", result=LONG)
    server.settle()
    texts = [LONG, LONG, f"Asked about the family\n{LONG}"]
    for text, (start, end, score) in zip(texts, passages(server, query), strict=True):
        assert ANSWER in text[start:end] and end - start < 800 and score > 0
        assert text[start - 2 : start] == ". " and text[end - 1] == "."


def test_a_short_text_is_one_passage_and_scores_compare_between_tables(server, agent):
    agent.save("Ünïcode walrus 🦭 tusks")
    agent.say({"text": "A walrus", "speaker": "Ann"})
    note, message = passages(server, "walrus tusks")
    assert (note[:2], message[:2]) == ((0, 22), (0, 8)) and note.score > message.score
