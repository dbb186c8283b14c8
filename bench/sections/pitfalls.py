"""What an agent is told of its earlier mistakes when its tool calls are replayed, and what asking costs."""

import random
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import cycle
from typing import Any

from bench.datasets import corpus, tool_calls
from bench.datasets.tool_calls import Call, Session
from bench.harness.client import Client
from bench.harness.run import Run
from bench.harness.table import Row, milliseconds
from bench.harness.timing import medians, timed
from bench.sections.speed import ratio_row

SHARED_AFTER = 3

_ASK = """query($scope: String, $all: Boolean, $tool: String, $input: String, $error: String, $first: Int) {
    pitfalls(scope: $scope, allScopes: $all, tool: $tool, input: $input, error: $error, first: $first) {
        tool action error fix scopes lesson { id } } }"""
_ADD = """mutation($scope: String, $conversation: String!, $messages: [MessageInput!]!) {
    messagesAdd(scope: $scope, conversation: $conversation, messages: $messages) { __typename } }"""
_SHARE = "mutation($text: String!) { lessonSave(lesson: {text: $text}) { note { id } } }"
_SEARCH = """query($scope: String, $query: String!) {
    search(scope: $scope, query: $query) { hits { note { text } } messages { message { text } } } }"""


class Replay:
    """Asks before each call and after each failure, and stores the call, as an agent's host would."""

    def __init__(self, client: Client, *, shares: bool = False) -> None:
        self.client, self.shares, self.counts = client, shares, Counter[str]()
        # The cause of each error that was stored, and that of each lesson that was shared.
        self._causes: dict[tuple[str, str], str | None] = {}
        self._shared: dict[str, str | None] = {}

    def run(self, sessions: Sequence[Session], scope: str | None = None, *, across_users: bool = True) -> Counter[str]:
        """Without `scope`, each user has one. An error repeats one of any user's, or only one of the same user's."""
        met: dict[str, set[str | None]] = defaultdict(set)
        for number, session in enumerate(sessions):
            old = set(earlier := met["" if across_users else session.user])
            for call in session.calls:
                self._ask(call, scope or session.user, call.cause in earlier, call.cause in old)
                earlier.add(call.cause)
                self._causes[call.tool, call.output] = call.cause
                self.client.call(_ADD, scope=scope or session.user, conversation=str(number), messages=[_message(call)])
            if self.shares and any(call.cause for call in session.calls):
                self._share()
        return self.counts

    def _ask(self, call: Call, scope: str, is_repeat: bool, is_old: bool) -> None:
        asked = {"scope": scope, "tool": call.tool, "input": call.input}
        before = self.client.call(_ASK, **asked)["pitfalls"]
        if call.cause is None:
            self.counts.update(successes=1, warned=bool(before))
            return
        after = [one for one in self.client.call(_ASK, **asked, error=call.output)["pitfalls"] if one["fix"]]
        if call.fix is None:
            self.counts.update(ordinary=1, advised=bool(after), warned_of=call.cause in map(self._cause, before))
        elif is_repeat:
            fixes = [one["fix"] for one in after if self._cause(one) == call.cause]
            is_right = any(call.fix[0] in fix and call.fix[1] not in fix for fix in fixes) if call.fix else bool(fixes)
            self.counts.update(repeats=1, named=call.cause in map(self._cause, before), offered=is_right)
            self.counts.update(old=is_old, old_offered=is_old and is_right)
            self.counts.update(wrong=bool(after) and self._cause(after[0]) != call.cause)

    def _cause(self, pitfall: dict[str, Any]) -> str | None:
        if pitfall["lesson"]:
            return self._shared[pitfall["lesson"]["id"]]
        return next(
            c for (tool, text), c in self._causes.items() if tool == pitfall["tool"] and pitfall["error"] in text
        )

    def _share(self) -> None:
        """The operator's lesson names the action and its error. Whether its advice is good is not measured."""
        for pitfall in self.client.call(_ASK, all=True, first=100)["pitfalls"]:
            cause = self._cause(pitfall)
            if pitfall["scopes"] >= SHARED_AFTER and cause not in self._shared.values():
                text = f"Before you call {pitfall['action']}, rule this out: {str(cause).partition(': ')[2]}"
                lesson = self.client.call(_SHARE, text=text)["lessonSave"]["note"]["id"]
                self._shared[lesson] = cause


def replay(run: Run) -> Iterator[Row]:
    sessions = run.tool_runs[:20] if run.quick else run.tool_runs
    with run.serve(ELYSIUM_EMBEDDING_MODEL="none") as server:
        if sessions:
            yield from _rows("tau-airline, one scope", Replay(server).run(sessions, "all"), targets=True)
        counts = Replay(server).run(tool_calls.shell(), across_users=False)
        yield from _rows("Shell sessions", counts)
        for name, key in (("that get advice afterwards", "advised"), ("that are warned of", "warned_of")):
            yield Row(f"Shell sessions: tests of unwritten code {name}", _share(counts, key, "ordinary"))
    for shares, name in ((False, "a scope for each task"), (True, "the same, with shared lessons")) if sessions else ():
        with run.serve(ELYSIUM_EMBEDDING_MODEL="none") as server:
            yield from _rows(f"tau-airline, {name}", Replay(server, shares=shares).run(sessions))


def speed(run: Run) -> Iterator[Row]:
    """The shell sessions are repeated with other words in their errors, so that the pitfalls run into thousands."""
    size, chance = 2_000 if run.quick else 100_000, random.Random(0)
    calls = [call for session in tool_calls.shell() for call in session.calls]
    words = [word for note in corpus.notes(2_000) for word in note.text.split() if word.isalpha()]
    stream, queries = cycle(calls), corpus.queries()
    with run.serve(ELYSIUM_EMBEDDING_MODEL="none") as server:
        for start in range(0, size, 500):
            messages = [_message(next(stream)) for _ in range(500)]
            for message in messages:
                if message["text"] and chance.random() < 0.2:
                    message["text"] = f"Error: {' '.join(chance.choices(words, k=4))}"
            server.call(_ADD, scope="busy", conversation=str(start), messages=messages)
        server.settle()
        failures = cycle(call for call in calls if call.cause)

        def ask(call: Call, error: str | None = None) -> float:
            return timed(server.call, _ASK, scope="busy", tool=call.tool, input=call.input, error=error)

        contenders = {
            "before a call": lambda: ask(next(failures)),
            "after a failure": lambda: ask(call := next(failures), call.output),
            "as a list": lambda: timed(server.call, _ASK, scope="busy"),
            "search": lambda: timed(
                server.call, _SEARCH, scope="busy", query=f"{next(failures).input} {next(queries)}"
            ),
        }
        p50 = medians(contenders, run.quick)
    search = p50.pop("search")
    for name, seconds in p50.items():
        yield ratio_row(
            f"`pitfalls` {name}, {size:,} calls, p50", seconds, search, 1, f"a `search`, {milliseconds(search)}"
        )


def _message(call: Call) -> dict[str, Any]:
    made = {"tool": call.tool, "input": call.input, "failed": call.cause is not None}
    return {"role": "TOOL", "text": call.output, "toolCall": made}


def _share(counts: Counter[str], part: str, whole: str) -> str:
    return f"{counts[part] / max(counts[whole], 1):.3f} ({counts[part]} of {counts[whole]:,})"


def _rows(name: str, counts: Counter[str], *, targets: bool = False) -> Iterator[Row]:
    for what, part, whole, bound in (
        ("repeated errors named before the call", "named", "repeats", 0.9),
        ("successful calls that get a warning", "warned", "successes", -0.08),
        ("repeated errors offered an earlier fix", "offered", "repeats", 0.85),
        ("the same, of errors that an earlier session met", "old_offered", "old", None),
        ("repeated errors first offered another error's fix", "wrong", "repeats", None),
    ):
        share, target, met = counts[part] / max(counts[whole], 1), "", None
        if targets and bound:
            target, met = (f"at least {bound}", share >= bound) if bound > 0 else (f"at most {-bound}", share <= -bound)
        yield Row(f"{name}: {what}", _share(counts, part, whole), target=target, met=met)
