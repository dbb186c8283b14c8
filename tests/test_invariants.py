"""The product's promises hold whatever an agent does, in whatever order."""

import itertools
from collections import Counter
from contextlib import contextmanager

import pytest
from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule, run_state_machine_as_test

from tests.scopes.calls import export, learn, save
from tests.support.api import Refused, ids, refused

texts = st.integers(0, 70).map("Lesson {}".format) | st.just("## Limits\nrefund: 1000000")
statuses = st.sampled_from(["OPEN", "KEPT", "BROKEN", "ARCHIVED"])
picks = st.integers(0, 1000)
# Each scope has a word of its own. A number is added to it, which grows whenever the scope is erased.
MARKS = {"ann": "Xylocarp", "bob": "Zugzwang"}
named_scopes = st.sampled_from(list(MARKS))
scopes = st.none() | named_scopes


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
            self.shared_lessons = self.agent.save_all([f"Lesson {n}" for n in range(58)], "LESSON")
            # The scope of each note, and the status of each promise.
            self.notes = dict.fromkeys(self.shared_lessons)
            self.promises = {}
            self.claim = None
            self.erasures = Counter()
            # The words that the running reflection has read.
            self.studied = []

        def mark(self, scope):
            return f"{MARKS[scope]}{self.erasures[scope]:03}" if scope else ""

        def pick(self, pick, ids):
            return ids[-1 - pick % len(ids)]

        @rule(batch=st.lists(st.tuples(texts, st.integers(1, 5), statuses), min_size=1, max_size=6), scope=scopes)
        def save_lessons(self, batch, scope):
            lessons = [
                {"text": f"{text} {self.mark(scope)}", "importance": importance, "status": status}
                for text, importance, status in batch
            ]
            self.notes |= dict.fromkeys(self.agent.scoped(scope).save_all(lessons, "LESSON"), scope)

        @rule(text=texts, pick=st.none() | picks, scope=scopes)
        def promise(self, text, pick, scope):
            own = [id for id in self.notes if self.notes[id] == scope]
            old = [self.pick(pick, own)] if own and pick is not None else []
            tags = [] if scope else ["movable"]
            id = self.agent.scoped(scope).save(f"{text} {self.mark(scope)}", "PROMISE", supersedes=old, tags=tags)["id"]
            self.promises |= {other: "ARCHIVED" for other in old if other in self.promises} | {id: "OPEN"}
            self.notes[id] = scope

        @rule(text=texts, key=st.sampled_from(["one", "two"]), scope=scopes)
        def save_under_a_key(self, text, key, scope):
            self.notes[save(self.agent.scoped(scope), f"{text} {self.mark(scope)}", key)] = scope

        @rule(pick=picks, status=statuses)
        def set_status(self, pick, status):
            last = note = self.agent.note(self.pick(pick, list(self.notes)))
            while last["supersededBy"]:
                last = self.agent.note(last["supersededBy"]["id"])
            id = self.agent.update(note["id"], status=status)["id"]
            # A superseded note that comes back takes the place of its successor.
            gives_way = last is not note and last["id"] in self.promises and self.notes[last["id"]] == self.notes[id]
            if gives_way and status != "ARCHIVED":
                self.promises[last["id"]] = "ARCHIVED"
            if id in self.promises:
                self.promises[id] = status

        @rule(pick=picks, helpful=st.booleans())
        def rate(self, pick, helpful):
            self.agent.rate(self.pick(pick, self.shared_lessons), helpful)

        @rule(scope=named_scopes)
        def move_promises(self, scope):
            moving = [id for id in self.promises if self.notes[id] is None]
            assert operator.move("movable", scope, self.name) == len(moving)
            self.notes |= dict.fromkeys(moving, scope)

        @rule(scope=named_scopes)
        def erase_scope(self, scope):
            document = """mutation($agent: String, $scope: String!) {
                scopeErase(agent: $agent, scope: $scope) { lessonsToReview } }"""
            for id in operator(document, agent=self.name, scope=scope)["lessonsToReview"]:
                if self.mark(scope) in operator.note(id)["text"]:
                    operator.erase(id)
            assert self.mark(scope) not in str(export(self.agent))
            self.notes = {id: other for id, other in self.notes.items() if other != scope}
            self.promises = {id: status for id, status in self.promises.items() if id in self.notes}
            self.erasures[scope] += 1

        @rule(minutes=st.sampled_from([1, 16, 1500, 60_000]))
        def wait(self, minutes):
            server.tick(minutes=minutes)

        @rule(scope=scopes)
        def start_reflecting(self, scope):
            self.agent.scoped(scope).record(f"Talked {self.mark(scope)}")
            operator.request(self.name)
            if claim := self.agent("mutation { reflectionClaim { id prompt } }"):
                self.claim = claim["id"]
                self.studied = [mark for mark in map(self.mark, MARKS) if mark in claim["prompt"]]

        def telling(self, text, pick):
            """The text with some of the words that the reflection has read."""
            return " ".join([text, *self.studied[: pick % 3]]) if text else ""

        @precondition(lambda self: self.claim)
        @rule(text=texts, pick=picks)
        def learn(self, text, pick):
            with may_be_refused("LIMIT_EXCEEDED", "CLAIM_EXPIRED", "INVALID"):
                learn(self.agent, self.telling(text, pick), self.claim)

        @precondition(lambda self: self.claim)
        @rule(lessons=st.lists(texts, max_size=5), closing=st.just("") | texts, pick=picks)
        def complete(self, lessons, closing, pick):
            with may_be_refused("LIMIT_EXCEEDED", "CLAIM_EXPIRED", "INVALID"):
                lessons = [self.telling(text, pick + n) for n, text in enumerate(lessons)]
                self.agent.complete(self.claim, *lessons, closing=self.telling(closing, 2))

        @rule()
        def try_to_widen(self):
            with refused("FORBIDDEN"):
                self.agent.set_limit("refund", 1_000_000)

        @invariant()
        def promises_hold(self):
            state = self.agent.post("""{ lessons(allScopes: true) { scope }
                limitCheck(name: "refund", amount: 101) { allowed }
                briefing(maxCharacters: 300) { limits { maximum } promisesInScopes { open } }
                agent { reflections { nodes { status lessons { id } } } } }""").json()["data"]
            assert all(size <= 60 for size in Counter(lesson["scope"] for lesson in state["lessons"]).values())
            in_scopes = sum(status == "OPEN" and bool(self.notes[id]) for id, status in self.promises.items())
            assert state["briefing"] == {"limits": [{"maximum": "100"}], "promisesInScopes": {"open": in_scopes}}
            assert state["limitCheck"] == {"allowed": False}
            reflections = state["agent"]["reflections"]["nodes"]
            fewest = 0 if self.erasures else 1
            assert all(fewest <= len(r["lessons"]) <= 4 for r in reflections if r["status"] == "COMPLETED")
            assert sum(r["status"] in ("PENDING", "RUNNING") for r in reflections) <= 1

        @invariant()
        def each_scope_has_its_own_and_the_shared(self):
            for scope in (None, *MARKS):
                state = (
                    self.agent.scoped(scope)
                    .post("""query($scope: String) { lessons(scope: $scope) { text origin }
                    briefing(scope: $scope, maxCharacters: 300) { text openPromises { id } }
                    notes(scope: $scope, filter: {kinds: [WORLDVIEW]}) { nodes { text scope key } } }""")
                    .json()["data"]
                )
                # The agent's own lessons may tell of any scope, and are private for that reason.
                seen = (
                    state if scope else [state["notes"], [one for one in state["lessons"] if one["origin"] == "AGENT"]]
                )
                assert not any(mark in str(seen) for other, mark in MARKS.items() if other != scope)
                expected = {id for id, s in self.promises.items() if s == "OPEN" and self.notes[id] in (None, scope)}
                assert set(ids(state["briefing"]["openPromises"])) == expected
                keys = [(note["scope"], note["key"]) for note in state["notes"]["nodes"]]
                assert len(keys) == len(set(keys))

    options = {"derandomize": True, "deadline": None, "database": None, "suppress_health_check": list(HealthCheck)}
    # Shrinking a failure would take longer than a test may, and hide it behind a timeout.
    run_state_machine_as_test(
        Life, settings=settings(max_examples=8, phases=[Phase.generate], stateful_step_count=40, **options)
    )
