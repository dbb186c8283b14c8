"""The official client, over either transport."""

import re
from contextlib import ExitStack, asynccontextmanager

import httpx2
import pytest
from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters, stdio_client
from mcp.client.streamable_http import streamable_http_client

from tests.support.api import WAIT
from tests.support.servers import ELYSIUM


class Tools:
    """Calling it calls a tool, which must succeed, and returns its text."""

    def __init__(self, portal, client):
        self.portal = portal
        self.client = client

    def __call__(self, name, /, **arguments):
        return self._text(name, arguments, failed=False)

    def error(self, name, /, **arguments):
        return self._text(name, arguments, failed=True)

    def id(self, name, /, **arguments):
        """The first id in the result."""
        return re.search(r"\bid (\d+)", self(name, **arguments))[1]

    def claim(self):
        return re.search(r'with claim "(.+)"', self("start_reflection"))[1]

    def listed(self):
        return {tool.name: tool for tool in self.portal.call(self.client.list_tools).tools}

    def _text(self, name, arguments, failed):
        result = self.portal.call(self.client.call_tool, name, arguments)
        [content] = result.content
        assert result.is_error is failed, content.text
        return content.text


@pytest.fixture
def connect():
    with ExitStack() as stack:
        portal = stack.enter_context(start_blocking_portal())

        def connect(transport, mode):
            client = portal.wrap_async_context_manager(Client(transport, mode=mode, read_timeout_seconds=WAIT))
            return Tools(portal, stack.enter_context(client))

        yield connect


@pytest.fixture
def over_http(connect):
    @asynccontextmanager
    async def transport(url, headers):
        async with (
            httpx2.AsyncClient(headers=headers, timeout=WAIT, verify=False, trust_env=False) as http,
            streamable_http_client(url, http_client=http) as streams,
        ):
            yield streams

    def over_http(api, query="", mode="auto"):
        return connect(transport(f"{api.http.base_url.join('/mcp')}{query}", api.headers), mode)

    return over_http


@pytest.fixture
def over_stdio(tmp_path, connect):
    def over_stdio(*arguments, mode="auto", **variables):
        command = StdioServerParameters(command=str(ELYSIUM), args=["mcp", *arguments], env=variables)
        return connect(stdio_client(command, errlog=log), mode)

    with (tmp_path / "stdio.log").open("w") as log:
        yield over_stdio


@pytest.fixture
def tools(agent, over_http):
    return over_http(agent)
