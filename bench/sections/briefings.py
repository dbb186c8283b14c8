"""Whether a briefing's text holds what is needed, by `elysium eval`'s own loading and scoring."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from bench.harness.run import Run, progress
from bench.harness.table import Row
from bench.peer.mem0 import Mem0
from elysium_cli.evaluation import cases, running
from elysium_cli.evaluation.scoring import Outcome, Summary, score
from elysium_client import Client

BUDGETS = (8_000, 3_000)
# More of mem0's hits than any budget holds.
PEER_HITS = 100


class Figure(NamedTuple):
    name: str
    measure: str
    target: float
    # The one kind of check that it is of, if not of all.
    kind: str | None = None

    def of(self, outcomes: Sequence[Outcome]) -> float | None:
        counted = [one for one in outcomes if self.kind in (None, one.kind)]
        return getattr(Summary.of(counted), self.measure) if counted else None


FIGURES = {
    "prefeval": [Figure("PrefEval: the preference is in the text", "held", 0.95)],
    "longmemeval": [
        Figure("LongMemEval: the answer is in the text", "held", 0.95),
        Figure("LongMemEval: evidence quoted", "quoted", 0.97),
    ],
    "beam": [
        Figure("BEAM: the standing instruction is in the text", "held", 0.85, "instruction_following"),
        Figure("BEAM: evidence quoted", "quoted", 0.76),
    ],
    "locomo": [Figure("LoCoMo: evidence quoted", "quoted", 0.88)],
}


def briefings(run: Run) -> Iterator[Row]:
    for path in sorted(run.chats.glob("*.jsonl*")) if run.chats else ():
        name, users = path.name.partition(".")[0], cases.read(path)[: 1 if run.quick else None]
        progress(f"  {name}")
        ours = _ours(run, _kept(run, f"elysium-{name}"), name, users)
        with run.mem0(_kept(run, f"mem0-{name}")) as peer:
            theirs = _theirs(peer, _kept(run, f"mem0-{name}") / "loaded", users) if peer else None
        for figure in FIGURES.get(name, [Figure(f"{name}: evidence quoted", "quoted", 0)]):
            for budget in BUDGETS:
                if (value := figure.of(ours[budget])) is not None:
                    of_peer = f"{figure.of(theirs(budget)):.2f}" if theirs else ""
                    row = f"{figure.name}, in {budget:,} characters", f"{value:.2f}", of_peer
                    is_aimed = budget == BUDGETS[0] and figure.target
                    yield (
                        Row(*row, f"at least {figure.target}", round(value, 2) >= figure.target)
                        if is_aimed
                        else Row(*row)
                    )


def _kept(run: Run, name: str) -> Path:
    return run.stores / f"{name}-chats{'-quick' * run.quick}"


def _ours(run: Run, folder: Path, agent: str, users: Sequence[cases.User]) -> dict[int, list[Outcome]]:
    with run.serve(folder) as server, Client(server.url, server.key) as client:
        if not (folder / "loaded").exists():
            running.load(client, agent, users, lambda _: None)
            (folder / "loaded").touch()
        server.settle()
        return {budget: list(running.ask(client, agent, users, budget)) for budget in BUDGETS}


def _theirs(peer: Mem0, loaded: Path, users: Sequence[cases.User]) -> Callable[[int], list[Outcome]]:
    """mem0 stores each message after its speaker's name, and its text is its hits, whole, while they fit."""
    asked = []
    for number, user in enumerate(users, 1):
        for message in () if loaded.exists() else (one for said in user.conversations.values() for one in said):
            speaker = (message.model_extra or {}).get("speaker") or message.role.lower()
            peer.call("add", f"user-{number}", f"{speaker}: {message.text}")
        for check in user.checks:
            asked.append(
                (number, check, user.texts(), peer.call("recall", f"user-{number}", check.situation, PEER_HITS)[0])
            )
    loaded.touch()
    return lambda budget: [score(number, check, texts, _fitted(hits, budget)) for number, check, texts, hits in asked]


def _fitted(hits: Sequence[str], budget: int) -> str:
    text = ""
    for hit in hits:
        text += f"{hit}\n" * (len(text) + len(hit) <= budget)
    return text
