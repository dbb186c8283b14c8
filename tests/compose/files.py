"""The Dockerfile and the Compose files, read as Docker would read the parts of their syntax that they use."""

import json
import re
import shlex
from pathlib import Path

import yaml

ROOT = Path(__file__).parents[2]
SINGLE = ["docker-compose.yml"]
REPLICAS = [*SINGLE, "docker-compose.replicas.yml"]
SECRETS = {"ELYSIUM_OPERATOR_KEY": "a1" * 32, "ELYSIUM_MEILI_KEY": "b2" * 32, "POSTGRES_PASSWORD": "c3" * 32}


class Missing(Exception):
    pass


class Replacement(list):
    """A list that takes the place of the earlier file's."""


class Loader(yaml.SafeLoader):
    pass


for tag in ("!reset", "!override"):
    Loader.add_constructor(tag, lambda loader, node: Replacement(loader.construct_sequence(node)))


def services(files, variables=SECRETS):
    def fill(match):
        name, operator, word = match.groups()
        if not variables.get(name) and operator == "?":
            raise Missing(word.replace("$$", "$"))
        return variables.get(name) or word

    merged = {}
    for file in files:
        text = re.sub(r"\$\{(\w+):([-?])(.*?)\}", fill, (ROOT / file).read_text())
        merged = _merge(merged, yaml.load(text, Loader))
    for service in merged["services"].values():
        given = {name: value or variables.get(name) for name, value in service.get("environment", {}).items()}
        service["environment"] = {name: value for name, value in given.items() if value is not None}
    return merged["services"]


def _merge(earlier, later):
    if isinstance(earlier, dict):
        return earlier | {name: _merge(earlier.get(name), value) for name, value in later.items()}
    return earlier + later if isinstance(earlier, list) and not isinstance(later, Replacement) else later


class Image:
    def __init__(self):
        self.text = (ROOT / "Dockerfile").read_text().replace("\\\n", " ")
        last_stage = dict(re.findall(r"^([A-Z]+) (.*)", self.text.rpartition("\nFROM ")[2], re.MULTILINE))
        self.user = last_stage["USER"]
        self.environment = dict(pair.split("=", 1) for pair in shlex.split(last_stage["ENV"]))
        self.volumes = json.loads(last_stage["VOLUME"])
        self.command = json.loads(last_stage["CMD"])
        self.health_check = json.loads(last_stage["HEALTHCHECK"].partition(" CMD ")[2])
