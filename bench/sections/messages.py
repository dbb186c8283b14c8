"""How well messages are found, what adding one costs, and how a search grows with their number."""

import shutil
from collections.abc import Iterator
from contextlib import ExitStack
from itertools import count

from bench.datasets import corpus
from bench.datasets.conversations import ask
from bench.harness import stores
from bench.harness.memory import MESSAGES_ADD, NOTE_SAVE, Elysium, Note
from bench.harness.metrics import Scores
from bench.harness.run import Run
from bench.harness.server import Server
from bench.harness.stores import agent, scope
from bench.harness.table import Row, milliseconds
from bench.harness.timing import Contender, medians, timed
from bench.harness.transcripts import Transcripts
from bench.sections.quality import load_all
from bench.sections.speed import ratio_row, rss_row


def turns(run: Run) -> Iterator[Row]:
    if not run.turns:
        return
    with run.serve() as server:
        loaded = load_all(Transcripts(server), run.turns)
        ours, thorough = (Scores.of(ask(Transcripts(server, thorough), loaded)) for thorough in (False, True))
    with run.mem0() as peer:
        theirs = Scores.of(ask(peer, load_all(peer, run.turns))) if peer else None
    for name, figure, of_peer, target in (
        ("recall@10", ours.recall, theirs and theirs.recall, 0.77),
        ("MRR", ours.mrr, theirs and theirs.mrr, 0.57),
        ("MRR, thorough", thorough.mrr, None, 0.64),
    ):
        figures = f"{figure:.3f}", f"{of_peer:.3f}" if of_peer else ""
        yield Row(f"LoCoMo's turns as messages: {name}", *figures, f"at least {target:.3f}", figure >= target)


def messages(run: Run) -> Iterator[Row]:
    small, large = (300, 3_000) if run.quick else (10_000, 100_000)
    folders = {size: stores.messages(run, size) for size in (small, large)}
    # This works on a copy, so that a kept store stays as it was filled.
    with run.serve(shutil.copytree(folders[small], run.new_folder(), dirs_exist_ok=True)) as server:
        p50 = medians(_writes(Elysium(server, scope=scope(0))), run.quick, pause=server.settle)
    name = f"`messagesAdd` p50, one turn after {small:,} messages"
    yield ratio_row(name, p50["add"], p50["save"], 1, f"`noteSave`, {milliseconds(p50['save'])}")

    with ExitStack() as stack:
        servers = {size: stack.enter_context(run.serve(folder)) for size, folder in folders.items()}
        searches = {f"{size}": _searches(server) for size, server in servers.items()}
        first = searches[f"{large}"]()
        p50, rss = medians(searches, run.quick), servers[large].rss()
    name = "`search` of a scope's {:,} messages, p50"
    yield Row(name.format(small), milliseconds(p50[f"{small}"]))
    yield ratio_row(name.format(large), p50[f"{large}"], p50[f"{small}"], 4, f"that of {small:,}")
    yield Row("The same, the first search after a start", milliseconds(first))
    yield rss_row(f"RSS with Meilisearch, {large:,} messages", rss)


def _writes(memory: Elysium) -> dict[str, Contender]:
    """A message has an id, as it does from the client, so that the server has to look for an earlier copy."""
    texts, ids = iter(dict.fromkeys(note.text for note in corpus.notes(2_000, seed=-1))), count()

    def add() -> float:
        message = {"role": "USER", "text": next(texts), "externalId": str(next(ids))}
        return timed(memory.call, MESSAGES_ADD, agent=agent(), conversation="today", messages=[message])

    return {"add": add, "save": lambda: timed(memory.call, NOTE_SAVE, agent=agent(), note=Note(next(texts)).as_input())}


def _searches(server: Server) -> Contender:
    memory, queries = Transcripts(server, scope=scope(0)), corpus.queries()
    return lambda: timed(memory.search, agent(), next(queries))
