from contextlib import closing
from functools import partial

import pytest

from tests.scheduler.endpoint import KEY, Endpoint


@pytest.fixture
def endpoint():
    with closing(Endpoint()) as endpoint:
        yield endpoint


@pytest.fixture
def start_with_llm(endpoint, start):
    return partial(start, llm_url=endpoint.url, llm_model="tutor", llm_key=KEY)


@pytest.fixture
def llm_server(start_with_llm):
    """A server that reflects with `endpoint`."""
    return start_with_llm()
