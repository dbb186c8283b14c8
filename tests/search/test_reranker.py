"""Thorough searches. The quick tests use a made-up cross-encoder, and the slow ones the default model."""

import json
import threading
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace
from itertools import product

import numpy as np
import onnx
import pytest
from onnx import numpy_helper

from elysium_client import Client
from search.config import SearchConfig
from search.ranking.rerank import rescore
from search.ranking.settings import DEFAULTS
from search.vectors import cross_encoder, loading
from search.vectors.cross_encoder import CrossEncoder, best_window
from search.vectors.files import ModelError
from tests.support.api import refused
from tests.support.waiting import eventually

REAL = SearchConfig().reranker_model
QUESTION = "Where is the spare key of the shed?"
ECHO, ANSWER = "The spare key of the shed is rusty", "The shed key hangs behind the door"
LIKED = {"behind": 20.0}
SEARCH = """query($query: String!, $first: Int!, $thorough: Boolean!) {
    search(query: $query, first: $first, thorough: $thorough) {
        degraded hits { relevance score note { text importance recency } } } }"""


def search(api, query=QUESTION, first=10, thorough=True):
    return api(SEARCH, query=query, first=first, thorough=thorough)


def texts(result):
    return [hit["note"]["text"] for hit in result["hits"]]


def write_model(folder, scores=1):
    """It sums its liking of the second text's words."""
    words = f"{QUESTION} {ECHO} {ANSWER} a b".lower().replace("?", "").split()
    filler = map("".join, product("qxzjkv", repeat=4))
    vocabulary = {word: id for id, word in enumerate(dict.fromkeys(["[UNK]", "[CLS]", "[SEP]", *words, *filler]))}
    vocabulary |= {f"##{letter}": len(vocabulary) + at for at, letter in enumerate("abcdefghijklmnopqrstuvwxyz")}
    tokenizer = {
        "version": "1.0",
        "added_tokens": [],
        "normalizer": {"type": "Lowercase"},
        "pre_tokenizer": {"type": "BertPreTokenizer"},
        "post_processor": {"type": "BertProcessing", "cls": ["[CLS]", 1], "sep": ["[SEP]", 2]},
        "model": {
            "type": "WordPiece",
            "vocab": vocabulary,
            "unk_token": "[UNK]",
            "continuing_subword_prefix": "##",
            "max_input_chars_per_word": 100,
        },
    }
    (folder / "tokenizer.json").write_text(json.dumps(tokenizer))
    model = onnx.parser.parse_model(f"""<ir_version: 8, opset_import: ["" : 17]>
        likes (int64[1, n] input_ids, int64[1, n] token_type_ids) => (float[1, {scores}] logits) {{
            liked = Gather(liking, input_ids)
            second = Cast<to = 1>(token_type_ids)
            sum = MatMul(second, liked)
            logits = Flatten(sum)
        }}""")
    liking = np.array([[LIKED.get(word, 0)] * scores for word in vocabulary], np.float32)
    model.graph.initializer.append(numpy_helper.from_array(liking, "liking"))
    onnx.save(model, folder / "model.onnx")
    return str(folder)


@pytest.fixture(scope="module")
def made_up(tmp_path_factory):
    return write_model(tmp_path_factory.mktemp("reranker"))


@pytest.fixture
def reranking(shared, clock, made_up):
    server = shared.reset(clock, reranker_model=made_up)
    server.operator.save_all([ECHO, ANSWER])
    eventually(lambda: server.health()["reranker"]["state"] == "ok")
    return server


def test_the_reranker_orders_the_matches_and_the_formula_holds(reranking):
    api = reranking.operator
    lesson = api.save("Keep a spare key of the shed", kind="LESSON")["text"]
    assert texts(search(api, thorough=False)) == [lesson, ECHO, ANSWER]
    result = search(api)
    assert texts(result) == [lesson, ANSWER, ECHO] and not result["degraded"]
    assert max(hit["relevance"] for hit in result["hits"]) == 1
    for hit in result["hits"]:
        product = hit["relevance"] * hit["note"]["importance"] * hit["note"]["recency"]
        assert hit["score"] == pytest.approx(product, rel=1e-9, abs=0) and hit["score"] > 0
    assert texts(search(api, first=2)) == [lesson, ANSWER]
    assert search(api, "Who won the match behind closed gates in Lisbon?") == {"degraded": False, "hits": []}


def test_mcp_and_the_command_line_are_thorough_by_default_and_the_client_on_request(reranking):
    def is_reranked(result):
        return str(result).index(ANSWER) < str(result).index(ECHO)

    api = reranking.operator
    assert is_reranked(api.tool("recall", query=QUESTION)) and is_reranked(api.command("search", QUESTION))
    assert not is_reranked(api.command("search", QUESTION, "--quick"))
    with Client(reranking.url, api.key) as memory:
        for method in (memory.search, memory.briefing, memory.think):
            assert is_reranked(method(QUESTION, thorough=True)) and not is_reranked(method(QUESTION))


def test_briefings_can_be_thorough(reranking):
    selection = "degraded memories { text }"
    for thorough, expected in (("false", [ECHO, ANSWER]), ("true", [ANSWER, ECHO])):
        arguments = f'situation: "{QUESTION}", thorough: {thorough}'
        briefing = reranking.operator(f"{{ briefing({arguments}) {{ {selection} }} }}")
        opened = reranking.operator(f"mutation {{ thoughtOpen({arguments}) {{ briefing {{ {selection} }} }} }}")
        assert briefing == opened["briefing"] == {"degraded": False, "memories": [{"text": text} for text in expected]}
    assert not reranking.operator("{ briefing(thorough: true) { degraded } }")["degraded"]


@pytest.mark.parametrize("query", ["spare shed key", "What happened today?"])
def test_keywords_and_bare_periods_are_not_reranked(reranking, query):
    assert search(reranking.operator, query) == search(reranking.operator, query, thorough=False)
    assert len(texts(search(reranking.operator, query))) == 2


def test_a_failure_while_reranking_gives_the_ordinary_answer(reranking, monkeypatch):
    with monkeypatch.context() as broken:
        broken.setattr(CrossEncoder, "logits", lambda *_: 1 / 0)
        result = search(reranking.operator)
    assert texts(result) == [ECHO, ANSWER] and result["degraded"]
    assert "ZeroDivisionError" in reranking.health()["reranker"]["detail"]
    assert texts(search(reranking.operator)) == [ANSWER, ECHO] and reranking.health()["reranker"]["state"] == "ok"


def test_one_key_s_thorough_searches_do_not_hold_up_another_s(reranking, monkeypatch):
    greedy, other = (reranking.operator.new_key("AGENT") for _ in range(2))
    logits, running, release = CrossEncoder.logits, [], threading.Event()

    def held(model, query, notes):
        if query != QUESTION:
            running.append(query)
            release.wait(30)
        return logits(model, query, notes)

    monkeypatch.setattr(CrossEncoder, "logits", held)
    with ThreadPoolExecutor(6) as threads:
        waiting = [threads.submit(search, greedy, QUESTION.lower()) for _ in range(6)]
        try:
            eventually(lambda: running)
            assert texts(search(other)) == [ANSWER, ECHO] and len(running) == 1
        finally:
            release.set()
    assert all(texts(each.result()) == [ANSWER, ECHO] for each in waiting)


def test_without_a_reranker_a_thorough_search_is_ordinary_and_costs_more(server, operator):
    operator.save_all([ECHO, ANSWER])
    assert search(operator) == search(operator, thorough=False) and not search(operator)["degraded"]
    assert server.health()["reranker"]["state"] == "off"
    searches = " ".join(f'a{n}: search(query: "key", thorough: $thorough) {{ degraded }}' for n in range(17))
    assert "errors" not in operator.post(f"query($thorough: Boolean! = false) {{ {searches} }}").json()
    with refused("LIMIT_EXCEEDED", saying="cost"):
        operator(f"query($thorough: Boolean! = true) {{ {searches} }}")


@pytest.mark.sqlite_only
def test_the_answer_is_degraded_until_the_reranker_has_loaded(start, made_up, monkeypatch):
    loads = [Future(), Future()]
    failing, working = loads
    monkeypatch.setattr(loading, "load", lambda *_: loads.pop(0))
    monkeypatch.setattr(loading, "START_SECONDS", 0)
    monkeypatch.setattr(loading, "RELOAD_SECONDS", 0)
    server = start(reranker_model=made_up)
    server.operator.save_all([ECHO, ANSWER])
    ordinary = search(server.operator, thorough=False)
    assert not ordinary["degraded"] and search(server.operator) == ordinary | {"degraded": True}
    assert server.health()["reranker"]["state"] == "loading" and not server.health()["settled"]

    failing.set_exception(ModelError("there is no such folder"))
    server.settle()
    assert "no such folder. Check ELYSIUM_RERANKER_MODEL" in server.health()["reranker"]["detail"]
    assert server.operator('{ briefing(situation: "key", thorough: true) { degraded } }')["degraded"]

    working.set_result(CrossEncoder(made_up))
    eventually(lambda: server.operator("{ health { reranker { state } } }")["reranker"]["state"] == "ok")
    assert not search(server.operator)["degraded"]


def test_the_default_is_off_with_the_embedding_model():
    assert SearchConfig().reranker == SearchConfig(embedding_model="none", reranker_model=REAL).reranker == REAL
    assert SearchConfig(embedding_model="None").reranker == "none"


def test_a_model_with_several_scores_is_refused(tmp_path):
    with pytest.raises(ModelError, match="not a cross-encoder"):
        CrossEncoder(write_model(tmp_path, scores=3))


def test_the_tokens_of_one_query_are_bounded_and_a_repeat_costs_none(made_up):
    long = [f"{'the door ' * 400} {n} the spare key hangs behind the shed {'the door ' * 400}" for n in range(12)]
    logits = CrossEncoder(made_up).logits("Where is the spare key? " * 1_000, [*long, long[0]])
    read = cross_encoder.TOTAL_TOKENS // (cross_encoder.QUERY_TOKENS + cross_encoder.TEXT_TOKENS + 3)
    assert np.array_equal(logits, [20] * read + [np.nan] * (12 - read) + [20], equal_nan=True)


@pytest.mark.parametrize(
    ("other", "expected"), [([], [0, 1, 2]), ([0], [0, 1, 2]), ([5], [4, 5, 6]), ([2, 8, 9], [7, 8, 9])]
)
def test_the_window_is_where_two_texts_have_most_in_common(other, expected):
    assert best_window(list(range(10)), other, 3) == expected


@pytest.mark.parametrize(
    ("relevances", "logits", "order"),
    [
        ([1, 1e-3, 1e-6], [0, 3, 9], [2, 1, 0]),
        # It does not matter how firmly a match is rejected.
        ([1, 1e-3], [-11, -4], [0, 1]),
        # Level matches keep their order.
        ([1, 0.99, 1e-3], [-9, 5, 4], [0, 1, 2]),
        ([1, 0.99, 1e-3], [-9, 0, 4], [2, 0, 1]),
        ([1, 0.99, 1e-3], [5, -9, 4], [0, 2, 1]),
        # A match that was not read gains on nothing, and loses only as much as one above it.
        ([1, 1e-3, 1e-6], [np.nan, 1, 9], [0, 2, 1]),
        ([1, 1e-3, 1e-6, 1e-9], [0, np.nan, 9], [2, 0, 1, 3]),
        ([1, 1e-3], [np.nan, np.nan], [0, 1]),
        ([1, 1e-3, 1e-130], [-1e6, 1e6], [1, 0, 2]),
    ],
)
def test_verdicts_change_relevances(relevances, logits, order):
    settings = replace(DEFAULTS, gap_penalty=8)
    rescored = rescore(np.array(relevances, float), np.arange(len(logits)), np.array(logits, float), settings)
    assert np.argsort(-rescored).tolist() == order and rescored.max() == 1 and rescored.min() > 0


@pytest.fixture
def real():
    return loading.load(CrossEncoder, REAL).result()


@pytest.mark.slow
def test_the_default_model_gives_the_scores_of_its_card(real):
    passages = [
        "Berlin had a population of 3,520,031 registered inhabitants in an area of 891.82 square kilometers.",
        "Berlin is well known for its museums.",
    ]
    assert real.logits("How many people live in Berlin?", passages) == pytest.approx([8.607, -4.320], abs=0.4)


@pytest.mark.slow
def test_the_default_model_judges_only_english(real):
    english = ["Who is Priya?", "Why did the kubectl rollout of OPS-902 fail?"]
    others = ["Wann geht der Flug nach Tokio?", "¿Cuánto cuesta el alquiler?", "Чего боится собака?", "房租是多少？"]
    assert np.isnan(real.logits(QUESTION, english + others)).tolist() == [False] * 2 + [True] * 4
    assert all(np.isnan(real.logits(query, english)).all() for query in others)


@pytest.mark.slow
@pytest.mark.sqlite_only
def test_with_the_default_models_the_answer_leads_and_a_changed_fact_still_wins(real, start, model, clock):
    server = start(embedding_model=model, reranker_model=REAL)
    api, answer = server.operator, "Dana told us that the boiler will be repaired by Ferris Heating"
    api.save("The monthly rent is 900 euros", createdAt=clock.ago(days=90))
    api.save_all(["The rent was raised to 1,050", "Our company picnic will be near the bike repair shop", answer])
    server.settle()
    assert texts(search(api, "Which company will repair the boiler?"))[0] == answer
    assert texts(search(api, "How much is the monthly rent?"))[0] == "The rent was raised to 1,050"
    assert search(api, "Who won the world cup?") == {"degraded": False, "hits": []}
