import httpx
import pytest

from search.index import client, lookup
from tests.support.api import Api
from tests.support.servers import MODEL


@pytest.fixture
def model():
    return MODEL


@pytest.fixture(params=["words", pytest.param("meaning", marks=pytest.mark.with_model)])
def api(operator):
    """An operator's client, once for each way of searching."""
    return operator


@pytest.fixture
def index():
    """Calls the index that a server uses, as its `path` within it."""

    def call(server, method, path="", body=None):
        [(uid,)] = server.sql("SELECT uid FROM search_index")
        url, headers = server.settings["meili_url"], {"Authorization": f"Bearer {server.settings['meili_key']}"}
        return httpx.request(method, f"{url}/indexes/{uid}{path}", json=body, headers=headers, verify=False).json()

    return call


@pytest.fixture
def indexed(server, monkeypatch):
    """Each search waits until the server has settled, so that the index answers it."""
    search = Api.search
    monkeypatch.setattr(Api, "search", lambda *given, **named: server.settle() or search(*given, **named))


@pytest.fixture
def impatient(monkeypatch):
    """Call it once Meilisearch or the indexer is held up, so that searches soon stop waiting for them."""

    def impatient():
        monkeypatch.setattr(lookup, "WAIT_SECONDS", 0.5)
        monkeypatch.setattr(client.Meili.search, "__defaults__", (client.SEARCH_SECONDS,))

    return impatient
