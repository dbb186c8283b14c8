"""The operator's methods that do more than send one operation."""

from collections.abc import AsyncGenerator
from typing import Any

from elysium_client._api import methods, operations
from elysium_client._api.results import ApiKeyCreated, Role
from elysium_client._methods import call, stream


class Operating(methods.Agents, methods.Operating):
    @stream
    async def export(self) -> AsyncGenerator[dict[str, Any], None]:
        """The records of `elysium export`: all that this client's scope holds, or without one the whole agent."""
        after = None
        while True:
            page = await self._run(operations.EXPORT, after=after)
            for record in page["records"]:
                yield record
            if (after := page["next"]) is None:
                return

    @call
    async def create_key(self, name: str, role: Role = "AGENT", *, may_erase: bool = False) -> ApiKeyCreated:
        """Makes a key for this client's agent, or an OPERATOR key for all. Operator keys only.

        A scoped client's key is bound to that scope, and still reads the shared notes. With `may_erase`, an agent key
        can erase what it may write.
        """
        agent = None if role == "OPERATOR" else self._requests.agent
        return await self._run(operations.CREATE_KEY, agent=agent, name=name, role=role, may_erase=may_erase)
