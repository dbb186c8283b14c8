import asyncio
import re
import subprocess
import sys
import zipfile
from importlib import metadata

import pytest
from packaging.requirements import Requirement

from tests.client import reference
from tests.support.servers import environment

CLIENT = reference.PAGE.parents[1] / "client"


def run_blocks(page, **names):
    for block in re.findall(r"```python\n(.*?)```", page.read_text(), re.S):
        exec(block, names)
    return names


def test_the_committed_reference_is_current(committed):
    committed("docs/client.md", reference.page())


@pytest.mark.slow
def test_the_readmes_loop_and_the_manuals_examples_run(server, agent, operator, monkeypatch, capsys):
    def inbox():
        yield from (f"Question {n}?" for n in range(6))
        server.tick(hours=24)
        yield "And today?"

    monkeypatch.setenv("ELYSIUM_URL", server.url)
    monkeypatch.setenv("ELYSIUM_KEY", agent.key)
    run_blocks(CLIENT / "README.md", inbox=inbox(), ask=lambda prompt: "Answer briefly.")
    assert [lesson["text"] for lesson in agent.lessons()] == ["Answer briefly."]
    operator.request()
    assert asyncio.run(run_blocks(reference.PAGE)["recall"]())[0] == "Invoices go to Priya."
    assert len(agent.lessons()) == 2
    assert "Answer briefly." in capsys.readouterr().out


@pytest.mark.process
def test_the_wheel_works_with_its_own_dependencies_alone(server, agent, tmp_path):
    subprocess.run([sys.executable, "-m", "build", "--wheel", "--outdir", tmp_path, CLIENT], check=True)
    site = tmp_path / "site"
    with zipfile.ZipFile(next(tmp_path.glob("elysium_client-*.whl"))) as wheel:
        wheel.extractall(site)
    assert (site / "elysium_client/py.typed").exists()
    assert {path.name for path in site.iterdir() if path.suffix != ".dist-info"} == {"elysium_client", "elysium_cli"}
    (built,) = metadata.distributions(path=[str(site)])
    assert built.version == metadata.version("elysium-memory")
    assert [(one.name, one.value) for one in built.entry_points] == [("elysium", "elysium_cli:main")]

    for extra in built.metadata.get_all("Provides-Extra"):
        (framework,) = (one for one in map(Requirement, built.requires) if one.name == extra)
        assert metadata.version(extra) in framework.specifier
        assert (site / f"elysium_client/integrations/{extra.replace('-', '_')}.py").exists()

    needed = [(built, set())]
    for distribution, extras in needed:
        for requirement in map(Requirement, distribution.requires or ()):
            if not requirement.marker or any(requirement.marker.evaluate({"extra": one}) for one in ("", *extras)):
                needed.append((found := metadata.distribution(requirement.name), requirement.extras))
                for top in {file.parts[0] for file in found.files} - {"..", *(path.name for path in site.iterdir())}:
                    (site / top).symlink_to(found.locate_file(top))
    (site / "models").mkdir()
    (site / "api.py").write_text("NAME = 'own api'")
    (site / "models/tables.py").write_text("NAME = 'own models'")
    program = """import api, models.tables
from elysium_client import Client
assert (api.NAME, models.tables.NAME) == ("own api", "own models")
with Client() as memory:
    with memory.turn("What should I pack?", "trip") as turn:
        turn.reply = memory.tools()[1]("packing")
    memory.learn("Travel light.")
    print(next(memory.watch_lessons("0")).text)"""
    options = {"cwd": site, "env": environment(url=server.url, key=agent.key), "text": True}
    assert subprocess.check_output([sys.executable, "-S", "-E", "-c", program], **options) == "Travel light.\n"

    def elysium(*words):
        command = [sys.executable, "-S", "-E", "-c", "from elysium_cli import main; main()", *words]
        return subprocess.run(command, **options, capture_output=True, input="")

    (site / "notes.md").write_text("---\ntitle: Noor\n---\n- Likes tea")
    assert elysium("import", "notes.md").stdout == "Added 1 note.\n"
    assert elysium("mcp").returncode == 0
    refused = elysium("serve", "--port", "0")
    assert refused.returncode == 1 and "Install elysium-memory" in refused.stderr


def test_the_client_loads_none_of_the_commands_packages():
    program = "import sys; import elysium_client; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    packages = {"click", "rich", "pygments", "mcp", "pydantic", "yaml", "chardet", "ijson", "markdown_it", "dateutil"}
    assert not {*packages, "elysium_cli", "platformdirs", "frontmatter"} & set(loaded)
