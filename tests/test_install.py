"""The install asks only for builds that exist, and the server works without those that do not."""

import json
import sys
import tomllib
from pathlib import Path

import pytest
from packaging.requirements import Requirement

from elysium_cli import VERSION

ROOT = Path(__file__).parent.parent
LINUX = ("linux", "x86_64", "6.8.0-20-generic")
MAC_12, INTEL_MAC = ("darwin", "arm64", "21.6.0"), ("darwin", "x86_64", "24.6.0")
MAC_13, MAC_14 = ("darwin", "arm64", "22.6.0"), ("darwin", "arm64", "23.6.0")


def requirements(name, system, python):
    """What pyproject.toml and constraints.txt ask of one package on this system."""
    environment = dict(zip(("sys_platform", "platform_machine", "platform_release"), system, strict=True))
    lines = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    pins = [line for line in (ROOT / "constraints.txt").read_text().splitlines() if not line.startswith("#")]
    return [
        [
            requirement.specifier
            for requirement in map(Requirement, group)
            if requirement.name == name
            and (not requirement.marker or requirement.marker.evaluate(environment | {"python_version": python}))
        ]
        for group in (lines, pins)
    ]


@pytest.mark.parametrize(
    ("system", "python", "newest_build"),
    [
        (MAC_12, "3.12", "1.19.2"),
        (MAC_12, "3.13", None),
        (MAC_13, "3.13", "1.23.2"),
        (MAC_13, "3.14", None),
        (INTEL_MAC, "3.11", "1.23.2"),
        (INTEL_MAC, "3.14", None),
        (MAC_14, "3.14", "1.32.0"),
        (MAC_14, "3.15", None),
        (LINUX, "3.15", None),
    ],
)
def test_onnxruntime_is_required_only_where_it_has_a_build(system, python, newest_build):
    required, pinned = requirements("onnxruntime", system, python)
    assert bool(required) == bool(newest_build)
    assert not newest_build or all(newest_build in specifier for specifier in required + pinned)


def test_linux_gets_onnxruntime_and_intel_macs_get_a_cryptography_that_has_a_build():
    assert all(requirements("onnxruntime", LINUX, "3.14"))
    (required,), pinned = requirements("cryptography", INTEL_MAC, "3.12")
    assert "48.0.1" in required and "49.0.0" not in required and not pinned


def test_the_server_and_the_client_have_one_version_and_one_command_and_can_share_an_environment():
    server, client = (tomllib.loads((ROOT / at / "pyproject.toml").read_text())["project"] for at in (".", "client"))
    typescript = json.loads((ROOT / "client/typescript/package.json").read_text())
    assert server["version"] == client["version"] == typescript["version"] == VERSION
    assert server["scripts"] == client["scripts"]
    for needed in map(Requirement, client["dependencies"]):
        (_,), pinned = requirements(needed.name, INTEL_MAC, "3.12")
        assert all(pin.version in needed.specifier for specifier in pinned for pin in specifier)


def test_without_onnxruntime_search_goes_by_words_and_says_so(start, tmp_path, monkeypatch, caplog):
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    server = start(embedding_model=tmp_path)
    embedding = server.health()["embedding"]
    assert embedding["state"] == "off" and "onnxruntime is not installed" in embedding["detail"]
    assert "onnxruntime is not installed" in caplog.text
    server.operator.save("The invoice is overdue")
    assert server.operator.find("invoice") == ["The invoice is overdue"]
    assert not server.operator.search("invoice")["degraded"] and not server.operator.briefing("invoice")["degraded"]
