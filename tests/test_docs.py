"""The examples in the README and the API guide run as they are written."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.api import texts
from tests.support.servers import ELYSIUM, environment

ROOT = Path(__file__).parent.parent


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", (ROOT / page).read_text(), re.DOTALL | re.MULTILINE)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.process
def test_the_readmes_agent_remembers_thinks_and_reflects(server, operator, tmp_path):
    (tmp_path / "agent.py").write_text(blocks("README.md", "python")[0])
    setup = blocks("README.md", "sh")[1].replace(".venv/bin/", "")
    script = (
        setup.replace("http://127.0.0.1:8000", server.url) + f"elysium reflect --agent my-agent --key {operator.key}\n"
    )
    script += f"{sys.executable} agent.py"
    variables = environment(data_dir=server.data_dir) | {"PATH": f"{ELYSIUM.parent}{os.pathsep}{os.environ['PATH']}"}
    output = subprocess.run(["sh", "-ec", script], env=variables, cwd=tmp_path, capture_output=True, text=True)
    assert output.returncode == 0, output.stderr
    assert "Send Priya the March invoice" in output.stdout
    assert texts(operator.lessons("my-agent")) == ["Confirm the address before sending an invoice."]


def test_the_api_guides_cycle_runs(operator):
    claim = note = None
    for document in blocks("docs/api.md", "graphql"):
        body = operator.post(document, claim=claim, note=note).json()
        assert "errors" not in body, body
        claim = body["data"].get("reflectionClaim", {}).get("id")
        note = body["data"].get("noteSave", {}).get("note", {}).get("id")
    assert texts(operator.lessons()) == ["Confirm the address before sending an invoice"]


def test_links_between_pages_lead_somewhere():
    for page in [ROOT / "README.md", *ROOT.glob("docs/*.md"), *ROOT.glob("*/README.md")]:
        for target, anchor in re.findall(r"\]\((?!https?:)([^)#\s]*)#?([^)]*)", page.read_text()):
            linked = page.parent / (target or page.name)
            assert linked.exists(), f"{page.name} links to {target}"
            assert not anchor or anchor in anchors(linked), f"{page.name} links to {target}#{anchor}"
