"""GraphiQL's files, their download and its example tabs. No browser is needed."""

import base64
import hashlib
import io
import re
import tarfile
import threading
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from api.web import graphiql, packages, page
from models.plumbing import downloads
from tests.page.test_files import policy
from tests.support.waiting import at_once, free_port

URLS = [f"{graphiql.PATH}/{name}" for name in graphiql.SERVED]


class Mirror(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append((self.path, self.headers["Authorization"]))
        content = self.server.tarballs.get(self.path)
        self.send_response(200 if content else 404)
        self.end_headers()
        self.wfile.write(content or b"")

    def log_message(self, *_):
        pass


def tarball(package):
    """Each file holds its own name."""
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:gz") as archive:
        for name in package.files:
            member = tarfile.TarInfo(f"package/{name}")
            member.size = len(name)
            archive.addfile(member, io.BytesIO(name.encode()))
    return packed.getvalue()


@pytest.fixture
def mirror(server, tmp_path, monkeypatch):
    """A registry with a password and small stand-ins for the packages, which are pinned, and an empty cache."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Mirror) as mirror:
        mirror.requests, mirror.tarballs, pinned = [], {}, []
        for package in packages.PACKAGES:
            content = mirror.tarballs[f"/npm/{package.tarball}"] = tarball(package)
            pinned.append(replace(package, sha512=base64.b64encode(hashlib.sha512(content).digest()).decode()))
        monkeypatch.setattr(packages, "PACKAGES", pinned)
        monkeypatch.setattr(downloads, "user_cache_path", lambda _: tmp_path / "cache")
        monkeypatch.setattr(downloads, "PREINSTALLED", tmp_path / "image")
        monkeypatch.setenv("npm_config_registry", f"http://ann:hunter2@127.0.0.1:{mirror.server_port}/npm/")
        threading.Thread(target=mirror.serve_forever, args=(0.01,), daemon=True).start()
        yield mirror
        mirror.shutdown()


def test_the_page_names_no_other_origin_and_downloads_nothing_by_itself(server, mirror):
    response = server.http.get("/graphql", headers={"Accept": "text/html"})
    rules = policy(response)
    assert rules["script-src"] == rules["connect-src"] == ["'self'"]
    assert {one for sources in rules.values() for one in sources} == {"'none'", "'self'", "'unsafe-inline'", "data:"}
    assert "//" not in response.text and all(url in response.text for url in URLS)
    for name in ("react/LICENSE", "react/missing.js", "react"):
        assert server.http.get(f"{graphiql.PATH}/{name}").status_code == 404
    assert not mirror.requests


def test_the_packages_are_downloaded_once_and_an_image_s_are_used_as_they_are(server, mirror, tmp_path):
    for url, response in zip(URLS, at_once([lambda url=url: server.http.get(url) for url in URLS]), strict=True):
        assert response.text and url.endswith(response.text)
        assert response.headers["content-type"].startswith("text/css" if url.endswith(".css") else "text/javascript")
        assert "immutable" in response.headers["cache-control"]
    assert mirror.requests[-1] == (
        "/npm/@graphiql/plugin-explorer/-/plugin-explorer-1.0.2.tgz",
        "Basic YW5uOmh1bnRlcjI=",
    )
    (tmp_path / "cache").rename(tmp_path / "image")
    assert server.http.get(URLS[0]).status_code == 200
    assert len(mirror.requests) == len(packages.PACKAGES)


@pytest.mark.parametrize("cause", ["does not match its hash", "answered HTTP 404", "Cannot connect", "an address such"])
def test_a_failed_download_is_explained_leaves_nothing_and_is_tried_again(server, mirror, tmp_path, caplog, cause):
    with pytest.MonkeyPatch.context() as fault:
        last = [*mirror.tarballs][-1]
        fault.setitem(mirror.tarballs, last, mirror.tarballs[last] + b"\0" if "hash" in cause else None)
        if "connect" in cause:
            fault.setenv("npm_config_registry", f"http://ann:hunter2@127.0.0.1:{free_port()}")
        if "address" in cause:
            fault.setenv("npm_config_registry", "ann:hunter2")
        response = server.http.get(URLS[0])
    assert response.status_code == 503 and "npm_config_registry" in response.text
    assert cause in caplog.text and "hunter2" not in caplog.text
    assert not [path for path in (tmp_path / "cache").iterdir() if path.is_dir()]
    assert server.http.get(URLS[0]).status_code == 200


def run_tabs(client, *traits):
    """The data of each tab that a key with these traits gets, by the tab's name. None may give an error."""
    results, variables = {}, {}
    for example in (page.FILES / "examples.graphql").read_text().split("# Needs: ")[1:]:
        needs, document = example.split("\n", 1)
        if not set(needs.split(", ")) <= {"any", *traits}:
            continue
        kind, name = re.search(r"^(query|mutation|subscription) (\w+)", document, re.M).groups()
        if kind == "subscription":
            with client.subscribe(document) as receive:
                results[name] = receive()
            continue
        answer = client.post(document, **variables).json()
        assert "errors" not in answer, document
        results[name] = answer["data"]
        if claim := answer["data"].get("reflectionClaim"):
            variables = {"claim": claim["id"], "claimed": True}
    return results


@pytest.mark.slow
def test_every_kind_of_key_can_run_all_its_tabs(operator, agent, reader):
    seen = run_tabs(agent, "agent", "writer", "unbound")
    assert seen["Search"]["search"]["hits"][0]["note"]["text"] == "Dana approves refunds."
    assert "Dana does, on Mondays." in str(seen["Search"]["search"]["messages"])
    assert "cheque" in str(seen["Scopes"]["ann"]) and "cheque" not in str(seen["Scopes"]["bob"])
    assert "Send Dana the refund report." in seen["Think"]["thoughtOpen"]["briefing"]["text"]
    assert seen["Listen"]["text"] == seen["Learn"]["lessonSave"]["note"]["text"]

    seen = run_tabs(operator, "operator", "writer", "unbound")
    assert "It took five days." in seen["Reflect"]["reflectionClaim"]["prompt"]
    assert seen["Review"]["agent"]["reflections"]["nodes"][0]["closing"] == "I promised too early a date."

    seen = run_tabs(reader, "reader", "unbound")
    assert "cheque" in str(seen["Scopes"]["notes"]) and len(seen["Chats"]["messages"]["nodes"]) == 2
    seen = run_tabs(operator.new_key("AGENT", scope="user:cleo"), "agent", "writer")
    assert list(seen) == ["Start", "Save", "Chat", "Search", "Think", "Listen", "Check"]
    seen = run_tabs(operator.new_key("READER", scope="user:cleo"), "reader")
    assert list(seen) == ["Start", "Notes", "Chats", "Search", "Brief", "Listen", "Check"]
