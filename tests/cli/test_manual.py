import re
import shlex

import pytest
from graphql import build_schema

from elysium_cli import arguments, connection
from tests.cli import reference


def test_the_committed_reference_is_current(committed):
    committed("docs/cli.md", reference.page())


def test_the_exit_codes_are_documented():
    rows = dict(re.findall(r"^\| (\d+) \| (.*)", reference.PAGE.read_text(), re.M))
    assert all(f"`{name}`" in rows[str(code)] for name, code in connection.EXIT_CODES.items())
    assert {str(connection.NOT_ALLOWED), str(connection.INTERRUPTED), str(connection.PIPE_CLOSED)} < set(rows)


def test_the_choices_are_the_schemas():
    types = build_schema((reference.PAGE.parents[1] / "schema.graphql").read_text()).type_map
    offered = {"NoteKind": arguments.KINDS, "NoteStatus": arguments.STATUSES, "NoteOrder": arguments.ORDERS}
    offered |= {"ExperienceKind": arguments.EXPERIENCE_KINDS, "ExperienceStatus": arguments.EXPERIENCE_STATUSES}
    for name, choices in (offered | {"Role": arguments.ROLES, "WebhookEvent": arguments.WEBHOOK_EVENTS}).items():
        assert set(choices) == set(types[name].values)


@pytest.mark.own_server
def test_the_examples_run(elysium, operator):
    for line in re.findall(r"^elysium (.*)", reference.PAGE.read_text().partition(reference.MARK)[0], re.M):
        elysium(*shlex.split(line, comments=True))
    assert operator.count(statuses=["KEPT"]) == 1


@pytest.mark.own_server
def test_the_commands_in_the_introductory_pages_run(elysium, operator):
    for page in ("concepts.md", "search.md", "settings.md"):
        for line in re.findall(r"^elysium (.*)", reference.PAGE.with_name(page).read_text(), re.M):
            elysium(*shlex.split(line))
    assert [lesson["helpful"] for lesson in operator.lessons()] == [1]
