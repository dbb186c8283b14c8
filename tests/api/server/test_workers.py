"""`elysium serve --workers N`, with a Meilisearch of its own."""

import re
from contextlib import contextmanager, suppress

import httpx
import psutil
import pytest

from tests.support.api import WAIT, Api, Refused
from tests.support.postgres import sql
from tests.support.servers import elysium
from tests.support.waiting import eventually

pytestmark = [pytest.mark.process, pytest.mark.postgres, pytest.mark.linux]

OWN_MEILI = {"meili_url": None, "meili_key": None}


def children(server, word):
    found = []
    for child in psutil.Process(server.process.pid).children():
        with suppress(psutil.Error):
            found += [child] if word in " ".join(child.cmdline()) else []
    return found


def workers(server):
    return children(server, "spawn_main")


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def welcome(server):
    eventually(lambda: "is ready" in server.log.read_text())
    return server.log.read_text()


@contextmanager
def client_of(server, worker, key):
    """A client whose connection this worker has accepted. The system chooses, so it may take several tries."""
    while True:
        with httpx.Client(base_url=server.url, timeout=WAIT, verify=False, trust_env=False) as http:
            address = http.get("/health").extensions["network_stream"].get_extra_info("client_addr")
            if any(connection.raddr == address for connection in worker.net_connections()):
                yield Api(http, key)
                return


def finds_by_index(client, query):
    """A search is refused while Meilisearch is starting or has no index yet."""
    try:
        result = client.search(query)
    except Refused as refusal:
        assert refusal.code == "UNAVAILABLE", refusal
        return False
    return result["hits"] and not result["degraded"] and client.http.get("/health").json()["settled"]


def test_workers_share_one_key_and_one_meilisearch_and_are_restarted(spawn, postgres):
    server = spawn(workers=2, database_url=postgres.new_database(), operator_key=None, **OWN_MEILI)
    key = re.search(r"#key=(\S+)", welcome(server))[1]
    assert (server.data_dir / "server.url").read_text().strip() == server.url
    [meilisearch], [first, second] = children(server, "meilisearch"), workers(server)

    with client_of(server, first, key) as one, client_of(server, second, key) as other:
        assert len(one("{ apiKeys { nodes { id } } }")["nodes"]) == 1
        with other.subscribe('subscription { lessonAdded(after: "0") { text } }', "sse") as heard:
            one.save("Invoices go to Priya", "LESSON")
            assert heard() == {"text": "Invoices go to Priya"}
    meilisearch.kill()
    eventually(lambda: set(children(server, "meilisearch")) - {meilisearch})
    for worker in (first, second):
        with client_of(server, worker, key) as client:
            client.save(f"Worker {worker.pid} saved this")
            eventually(lambda client=client: finds_by_index(client, "invoices"))

    another = elysium("serve", **server.settings | {"port": 0, "workers": 1, "data_dir": server.data_dir / "other"})
    assert "Another server uses this database" in another.stderr

    first.kill()
    [third] = eventually(lambda: set(workers(server)) - {first, second})
    with client_of(server, third, key) as client:
        eventually(lambda: finds_by_index(client, "invoices"))

    family = [second, third, *children(server, "meilisearch")]
    assert server.stop() == 0
    assert all(map(has_ended, family))
    log = server.log.read_text()
    assert (log.count("is ready"), log.count("Restarting a worker"), "Traceback" in log) == (1, 1, False)


def test_killing_the_parent_ends_its_children_and_the_next_start_cleans_its_meilisearch(spawn, postgres):
    server = spawn(workers=2, database_url=postgres.new_database(), **OWN_MEILI)
    welcome(server)
    server.operator.save("Dana works at Birch")
    server.settle()
    indexes = server.data_dir / "meilisearch/data/indexes"
    [old_index] = indexes.iterdir()
    family = psutil.Process(server.process.pid).children(recursive=True)
    server.kill()
    eventually(lambda: all(map(has_ended, family)))

    # To a server on another database the index is a stranger's, which only its own Meilisearch lets it delete.
    server.restart(database_url=postgres.new_database())
    eventually(lambda: not old_index.exists())


def test_workers_use_the_meilisearch_of_the_settings(spawn, postgres):
    server = spawn(workers=2, database_url=postgres.new_database())
    server.operator.save("Dana works at Birch")
    eventually(lambda: finds_by_index(server.operator, "Dana"))
    assert (len(workers(server)), children(server, "meilisearch")) == (2, [])


def test_workers_on_sqlite_are_refused_with_the_reason(settings):
    result = elysium("serve", "--workers", 2, **settings(database_url=None))
    assert (result.returncode, len(result.stderr.splitlines())) == (1, 1)
    assert "needs PostgreSQL" in result.stderr


def test_a_worker_that_cannot_start_ends_the_server_with_the_reason(settings, postgres):
    sql(postgres.url(), "CREATE ROLE limited LOGIN CONNECTION LIMIT 4")
    sql(postgres.url(), "CREATE DATABASE limited OWNER limited")
    url = postgres.url("limited").replace("postgres@", "limited@")
    result = elysium("serve", **settings(workers=2, database_url=url))
    assert (result.returncode, result.stdout, len(result.stderr.splitlines())) == (1, "", 1), result.stderr
    assert "too many connections" in result.stderr
