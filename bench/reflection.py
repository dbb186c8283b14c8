"""`python -m bench.reflection --url URL --model NAME`: what lessons a real model draws from four short periods."""

import re
import time
import tomllib
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import click

from bench.harness.client import BenchError, Client
from bench.harness.llm import POLL_SECONDS, model_options, serve_with_model

PERIODS = Path(__file__).parent / "data" / "periods.toml"
ROWS = ("lessons", "on the point", "citing a failure", "on the point, importance over 2", "others, importance over 2")

_RECORD = "mutation($agent: String, $e: ExperienceInput!) { experienceRecord(agent: $agent, experience: $e) { id } }"
_REFLECTION = """query($id: ID!) {
    reflection(id: $id) { status lastError lessons { text importance evidence { text succeeded } } } }"""

Json = dict[str, Any]


@dataclass
class Period:
    name: str
    teaches: str
    thoughts: list[str]
    successes: list[str]
    failures: list[list[str]]

    def reflect(self, client: Client) -> list[Json]:
        """Give the period to a new agent, and return the lessons of its reflection."""
        client.call("mutation($name: String!) { agentCreate(name: $name) { id } }", name=self.name)
        move = {"kind": "MOVE", "status": "CONFIRMED"}
        for entry in (
            *({"kind": "THOUGHT", "text": text} for text in self.thoughts),
            *({**move, "text": text, "succeeded": True} for text in self.successes),
            *({**move, "text": text, "succeeded": False, "result": result} for text, result in self.failures),
        ):
            client.call(_RECORD, agent=self.name, e=entry)
        requested = client.call("mutation($a: String) { reflectionRequest(agent: $a) { id } }", a=self.name)
        while (found := client.call(_REFLECTION, **requested["reflectionRequest"])["reflection"])["lessons"] == []:
            if found["lastError"]:
                raise BenchError(f"The reflection on {self.name} failed. {found['lastError']}")
            time.sleep(POLL_SECONDS)
        return list(found["lessons"])

    def score(self, lesson: Json) -> Counter[str]:
        apt, weighty = bool(re.search(self.teaches, lesson["text"], re.I)), lesson["importance"] > 2
        cites = any(one["succeeded"] is False for one in lesson["evidence"])
        return Counter(dict(zip(ROWS, (True, apt, cites, apt and weighty, weighty and not apt), strict=True)))


def read_periods() -> list[Period]:
    return [Period(name, **fields) for name, fields in tomllib.loads(PERIODS.read_text()).items()]


@click.command()
@model_options
def main(url: str, model: str, key: str | None) -> None:
    """Starts a server with this model, has it reflect on each period, and scores the lessons."""
    totals = Counter[str]()
    with serve_with_model(url, model, key) as server:
        for period in read_periods():
            click.echo(period.name)
            for lesson in period.reflect(server):
                totals += period.score(lesson)
                cited = "; ".join(one["text"] for one in lesson["evidence"]) or "nothing"
                click.echo(f"  [importance {lesson['importance']}] {lesson['text']}\n    It cites: {cited}")
    click.echo("\n" + "\n".join(f"{row:35}{totals[row]}" for row in ROWS))


if __name__ == "__main__":
    main()
