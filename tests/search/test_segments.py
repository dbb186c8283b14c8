"""A segment equals the database, whatever happens between the statements with which it catches up."""

import asyncio
from types import SimpleNamespace

import pytest

from models.revisions import Source
from models.scopes import Partition
from search.corpus import segment as segments
from search.corpus.segment import COLUMNS, Segment


@pytest.fixture(autouse=True)
def short_pages(monkeypatch):
    monkeypatch.setattr(segments, "PAGE", 2)


def whole_agent(server, source=Source.NOTE):
    [(id,)] = server.sql("SELECT id FROM agent WHERE name = 'default'")
    return Segment(source, Partition(id), None)


def catch_up(server, segment, meanwhile=lambda: None):
    """`meanwhile` is called after the first page has been read."""
    [(revision,)] = server.sql("SELECT revision FROM agent WHERE id = ?", segment.partition.agent_id)
    steps = [lambda: None, meanwhile]

    async def sql(query, *values):
        if steps:
            await asyncio.to_thread(steps.pop(0))
        return await server.services.store.sql(query, *values)

    server.call(segment.catch_up(SimpleNamespace(sql=sql), revision))


def interrupt():
    raise ConnectionError


def test_an_interrupted_reading_does_not_link_messages_twice(server, agent):
    agent.say("Good morning", "Where do you live?", "In Porto", "And you?")
    whole, interrupted = (whole_agent(server, Source.MESSAGE) for _ in range(2))
    catch_up(server, whole)
    with pytest.raises(ConnectionError):
        catch_up(server, interrupted, interrupt)
    catch_up(server, interrupted)
    assert interrupted["previous"].tolist() == [-1, 0, 1, 2]
    assert all(interrupted[column].tolist() == whole[column].tolist() for column in COLUMNS)


def test_a_note_that_is_erased_after_an_interrupted_first_reading_is_gone(server, operator):
    ids = [operator.save(text)["id"] for text in ("A walrus", "A narwhal")]
    segment = whole_agent(server)
    with pytest.raises(ConnectionError):
        catch_up(server, segment, interrupt)
    operator.erase(ids[0])
    catch_up(server, segment)
    assert segment["erased"].tolist() == [True, False]


@pytest.mark.parametrize("moving", [1, 2, 3])
def test_notes_that_move_during_a_reading_stay_in_the_whole_agent(server, operator, moving):
    operator.save_all([{"text": f"Walrus {n}", "tags": ["ann"] * (n < moving)} for n in range(3)])
    segment = whole_agent(server)
    catch_up(server, segment, lambda: operator.move("ann", "ann"))
    assert segment["erased"].tolist() == [False] * 3 and segment.erased == 0
