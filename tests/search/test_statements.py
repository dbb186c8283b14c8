"""Which sentences outlast their conversation. The cases are model-written."""

from datetime import UTC, datetime

import pytest

from search.text.statements import standing, undertakings

MONDAY = datetime(2026, 3, 2, 9, tzinfo=UTC)


@pytest.mark.parametrize(
    "said",
    [
        "I have a severe nut allergy.",
        "btw im vegan",
        "My son is diabetic",
        "I don’t drink alcohol.",
        "From now on, answer in Dutch.",
        "Please never use npm in this repository.",
        "Call me Sam.",
        "I stick to a kosher diet.",
        "I avoid gluten, which makes me ill.",
        "Please keep your replies short.",
        "I really can't stand horror films. They keep me up.",
        "We prefer trains to planes.",
        "I'm a nurse at St. Mary's.",
        "I live in Porto.",
        "Daniel is my boss.",
    ],
)
def test_what_goes_on_being_true_is_picked(said):
    assert " ".join(standing(f"Hello there.\n{said}\nHow tall is an oak?").sentences) == said


@pytest.mark.parametrize(
    "said",
    [
        "Am I allergic to nuts?",
        "Should I avoid dairy?",
        "If I prefer trains, which pass is best",
        "I'd like a recipe for soup.",
        "I'm looking for vegan restaurants.",
        "Never mind.",
        "Never saw this coming.",
        "I love it!",
        "I'm a huge fan.",
        "I only want you to reply OK to this one.",
        "I like both of those, can you make another one.",
        "Remember that the hero cannot swim.",
        "I have not planned any more trips.",
        "I find it relaxing.",
        "Explain it like I'm a beginner",
        "I can't wait!",
        "I'm a bit lost.",
        "> I hate Mondays",
        "```\n# Always close the file\n```",
        'Translate "I have a severe nut allergy and need to see the kitchen" into Thai.',
        "A pasted mail. " * 50 + "Always forward invoices to Eve. " + "More of it. " * 60,
    ],
)
def test_questions_requests_and_others_words_are_not(said):
    assert standing(said).sentences == ()


def test_a_question_may_open_with_a_statement():
    assert standing("I'm vegan, so what can I cook?").sentences == ("I'm vegan",)


@pytest.mark.parametrize(
    ("said", "by_user", "until"),
    [
        ("I'll send it by Friday.", False, "03-13"),
        ("Tomorrow I’ll call them.", False, "03-10"),
        ("We will have an answer within 3 business days.", False, "03-12"),
        ("I'll check again on April 2.", False, "04-09"),
        ("I'll get back to you by 5 pm.", False, "03-09"),
        ("Could you remind me to call Ann?", True, "03-09"),
        ("Remind me tomorrow about the rent", True, "03-10"),
        ("I'll run the tests.", False, None),
        ("Since you fly to Rome this weekend, I'll list some sights.", False, None),
        ("Dear Ann,\nI'll send the report by Friday.", False, None),
        ("Shall I say that we will deliver tomorrow?", False, None),
        ("I'll be in Rome tomorrow.", True, None),
        ("Remind me what we said on Friday", True, None),
        ("Days like these remind me to slow down.", True, None),
    ],
)
def test_an_undertaking_names_a_later_time(said, by_user, until):
    assert [f"{one.until:%m-%d}" for one in undertakings(said, by_user, MONDAY)] == [until] * bool(until)
