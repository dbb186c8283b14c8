"""What becomes of the server's own claims when it crashes."""

import pytest

from tests.scheduler.endpoint import ask, teaches
from tests.support.postgres import sql
from tests.support.waiting import eventually

pytestmark = pytest.mark.process


def progress(api, agent=None):
    reflection = api.reflections(agent)[0]
    return reflection["status"], reflection["attempts"]


def test_a_restart_takes_up_the_servers_claims_and_leaves_an_agents_alone(spawn, endpoint):
    endpoint.answer = endpoint.slowly(teaches())
    server = spawn(llm_url=endpoint.url, llm_model="tutor")
    operator = server.operator
    ann = operator.new_agent("ann")
    operator('mutation { agentUpdate(name: "ann", selfReflects: true) { id } }')
    ask(operator, "ann")
    claim = ann.claim()
    ask(operator)
    for attempt in (1, 2, 3):
        eventually(lambda attempt=attempt: len(endpoint.requests) == attempt)
        assert progress(operator) == ("RUNNING", attempt)
        server.kill()
        server.start()
    eventually(lambda: progress(operator) == ("FAILED", 3))
    assert ann.complete(claim, "Still mine")["attempts"] == 1


@pytest.mark.postgres
def test_a_replica_takes_up_a_dead_ones_claim_and_not_a_live_ones(spawn, endpoint, postgres):
    endpoint.answer = endpoint.slowly(teaches())
    url = postgres.new_database()
    settings = {"database_url": url, "llm_url": endpoint.url, "llm_model": "tutor", "tick_seconds": 0.05}
    first = spawn(**settings)
    ask(first.operator)
    eventually(lambda: endpoint.requests)
    second = spawn(**settings).operator

    listeners = "FROM pg_stat_activity WHERE application_name = 'elysium events' AND datname = current_database()"
    assert len(sql(url, f"SELECT pg_terminate_backend(pid) {listeners}")) == 2
    eventually(lambda: len(sql(url, f"SELECT pid {listeners} AND now() - backend_start > interval '3 s'")) == 2)
    assert (progress(second), len(endpoint.requests)) == (("RUNNING", 1), 1)

    endpoint.answer = teaches()
    first.kill()
    eventually(lambda: progress(second) == ("COMPLETED", 2))
