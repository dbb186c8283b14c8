"""What an agent with scopes stored in format 2 opens whole. The folder's README lists what it holds."""

import json
import re
from pathlib import Path

import pytest

from tests.formats.test_formats import load
from tests.support.api import Api, refused, texts
from tests.support.servers import MODEL

FORMAT = Path(__file__).parent / "format-2"
EXPECTED = json.loads((FORMAT / "expected.json").read_text())
REQUESTS = json.loads((FORMAT / "requests.json").read_text())
AUDIENCES = dict(
    re.findall(r"^\| (.+?) \| .+ \| (shared|private|april|bob) \|$", (FORMAT / "README.md").read_text(), re.M)
)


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
    for name, zone in (("ann", "UTC"), ("shop", "Asia/Tokyo")):
        operator.new_agent(name)
        # Version 2 of the export does not hold the time zone.
        operator(
            "mutation($name: String!, $zone: String) { agentUpdate(name: $name, timeZone: $zone) { id } }",
            name=name,
            zone=zone,
        )
        operator.command("import", "--agent", name, str(FORMAT / f"export-{name}.jsonl"))


@pytest.mark.slow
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


@pytest.mark.slow
def test_a_request_retried_after_the_upgrade_gets_its_first_answer(upgrade):
    server, shop, _ = upgrade()
    for request in REQUESTS:
        assert shop(request["query"], **request["variables"]) == request["answer"], request
        key, client = request["variables"]["key"], shop.scoped(request["variables"].get("scope"))
        with refused("CONFLICT", "idempotencyKey"):
            (client.open_thought if request["field"].endswith("Save") else client.save)("Other", key=key)
    after = everything(server.operator)
    assert after["shop"]["experience"] == EXPECTED["data"]["shop"]["experience"]
    assert all(after[name] == EXPECTED["data"][name] for name in ("shopNotes", "shopConversations"))


@pytest.mark.slow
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


def assert_audiences(operator, bob):
    document = """query($all: Boolean!, $agent: String) { notes(agent: $agent, allScopes: $all, first: 100,
        filter: {statuses: [OPEN, KEPT, BROKEN, ARCHIVED]}) { nodes { text scope shared status } } }"""
    notes = operator(document, agent="shop", all=True)["nodes"]
    assert {one["text"]: one["scope"] or ("shared" if one["shared"] else "private") for one in notes} == AUDIENCES

    live = {one["text"] for one in notes if one["status"] != "ARCHIVED"}
    readable = {text for text in live if AUDIENCES[text] in ("shared", "bob")}
    assert set(texts(bob(document, all=False)["nodes"])) == readable
    briefing = bob.briefing("biopsy, peanuts, Lyon, Volvo, April, letters and urgent parcels")["text"]
    assert {text for text in AUDIENCES if text in briefing} == readable

    before = texts(EXPECTED["data"]["annNotes"]["nodes"])
    assert texts(operator(document, agent="ann", all=False)["nodes"]) == before
    assert operator.find("flight to Tokyo", agent="ann") == ["The flight to Tokyo leaves at six"]
    assert sorted(texts(operator.lessons("ann"))) == ["A quiet day.", "Check for an earlier refund"]
    assert operator('{ agent(name: "ann") { waitingLessons { id } } }') == {"waitingLessons": []}
    waiting = operator('{ agent(name: "shop") { waitingLessons { text } } }')["waitingLessons"]
    assert sorted(text.split()[0] for text in texts(waiting)) == ["Letters", "Never", "Ship"]


@pytest.mark.slow
def test_an_upgrade_gives_each_note_its_audience(upgrade):
    server, _, bob = upgrade()
    assert_audiences(server.operator, bob)


@pytest.mark.slow
def test_an_import_gives_each_note_its_audience(operator):
    import_both(operator)
    assert_audiences(operator, operator.new_key("AGENT", "shop", scope="bob"))


@pytest.mark.slow
def test_the_scopes_of_an_upgraded_agent_reflect_only_once_asked_to(upgrade):
    server, *_ = upgrade()
    operator = server.operator
    operator.new_agent("new")
    agents = operator("{ agents { nodes { name scopesReflect trustsScopes } } }")["nodes"]
    assert {one["name"] for one in agents if one["scopesReflect"]} == {"new"}
    assert not any(one["trustsScopes"] for one in agents)

    def reflections_of_bob():
        server.tick(days=1)
        return operator('{ agent(name: "shop") { reflections(scope: "bob") { totalCount } } }')["reflections"]

    operator.scoped("bob").think(9, agent="shop")
    assert reflections_of_bob() == {"totalCount": 0}
    operator('mutation { agentUpdate(name: "shop", scopesReflect: true) { id } }')
    assert reflections_of_bob() == {"totalCount": 1}
