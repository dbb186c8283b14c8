"""The frameworks take seconds to import, so tests import them when they run, and not when they are collected."""

import pytest

from elysium_client import Client
from tests.client.test_distribution import CLIENT, run_blocks


@pytest.fixture(autouse=True)
def no_telemetry(monkeypatch):
    monkeypatch.setenv("OPENAI_AGENTS_DISABLE_TRACING", "1")
    monkeypatch.setenv("LANGSMITH_TRACING_V2", "false")
    monkeypatch.setenv("PYDANTIC_AI_NO_BANNER", "1")


@pytest.fixture
def client(relay, agent):
    """A sync client with an agent's key, which may not erase."""
    with Client(relay.url, agent.key) as client:
        yield client


@pytest.fixture
def run_page(server, agent, monkeypatch):
    """Runs the Python code of a page of docs/integrations, and returns its variables."""
    monkeypatch.setenv("ELYSIUM_URL", server.url)
    monkeypatch.setenv("ELYSIUM_KEY", agent.key)
    made, create = [], Client.__init__

    def record(client, *args, **kwargs):
        create(client, *args, **kwargs)
        made.append(client)

    monkeypatch.setattr(Client, "__init__", record)
    yield lambda name, **names: run_blocks(CLIENT.parent / "docs/integrations" / name, **names)
    for client in made:
        client.close()
