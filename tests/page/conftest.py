"""A real Chromium on the real server. A script error or a breach of the page's policy fails the test."""

import asyncio
import re
from contextlib import ExitStack

import pytest
from playwright.sync_api import expect, sync_playwright

from bench.page import launch

TIMEOUT_MS = 60_000
expect.set_options(timeout=TIMEOUT_MS)


@pytest.fixture(scope="session")
def chromium():
    """Playwright leaves its event loop marked as running, which would break `asyncio.run` in every other test."""
    with sync_playwright() as playwright, launch(playwright) as browser:
        loop = asyncio.get_running_loop()
        asyncio._set_running_loop(None)
        yield browser, loop
        asyncio._set_running_loop(loop)


@pytest.fixture
def new_page(chromium, server):
    """Makes a page in a browser profile of its own."""
    browser, loop = chromium
    problems = []

    def watch(page):
        page.on("pageerror", lambda error: problems.append(error.stack))
        page.on("console", lambda line: re.search("Security Policy|Trusted", line.text) and problems.append(line.text))

    with ExitStack() as stack:
        asyncio._set_running_loop(loop)
        stack.callback(asyncio._set_running_loop, None)

        def new_page(**options):
            options = {"base_url": server.url, "locale": "en-GB", "timezone_id": "Asia/Tokyo", **options}
            context = stack.enter_context(browser.new_context(**options))
            context.set_default_timeout(TIMEOUT_MS)
            context.on("page", watch)
            return context.new_page()

        yield new_page
    assert not problems


@pytest.fixture
def visit(new_page, operator):
    """Opens a path, signed in as the operator or with another client's key, and waits until it is live."""

    def visit(path="/agents/default", client=operator, **options):
        page = new_page(**options)
        page.goto(f"{path}#key={client.key}")
        expect(page.locator(".connection")).to_have_text("Live")
        expect(page.locator(".loading")).to_have_count(0)
        return page

    return visit
