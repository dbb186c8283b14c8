"""The embedding model, its vectors and their cache."""

import shutil
import threading
import time
from concurrent.futures import Future
from functools import partial
from pathlib import Path

import pytest
from huggingface_hub import hf_hub_download

from elysium_client import Client
from search import queries
from search.vectors import loading
from search.vectors.loading import load
from search.vectors.model import Model
from tests.formats import test_formats as formats
from tests.support import postgres

FLIGHT, TRIP = "The flight to Tokyo leaves at six", "When is my trip to Japan?"


@pytest.fixture
def folder(model, tmp_path):
    """The default model as a folder, which makes it another model by name."""
    load(Model, model).result()
    for file in ("tokenizer.json", "onnx/model_quantized.onnx"):
        (tmp_path / "model" / file).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(hf_hub_download(model, file, local_files_only=True), tmp_path / "model" / file)
    return tmp_path / "model"


def test_without_a_model_search_is_whole_and_health_says_off(server, operator):
    operator.save(FLIGHT)
    server.settle()
    assert server.health()["embedding"]["state"] == "off"
    assert operator.search(TRIP) == {"hits": [], "degraded": False}


@pytest.mark.parametrize("fault", ["no folder", "no files", "corrupt"])
@pytest.mark.sqlite_only
def test_a_missing_model_leaves_search_on_words(start, tmp_path, fault):
    if fault != "no folder":
        (tmp_path / "model").mkdir()
    if fault == "corrupt":
        for file in ("tokenizer.json", "model.onnx"):
            (tmp_path / "model" / file).write_text("junk")
    server = start(embedding_model=tmp_path / "model")
    server.operator.save(FLIGHT)
    server.settle()
    assert server.health()["embedding"]["state"] == "down"
    assert "ELYSIUM_EMBEDDING_MODEL" in server.health()["embedding"]["detail"]
    assert server.operator.find("flight") == [FLIGHT] and server.operator.search("flight")["degraded"]


def test_search_works_on_words_until_a_slow_model_arrives(start, model, monkeypatch):
    download = Future()
    monkeypatch.setattr(loading, "load", lambda *_: download)
    monkeypatch.setattr(loading, "START_SECONDS", 0)
    server = start(embedding_model=model)
    server.operator.save(FLIGHT)
    assert server.operator.find("flight") == [FLIGHT] and server.operator.find(TRIP) == []
    assert server.health()["embedding"]["state"] == "loading" and not server.health()["settled"]
    download.set_result(load(Model, model).result())
    server.settle()
    assert server.operator.find(TRIP) == [FLIGHT]


@pytest.mark.slow
@pytest.mark.with_model
def test_a_change_of_model_embeds_everything_again(server, model, folder):
    server.operator.save_all([FLIGHT, *(f"Remark {n}" for n in range(140))])
    for name in (folder, model):
        server.settle()
        server.restart(embedding_model=name).settle()
        [(stored, count)] = server.sql("SELECT model, COUNT(*) FROM document_vector GROUP BY model")
        assert count == 141 and stored.partition("@")[0] == str(name)[-100:]
        assert server.operator.find(TRIP) == [FLIGHT]


@pytest.mark.with_model
def test_a_server_is_not_settled_while_another_models_vectors_remain(server, monkeypatch):
    server.operator.save(FLIGHT)
    server.settle()
    lock = server.services.store.exclusive("embedder")
    server.call(lock.__aenter__())
    try:
        server.sql("UPDATE document_vector SET model = 'another'")
        monkeypatch.setattr(server.services.engine.embedder, "_dropped_other_models", False)
        assert (server.health()["settled"], server.health()["embeddingLag"]) == (False, 1)
    finally:
        server.call(lock.__aexit__(None, None, None))
    server.settle()
    assert server.sql("SELECT model FROM document_vector") == [(server.services.engine.embedder.model.name,)]


@pytest.mark.slow
@pytest.mark.with_model
def test_vectors_follow_edits_and_erasure(server):
    api = server.operator
    note = api.save(FLIGHT)
    assert api.find(TRIP) == [FLIGHT]
    server.settle()
    api.update(note["id"], text="Our dog is afraid of thunder")
    for _ in range(2):
        assert api.find(TRIP) == [] and api.find("What scares the puppy?") == ["Our dog is afraid of thunder"]
        server.settle()
        server.restart()
    api.erase(note["id"])
    assert api.find("What scares the puppy?") == [] and server.sql("SELECT id FROM document_vector") == []


@pytest.mark.slow
@pytest.mark.with_model
def test_a_text_that_changes_while_it_is_embedded_gets_the_new_vector(server, monkeypatch):
    loaded = server.services.engine.embedder.model
    embed, begun, edited = loaded.document, threading.Event(), threading.Event()

    def slowly(text):
        begun.set()
        assert edited.wait(60)
        return embed(text)

    monkeypatch.setattr(loaded, "document", slowly)
    note = server.operator.save("Our dog is afraid of thunder")
    assert begun.wait(60)
    # That this is answered at all shows that embedding does not hold the event loop.
    server.operator.update(note["id"], text=FLIGHT)
    edited.set()
    server.settle()
    assert server.sql("SELECT data FROM document_vector") == [(embed(FLIGHT),)]


@pytest.mark.slow
@pytest.mark.with_model
def test_scopes_take_turns_by_bytes_with_the_users_own_words_and_the_newest_first(server, operator, monkeypatch):
    model, embedded = server.services.engine.embedder.model, []
    vector = model.document(FLIGHT)
    monkeypatch.setattr(model, "document", lambda text: embedded.append(text[:5]) or vector)
    lock = server.services.store.exclusive("embedder")
    server.call(lock.__aenter__())
    try:
        operator.scoped("ann").say(*[f"ann{n:02} " + "word " * 6_000 for n in range(8)])
        operator.scoped("bob").say(*[f"bob{n:02} " + "word " * 200 for n in range(40)])
    finally:
        server.call(lock.__aexit__(None, None, None))
    server.settle()
    assert [one for one in embedded if "ann" in one] == [f"ann{n:02}" for n in (6, 4, 2, 0, 7, 5, 3, 1)]
    # Bob's 40 messages are about as long as one and a half of Ann's.
    assert embedded.index("bob01") < embedded.index("ann02") and embedded.index("ann06") < embedded.index("bob01")


@pytest.mark.slow
@pytest.mark.with_model
def test_a_turn_embeds_each_of_its_texts_once(server, operator, monkeypatch):
    session, runs = server.services.engine.embedder.model._session, []
    run = session.run
    monkeypatch.setattr(session, "run", lambda tokens: runs.append(tokens) or run(tokens))
    with Client(server.url, operator.key) as memory:
        for n in range(3):
            with memory.turn(f"Is gate {n} the one for Osaka?", conversation="chat") as turn:
                turn.reply = f"The flight to Osaka leaves from gate {n + 1}."
            server.settle()
    assert len(runs) == 6 and server.sql("SELECT COUNT(*) FROM document_vector") == [(9,)]


@pytest.mark.slow
@pytest.mark.with_model
def test_an_import_says_what_awaits_embedding_or_waits_for_it(server, operator, tmp_path, monkeypatch):
    (file := tmp_path / "notes.md").write_text(f"- {FLIGHT}\n- Taxes are due\n")
    lock = server.services.store.exclusive("embedder")
    server.call(lock.__aenter__())
    try:
        assert "2 texts to embed" in operator.command("import", str(file))
        with monkeypatch.context() as patch:
            patch.setattr("elysium_cli.output.STALLED_SECONDS", 0)
            assert "2 texts to embed" in operator.command("import", str(file), "--wait")
    finally:
        server.call(lock.__aexit__(None, None, None))
    file.write_text("- Our dog is afraid of thunder\n")
    assert "to embed" not in operator.command("import", str(file), "--wait")
    assert server.sql("SELECT COUNT(*) FROM document_vector") == [(3,)]


@pytest.mark.slow
def test_the_cache_keeps_to_its_bound_and_evicted_agents_are_read_again(start, model):
    server = start(embedding_model=model, search_cache_mb=1)
    agents = [server.operator.new_agent(f"agent-{n}") for n in range(8)]
    for agent in agents:
        agent.save_all([FLIGHT, *["A remark"] * 99], "OUTCOME")
    server.settle()
    for agent in agents * 2:
        assert agent.find(TRIP) == [FLIGHT]
        assert 0 < server.services.engine.corpora.segments.currsize <= 2**20


@pytest.mark.with_model
def test_an_idle_scope_leaves_the_cache_and_is_read_again(server, operator):
    (ann := operator.scoped("ann")).save(FLIGHT)
    server.settle()
    assert ann.find(TRIP) == [FLIGHT]
    segments = server.services.engine.corpora.segments
    segments.expire(time.monotonic() + 60)
    assert segments.currsize > 0
    segments.expire(time.monotonic() + 600)
    assert segments.currsize == 0 and ann.find(TRIP) == [FLIGHT]


@pytest.mark.with_model
def test_a_search_does_not_wait_for_a_long_queue_of_notes_to_be_embedded(server, operator, monkeypatch):
    model, embedded = server.services.engine.embedder.model, []
    embed = model.document
    monkeypatch.setattr(model, "document", lambda text: embedded.append(text) or embed(text))
    lock = server.services.store.exclusive("embedder")
    server.call(lock.__aenter__())
    try:
        long_notes = operator.save_all([f"Report R{n}00000 " + "word " * 1_500 for n in range(5)])
        operator.save(FLIGHT)
        assert operator.find(TRIP) == [FLIGHT] and len(operator.find("R300000")) == 1
        assert embedded == [FLIGHT] and operator.search(TRIP)["degraded"]
        for id in long_notes:
            operator.erase(id)
    finally:
        server.call(lock.__aexit__(None, None, None))


@pytest.mark.with_model
@pytest.mark.parametrize("erased", ["rows", "scope", "agent"])
def test_erasure_removes_the_vectors_of_every_table(server, operator, erased):
    ann = operator.scoped("ann")
    note, [message], move = ann.save(FLIGHT)["id"], ann.say(FLIGHT), ann.record(FLIGHT, "MOVE")
    server.settle()
    assert server.sql("SELECT COUNT(*) FROM document_vector") == [(3,)]
    mutations = {
        "rows": f"noteErase(id: {note}) messageErase(id: {message['id']}) experienceErase(id: {move})",
        "scope": 'scopeErase(scope: "ann") { notes }',
        "agent": 'agentErase(name: "default")',
    }
    operator(f"mutation {{ {mutations[erased]} }}")
    assert server.sql("SELECT id FROM document_vector") == []


@pytest.mark.with_model
def test_a_vector_outlasts_a_move_and_other_edits_but_not_a_new_text(server, operator, monkeypatch):
    note = operator.save(FLIGHT, tags=["ann"])["id"]
    server.settle()
    model, embedded = server.services.engine.embedder.model, []
    embed = model.document
    monkeypatch.setattr(model, "document", lambda text: embedded.append(text) or embed(text))
    operator.update(note, importance=5)
    operator.move("ann", "ann")
    server.settle()
    assert operator.scoped("ann").find(TRIP) == [FLIGHT] and embedded == []
    lock = server.services.store.exclusive("embedder")
    server.call(lock.__aenter__())
    try:
        operator.update(note, text="Our dog is afraid of thunder")
        server.services.engine.corpora.segments.clear()
        assert operator.scoped("ann").find(TRIP) == []
    finally:
        server.call(lock.__aexit__(None, None, None))


@pytest.mark.parametrize("database", ["sqlite", pytest.param("postgres", marks=pytest.mark.postgres)])
@pytest.mark.sqlite_only
@pytest.mark.slow
def test_the_vectors_of_three_tables_are_migrated_to_one(start, request, tmp_path, database):
    dumps = Path(__file__).parents[1] / "formats/format-2"
    if database == "postgres":
        settings = {"database_url": (url := request.getfixturevalue("postgres").new_database())}
        request.getfixturevalue("postgres").run_script(url, dumps / "postgres.sql")
        read = partial(postgres.sql, url)
    else:
        settings = formats.load(dumps, tmp_path / "old")
        read = partial(formats.read, tmp_path / "old/elysium.db")
    tables = {"note": "vector", "message": "message_vector", "experience": "experience_vector"}
    stored = {
        3 * id + source: data
        for source, (table, vectors) in enumerate(tables.items())
        for id, data in read(f"SELECT {table}_id, data FROM {vectors}")
    }
    server = start(**settings)
    [(model,)] = server.sql("SELECT DISTINCT model FROM document_vector")
    counting = server.call(queries.run(server.services.store, "vectors", ids=list(stored), model=model))
    assert len(stored) > 40 and dict(counting) == stored
