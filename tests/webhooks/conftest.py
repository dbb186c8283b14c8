from contextlib import ExitStack, closing

import pytest

from scheduler.webhooks import addresses
from tests.webhooks.receiver import Receiver


@pytest.fixture
def new_receiver():
    with ExitStack() as stack:
        yield lambda: stack.enter_context(closing(Receiver()))


@pytest.fixture
def receiver(new_receiver, monkeypatch):
    """Its address counts as the only public one, so the shared server reaches it as it would a real receiver."""
    monkeypatch.setattr(addresses, "is_public", "127.0.0.1".__eq__)
    return new_receiver()
