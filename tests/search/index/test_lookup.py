"""Posting lists are the same whether they come from Meilisearch, from the cache or from the latest changes."""

import random

import pytest

from tests.search.index.test_indexer import await_index, indexing_paused
from tests.support.waiting import free_port

TYPOS = {"walrsu": True, "xalrus": False, "wlarsu": False, "xippopotamus": True, "hipopotmaus": True, "selz": False}


def test_typos_count_alike_before_and_after_a_note_is_indexed(server, operator):
    indexed = operator.new_agent("indexed")
    indexed.save("walrus hippopotamus seal")
    server.settle()
    with indexing_paused(server):
        operator.save("walrus hippopotamus seal")
        for api in (operator, indexed):
            assert {query: bool(api.find(query)) for query in TYPOS} == TYPOS


@pytest.mark.slow
def test_cached_lists_follow_any_run_of_changes(server, operator):
    chance, words, stored = random.Random(1), ["apple", "pear", "plum", "fig"], {}
    for step in range(30):
        match chance.choice(["save", "save many", "edit", "edit", "erase", "settle"]) if stored else "save many":
            case "edit":
                id = chance.choice(list(stored))
                stored[id] = operator.update(id, text=chance.choice(words))["text"]
            case "erase":
                del stored[operator.erase(chance.choice(list(stored)))]
            case "settle":
                await_index(server)
            case action:
                texts = [chance.choice(words)] + [f"filler {step}"] * (40 if action == "save many" else 0)
                stored[operator.save_all(texts, "OUTCOME")[0]] = texts[0]
        word = chance.choice(words)
        found = {hit["note"]["id"] for hit in operator.search(word, first=100)["hits"]}
        assert found == {id for id, text in stored.items() if text == word}


@pytest.mark.slow
def test_meilisearch_is_never_reached_through_a_proxy(start, monkeypatch):
    monkeypatch.setenv("http_proxy", f"http://127.0.0.1:{free_port()}")
    for name in ("no_proxy", "NO_PROXY"):
        monkeypatch.delenv(name, raising=False)
    server = start()
    server.operator.save("A walrus")
    server.settle()
    assert server.operator.find("walrus") == ["A walrus"]


def test_a_briefing_asks_meilisearch_once_for_all_its_tables_and_scopes(server, operator, monkeypatch):
    ann, meili, requests = operator.scoped("ann"), server.services.engine.meili, []
    operator.save("A walrus needs a pool")
    ann.save("Ann keeps a hippopotamus")
    ann.say("My narwhal is ill")
    ann.record("Fed the walrus", "MOVE", succeeded=False)
    operator.scoped("bob").say("My walrus is a secret")
    server.settle()
    search = meili.search
    monkeypatch.setattr(meili, "search", lambda queries, *rest: requests.append(queries) or search(queries, *rest))
    text = ann.briefing("walrus, hipopotamus and narwhal")["text"]
    assert all(words in text for words in ("a pool", "keeps a", "is ill", "Fed the")) and "secret" not in text
    [queries] = [queries for queries in requests if len(queries) > 1]
    assert [query.get("q") for query in queries].count('"walrus"') == 1
