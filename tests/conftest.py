"""Fixtures. Every server is the real app, with a real Meilisearch and a real database of its own."""

import itertools
import shutil
from contextlib import ExitStack
from pathlib import Path

import pytest

pytest.register_assert_rewrite("tests.support")

from models.db import upgrades  # noqa: E402
from tests.support.meili import Meilisearch  # noqa: E402
from tests.support.postgres import Postgres  # noqa: E402
from tests.support.servers import OPERATOR_KEY, ServerProcess, ServerThread  # noqa: E402
from tests.support.waiting import Clock, in_thread  # noqa: E402


def pytest_addoption(parser):
    parser.addoption("--database", choices=["sqlite", "postgres"], default="sqlite", help="what servers store in")
    parser.addoption("--long", action="store_true", help="run the fault tests at full length")
    parser.addoption("--regenerate", action="store_true", help="rewrite the files that are made from the code")


def pytest_collection_modifyitems(config, items):
    """A test that starts no server has nothing to show on a second database."""
    if config.getoption("database") == "postgres":
        config.hook.pytest_deselected(items=[item for item in items if "settings" not in item.fixturenames])
        items[:] = [item for item in items if "settings" in item.fixturenames]


@pytest.fixture
def committed(request):
    """Asserts that a file of the repository holds what the code now gives."""

    def check(name, expected):
        file = request.config.rootpath / name
        if request.config.getoption("regenerate"):
            file.write_text(expected)
        assert file.read_text() == expected, "run `make generated`"

    return check


@pytest.fixture(scope="session")
def meili(tmp_path_factory):
    meili = Meilisearch(tmp_path_factory.mktemp("meili")).start()
    yield meili
    meili.stop()


@pytest.fixture
def own_meili(tmp_path):
    """A Meilisearch that this test may stop."""
    meili = Meilisearch(tmp_path / "own-meili").start()
    yield meili
    meili.stop()


@pytest.fixture(scope="session")
def postgres():
    with Postgres() as cluster:
        yield cluster


@pytest.fixture(scope="session")
def blank(request, tmp_path_factory):
    """An empty database, migrated once: copying it is far quicker than migrating for every test."""
    if request.config.getoption("database") == "postgres":
        location = request.getfixturevalue("postgres").new_database()
    else:
        location = tmp_path_factory.mktemp("blank") / "elysium.db"
    in_thread(upgrades.apply(location))
    return location


@pytest.fixture
def clock():
    return Clock()


@pytest.fixture
def settings(request, meili, blank, tmp_path):
    """Makes the settings of a new, empty installation. An override of None unsets a setting."""
    numbers = itertools.count()

    def make(**overrides):
        made = {
            "port": 0,
            "data_dir": tmp_path / f"data-{next(numbers)}",
            "operator_key": OPERATOR_KEY,
            "meili_url": meili.url,
            "meili_key": meili.key,
            "embedding_model": "none",
            "tick_seconds": 86_400,
            "rate_limit": 0,
        }
        if isinstance(blank, Path):
            made["data_dir"].mkdir()
            shutil.copy(blank, made["data_dir"])
        elif "database_url" not in overrides:
            made["database_url"] = request.getfixturevalue("postgres").new_database(like=blank)
        return made | overrides

    return make


@pytest.fixture
def start(settings, clock):
    """Starts a server in this process, with these settings changed. Stop one before starting the next."""
    with ExitStack() as stack:

        def start(**overrides):
            server = ServerThread(settings(**overrides), clock)
            stack.callback(server.close)
            return server.start()

        yield start


@pytest.fixture
def spawn(settings, tmp_path):
    """Starts `elysium serve` as a process, with these settings changed. `wait=False` only launches it."""
    numbers = itertools.count()
    with ExitStack() as stack:

        def spawn(wait=True, popen=None, **overrides):
            server = ServerProcess(settings(**overrides), tmp_path / f"server-{next(numbers)}.log", **(popen or {}))
            stack.callback(server.close)
            return server.start() if wait else server.launch()

        yield spawn


@pytest.fixture
def server(start):
    return start()


@pytest.fixture
def operator(server):
    return server.operator


@pytest.fixture
def agent(operator):
    """A client with a key of the agent `default`."""
    return operator.new_key("AGENT")


@pytest.fixture
def reader(operator):
    return operator.new_key("READER")
