import pytest

from tests.scheduler.conftest import endpoint, llm_server, start_with_llm  # noqa: F401
from tests.search.index.test_erasure import stepped  # noqa: F401


@pytest.fixture
def ann(agent):
    """The agent's key, with `scope` set."""
    return agent.scoped("ann")


@pytest.fixture
def bob(agent):
    return agent.scoped("bob")


@pytest.fixture
def bound(operator):
    """A key that is bound to the scope `ann`."""
    return operator.new_key("AGENT", scope="ann")
