"""Benchmarks of search quality."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict, replace
from datetime import UTC, datetime, timedelta
from statistics import fmean

from bench.datasets import cases, corpus, locomo
from bench.datasets.locomo import Conversation, Loaded
from bench.harness.memory import Elysium, Memory, Note
from bench.harness.metrics import Scores, beats
from bench.harness.run import Run
from bench.harness.table import Row

Figures = dict[str, float]


class Comparison:
    """The same measurement of Elysium and of mem0, each starting empty."""

    def __init__(self, run: Run, measure: Callable[[Memory, Run], Figures]) -> None:
        with run.serve() as server:
            self.ours = measure(Elysium(server), run)
        with run.mem0() as peer:
            self.theirs = measure(peer, run) if peer else {}

    def row(self, name: str, figure: str, at_least: float | None = None, form: str = ".3f") -> Row:
        theirs = format(self.theirs[figure], form) if self.theirs else ""
        row = Row(name, format(self.ours[figure], form), theirs)
        if at_least is None:
            return row
        return replace(row, target=f"at least {at_least:{form}}", met=self.ours[figure] >= at_least)


def load_all(memory: Memory, conversations: Sequence[Conversation]) -> list[Loaded]:
    loaded = []
    for number, conversation in enumerate(conversations):
        agent = f"conversation-{number}"
        memory.create(agent)
        loaded.append(locomo.load(memory, agent, conversation))
    return loaded


def _add_book(memory: Memory, conversations: Sequence[Loaded]) -> None:
    book = [Note(case["lesson"], kind="LESSON") for case in cases.read("lessons")]
    for conversation in conversations:
        memory.save(conversation.agent, book)


def _background(run: Run) -> tuple[list[Conversation], str]:
    """Notes to search among, and what a row's name must add if they are not LoCoMo's."""
    if run.conversations:
        return run.conversations, ""
    notes = corpus.notes(200)
    return [Conversation(notes, [frozenset()] * len(notes), [])], " (among generated notes)"


def _recall(memory: Memory, run: Run) -> Figures:
    loaded = load_all(memory, run.conversations)
    plain = Scores.of(locomo.ask(memory, loaded))
    _add_book(memory, loaded)
    return asdict(plain) | {"book": Scores.of(locomo.ask(memory, loaded)).recall}


def recall(run: Run) -> Iterator[Row]:
    if not run.conversations:
        return
    both = Comparison(run, _recall)
    questions = sum(len(conversation.questions) for conversation in run.conversations)
    yield both.row(f"LoCoMo recall@10, {questions} questions", "recall", 0.80)
    yield both.row("LoCoMo MRR", "mrr", 0.57)
    yield both.row("LoCoMo questions that return nothing", "empty", form=".1%")
    yield both.row("Recall missed in answers that the cut left short of ten", "missed_when_short")
    row = both.row("LoCoMo recall@10 with a book of 60 lessons", "book")
    yield replace(row, target="at most 0.02 lower", met=both.ours["recall"] - both.ours["book"] <= 0.02)


def terms(run: Run) -> Iterator[Row]:
    if not run.conversations:
        return
    with run.serve(ELYSIUM_EMBEDDING_MODEL="none") as server:
        memory = Elysium(server)
        scores = Scores.of(locomo.ask(memory, load_all(memory, run.conversations)))
    yield Row("LoCoMo recall@10, terms alone", f"{scores.recall:.3f}", "", "at least 0.690", scores.recall >= 0.69)
    yield Row("LoCoMo MRR, terms alone", f"{scores.mrr:.3f}")


def _changes(memory: Memory, run: Run) -> Figures:
    facts, now = cases.read("changing-facts"), datetime.now(UTC)
    background = [replace(note, created_at=now - timedelta(days=20)) for note in _background(run)[0][0].notes]
    old_facts = [Note(fact["old_fact"], now - timedelta(days=int(fact["old_age_days"]))) for fact in facts]

    def ask(later: str) -> Iterator[tuple[list[str], str, str]]:
        """For each fact: the hits, the old note and the later one, in an agent that holds that column's notes."""
        memory.create(later)
        memory.save(later, background)
        old = memory.save(later, old_facts)
        new = memory.save(later, [Note(fact[later], now - timedelta(days=1)) for fact in facts])
        memory.settle()
        return zip((memory.search(later, fact["question"]) for fact in facts), old, new, strict=True)

    return {
        "changed": fmean(hits[:1] == [change] for hits, _, change in ask("change")),
        "unchanged": fmean(beats(hits, old, aside) for hits, old, aside in ask("aside")),
    }


def changes(run: Run) -> Iterator[Row]:
    both, among = Comparison(run, _changes), _background(run)[1]
    yield both.row(f"Changed fact: the change comes first{among}", "changed", 0.85, ".2f")
    yield both.row(f"Unchanged fact: it beats a newer aside{among}", "unchanged", 0.90, ".2f")


def _unrelated(memory: Memory, run: Run) -> Figures:
    questions, loaded = cases.read("unrelated-questions"), load_all(memory, _background(run)[0])

    def empty_results() -> list[tuple[str, bool]]:
        memory.settle()
        return [(q["wording"], not memory.search(each.agent, q["question"])) for each in loaded for q in questions]

    plain = empty_results()
    _add_book(memory, loaded)
    return {
        "all": fmean(empty for _, empty in plain),
        "common word": fmean(empty for wording, empty in plain if wording == "common word"),
        "book": fmean(empty for _, empty in empty_results()),
    }


def unrelated(run: Run) -> Iterator[Row]:
    both, among = Comparison(run, _unrelated), _background(run)[1]
    yield both.row(f"Questions on subjects not stored that return nothing{among}", "all", 0.9, ".1%")
    yield both.row("The same, only those written around a common word", "common word", form=".1%")
    yield both.row("The same, all questions, with a book of 60 lessons", "book", form=".1%")
