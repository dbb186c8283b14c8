"""A hit shows the passage of its text that matched."""

import pytest

FILLER = " ".join(f"The committee reviewed item {n} of the budget and moved on." for n in range(40))
ANSWER = "My daughter plays the cello in a youth orchestra."
LONG = f"{FILLER} {ANSWER} {FILLER}"
HITS = """query($query: String!, $width: Int) { search(query: $query, first: 1) {
    hits { passage line(width: $width) } messages { passage line(width: $width) }
    experience { passage line(width: $width) } } }"""


def hits(api, query, width=700):
    return [hit for found in api(HITS, query=query, width=width).values() for hit in found]


@pytest.mark.slow
@pytest.mark.parametrize(
    "query",
    [
        "cello",
        "orchestar",
        "playing",
        pytest.param("Which musical instrument does the child practise?", marks=pytest.mark.with_model),
    ],
)
def test_the_passage_is_whole_sentences_around_the_match_in_every_table(server, agent, query):
    agent.save(LONG)
    agent.say({"text": LONG, "speaker": "Noor Haddad"})
    agent.record("Asked about the family", "MOVE", status="CONFIRMED", result=LONG)
    server.settle()
    found = hits(agent, query)
    assert len(found) == 3
    for hit in found:
        assert ANSWER in hit["passage"] and len(hit["passage"]) <= 640 and f". {hit['passage']} " in LONG
        assert hit["passage"].endswith(".") and ANSWER in hit["line"] and hit["line"].count("…") == 2


def test_a_passage_is_found_without_spaces_or_sentences_and_at_any_width(agent):
    agent.say("今天天气很好。" * 100 + "我的护照在抽屉里。" + "明天也许下雨。" * 100)
    agent.save("x" * 900 + " walrus " + "y " * 900)
    assert "护照在抽屉里" in hits(agent, "护照")[0]["passage"] and "walrus" in hits(agent, "walrus")[0]["passage"]
    assert all(len(hits(agent, "walrus", width)[0]["line"].split('"')[1]) <= width for width in (1, 2, 3, 50))


def test_a_quotation_in_mid_sentence_ends_no_sentence(agent):
    agent.say(f"{FILLER} They showed “Run, rabbit!” which mocked the censors. {FILLER}")
    assert "They showed “Run, rabbit!” which" in hits(agent, "mocked censors")[0]["passage"]


def test_a_short_text_is_its_own_passage(agent):
    agent.say({"text": "A walrus 🦭", "speaker": "Ann"})
    assert hits(agent, "walrus")[0]["passage"] == "A walrus 🦭"
