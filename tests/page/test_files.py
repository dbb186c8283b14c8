"""What the server sends for the page and GraphiQL. No browser is needed."""

import os
import re
import shutil

import pytest
from graphql import parse, validate

from api.schema import cost
from api.schema.root import schema
from api.web import page

VIEWS = ["/", "/agents/default", "/agents/team:bot.v2", "/agents/default/settings", "/operator"]
VIEWS += ["/agents/default/conversations?scope=user:ann"]
TYPES = {".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml", ".graphql": "text/plain"}


def policy(response):
    rules = (rule.split() for rule in response.headers["content-security-policy"].split(";"))
    return {name: sources for name, *sources in rules}


def operations():
    found = {}
    for name, text in re.findall(r"const (\w+) = `(.*?)`;", (page.FILES / "js/core/operations.js").read_text(), re.S):
        found[name] = re.sub(r"\$\{(\w+)\}", lambda used: found[used[1]], text)
    return {name: text for name, text in found.items() if re.match("query|mutation|subscription", text)}


def test_every_view_is_served_without_a_key_under_a_strict_policy(server):
    for path in VIEWS:
        response = server.http.get(path)
        assert response.status_code == 200
        assert response.headers["content-type"] == "text/html; charset=utf-8"
        assert response.headers["cache-control"] == "no-store"
        rules = policy(response)
        assert rules["default-src"] == rules["frame-ancestors"] == rules["form-action"] == ["'none'"]
        assert {source for sources in rules.values() for source in sources} == {"'none'", "'self'", "'script'"}
        assert not re.search(r"<style|style=|<script(?![^>]* src=)|https?:", response.text)
    for accepted, type in (("*/*", "text/plain"), ("text/html", "text/html")):
        response = server.http.get("/nothing", headers={"Accept": accepted})
        assert (response.status_code, response.headers["content-type"].split(";")[0]) == (404, type)


@pytest.mark.slow
def test_every_file_has_its_type_and_is_validated_on_each_load(server):
    files = [file for file in page.FILES.rglob("*.*") if file.suffix != ".html"]
    assert {file.suffix for file in files} == set(TYPES)
    for file in files:
        path = f"/static/{file.relative_to(page.FILES).as_posix()}"
        response = server.http.get(path)
        assert response.content == file.read_bytes()
        assert response.headers["content-type"].split(";")[0] == TYPES[file.suffix]
        assert response.headers["cache-control"] == "no-cache"
        assert server.http.get(path, headers={"If-None-Match": response.headers["etag"]}).status_code == 304
    assert server.http.get("/favicon.ico").headers["content-type"] == "image/svg+xml"
    for path in ("/static/index.html", "/static/js", "/static/js/missing.js"):
        assert server.http.get(path).status_code == 404


def test_an_upgrade_that_keeps_a_file_s_date_and_size_still_reaches_the_browser(server, tmp_path, monkeypatch):
    module = shutil.copytree(page.FILES, tmp_path / "static") / "js/main.js"
    monkeypatch.setattr(page, "FILES", tmp_path / "static")
    cached, before = server.http.get("/static/js/main.js"), module.stat()
    module.write_bytes(module.read_bytes()[::-1])
    os.utime(module, ns=(before.st_atime_ns, before.st_mtime_ns))
    response = server.http.get("/static/js/main.js", headers={"If-None-Match": cached.headers["etag"]})
    assert (response.status_code, response.content) == (200, module.read_bytes())


def test_the_page_s_operations_are_valid_and_within_the_bounds():
    source = (page.FILES / "js/core/operations.js").read_text()
    assert list(operations()) == re.findall(r"export const (\w+)", source)
    served = schema._schema
    for name, text in operations().items():
        document = parse(text)
        assert validate(served, document) == [], name
        cost.check_shape(document)
        cost.check_cost(served, document.definitions[0], {}, {"first": 100})
