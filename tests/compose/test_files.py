"""What the Dockerfile and the Compose files promise."""

import re
import sys
import tomllib
from pathlib import Path

import pytest

from api.server.config import Config, variable
from models.plumbing import downloads
from search.index.binary import VERSION
from tests.compose.files import REPLICAS, ROOT, SECRETS, SINGLE, Image, Missing, services


@pytest.mark.parametrize(("files", "published_service"), [(SINGLE, "memory"), (REPLICAS, "proxy")])
def test_only_the_api_is_published_and_on_loopback_unless_asked(files, published_service):
    def published(**variables):
        return {name: s["ports"] for name, s in services(files, SECRETS | variables).items() if s.get("ports")}

    assert published() == {published_service: ["127.0.0.1:8000:8000"]}
    assert published(ELYSIUM_PUBLISH="0.0.0.0:80") == {published_service: ["0.0.0.0:80:8000"]}


@pytest.mark.parametrize("name", SECRETS)
def test_a_missing_secret_stops_the_start_and_says_how_to_make_it(name):
    with pytest.raises(Missing, match=re.escape(f"echo {name}=$(openssl rand -hex 32) >> .env")):
        services(REPLICAS, SECRETS | {name: ""})
    assert f"\n{name}=\n" in (ROOT / ".env.example").read_text()


def test_sqlite_needs_no_password_for_postgres():
    memory = services(SINGLE, SECRETS | {"POSTGRES_PASSWORD": ""})["memory"]
    assert Config.read(memory["environment"]).database_url is None


def test_every_setting_is_passed_on_or_belongs_to_the_files():
    settings = {variable(name) for name in Config.model_fields}
    passed = services(SINGLE, SECRETS | dict.fromkeys(settings, "given"))["memory"]["environment"]
    own = {variable(name) for name in ("host", "port", "data_dir", "database_url", "meili_url")}
    assert {name for name, value in passed.items() if value == "given"} == settings - own


def test_the_variables_for_proxies_and_certificates_are_passed_on():
    given = dict.fromkeys(["HTTPS_PROXY", "HTTP_PROXY", "NO_PROXY", "SSL_CERT_FILE"], "given")
    for files in (SINGLE, REPLICAS):
        assert given.items() <= services(files, SECRETS | given)["memory"]["environment"].items()


def test_each_service_has_a_health_check_and_waits_for_what_it_needs():
    stack = services(REPLICAS)
    assert {name for name, service in stack.items() if "healthcheck" not in service} == {"memory"}
    assert "/health" in Image().health_check[-1]
    healthy = {"condition": "service_healthy"}
    assert stack["memory"]["depends_on"] == {"meilisearch": healthy, "postgres": healthy}
    assert stack["proxy"]["depends_on"] == {"memory": healthy}
    assert stack["meilisearch"]["image"] == f"getmeili/meilisearch:v{VERSION}"


def test_data_and_the_model_are_on_volumes():
    image, single, replicas = Image(), services(SINGLE), services(REPLICAS)
    assert image.volumes == [image.environment["ELYSIUM_DATA_DIR"], image.environment["XDG_CACHE_HOME"]]
    assert [volume.split(":")[1] for volume in single["memory"]["volumes"]] == image.volumes
    assert single["meilisearch"]["volumes"] == ["index:/meili_data"]
    assert replicas["postgres"]["volumes"] == ["postgres:/var/lib/postgresql/data"]
    assert replicas["memory"]["volumes"] == ["cache:/cache"]


def test_the_image_is_not_root_and_is_built_from_the_source_alone():
    image = Image()
    assert image.user == "10001:10001" and "useradd --uid 10001" in image.text
    assert "--constraint constraints.txt" in image.text
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())
    packages = project["tool"]["hatch"]["build"]["targets"]["wheel"]["packages"]
    needed = {"pyproject.toml", "constraints.txt", project["project"]["readme"], *(p.split("/")[0] for p in packages)}
    ignored = (ROOT / ".dockerignore").read_text().splitlines()
    assert "*" in ignored and {line[1:] for line in ignored if line.startswith("!")} == needed
    assert ignored.index("client/typescript") > ignored.index("!client")


def test_the_image_holds_graphiql_where_the_server_looks_and_no_volume_hides_it():
    (cache,) = re.findall(r"RUN XDG_CACHE_HOME=(\S+) /opt/elysium/bin/python -m api.web.packages\n", Image().text)
    assert Path(cache, downloads.FOLDER) == "/opt/elysium" / downloads.PREINSTALLED.relative_to(sys.prefix)
    assert "COPY --from=build /opt/elysium /opt/elysium" in Image().text
