"""Loading the made-up month through the API. An import knows its records by their keys, so none is added twice."""

import tomllib
from importlib.resources import files

from elysium_cli.connection import Failure
from elysium_cli.demo.records import Month
from elysium_client import Client, ConflictError

IMPORT = """mutation($agent: String, $scope: String, $records: [JSON!]!) {
    memoryImport(agent: $agent, scope: $scope, records: $records) { notes } }"""

# The first note's tag and metadata tell the demo from a user's agent of the same name.
TAG = "made-up"
LOADING, LOADED = {"demo": "loading"}, {"demo": "loaded"}


class DemoLoader:
    def __init__(self, operator: Client, name: str) -> None:
        """Creates the agent, or finds the one that an earlier run created."""
        self.data = tomllib.loads(files(__package__).joinpath("month.toml").read_text(encoding="utf-8"))
        self.client = client = operator.for_agent(name)
        try:
            operator.create_agent(name)
            client.remember(self.data["about"], importance=2, tags=[TAG], metadata=LOADING)
        except ConflictError:
            pass
        tagged = client.notes(tags=[TAG], statuses=["OPEN", "KEPT", "BROKEN", "ARCHIVED"])
        marker = next((note for note in tagged if note.metadata in (LOADING, LOADED)), None)
        if marker is None:
            advice = "It was left as it is. Give the demo another name with --agent."
            raise Failure(f"There is already an agent `{name}`, and it is not the demo. {advice}", "CONFLICT")
        agent = client.agent()
        self.name, self._today = agent.name, agent.created_at
        self._marker, self.is_loaded = marker, marker.metadata == LOADED

    def load(self) -> None:
        client = self.client
        # Otherwise a server with a model would reflect on made-up data, and pay for the calls.
        client.update_agent(self.name, self_reflects=True)
        for limit in self.data["limits"]:
            client.set_limit(**limit)
        for scope, records in Month(self.data, self._today).records.items():
            client.execute(IMPORT, {"agent": self.name, "scope": scope, "records": records}, retry=True)
        client.update(self._marker.id, metadata=LOADED)
