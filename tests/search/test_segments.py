"""A segment equals the database, whatever happens between the statements with which it catches up."""

import asyncio
from types import SimpleNamespace

import pytest

from models.scopes import Partition
from search.corpus.episodes import MessageSegment
from search.corpus.notes import NoteSegment


def whole_agent(server):
    [(id,)] = server.sql("SELECT id FROM agent WHERE name = 'default'")
    return Partition(id)


def catch_up(server, segment, meanwhile=lambda: None):
    """`meanwhile` is called after the rows have been read, and before the erasures are."""
    [(revision,)] = server.sql("SELECT revision FROM agent WHERE id = ?", segment.partition.agent_id)

    async def sql(query, *values):
        if "FROM erasure" in query:
            await asyncio.to_thread(meanwhile)
        return await server.services.store.sql(query, *values)

    server.call(segment.catch_up(SimpleNamespace(sql=sql), revision))


def interrupt():
    raise ConnectionError


def test_an_interrupted_reading_does_not_link_messages_twice(server, agent):
    agent.say("Good morning", "Where do you live?", "In Porto", "And you?")
    whole, interrupted = (MessageSegment(whole_agent(server), None) for _ in range(2))
    catch_up(server, whole)
    with pytest.raises(ConnectionError):
        catch_up(server, interrupted, interrupt)
    catch_up(server, interrupted)
    assert interrupted["previous"].tolist() == [-1, 0, 1, 2]
    assert all(interrupted[column].tolist() == whole[column].tolist() for column in MessageSegment.own_columns)


def test_a_note_that_is_erased_after_an_interrupted_first_reading_is_gone(server, operator):
    ids = [operator.save(text)["id"] for text in ("A walrus", "A narwhal")]
    segment = NoteSegment(whole_agent(server), None)
    with pytest.raises(ConnectionError):
        catch_up(server, segment, interrupt)
    operator.erase(ids[0])
    catch_up(server, segment)
    assert segment["erased"].tolist() == [True, False]


def test_a_note_that_moves_during_a_reading_stays_in_the_whole_agent(server, operator):
    operator.save("A walrus", tags=["ann"])
    segment = NoteSegment(whole_agent(server), None)
    catch_up(server, segment, lambda: operator.move("ann", "ann"))
    catch_up(server, segment)
    assert segment["erased"].tolist() == [False]
