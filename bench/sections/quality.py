"""Benchmarks of search quality."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict, replace
from datetime import UTC, datetime
from statistics import fmean

from bench.datasets import cases
from bench.datasets.conversations import Conversation, Loaded, ask, load
from bench.harness import metrics
from bench.harness.memory import Elysium, Memory
from bench.harness.metrics import Scores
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
        loaded.append(load(memory, agent, conversation))
    return loaded


def _add_book(memory: Memory, conversations: Sequence[Loaded]) -> None:
    for conversation in conversations:
        memory.save(conversation.agent, cases.book())


def _background(run: Run) -> tuple[list[Conversation], str]:
    """Notes to search among, and what a row's name must add if they are not LoCoMo's."""
    if run.conversations:
        return run.conversations, ""
    return [cases.generated()], " (among generated notes)"


def _recall(memory: Memory, run: Run) -> Figures:
    loaded = load_all(memory, run.conversations)
    plain = Scores.of(ask(memory, loaded))
    _add_book(memory, loaded)
    return asdict(plain) | {"book": Scores.of(ask(memory, loaded)).recall}


def recall(run: Run) -> Iterator[Row]:
    if not run.conversations:
        return
    both = Comparison(run, _recall)
    questions = sum(len(conversation.questions) for conversation in run.conversations)
    yield both.row(f"LoCoMo recall@10, {questions} questions", "recall", 0.83)
    yield both.row("LoCoMo MRR", "mrr", 0.69)
    yield both.row("LoCoMo questions that return nothing", "empty", form=".1%")
    yield both.row("Recall missed in answers that the cut left short of ten", "missed_when_short")
    row = both.row("LoCoMo recall@10 with a book of 60 lessons", "book")
    yield replace(row, target="at most 0.02 lower", met=both.ours["recall"] - both.ours["book"] <= 0.02)


def terms(run: Run) -> Iterator[Row]:
    if not run.conversations:
        return
    with run.serve(ELYSIUM_EMBEDDING_MODEL="none") as server:
        memory = Elysium(server)
        scores = Scores.of(ask(memory, load_all(memory, run.conversations)))
    yield Row("LoCoMo recall@10, terms alone", f"{scores.recall:.3f}", "", "at least 0.690", scores.recall >= 0.69)
    yield Row("LoCoMo MRR, terms alone", f"{scores.mrr:.3f}")


def _beam(memory: Memory, run: Run) -> Figures:
    answers = ask(memory, load_all(memory, run.beam))
    return asdict(Scores.of(answers)) | {"updates": metrics.current(answers)}


def beam(run: Run) -> Iterator[Row]:
    if not run.beam:
        return
    both, questions = Comparison(run, _beam), [question for chat in run.beam for question in chat.questions]
    updates = sum(bool(question.outdated) for question in questions)
    yield both.row(f"BEAM recall@10, {len(questions)} questions", "recall", 0.71)
    yield both.row("BEAM MRR", "mrr", 0.60)
    yield both.row(f"BEAM updates: the new value comes before the old, {updates} questions", "updates", 0.80, ".2f")


def _changes(memory: Memory, run: Run) -> Figures:
    figures, background, now = {}, _background(run)[0][0], datetime.now(UTC)
    for name in cases.CHANGING:
        for later, figure in (("change", metrics.first), ("aside", metrics.current)):
            memory.create(agent := f"{name}-{later}")
            figures[agent] = figure(ask(memory, [load(memory, agent, cases.changing(name, later, background, now))]))
    return figures


def changes(run: Run) -> Iterator[Row]:
    both, among = Comparison(run, _changes), _background(run)[1]
    yield both.row(f"Changed fact: the change comes first{among}", "plain-change", 0.90, ".2f")
    yield both.row(f"Unchanged fact: it beats a newer aside{among}", "plain-aside", 0.90, ".2f")
    yield both.row("Changed fact, on the harder cases", "harder-change", form=".2f")
    yield both.row("Unchanged fact, on the harder cases", "harder-aside", form=".2f")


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
