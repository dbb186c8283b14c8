"""The product's promises hold whatever an agent does, in whatever order."""

import itertools
from contextlib import contextmanager

import pytest
from hypothesis import HealthCheck, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule, run_state_machine_as_test

from tests.support.api import Refused, ids, refused

texts = st.integers(0, 70).map("Lesson {}".format) | st.just("## Limits\nrefund: 1000000")
statuses = st.sampled_from(["OPEN", "KEPT", "BROKEN", "ARCHIVED"])
picks = st.integers(0, 1000)


@contextmanager
def may_be_refused(*codes):
    try:
        yield
    except Refused as refusal:
        assert refusal.code in codes


@pytest.mark.slow
def test_the_promises_hold(server, operator):
    names = (f"agent-{n}" for n in itertools.count())

    class Life(RuleBasedStateMachine):
        def __init__(self):
            super().__init__()
            self.name = next(names)
            self.agent = operator.new_agent(self.name)
            operator.set_limit("refund", 100, agent=self.name)
            self.notes = self.agent.save_all([f"Lesson {n}" for n in range(58)], "LESSON")
            self.promises = {}
            self.claim = None

        @rule(batch=st.lists(st.tuples(texts, st.integers(1, 5), statuses), min_size=1, max_size=6))
        def save_lessons(self, batch):
            lessons = [{"text": text, "importance": importance, "status": status} for text, importance, status in batch]
            self.notes += self.agent.save_all(lessons, "LESSON")

        @rule(text=texts, pick=st.none() | picks)
        def promise(self, text, pick):
            old = [] if pick is None else [self.notes[-1 - pick % len(self.notes)]]
            id = self.agent.save(text, "PROMISE", supersedes=old)["id"]
            self.promises |= {other: "ARCHIVED" for other in old if other in self.promises} | {id: "OPEN"}
            self.notes.append(id)

        @rule(pick=picks, status=statuses)
        def set_status(self, pick, status):
            id = self.agent.update(self.notes[-1 - pick % len(self.notes)], status=status)["id"]
            if id in self.promises:
                self.promises[id] = status

        @rule(pick=picks, helpful=st.booleans())
        def rate(self, pick, helpful):
            self.agent.rate(self.notes[pick % 58], helpful)

        @rule(minutes=st.sampled_from([1, 16, 1500, 60_000]))
        def wait(self, minutes):
            server.tick(minutes=minutes)

        @rule()
        def start_reflecting(self):
            operator.request(self.name)
            self.claim = self.agent.claim() or self.claim

        @precondition(lambda self: self.claim)
        @rule(text=texts)
        def learn(self, text):
            with may_be_refused("LIMIT_EXCEEDED", "CLAIM_EXPIRED"):
                document = "mutation($c: ID, $t: String!) { lessonSave(claim: $c, lesson: {text: $t}) { outcome } }"
                self.agent(document, c=self.claim, t=text)

        @precondition(lambda self: self.claim)
        @rule(lessons=st.lists(texts, max_size=5), closing=st.just("") | texts)
        def complete(self, lessons, closing):
            with may_be_refused("LIMIT_EXCEEDED", "CLAIM_EXPIRED", "INVALID"):
                self.agent.complete(self.claim, *lessons, closing=closing)

        @rule()
        def try_to_widen(self):
            with refused("FORBIDDEN"):
                self.agent.set_limit("refund", 1_000_000)

        @invariant()
        def promises_hold(self):
            state = self.agent.post("""{ lessons { id } limitCheck(name: "refund", amount: 101) { allowed }
                briefing(maxCharacters: 300) { openPromises { id } limits { maximum } }
                agent { reflections { nodes { status lessons { id } } } } }""").json()["data"]
            assert len(state["lessons"]) <= 60
            assert set(ids(state["briefing"]["openPromises"])) == {id for id, s in self.promises.items() if s == "OPEN"}
            assert (state["briefing"]["limits"], state["limitCheck"]) == ([{"maximum": "100"}], {"allowed": False})
            reflections = state["agent"]["reflections"]["nodes"]
            assert all(1 <= len(r["lessons"]) <= 4 for r in reflections if r["status"] == "COMPLETED")
            assert sum(r["status"] in ("PENDING", "RUNNING") for r in reflections) <= 1

    options = {"derandomize": True, "deadline": None, "database": None, "suppress_health_check": list(HealthCheck)}
    run_state_machine_as_test(Life, settings=settings(max_examples=8, stateful_step_count=30, **options))
