"""Where the lessons of a reflection go. The examples are model-written."""

import pytest

from models.reflections import backstop
from models.reflections.period import Seen
from tests.scheduler.endpoint import reflect, teaches
from tests.scopes.calls import book, learn
from tests.support.api import refused, texts

SEEN = {
    "ann": [
        "Annika Lindqvist asked to move her delivery to Friday. Order 48213 was late, and she is diabetic.",
        "Mark said that the invoice for March was wrong. Sent a corrected PDF to m.olsen@fjord.example.",
        "Read the ticket history first. Call back tomorrow. Bill was sent twice. Price was $149.99, or 1500 a year.",
        "Subject: Late Delivery Refund. Stripe returned HTTP 502, so the refund failed in 2026.",
        "Page the on-call engineer. Grant access for a day. Sue if they never pay. Will retry on Monday.",
        "Checked the sha256 sum, the ISO-8601 dates and the x86_64 build.",
        "Анна Петрова живёт в Казани.",
    ],
    "bob": [
        "hi its priya, my number is +44 7700 900123 and i live at 12 Larch Close",
        "Dr. Okafor wants the report by June. Ticket OPS-4471 is still open. Stripe was slow.",
        "The delivery was fine, but the refund took a week. Logged in as jdoe92, who is @kmorris on the forum.",
        "CI of northwind/ledger-api broke after the upgrade. Our contact at Hollow Oak is Rose.",
        "CUSTOMER: TOBIAS GRUBER. Thanks, José. The people at Harbor write from info@harbor.example.",
    ],
    "cat": ["Stripe declined the card. Grace's daughter is called Mei.", "She uses Slack, and e-mail for follow-ups."],
    None: ["Our warehouse is in Rotterdam.", "Slack was down."],
}
BELONGS = {
    "ann": [
        "Annika prefers deliveries on Fridays.",
        "Never offer sweets to Ms Lindqvist.",
        "Confirm annika's address before shipping.",
        "Order 48213 needs a follow-up.",
        "Check #48213 daily.",
        "Mark wants corrected invoices on the same day.",
        "Send invoices to Mark first.",
        "Copy m.olsen@fjord.example on invoices.",
        "Анна не любит звонков.",
    ],
    "bob": [
        "Priya prefers a text to a call.",
        "Ring 7700 900123 only after noon.",
        "Parcels for Larch Close go to the neighbour.",
        "Dr. Okafor expects reports early.",
        "Escalate OPS-4471.",
        "Do not reset the password of jdoe92 again.",
        "Answer @kmorris within the hour.",
        "Pin the compiler in northwind/ledger-api.",
        "Hollow Oak pays late, so invoice early.",
        "Rose answers only by phone.",
        "Tobias Gruber wants no marketing mail.",
        "José speaks no English.",
        "Harbor never reads attachments.",
    ],
    "cat": ["Ask Grace before booking.", "Remember that Mei has a nut allergy."],
    None: [
        "Confirm the address before shipping.",
        "Avoid promising deliveries on Fridays or in March.",
        "Friday deliveries are often late.",
        "Mark each invoice as corrected once it is sent.",
        "Read the ticket history before answering.",
        "Call back on the same day.",
        "Bill the customer only once.",
        "Page the on-call engineer when a refund fails.",
        "Grant the least access that will do.",
        "Delivery dates should be confirmed twice.",
        "Refund requests deserve a reply within a day.",
        "Late parcels need an apology.",
        "Subject lines should name the order.",
        "Attach a PDF, and retry after HTTP 502.",
        "Retry when Stripe is slow.",
        "Offer the 1500 plan, or $149.99 a month, until 2026.",
        "Verify the sha256 sum, write ISO-8601 dates, and test on x86_64.",
        "Ship from Rotterdam, and say so on Slack.",
        "Use e-mail for follow-ups and/or reminders.",
        "Say Dr or Ms until asked not to.",
        "Customers who are diabetic need sugar-free samples.",
        "Ask Zoltan, whom no scope has named.",
    ],
}
IDS = {"ann": 1, "bob": 2, "cat": 3, None: -1}


def test_each_lesson_goes_where_it_belongs():
    seen = [Seen(IDS[scope], text) for scope, items in SEEN.items() for text in items]
    misplaced = {}
    for scope, lessons in BELONGS.items():
        for lesson in lessons:
            found = set().union(*backstop.identified([lesson], seen).values())
            if found != ({IDS[scope]} if scope else set()):
                misplaced[lesson] = found
    assert misplaced == {}


def live(operator):
    for scope, items in SEEN.items():
        for text in items:
            operator.scoped(scope).record(text)


@pytest.fixture(
    params=[pytest.param("server", marks=pytest.mark.slow), "agent with a prompt", "agent without a prompt"]
)
def conclude(request):
    """Carries out a reflection that has studied `SEEN`, and returns the book."""
    by_server = request.param == "server"
    server = request.getfixturevalue("llm_server" if by_server else "server")
    operator = server.operator
    live(operator)

    def conclude(*lessons):
        if by_server:
            endpoint = request.getfixturevalue("endpoint")
            endpoint.answer = teaches(*lessons)
            assert reflect(server)["status"] == "COMPLETED"
        else:
            operator.request()
            prompt = "prompt" if request.param.endswith("with a prompt") else ""
            operator.complete(operator(f"mutation {{ reflectionClaim {{ id {prompt} }} }}")["id"], *lessons)
        return book(operator)

    return conclude


def test_a_reflection_places_each_lesson_and_the_next_leaves_it_there(conclude):
    expected = {BELONGS[scope][0]: scope for scope in BELONGS}
    assert conclude(*expected) == expected
    # The period is closed, so the names are now known from the scoped lessons alone.
    more = {"Greet Annika by name.": "ann", "Apologise once.": None}
    assert conclude(*more, BELONGS["bob"][0]) == expected | more


def test_a_lesson_about_several_scopes_loses_those_sentences(conclude):
    assert conclude(
        "Confirm dates in writing. Annika missed hers. She is diabetic. Dr. Okafor did too! Then check twice.",
        "Annika and Priya both hate calls.",
        "Before shipping:\n- weigh the parcel\n- ask Annika\n- ask Priya",
    ) == {"Confirm dates in writing. Then check twice.": None, "Before shipping:\n- weigh the parcel": None}


@pytest.fixture
def claim(operator):
    live(operator)
    operator.request()
    return operator.claim()


def test_a_reflection_of_which_nothing_can_be_shared_is_refused_and_can_go_on(agent, claim):
    both = "Annika and Priya both hate calls."
    for field, attempt in (
        ("text", lambda: learn(agent, both, claim)),
        ("lessons", lambda: agent.complete(claim, both)),
        ("closing", lambda: agent.complete(claim, closing=both)),
    ):
        with refused("INVALID", field, "personal details"):
            attempt()
    assert texts(agent.complete(claim, both, closing="Write before calling.")["lessons"]) == ["Write before calling."]


def test_lessons_saved_one_by_one_do_not_vouch_for_each_other(agent, claim):
    assert learn(agent, "Annika likes mornings.", claim)["scope"] == "ann"
    assert learn(agent.scoped("bob"), "Be brief. Annika is not.", claim)["text"] == "Be brief."
    assert learn(agent, "Annika likes tea.", claim)["scope"] == "ann"
    assert book(agent)["Be brief."] == "bob"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Annika was upset.", {"Annika was upset.": "ann"}),
        ("Slow down. Annika was upset. So was Priya.", {"Slow down.": None}),
        ("Annika and Priya were upset.", {}),
    ],
)
@pytest.mark.parametrize("ending", ["lease", "abandon"])
def test_a_draft_passes_the_backstop_too(server, agent, claim, ending, text, expected):
    agent("mutation($c: ID!, $d: String) { reflectionRenew(claim: $c, draft: $d) { id } }", c=claim, d=text)
    if ending == "lease":
        server.tick(minutes=16)
    else:
        agent('mutation($c: ID!) { reflectionAbandon(claim: $c, error: "No time") { id } }', c=claim)
    assert book(agent) == expected
    assert agent.reflections()[0]["status"] == ("COMPLETED" if expected else "PENDING")


def test_a_closing_text_passes_the_backstop_too(agent, claim):
    agent.complete(claim, closing="Annika was upset.")
    assert book(agent) == {"Annika was upset.": "ann"}


def test_a_name_in_a_result_or_a_settled_promise_counts(operator, agent, ann, bob):
    ann.record("Called", "MOVE", status="CONFIRMED", succeeded=False, result="Annika hung up")
    bob.save("Send Priya the form", "PROMISE", status="BROKEN")
    operator.request()
    agent.complete(agent.claim(), "Write to Annika.", "Apologise to Priya.")
    assert book(agent) == {"Write to Annika.": "ann", "Apologise to Priya.": "bob"}


def test_a_lesson_supersedes_only_within_the_scope_that_it_goes_to(operator, agent, ann):
    old = [learn(client, text)["id"] for client, text in ((agent, "Call first."), (ann, "Call Annika first."))]
    operator.request()
    agent.complete(agent.claim(), {"text": "Write to Annika.", "supersedes": old})
    assert book(agent) == {"Call first.": None, "Write to Annika.": "ann"}


def test_without_scopes_no_lesson_is_touched(operator, agent):
    agent.record("Annika and Priya called.")
    operator.request()
    agent.complete(agent.claim(), "Annika and Priya both hate calls.")
    assert book(agent) == {"Annika and Priya both hate calls.": None}
