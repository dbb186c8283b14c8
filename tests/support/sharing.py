"""The server that the tests of one worker share."""

from models.agents import registry
from tests.support.servers import ServerThread
from tests.support.waiting import eventually

# Ids start here, so they have six digits whichever tests ran before. No test can come to rely on the id 1, and
# neither 999 nor 999999 ever exists. Each table has its own range, so a note's id is never by chance an experience's.
FIRST_IDS = {"agent": 100_000, "reflection": 200_000, "experience": 300_000, "note": 600_000}


class SharedServer:
    def __init__(self, settings):
        self._settings = settings
        self._overrides = None
        self._server = None

    def reset(self, clock, **overrides):
        """A running server with these settings, whose only agent is a new `default`."""
        if not self._server or self._server.was_stopped or overrides != self._overrides:
            self.close()
            self._server, self._overrides = ServerThread(self._settings(**overrides), clock), overrides
            self._server.start().call(_raise_ids(self._server.services.store))
        services = self._server.services
        # The last test's connections may still be closing, and the next test may count its own.
        try:
            eventually(lambda: not services.sockets.total() and not services.subscriptions.total(), 5)
        except AssertionError:
            self.close()
            return self.reset(clock, **overrides)
        self._server.call(_empty(services.store))
        return self._server

    def stop(self):
        if self._server:
            self._server.stop()

    def close(self):
        server, self._server = self._server, None
        if server:
            server.close()


async def _raise_ids(store):
    for table, first in FIRST_IDS.items():
        if store.cluster:
            await store.sql(f"SELECT setval(pg_get_serial_sequence('{table}', 'id'), {first})")
        else:
            await store.sql("DELETE FROM sqlite_sequence WHERE name = ?", table)
            await store.sql("INSERT INTO sqlite_sequence VALUES (?, ?)", table, first)


async def _empty(store):
    """Erasing an agent takes all that it holds. What belongs to no agent has to be undone here."""
    for row in await store.sql("SELECT id FROM agent"):
        await registry.erase(store, row["id"])
    await store.sql("DELETE FROM api_key WHERE NOT from_environment")
    await store.sql("UPDATE api_key SET revoked_at = NULL")
    await store.sql("UPDATE installation SET reflection_hours = NULL, reflection_min_thoughts = NULL")
    await registry.create(store, registry.DEFAULT)
