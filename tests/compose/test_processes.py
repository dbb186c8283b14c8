"""The containers' commands and variables as plain processes. Only addresses and folders are changed."""

import os
import subprocess
from contextlib import ExitStack
from urllib.parse import urlsplit

import pytest

from search.index.binary import VERSION, meilisearch_binary
from tests.compose.files import REPLICAS, SECRETS, SINGLE, Image, services
from tests.support.meili import answers
from tests.support.postgres import sql
from tests.support.servers import ELYSIUM, ServerProcess
from tests.support.waiting import eventually, free_port, in_thread

VARIABLES = SECRETS | {"ELYSIUM_EMBEDDING_MODEL": "none", "ELYSIUM_REFLECTION_HOURS": "12"}


class Containers:
    def __init__(self, folder, stack):
        self.folder = folder
        self.stack = stack
        self.image = Image()
        self.addresses = {}

    def meilisearch(self, service):
        address = self.addresses["meilisearch:7700"] = f"127.0.0.1:{free_port()}"
        variables = service["environment"] | {"MEILI_HTTP_ADDR": address}
        variables["PATH"] = f"{in_thread(meilisearch_binary()).parent}:{os.defpath}"
        command = [word.replace("$$", "$") for word in service["command"]]
        process = self.stack.enter_context(subprocess.Popen(command, env=variables, cwd=self.folder))
        self.stack.callback(process.kill)
        eventually(lambda: answers(service["healthcheck"]["test"][-1].replace("127.0.0.1:7700", address)))

    def memory(self, service, name):
        port, data = free_port(), self.folder / name
        variables = self.image.environment | service["environment"]
        for inside, outside in self.addresses.items():
            variables = {name: value.replace(inside, outside) for name, value in variables.items()}
        variables |= {"ELYSIUM_HOST": "127.0.0.1", "ELYSIUM_PORT": str(port), "ELYSIUM_DATA_DIR": str(data)}
        variables |= {"PATH": f"{ELYSIUM.parent}:{os.defpath}", "XDG_CACHE_HOME": str(self.folder / "cache")}
        assert self.image.command == ["elysium", "serve"]  # Which is what ServerProcess runs.
        settings = {"port": port, "data_dir": data, "operator_key": SECRETS["ELYSIUM_OPERATOR_KEY"]}
        server = ServerProcess(settings, self.folder / f"{name}.log", installed=True, variables=variables)
        self.stack.callback(server.close)
        return server

    def is_healthy(self, server):
        return subprocess.run(self.image.health_check, env=server.variables, capture_output=True).returncode == 0


@pytest.fixture
def containers(tmp_path):
    with ExitStack() as stack:
        yield Containers(tmp_path, stack)


@pytest.mark.process
def test_the_server_on_sqlite(containers):
    stack = services(SINGLE, VARIABLES)
    containers.meilisearch(stack["meilisearch"])
    server = containers.memory(stack["memory"], "memory").start()
    assert containers.is_healthy(server)
    server.operator.save("Invoices go to Priya")
    server.settle()
    assert server.operator.find("who gets an invoice?") == ["Invoices go to Priya"]
    assert server.operator("{ settings { reflectionHours } }") == {"reflectionHours": 12}
    assert (server.health()["database"]["detail"], server.health()["index"]["state"]) == ("SQLite", "ok")
    assert server.stop() == 0
    assert not containers.is_healthy(server)
    assert (server.data_dir / "elysium.db").exists()
    assert not any(secret in server.log.read_text() for secret in SECRETS.values())


def test_the_data_of_another_meilisearch_version_neither_blocks_the_start_nor_stays(containers):
    service = services(SINGLE, VARIABLES)["meilisearch"]
    assert service["volumes"] == [f"index:{service['working_dir']}"]
    own = containers.folder / f"data.ms-{VERSION}"
    for name in ("data.ms", "data.ms-1.4.2"):
        (containers.folder / name).mkdir()
        (containers.folder / name / "VERSION").write_text("1.4.2")
    containers.meilisearch(service)
    assert list(containers.folder.glob("data.ms*")) == [own]

    (own / "kept").touch()
    containers.stack.close()
    containers.meilisearch(service)
    assert (own / "kept").exists()


@pytest.mark.postgres
def test_two_replicas_on_postgres(containers, postgres):
    stack = services(REPLICAS, VARIABLES)
    user, password = (stack["postgres"]["environment"][name] for name in ("POSTGRES_USER", "POSTGRES_PASSWORD"))
    # What the image's first start does.
    sql(postgres.url(), f"CREATE USER {user} PASSWORD '{password}'")
    sql(postgres.url(), f"CREATE DATABASE {user} OWNER {user}")
    port = str(urlsplit(postgres.url()).port)
    _, program, *options = (word.replace("5432", port) for word in stack["postgres"]["healthcheck"]["test"])
    postgres.client(program, *options)
    containers.addresses["postgres:5432"] = f"127.0.0.1:{port}"
    containers.meilisearch(stack["meilisearch"])

    replicas = range(stack["memory"]["deploy"]["replicas"])
    one, other = [containers.memory(stack["memory"], f"memory-{n}").launch() for n in replicas]
    assert containers.is_healthy(one.wait()) and containers.is_healthy(other.wait())
    assert other.health()["database"]["detail"] == "PostgreSQL"
    with other.operator.subscribe('subscription { lessonAdded(after: "0") { text } }') as next_lesson:
        one.operator.save("Check the address first", "LESSON")
        assert next_lesson() == {"text": "Check the address first"}
    one.kill()
    other.settle()
    assert other.operator.find("address") == ["Check the address first"]
    assert not (containers.folder / "cache").exists(), "nothing is downloaded"
