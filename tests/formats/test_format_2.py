"""What an agent with scopes stored in format 2 opens whole. The folder's README lists what it holds."""

import json
from pathlib import Path

import pytest

from tests.formats.test_formats import load
from tests.support.api import Api, refused, texts
from tests.support.servers import MODEL

FORMAT = Path(__file__).parent / "format-2"
EXPECTED = json.loads((FORMAT / "expected.json").read_text())
REQUESTS = json.loads((FORMAT / "requests.json").read_text())


@pytest.fixture(
    params=[pytest.param("sqlite", marks=pytest.mark.sqlite_only), pytest.param("postgres", marks=pytest.mark.postgres)]
)
def upgrade(request, start, tmp_path):
    """Starts today's server on the release's database. Returns it, with `shop`'s client and the one bound to `bob`."""

    def upgrade(**settings):
        if request.param == "sqlite":
            settings |= load(FORMAT, tmp_path / "old")
        else:
            postgres = request.getfixturevalue("postgres")
            settings["database_url"] = postgres.new_database()
            postgres.run_script(settings["database_url"], FORMAT / "postgres.sql")
        server = start(**settings)
        return server, *(Api(server.http, EXPECTED["shopKeys"][request.param][name]) for name in ("agent", "bob"))

    return upgrade


def everything(operator):
    return operator.post(EXPECTED["query"]).json()["data"]


def import_both(operator):
    """Returns a client of each new agent."""
    ann, shop = operator.new_agent("ann"), operator.new_agent("shop")
    operator('mutation { agentUpdate(name: "shop", timeZone: "Asia/Tokyo") { id } }')
    for name in ("ann", "shop"):
        operator.command("import", "--agent", name, str(FORMAT / f"export-{name}.jsonl"))
    return ann, shop


def test_the_database_opens_whole_and_its_work_goes_on(upgrade):
    server, shop, bob = upgrade(embedding_model=MODEL)
    assert everything(server.operator) == EXPECTED["data"]
    server.settle()
    # No word of these queries is stored, so only vectors can answer them.
    assert shop.scoped("april").find("no meat diet")[0] == "April is vegetarian"
    assert shop.find_in("messages", "cancer diagnosis")[0] == "My biopsy came back positive"
    assert bob.find_in("experience", "package on a boat")[0] == "Sent the parcel of Tobias Gruber by sea"
    assert texts(bob.messages("support")) == ["Please confirm my address before shipping", "It is 12 Larch Close."]
    with refused("FORBIDDEN"):
        bob.scoped("april").count()

    claim = shop("mutation { reflectionClaim { id prompt } }")
    assert all(text in claim["prompt"] for text in ("of a gift", "Larch Close", "Answer within a day"))
    assert shop.complete(claim["id"], "Wrap gifts twice")["status"] == "COMPLETED"


def test_a_request_retried_after_the_upgrade_gets_its_first_answer(upgrade):
    server, shop, _ = upgrade()
    for request in REQUESTS:
        assert shop(request["query"], **request["variables"]) == request["answer"], request
        with refused("CONFLICT", "idempotencyKey"):
            shop.scoped(request["variables"].get("scope")).save("Other input", key=request["variables"]["key"])
    after = everything(server.operator)
    assert after["shop"]["experience"] == EXPECTED["data"]["shop"]["experience"]
    assert all(after[name] == EXPECTED["data"][name] for name in ("shopNotes", "shopConversations"))


def test_the_exports_fill_new_agents(operator):
    def memory(data, name):
        """An import gives new ids, so the rows are compared without them, and a link by the text that it leads to."""
        agent = data[name]
        tables = {"notes": data[f"{name}Notes"]["nodes"], "experience": agent["experience"]["nodes"]}
        tables["reflections"] = [one for one in agent["reflections"]["nodes"] if one["endedAt"]]
        tables["conversations"] = [one | one["lastMessage"] for one in data[f"{name}Conversations"]["nodes"]]
        links = {"supersededBy": "notes", "lessons": "notes", "evidence": "experience", "experience": "experience"}

        def value(field, row):
            if field in links and row[field]:
                linked = row[field].get("nodes", [row[field]]) if isinstance(row[field], dict) else row[field]
                ids = {one["id"] for one in linked}
                return sorted(one["text"] for one in tables[links[field]] if one["id"] in ids)
            if field in ("sources", "reflection"):
                return len(row[field] or ())
            return None if field in ("id", "lastMessage", "lastActiveAt") else row[field]

        return {name: [{field: value(field, row) for field in row} for row in rows] for name, rows in tables.items()}

    import_both(operator)
    imported = everything(operator)
    for name in ("ann", "shop"):
        assert memory(imported, name) == memory(EXPECTED["data"], name)
