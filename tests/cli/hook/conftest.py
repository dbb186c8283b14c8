import pytest

from tests.cli.hook.recorded import repository
from tests.cli.hook.session import SCOPE, Session


@pytest.fixture
def billing(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))
    monkeypatch.delenv("CLAUDE_PROJECT_DIR", raising=False)
    return repository(tmp_path / "billing", origin="https://ann:secret@example.com/acme/billing.git")


@pytest.fixture
def session(elysium, billing):
    return Session(elysium, billing, "first")


@pytest.fixture
def scoped(operator):
    return operator.scoped(SCOPE)
