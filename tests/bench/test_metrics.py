import pytest

from bench.harness.metrics import Answer, Scores
from bench.harness.table import Row, markdown
from bench.harness.timing import TURN, medians


def test_recall_counts_each_turn_once_and_rank_is_that_of_the_first_right_note():
    answer = Answer({"a", "b", "c", "d"}, [{"x"}, set(), {"a", "b"}, {"a"}])
    assert answer.recall == 0.5
    assert answer.reciprocal_rank == pytest.approx(1 / 3)


def test_scores_are_means_over_questions():
    answers = [
        Answer({"a"}, [{"a"}]),
        Answer({"a", "b"}, [{"x"}, {"b"}]),
        Answer({"a"}, []),
        Answer({"a"}, [{"x"}] * 10),
    ]
    assert Scores.of(answers) == Scores(recall=0.375, mrr=0.375, empty=0.25, missed_when_short=0.375)


@pytest.mark.parametrize(
    ("hits", "expected"),
    [(["x", "old", "new"], True), (["old"], True), (["new", "old"], False), (["new"], False), ([], False)],
)
def test_a_note_must_be_found_to_beat_another(hits, expected):
    assert Answer({"old"}, [{hit} for hit in hits], outdated={"new"}).is_current is expected


def test_contenders_take_turns_and_the_first_turn_does_not_count():
    calls = []

    def contender(name):
        def call():
            calls.append(name)
            return calls.count(name)

        return call

    assert medians({"a": contender("a"), "b": contender("b")}, quick=True) == {"a": 20.5, "b": 20.5}
    assert calls == (["a"] * TURN + ["b"] * TURN) * 3


def test_the_table_gives_a_verdict_only_where_there_is_one():
    rows = [Row("a|b", "1", "2", "3", met=True), Row("c", "4", met=False), Row("d", "5")]
    assert markdown(rows).splitlines()[2:] == [
        r"| a\|b | 3 | 1 | 2 | met |",
        "| c |  | 4 |  | **missed** |",
        "| d |  | 5 |  |  |",
    ]
