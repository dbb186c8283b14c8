import itertools
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import asyncpg
import pytest
from websockets.exceptions import WebSocketException

from tests.scopes.calls import save, scope_names
from tests.support.api import Api, Refused, ids, refused
from tests.support.postgres import sql
from tests.support.servers import elysium
from tests.support.waiting import at_once, eventually

pytestmark = pytest.mark.postgres
LESSONS = "subscription($after: ID) { lessonAdded(after: $after) { id } }"


def test_two_processes_act_as_one(replicas, times):
    one, two = (replica.operator for replica in replicas)
    assert two("{ agents { totalCount } }") == two("{ apiKeys { totalCount } }") == {"totalCount": 1}

    for n in range(times(5, 100)):
        writer, reader = (one, two) if n % 2 else (two, one)
        text = writer.save(f"Parcel {7000 + n} arrived")["text"]
        assert reader.find(str(7000 + n)) == [text]

    key = one.new_key("READER")
    with Api(replicas[1].http, key.key).subscribe("subscription { changed { area } }") as heard:
        heard()
        one.revoke(key)
        with refused("UNAUTHENTICATED"):
            Api(replicas[1].http, key.key).count()
        with refused("UNAUTHENTICATED"):
            while heard():
                pass

    one("mutation { settingsUpdate(changes: {reflectionHours: 0, reflectionMinThoughts: 1}) { reflectionHours } }")
    rounds = times(3, 50)
    for n in range(rounds):
        at_once([partial(one.think, 1), one.request, two.request])
        (claim,) = filter(None, at_once([one.claim, two.claim] * 3))
        assert len(set(ids(at_once([partial(api.complete, claim, f"Reflected {n}") for api in (one, two)])))) == 1
    assert [reflection["attempts"] for reflection in two.reflections()] == [1] * rounds

    one.save_all([f"Lesson {n}" for n in range(59)], "LESSON")
    at_once([partial(api.save, f"Racer {n}", "LESSON") for n, api in enumerate([one, two] * 10)])
    assert len(two.lessons()) == 60
    assert len(set(ids(at_once([partial(api.save, "Only once") for api in [one, two] * 10])))) == 1


def test_scopes_hold_across_processes(replicas):
    one, two = (replica.operator for replica in replicas)
    name = "😀" * 200
    bound = Api(replicas[1].http, one.new_key("AGENT", scope=name).key)
    with bound.subscribe("subscription { changed { area } }") as change:
        opening = [change()["area"] for _ in range(6)]
        assert set(opening) == {"NOTES", "MESSAGES", "EXPERIENCE", "LIMITS", "SETTINGS", "AGENTS"}
        one.scoped("bob").save("Bob's parcel", "LESSON")
        one.scoped("bob").record("Bob's thought")
        one.record("An unscoped thought")
        one.set_limit("refund", 1)
        one.scoped(name).save_all([f"Parcel {n}" for n in range(1000)])
        assert [change()["area"] for _ in range(2)] == ["LIMITS", "NOTES"]
        assert bound.find("999") == two.scoped(name).find("999") == ["Parcel 999"]
        one.erase_scope(name)
        with refused("UNAUTHENTICATED"):
            while change():
                pass
    assert two.scoped(name).find("parcel") == []

    at_once([partial(save, api.scoped(name), f"Racer {n}", "key") for n, api in enumerate([one, two] * 5)])
    assert len(one.scoped(name).find("racer")) == len(two.scoped(name).find("racer")) == 1
    assert sorted(scope_names(two)) == ["bob", name]


def test_replay_skips_nothing_though_transactions_overlap(replicas, times):
    """Long batches start before short saves of other agents, and commit after them."""
    one, two = (replica.operator for replica in replicas)
    for name in ("slow", "quick-1", "quick-2"):
        one.new_agent(name)

    def slow(n):
        return one.save_all([{"kind": "LESSON", "text": f"Slow {n}"}, *["Filler"] * 400], "OUTCOME", agent="slow")[:1]

    def quick(api, agent, n):
        return [api.save(f"Quick {n} {k}", "LESSON", agent=agent)["id"] for k in range(8)]

    heard = ["0"]
    for n in range(times(3, 40)):
        with two.subscribe(LESSONS, after=heard[-1]) as lesson:
            batches = at_once([partial(slow, n), partial(quick, one, "quick-1", n), partial(quick, two, "quick-2", n)])
            saved = sorted(itertools.chain(*batches), key=int)
            heard += [lesson()["id"] for _ in saved]
        assert heard[-len(saved) :] == saved


def test_events_catch_up_after_the_listening_connection_is_lost(replicas, own_postgres, tmp_path):
    one, two = (replica.operator for replica in replicas)
    with two.subscribe(LESSONS, after="0") as lesson, two.subscribe("subscription { noteChanged { id } }") as note:
        first = one.save("Before", "LESSON")["id"]
        assert lesson() == {"id": first}
        listeners = "FROM pg_stat_activity WHERE application_name = 'elysium events'"
        assert len(sql(own_postgres.url(), f"SELECT pg_terminate_backend(pid) {listeners}")) == 2
        missed = one.save("Meanwhile", "LESSON")["id"]
        assert lesson() == {"id": missed}
        assert missed in (note()["id"] for _ in range(3))
    # Both are back, and again keep out a server that has a Meilisearch of its own.
    eventually(lambda: len(sql(own_postgres.url(), f"SELECT pid {listeners}")) == 2)
    result = elysium("serve", port=0, data_dir=tmp_path / "third", database_url=own_postgres.url())
    assert (result.returncode, "ELYSIUM_MEILI_URL" in result.stderr) == (1, True)


def test_a_restart_of_postgres_and_a_killed_replica_cost_no_lesson(replicas, own_postgres, times):
    one, two = (replica.operator for replica in replicas)
    heard, learned, codes = ["0"], [], set()

    def listen():
        """As a client should: whatever ends the subscription, start again after the last lesson received."""
        for replica in itertools.cycle(replicas):
            try:
                with replica.operator.subscribe(
                    "subscription($after: ID) { lessonAdded(after: $after) { id text } }", after=heard[-1]
                ) as lesson:
                    while (received := lesson())["text"] != "The end":
                        heard.append(received["id"])
                    return
            except (Refused, WebSocketException, OSError):
                eventually(lambda: replicas[1].health()["ready"])

    def retrying(call):
        def attempt():
            try:
                return call()
            except Refused as refusal:
                codes.add(refusal.code)

        return eventually(attempt)

    def write(round):
        return [
            retrying(partial(two.save, f"Lesson {round} {n}", "LESSON", key=f"{round}-{n}"))["id"] for n in range(12)
        ]

    rounds = times(1, 10)
    with ThreadPoolExecutor(2) as pool:
        listener = pool.submit(listen)
        try:
            for round in range(rounds):
                writing = pool.submit(write, round)
                eventually(lambda round=round: len(heard) > 14 * round + 2)
                own_postgres.stop()
                for api in (one, two):
                    with refused("UNAVAILABLE"):
                        api.save("Not now")
                assert replicas[0].http.get("/health").status_code == 503
                own_postgres.start()
                learned += writing.result()

                retrying(one.request)
                claim = retrying(one.claim)
                document = "mutation($c: ID, $t: String!) { lessonSave(claim: $c, lesson: {text: $t}) { outcome } }"
                one(document, c=claim, t=f"Before the kill {round}")
                replicas[0].kill()
                learned += ids(two.complete(claim, f"After the kill {round}")["lessons"])
                replicas[0].start()
        finally:
            retrying(partial(two.save, "The end", "LESSON"))
        listener.result()

    assert heard[1:] == learned
    assert len(learned) == 14 * rounds
    assert codes <= {"UNAVAILABLE"}
    assert one.find(f"after the kill {rounds - 1}")[0] == f"After the kill {rounds - 1}"
    assert not any("Unexpected error" in replica.log.read_text() for replica in replicas)
    print(f"\n{rounds} restarts of PostgreSQL and kills of a replica: {len(learned)} lessons, each received once")


def test_an_agent_whose_lock_is_held_holds_up_no_other(start, postgres):
    url = postgres.new_database()
    server = start(database_url=url)
    other = server.operator.new_agent("other")
    holder = server.call(asyncpg.connect(url))
    server.call(holder.execute("BEGIN; SELECT * FROM agent WHERE name = 'default' FOR NO KEY UPDATE"))
    with ThreadPoolExecutor(15) as pool:
        blocked = [pool.submit(server.operator.save, f"Waiting {n}") for n in range(15)]
        eventually(lambda: sql(url, "SELECT * FROM pg_locks WHERE NOT granted"))
        for n in range(10):
            assert other.save(f"Not waiting {n}")["outcome"] == "ADDED"
        assert not any(save.done() for save in blocked)
        server.call(holder.close())
    assert server.operator.count() == 15
