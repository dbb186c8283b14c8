import httpx
import pytest

from search.config import SearchConfig

MODEL = SearchConfig().embedding_model


@pytest.fixture
def model():
    return MODEL


@pytest.fixture
def with_model(start):
    """A server that searches by meaning too. The `server` fixture searches by words alone."""
    server = start(embedding_model=MODEL)
    server.settle()
    assert server.health()["embedding"]["state"] == "ok"
    return server


@pytest.fixture(params=["words", "meaning"])
def api(request):
    """An operator's client, once for each way of searching."""
    return request.getfixturevalue("server" if request.param == "words" else "with_model").operator


@pytest.fixture
def index():
    """Calls the index that a server uses, as its `path` within it."""

    def call(server, method, path="", body=None):
        [(uid,)] = server.sql("SELECT uid FROM search_index")
        url, headers = server.settings["meili_url"], {"Authorization": f"Bearer {server.settings['meili_key']}"}
        return httpx.request(method, f"{url}/indexes/{uid}{path}", json=body, headers=headers, verify=False).json()

    return call
