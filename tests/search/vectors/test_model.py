"""Finding an embedding model's files, and following its pooling and prompts."""

import hashlib
import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import numpy as np
import pytest
from huggingface_hub import constants, hf_hub_download

from search.vectors.files import ModelError, find_model
from search.vectors.loading import load
from search.vectors.model import WEIGHTS, Model
from search.vectors.recipe import CONFIG_FILES, MODULES_FILE, POOLING_FILE, PROMPTS_FILE, read_recipe

FLIGHT, TRIP = "The flight to Tokyo leaves at six", "When is my trip to Japan?"
TOKENS = np.array([[1, 8], [5, 2], [3, 4], [7, 2]], np.float32)
COMMIT = "a" * 40


def write(folder, files):
    for file, content in files.items():
        (folder / file).parent.mkdir(parents=True, exist_ok=True)
        (folder / file).write_bytes(content if isinstance(content, bytes) else json.dumps(content).encode())
    return folder


@pytest.fixture
def default(model):
    return load(Model, model).result()


@pytest.fixture
def configured(model, default, tmp_path):
    """Load the default model's weights from a folder with the given configuration files."""

    def configured(files, name="model"):
        (folder := tmp_path / name).mkdir()
        for file, source in {"tokenizer.json": "tokenizer.json", "model.onnx": "onnx/model_quantized.onnx"}.items():
            (folder / file).symlink_to(hf_hub_download(model, source, local_files_only=True))
        return Model(str(write(folder, files)))

    return configured


def digest(model):
    return model.name.rpartition("@")[2]


@pytest.mark.parametrize(
    ("mode", "flag", "whole", "without_prompt"),
    [
        ("cls", "cls_token", [1, 8], [3, 4]),
        ("max", "max_tokens", [7, 8], [7, 4]),
        ("mean", "mean_tokens", [4, 4], [5, 3]),
        ("mean_sqrt_len_tokens", "mean_sqrt_len_tokens", [8, 8], [10 / 2**0.5, 6 / 2**0.5]),
        ("weightedmean", "weightedmean_tokens", [4.8, 3.2], [37 / 7, 20 / 7]),
        ("lasttoken", "lasttoken", [7, 2], [7, 2]),
    ],
)
def test_each_pooling_is_read_in_both_formats(tmp_path, mode, flag, whole, without_prompt):
    for config in ({"pooling_mode": mode}, {"pooling_mode_mean_tokens": False, f"pooling_mode_{flag}": True}):
        for extra, expected in (({}, whole), ({"include_prompt": False}, without_prompt)):
            recipe = read_recipe("model", write(tmp_path, {POOLING_FILE: config | extra}))
            assert recipe.pool(TOKENS, 2) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({}, [4, 4]),
        ({POOLING_FILE: {"pooling_mode_cls_token": False}}, [4, 4]),
        ({POOLING_FILE: {"pooling_mode": ["mean", "cls"]}}, [4, 4, 1, 8]),
        ({POOLING_FILE: {"pooling_mode_cls_token": True, "pooling_mode_max_tokens": True}}, [1, 8, 7, 8]),
        ({POOLING_FILE: {"pooling_mode": "max", "pooling_mode_cls_token": True}}, [7, 8]),
        ({POOLING_FILE: '{"pooling_mode": "cls"}\r\n'.encode("utf-8-sig")}, [1, 8]),
        ({MODULES_FILE: [{"type": "a.Pooling", "path": "p"}], "p/config.json": {"pooling_mode": "cls"}}, [1, 8]),
    ],
)
def test_pooling_settings_combine_as_in_sentence_transformers(tmp_path, files, expected):
    assert read_recipe("model", write(tmp_path, files)).pool(TOKENS, 0) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("name", "config", "expected"),
    [
        ("a/b", {"__version__": {}}, ("", "")),
        ("a/b", {"prompts": {"query": "Q: ", "document": None}, "default_prompt_name": "query"}, ("Q: ", "")),
        ("a/b", {"prompts": {"query": "Q: ", "document": "D: ", "passage": "P: "}}, ("Q: ", "D: ")),
        ("a/b", {"prompts": {"document": "", "passage": "P: "}}, ("", "P: ")),
        ("a/b", {"prompts": {"query": "", "sts": "S: "}, "default_prompt_name": "sts"}, ("S: ", "S: ")),
        ("a/b", {"prompts": {"sts": "S: "}, "default_prompt_name": None}, ("", "")),
        ("a/e5-small", {"prompts": {"query": "", "document": ""}}, ("query: ", "passage: ")),
        ("a/e5-instruct", {"prompts": {"query": "Q: "}}, ("Q: ", "")),
    ],
)
def test_prompts_are_chosen_for_queries_and_notes(tmp_path, name, config, expected):
    recipe = read_recipe(name, write(tmp_path, {PROMPTS_FILE: config}))
    assert (recipe.query_prompt, recipe.document_prompt) == expected


@pytest.mark.parametrize(
    ("file", "content", "message"),
    [
        (POOLING_FILE, {"pooling_mode": "median"}, "pooling 'median', which is none of cls, max"),
        (POOLING_FILE, {"pooling_mode_median": True}, "pooling 'median'"),
        (POOLING_FILE, b'{"pooling_mode": ', "1_Pooling/config.json is not JSON"),
        (POOLING_FILE, [], "1_Pooling/config.json is not valid"),
        (PROMPTS_FILE, {"prompts": {"query": 1}}, "is not valid .prompts: query: "),
        (MODULES_FILE, {}, "modules.json is not valid"),
    ],
)
def test_a_configuration_that_cannot_be_followed_is_named(tmp_path, file, content, message):
    with pytest.raises(ModelError, match=message):
        read_recipe("model", write(tmp_path, {file: content}))


def test_the_default_model_keeps_the_name_of_its_stored_vectors(default):
    assert default.name == "Xenova/all-MiniLM-L6-v2@afdb6f1a0e45"


def test_another_pooling_makes_other_vectors_under_another_name(default, configured):
    by_first_token = configured({POOLING_FILE: {"pooling_mode": "cls"}})
    assert by_first_token.document(FLIGHT) != default.document(FLIGHT) and digest(by_first_token) != digest(default)
    # Its cosines lie in a far narrower range, and still come out on the one scale.
    query = by_first_token.query(TRIP)[0]
    cosines = [
        by_first_token.unpack(by_first_token.document(text))[0] @ query for text in (FLIGHT, "Sam likes peanuts")
    ]
    related, unrelated = map(by_first_token.query_similarity, cosines)
    assert cosines[1] > 0.4 and unrelated < 0.4 < 0.7 < related


def test_a_query_prompt_leaves_stored_vectors_valid(default, configured):
    prompted = configured({PROMPTS_FILE: {"prompts": {"query": "Find this: "}}})
    assert np.array_equal(prompted.query(TRIP), default.query(f"Find this: {TRIP}"))
    assert prompted.document(FLIGHT) == default.document(FLIGHT) and digest(prompted) == digest(default)


@pytest.mark.slow
def test_a_note_prompt_changes_the_name_and_can_be_left_out_of_the_pooling(default, configured):
    prompts = {PROMPTS_FILE: {"prompts": {"document": "A note: "}}}
    included, excluded = configured(prompts), configured(prompts | {POOLING_FILE: {"include_prompt": False}}, "other")
    assert included.document(FLIGHT) == default.document(f"A note: {FLIGHT}") != excluded.document(FLIGHT)
    assert np.array_equal(excluded.query(TRIP), default.query(TRIP))
    assert len({digest(default), digest(included), digest(excluded)}) == 3


def test_e5_gets_its_prompts_and_keeps_its_name(default, configured):
    e5 = configured({}, "e5-small")
    assert e5.document(FLIGHT) == default.document(f"passage: {FLIGHT}") and digest(e5) == digest(default)


def test_a_layer_that_the_graph_lacks_is_logged(configured, caplog):
    configured({MODULES_FILE: [{"type": f"a.{kind}"} for kind in ("Transformer", "Dense", "Normalize")]})
    assert "runs without its Dense module" in caplog.text


@pytest.fixture
def hub(default, tmp_path, monkeypatch):
    """A Hugging Face Hub with an empty cache. Its `files` hold bytes, or the status to fail with."""

    class Handler(BaseHTTPRequestHandler):
        def do_HEAD(self):
            server.requests.append(self.path)
            found = server.files.get(self.path.partition("/resolve/")[2].partition("/")[2], 404)
            status, body = (found, b"") if isinstance(found, int) else (200, found)
            self.send_response(status)
            self.send_header("X-Repo-Commit", COMMIT)
            self.send_header("ETag", hashlib.sha256(body).hexdigest())
            self.send_header("Content-Length", str(len(body)))
            if status == 404:
                self.send_header("X-Error-Code", "EntryNotFound")
            self.end_headers()
            return body

        def do_GET(self):
            self.wfile.write(self.do_HEAD())

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests, server.files = [], {"tokenizer.json": b"{}", "onnx/model.onnx": b"weights"}
        url = f"http://127.0.0.1:{server.server_port}"
        monkeypatch.setattr(constants, "ENDPOINT", url)
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", url + "/{repo_id}/resolve/{revision}/{filename}")
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "cache"))
        monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
        monkeypatch.setattr(constants, "HF_HUB_DISABLE_IMPLICIT_TOKEN", True)
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()


def find():
    return find_model("owner/model", WEIGHTS, CONFIG_FILES)


@pytest.mark.parametrize("configs", [{}, {POOLING_FILE: b'{"pooling_mode": "cls"}'}])
def test_a_downloaded_model_needs_no_network(hub, configs):
    hub.files |= configs
    folder, weights = find()
    assert weights.read_bytes() == b"weights" and (folder / POOLING_FILE).exists() == bool(configs)
    hub.requests.clear()
    assert find() == (folder, weights) and hub.requests == []


def test_a_failed_download_of_a_configuration_does_not_pass_for_its_absence(hub):
    hub.files[POOLING_FILE] = 400
    with pytest.raises(ModelError, match=f"{POOLING_FILE} cannot be fetched"):
        find()
    hub.files[POOLING_FILE] = b'{"pooling_mode": "cls"}'
    assert read_recipe("model", find()[0]).pooling == ("cls",)


def test_a_cache_without_the_prompts_works_offline_and_is_completed_online(hub, monkeypatch):
    hub.files |= {POOLING_FILE: b'{"pooling_mode": "cls"}', PROMPTS_FILE: b'{"prompts": {"query": "Q: "}}'}
    find_model("owner/model", WEIGHTS, [POOLING_FILE])
    for offline, prompt in ((True, ""), (False, "Q: ")):
        monkeypatch.setattr(constants, "HF_HUB_OFFLINE", offline)
        recipe = read_recipe("model", find()[0])
        assert (recipe.pooling, recipe.query_prompt) == (("cls",), prompt)


@pytest.mark.parametrize("name", ["owner/model", "not a name"])
def test_a_model_without_weights_is_named_as_such(hub, name):
    del hub.files["onnx/model.onnx"]
    with pytest.raises(ModelError, match=r"model\.onnx or model\.safetensors cannot be found or fetched"):
        find_model(name, WEIGHTS, CONFIG_FILES)


@pytest.mark.parametrize("kind", ["bert", "mpnet"])
def test_safetensors_are_fetched_only_if_a_graph_can_be_built_from_them(hub, kind):
    hub.files |= {"model.safetensors": b"tensors", "config.json": json.dumps({"model_type": kind}).encode()}
    _, weights = find_model("owner/model", ["model.safetensors", "onnx/model.onnx"], ())
    assert weights.read_bytes() == (b"tensors" if kind == "bert" else b"weights")
    assert any(path.endswith(".safetensors") for path in hub.requests) == (kind == "bert")
