import re
import shlex

import pytest

from elysium_cli import connection
from tests.cli import reference


def test_the_committed_reference_is_current(committed):
    committed("docs/cli.md", reference.page())


def test_the_exit_codes_are_documented():
    rows = dict(re.findall(r"^\| (\d+) \| (.*)", reference.PAGE.read_text(), re.M))
    assert all(f"`{name}`" in rows[str(code)] for name, code in connection.EXIT_CODES.items())
    assert {str(connection.NOT_ALLOWED), str(connection.INTERRUPTED), str(connection.PIPE_CLOSED)} < set(rows)


@pytest.mark.own_server
def test_the_examples_run(elysium, operator):
    for line in re.findall(r"^elysium (.*)", reference.PAGE.read_text().partition(reference.MARK)[0], re.M):
        elysium(*shlex.split(line, comments=True))
    assert operator.count(statuses=["KEPT"]) == 1
