"""Two processes on one PostgreSQL and one Meilisearch."""

import pytest

from tests.support.waiting import eventually

pytestmark = pytest.mark.postgres


@pytest.fixture
def replicas(start, spawn, postgres, model):
    shared = {"database_url": postgres.new_database(), "embedding_model": model}
    pair = start(**shared), spawn(**shared)
    for server in pair:
        server.settle()
    return pair


def test_each_sees_every_write_that_the_other_acknowledged(replicas, index):
    for writer, reader in (replicas, replicas[::-1]):
        writer, reader = writer.operator, reader.operator
        assert reader.find("When is my trip to Japan?") == []
        note = writer.save("The flight to Tokyo leaves at six")
        assert reader.find("When is my trip to Japan?") == reader.find("Tokoy") == [note["text"]]
        writer.update(note["id"], text="Our dog is afraid of thunder")
        assert reader.find("When is my trip to Japan?") == []
        assert reader.find("What scares the puppy?") == ["Our dog is afraid of thunder"]
        writer.update(note["id"], status="ARCHIVED")
        assert reader.find("thunder") == []
        writer.erase(note["id"])
        assert reader.find("thunder", statuses=["ARCHIVED"]) == []

    one, other = replicas
    one.operator.save_all([*(f"Routine remark {n}" for n in range(300)), "The walrus escaped"])
    assert other.operator.find("walrus") == ["The walrus escaped"]

    lost = index(one, "GET")["uid"]
    index(one, "DELETE")
    eventually(lambda: one.sql("SELECT uid FROM search_index") != [(lost,)])
    for server in replicas:
        server.settle()
        assert not server.operator.search("walrus")["degraded"]

    other.operator.save_all([f"Late remark {n}" for n in range(200)])
    other.kill()
    one.settle()
    assert one.sql("SELECT COUNT(*) FROM document_vector") == [(501,)]
    assert len(one.operator.find("late", first=100)) == 100
