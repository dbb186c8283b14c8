import pytest

from tests.support.postgres import Postgres


def pytest_collection_modifyitems(config, items):
    if config.getoption("long"):
        for item in items:
            item.add_marker(pytest.mark.timeout(3600))


@pytest.fixture
def times(request):
    """How often to do something: the quick form's count, or the long form's."""
    return lambda quick, long: long if request.config.getoption("long") else quick


@pytest.fixture
def own_postgres():
    """A PostgreSQL that this test may stop."""
    with Postgres(durable=True) as cluster:
        yield cluster


@pytest.fixture
def replicas(spawn, own_postgres):
    """Two processes that start at the same moment on an empty database, with one Meilisearch."""
    settings = {"database_url": own_postgres.url(), "tick_seconds": 0.1, "wait": False}
    return [server.wait() for server in [spawn(**settings), spawn(**settings)]]
