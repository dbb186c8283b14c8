"""Fixtures. Every server is the real app, with a real Meilisearch and a real database.

Use the first of these that will do, since each costs more than the one before:

1. No fixture, for a function that needs no database.
2. `server`, or its clients `operator`, `agent` and `reader`. The tests of a worker share this server. Each test finds
   one new, empty agent called `default`, the operator's key, and `clock` at its start. Ids do not start at 1. A test
   may stop or restart the server, and the next test then gets a new one.
3. The same fixtures under `@pytest.mark.own_server(**settings)`, for a test that needs other settings, harms the
   database or the index, or counts what the whole process has done. `start(**settings)` gives such a server at a
   moment that the test chooses. A process can open only one database at a time, so these stop the shared server.
4. `spawn(**settings)`, for `elysium serve` as a process: its log, its signals, or a second server.

Mark a test `process` if it starts Python or `elysium` as a process, and `slow` if it fuzzes, works in bulk or otherwise
takes about a second or more. `make test` leaves both to `make test-all`, which also repeats the tests on PostgreSQL.
The Makefile lists those that it does not repeat.
"""

import gc
import itertools
import shutil
import subprocess
from contextlib import ExitStack, closing
from pathlib import Path

import pytest
from filelock import FileLock

pytest.register_assert_rewrite("tests.support")

from models.db import upgrades  # noqa: E402
from tests.support.meili import Meilisearch  # noqa: E402
from tests.support.postgres import Postgres  # noqa: E402
from tests.support.servers import MODEL, OPERATOR_KEY, ServerProcess, ServerThread  # noqa: E402
from tests.support.sharing import SharedServer  # noqa: E402
from tests.support.waiting import Clock, in_thread  # noqa: E402

HERE = Path(__file__).parent
# The shared server outlives each test, so there is one clock, which `clock` sets back.
CLOCK = Clock()


def pytest_addoption(parser):
    parser.addoption("--database", choices=["sqlite", "postgres"], default="sqlite", help="what servers store in")
    parser.addoption("--long", action="store_true", help="run the fault tests at full length")
    parser.addoption("--regenerate", action="store_true", help="rewrite the files that are made from the code")


def pytest_collection_modifyitems(items):
    """Put tests that can share a server next to each other, so that it is seldom restarted."""

    def server_needed(item):
        shares = "server" in item.fixturenames and not item.get_closest_marker("own_server")
        return shares, shares and bool(item.get_closest_marker("with_model"))

    items.sort(key=server_needed)


def pytest_collection_finish():
    """As `elysium serve` does, spare every later garbage collection the modules and the schema."""
    gc.freeze()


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
def node_modules():
    modules, wanted = HERE / "node_modules", (HERE / "package-lock.json").read_bytes()
    installed = modules / "installed-from.json"
    # Beside the folder and not in it, since `npm ci` empties it.
    with FileLock(HERE / ".cache" / "npm.lock"):
        if not installed.exists() or installed.read_bytes() != wanted:
            npm = shutil.which("npm")
            assert npm, "This test needs Node: `npm` is not on PATH."
            subprocess.run([npm, "ci"], cwd=HERE, check=True)
            installed.write_bytes(wanted)
    return modules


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
        in_thread(upgrades.apply(url := request.getfixturevalue("postgres").new_database()))
        return url
    # The workers of one run share the folder above their own.
    folder = tmp_path_factory.getbasetemp()
    file = (folder.parent if hasattr(request.config, "workerinput") else folder) / "elysium.db"
    with FileLock(file.with_suffix(".lock")):
        if not file.exists():
            in_thread(upgrades.apply(unfinished := tmp_path_factory.mktemp("blank") / file.name))
            unfinished.rename(file)
    return file


@pytest.fixture(scope="session")
def settings(request, meili, blank, tmp_path_factory):
    """Makes the settings of a new, empty installation. An override of None unsets a setting."""

    def make(**overrides):
        made = {
            "port": 0,
            "data_dir": tmp_path_factory.mktemp("data"),
            "operator_key": OPERATOR_KEY,
            "meili_url": meili.url,
            "meili_key": meili.key,
            "embedding_model": "none",
            "reranker_model": "none",
            "tick_seconds": 86_400,
            "rate_limit": 0,
        }
        if isinstance(blank, Path):
            shutil.copy(blank, made["data_dir"])
        elif "database_url" not in overrides:
            made["database_url"] = request.getfixturevalue("postgres").new_database(like=blank)
        return made | overrides

    return make


@pytest.fixture(scope="session")
def shared(settings):
    with closing(SharedServer(settings)) as shared:
        yield shared


@pytest.fixture
def clock():
    CLOCK.reset()
    return CLOCK


@pytest.fixture
def start(settings, shared, clock):
    """Starts a server in this process, with these settings changed. Stop one before starting the next."""
    with ExitStack() as stack:

        def start(**overrides):
            shared.stop()
            server = ServerThread(settings(**overrides), clock)
            stack.callback(server.close)
            return server.start()

        yield start


@pytest.fixture
def spawn(settings, tmp_path):
    """Starts `elysium serve` as a process, with these settings changed.

    `wait=False` only launches it. `installed=True` runs the installed program, which takes seconds longer.
    """
    numbers = itertools.count()
    with ExitStack() as stack:

        def spawn(wait=True, installed=False, **overrides):
            server = ServerProcess(settings(**overrides), tmp_path / f"server-{next(numbers)}.log", installed)
            stack.callback(server.close)
            return server.start() if wait else server.launch()

        yield spawn


@pytest.fixture
def server(request, shared, start, clock):
    """It searches by words alone, unless the test is marked `with_model`."""
    model = {"embedding_model": MODEL} if request.node.get_closest_marker("with_model") else {}
    own = request.node.get_closest_marker("own_server")
    server = start(**model, **own.kwargs) if own else shared.reset(clock, **model)
    if model:
        server.settle()
        assert server.health()["embedding"]["state"] == "ok"
    return server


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
