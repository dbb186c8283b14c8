"""Building an ONNX graph from safetensors, and caching it."""

import os
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from ml_dtypes import bfloat16

from search.vectors import bert, conversion
from search.vectors.conversion import find_graph
from search.vectors.files import SAFETENSORS, ModelError
from search.vectors.model import WEIGHTS
from search.vectors.session import Session
from tests.support import tiny

IDS, TYPES = [3, 17, 9, 39, 0, 22, 17], [0, 0, 0, 1, 1, 1, 1]
MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
QUERY_WEIGHT = "encoder.layer.1.attention.self.query.weight"


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setattr(conversion, "user_cache_path", lambda _: tmp_path / "cache")
    return tmp_path / "cache"


def output(folder):
    (folder / "built.onnx").write_bytes(bert.build(folder / SAFETENSORS))
    return Session(folder / "built.onnx", "logits").run(IDS, TYPES)


@pytest.mark.parametrize(("kind", "first_position"), [("bert", 0), ("xlm-roberta", 2)])
@pytest.mark.parametrize("classifies", [False, True])
def test_the_graph_computes_what_the_model_does(tmp_path, kind, first_position, classifies):
    tensors = tiny.weights(kind if classifies else None)
    tiny.save(tmp_path, tensors, model_type=kind, architectures=["AForSequenceClassification"] * classifies)
    assert output(tmp_path) == pytest.approx(tiny.forward(tensors, IDS, TYPES, first_position), abs=0.08)


@pytest.mark.parametrize("dtype", [np.float16, bfloat16, np.float64])
def test_other_precisions_and_older_names_are_read(tmp_path, dtype):
    tensors = tiny.weights()
    stored = {f"bert.{name}".replace("Norm.weight", "Norm.gamma"): tensors[name].astype(dtype) for name in tensors}
    assert output(tiny.save(tmp_path, stored)) == pytest.approx(tiny.forward(tensors, IDS, TYPES), abs=0.1)


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ({"model_type": "mpnet"}, "none can be built for it: its model_type is 'mpnet' and not 'bert' or"),
        ({"hidden_act": "swiglu"}, "its hidden_act is 'swiglu' and not 'gelu'"),
        ({"position_embedding_type": "alibi"}, "its position_embedding_type is 'alibi'"),
        ({"hidden_size": "wide"}, "config.json is not valid .hidden_size"),
    ],
)
def test_another_architecture_is_refused_unless_it_ships_a_graph(tmp_path, config, message):
    tiny.save(tmp_path, tiny.weights(), **config)
    with pytest.raises(ModelError, match=message):
        find_graph(str(tmp_path), WEIGHTS)
    (tmp_path / "model.onnx").touch()
    assert find_graph(str(tmp_path), [SAFETENSORS, "model.onnx"]) == (tmp_path, tmp_path / "model.onnx")


@pytest.mark.parametrize(
    ("changed", "config", "message"),
    [
        ({}, {"num_hidden_layers": 3}, "lacks encoder.layer.2.attention"),
        ({}, {"num_hidden_layers": 0}, "config.json is not valid"),
        ({}, {"num_attention_heads": 3}, "hidden_size is not a multiple"),
        ({}, {"architectures": ["BertForSequenceClassification"]}, "lacks pooler.dense.weight"),
        ({QUERY_WEIGHT: np.zeros((16, 8), np.float32)}, {}, r"query.weight has the shape \(16, 8\)"),
        ({QUERY_WEIGHT: np.zeros((16, 16), np.int8)}, {}, "already quantised"),
    ],
)
def test_weights_that_do_not_fit_are_named(tmp_path, changed, config, message):
    with pytest.raises(ModelError, match=message):
        output(tiny.save(tmp_path, tiny.weights() | changed, **config))


@pytest.mark.process
def test_a_graph_is_built_once_and_again_when_its_source_changes(tmp_path, cache):
    folder = tiny.save(tmp_path / "model", tiny.weights())

    def find(_=None):
        graph = find_graph(str(folder), WEIGHTS)[1]
        return graph, graph.stat().st_ino, Session(graph, "").run(IDS).tobytes()

    with ThreadPoolExecutor(3) as threads:
        [first] = set(threads.map(find, range(3)))
    assert find() == first

    tiny.save(folder, tiny.weights(seed=1))
    graph, _, result = find()
    assert result != first[2] and list(cache.rglob("*.onnx")) == [graph]

    # Stored vectors go by the graph's hash, so the same weights must give the same bytes.
    built = graph.read_bytes()
    os.utime(folder / SAFETENSORS, (0, 0))
    assert find()[0].read_bytes() == built


@pytest.mark.process
def test_a_failed_build_says_why_and_caches_nothing(tmp_path, cache):
    folder = tiny.save(tmp_path / "model", tiny.weights())
    cache.touch()
    with pytest.raises(ModelError, match=r"^its ONNX graph cannot be written to the user's cache folder"):
        find_graph(str(folder), WEIGHTS)
    cache.unlink()
    os.truncate(folder / SAFETENSORS, 5_000)
    with pytest.raises(ModelError, match=r"^its model\.safetensors cannot be read"):
        find_graph(str(folder), WEIGHTS)
    assert not list(cache.rglob("*.onnx"))


@pytest.mark.slow
@pytest.mark.sqlite_only
@pytest.mark.timeout(900)
def test_one_setting_makes_search_multilingual(start):
    find_graph(MULTILINGUAL, WEIGHTS)  # The download may take longer than a server is given to settle.
    server = start(embedding_model=MULTILINGUAL)
    notes = {
        "When is my trip to Japan?": "Der Flug nach Tokio geht am Montag um sechs",
        "Чего боится собака?": "Notre chien a peur du tonnerre",
        "谁对花生过敏？": "Sam is allergic to peanuts",
        "¿Cuánto cuesta el alquiler?": "房租是每月九百欧元",
    }
    server.operator.save_all(list(notes.values()))
    server.settle()
    assert server.health()["embedding"]["state"] == "ok"
    assert {question: server.operator.find(question)[0] for question in notes} == notes
    assert server.operator.find("Wer hat die Weltmeisterschaft gewonnen?") == []
