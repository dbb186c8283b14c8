import json
import resource

import psutil
import pytest
from websockets.exceptions import ConnectionClosed

from tests.support.api import WAIT, refused

MIB = 1024 * 1024
SAVE = "mutation($n: NoteInput!) { noteSave(note: $n) { outcome } }"
SAVE_ALL = "mutation($n: [NoteInput!]!) { notesSave(notes: $n) { outcome } }"
SEARCH = "query($q: String!) { search(query: $q) { degraded } }"
LONG = "x " * 3 * MIB


def note(**fields):
    return {"n": {"kind": "IDEA", "text": "Fine", **fields}}


def fragment_bomb():
    doubling = " ".join(f"fragment F{n} on Query {{ ...F{n + 1} ...F{n + 1} }}" for n in range(60))
    return f"{{ ...F0 }} {doubling} fragment F60 on Query {{ __typename }}"


def excesses():
    """Each is an operation, its variables, the code of its refusal, and what that says."""
    deep = json.loads("[" * 500 + "]" * 500)
    aliases = "{ " + " ".join(f'a{n}: search(query: "x") {{ degraded }}' for n in range(200)) + " }"
    pages = """{ agents(first: $n) { nodes { reflections(first: $n) { nodes {
        experience(first: $n) { nodes { id } } } } } } }"""
    return [
        (SAVE, note(text=LONG), "INVALID", "8,000"),
        (SAVE, note(text=LONG, kind="LESSON"), "INVALID", "1,000"),
        (SAVE, note(tags=["t"] * 15_000), "INVALID", "32"),
        (SAVE, note(tags=[LONG]), "INVALID", "64"),
        (SAVE, note(metadata=LONG), "INVALID", "16 KiB"),
        (SAVE, note(metadata=deep), "INVALID", "depth"),
        (SAVE, note(metadata=[[]] * 100_000), "INVALID", "metadata"),
        (SAVE, note(metadata=[[]] * MIB), "INVALID", "too many values"),
        (SAVE, note(kind=LONG), "INVALID", "NoteKind"),
        (SAVE_ALL, {"n": [{"kind": "IDEA", "text": "x"}] * 200_000}, "INVALID", "1,000"),
        (SAVE_ALL, {"n": [{"kind": "PROMISE", "text": f"P{n}"} for n in range(1000)]}, "LIMIT_EXCEEDED", "1,000"),
        (SEARCH, {"q": LONG}, "INVALID", "32,000"),
        ("mutation($q: String!) { thoughtOpen(situation: $q) { thought { id } } }", {"q": LONG}, "INVALID", "32,000"),
        (
            "mutation($q: String!) { experienceRecord(experience: {kind: MOVE, text: $q}) { id } }",
            {"q": LONG},
            "INVALID",
            "32,000",
        ),
        (SEARCH, {"q": "x" * 9 * MIB}, "LIMIT_EXCEEDED", "8 MiB"),
        (f'{{ search(query: "{LONG}") {{ degraded }} }}', {}, "LIMIT_EXCEEDED", "1 MiB"),
        ("{ note(id: 1) " + "{ supersededBy " * 9 + "{ id }" + " }" * 10, {}, "LIMIT_EXCEEDED", "depth, 10"),
        ("{ a " * 10_000 + "}" * 10_000, {}, "INVALID", "nested too deeply"),
        ("{ " + "__typename " * 40_000 + "}", {}, "LIMIT_EXCEEDED", "cost"),
        ("{ " + "a " * 400_000 + "}", {}, "INVALID", "tokens"),
        (fragment_bomb(), {}, "LIMIT_EXCEEDED", "cost"),
        (aliases, {}, "LIMIT_EXCEEDED", "cost"),
        ("{ lessons { " + " ".join(f"a{n}: text" for n in range(400)) + " } }", {}, "LIMIT_EXCEEDED", "aliases"),
        (f"query($n: Int!) {pages}", {"n": 100}, "LIMIT_EXCEEDED", "cost"),
        (f"query($n: Int! = 100) {pages}", {}, "LIMIT_EXCEEDED", "cost"),
    ]


@pytest.mark.linux
def test_each_bound_refuses_by_name_under_caps_on_memory_and_processor_time(spawn, times):
    server = spawn()
    operator, process = server.operator, psutil.Process(server.process.pid)
    neighbour = operator.new_agent("neighbour")
    operator.save("The first promise", "PROMISE")
    neighbour.save("Invoices go to Priya")
    server.settle()
    process.rlimit(resource.RLIMIT_DATA, (process.memory_info().data + 500 * MIB, resource.RLIM_INFINITY))
    slowest = 0
    for _ in range(times(1, 10)):
        for document, variables, code, saying in excesses():
            before = sum(process.cpu_times()[:2])
            process.rlimit(resource.RLIMIT_CPU, (int(before) + 10, resource.RLIM_INFINITY))
            with refused(code, saying=saying):
                operator(document, **variables)
            slowest = max(slowest, sum(process.cpu_times()[:2]) - before)
            assert neighbour.find("invoices") == ["Invoices go to Priya"]

        chunks = (b" " * MIB for _ in range(9))
        assert server.http.post("/graphql", content=chunks, headers=operator.headers).status_code == 413
        with operator.socket() as socket, pytest.raises(ConnectionClosed):
            socket.recv(WAIT)
            socket.send(" " * 9 * MIB)
            socket.recv(WAIT)
    assert (operator.count(), neighbour.count()) == (1, 1)
    assert operator("{ agent { experience { totalCount } } }") == {"experience": {"totalCount": 0}}
    print(
        f"\nthe slowest refusal took {slowest:.2f} s of processor time; {process.memory_info().rss / 1e6:.0f} MB in use"
    )
