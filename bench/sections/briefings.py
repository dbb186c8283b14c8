"""Whether a briefing's text holds what is needed, by `elysium eval`'s own loading and scoring."""

import shutil
from collections.abc import Callable, Iterator, Sequence
from datetime import UTC, datetime
from itertools import cycle
from pathlib import Path
from typing import NamedTuple

from bench.datasets import corpus
from bench.harness import stores
from bench.harness.memory import MESSAGES_ADD, THOUGHT_OPEN, Elysium
from bench.harness.run import Run, progress
from bench.harness.table import Row, milliseconds
from bench.harness.timing import Contender, medians, timed
from bench.peer.mem0 import Mem0
from bench.sections.speed import ratio_row
from elysium_cli.evaluation import cases, running
from elysium_cli.evaluation.scoring import Outcome, Summary, score
from elysium_client import Client
from search.text.statements import undertakings

BUDGETS = (8_000, 3_000)
# More of mem0's hits than any budget holds.
PEER_HITS = 100
# It selects what a model would be given of each hit, as the clients do.
_SEARCH = """query($agent: String, $situation: String!) { search(agent: $agent, query: $situation) {
    hits { line(width: 600) } messages { line(width: 600) } experience { line(width: 600) } } }"""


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
        ours, p50 = _ours(run, _kept(run, f"elysium-{name}"), name, users)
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

        base = f"a `search` of all three tables, {milliseconds(p50['search'])}"
        yield ratio_row(f"`thoughtOpen` p50 on {name}", p50["thought"], p50["search"], 1.5, base)
        if name == "longmemeval":
            yield _undertaken(users)
        if name == "prefeval":
            yield _crowded(run, users[0])


def _undertaken(users: Sequence[cases.User]) -> Row:
    said = [one for user in users for chat in user.conversations.values() for one in chat if one.role == "ASSISTANT"]
    picked = sum(bool(undertakings(one.text, False, one.created_at or datetime.now(UTC))) for one in said)
    name = 'LongMemEval\'s assistant messages under "Said it would"'
    return Row(name, f"{picked} of {len(said):,}", target="under 1 in 500", met=picked * 500 < len(said))


def _crowded(run: Run, user: cases.User) -> Row:
    """The user's chats join a scope of generated messages, and are followed by a thousand newer tastes."""
    size = 3_000 if run.quick else 100_000
    tastes = [{"role": "USER", "text": f"I prefer it this way: {note.text}"} for note in corpus.notes(1_000, seed=-2)]
    with run.serve(shutil.copytree(stores.messages(run, size), run.new_folder(), dirs_exist_ok=True)) as server:
        memory = Elysium(server, scope=stores.scope(0))
        for name, messages in [*((name, user.inputs(name)) for name in user.conversations), ("tastes", tastes)]:
            memory.call(MESSAGES_ADD, agent=stores.agent(), conversation=f"own {name}", messages=messages)
        server.settle()
        opened = (memory.call(THOUGHT_OPEN, agent=stores.agent(), situation=one.situation) for one in user.checks)
        texts = (one["thoughtOpen"]["briefing"]["text"] for one in opened)
        held = Summary.of(
            [score(1, check, user.texts(), text) for check, text in zip(user.checks, texts, strict=True)]
        ).held
    return Row(f"PrefEval's first user among {size:,} messages: the preference is in the text", f"{held:.2f}")


def _kept(run: Run, name: str) -> Path:
    return run.stores / f"{name}-chats{'-quick' * run.quick}"


def _ours(
    run: Run, folder: Path, agent: str, users: Sequence[cases.User]
) -> tuple[dict[int, list[Outcome]], dict[str, float]]:
    """Return the outcomes for each budget, and the median times of a thought and of a search."""
    with run.serve(folder) as server, Client(server.url, server.key) as client:
        if not (folder / "loaded").exists():
            running.load(client, agent, users, lambda _: None)
            (folder / "loaded").touch()
        server.settle()
        outcomes = {budget: list(running.ask(client, agent, users, budget)) for budget in BUDGETS}
        asked = [(f"user:{number}", one.situation) for number, user in enumerate(users, 1) for one in user.checks]

        def contender(document: str) -> Contender:
            situations = cycle(asked)

            def call() -> float:
                scope, situation = next(situations)
                return timed(Elysium(server, scope=scope).call, document, agent=agent, situation=situation)

            return call

        return outcomes, medians({"thought": contender(THOUGHT_OPEN), "search": contender(_SEARCH)}, run.quick)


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
