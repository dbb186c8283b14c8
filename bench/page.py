"""`python -m bench.page`: the time to open an agent's page in Chromium, with few notes and with many.

With `--picture` it takes the README's picture instead.
"""

import os
import shutil
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path
from statistics import median

import click
from playwright.sync_api import Browser, Playwright, sync_playwright

from bench.datasets import corpus
from bench.harness.client import BenchError
from bench.harness.memory import Elysium, Note
from bench.harness.server import Server, serve
from bench.harness.table import milliseconds

SIZES = (100, 10_000)
LESSONS = [Note(f"Check order {number} before confirming it.", kind="LESSON") for number in range(60)]
# By the browser's own clock, from the start of the navigation until every list is drawn.
STOPWATCH = """window.opened = new Promise((resolve) => {
  new MutationObserver(() => {
    if (document.querySelector("#notes .note") && !document.querySelector(".loading")) resolve(performance.now());
  }).observe(document, { childList: true, subtree: true });
});"""


def launch(playwright: Playwright) -> Browser:
    """The Chromium in `CHROMIUM` or on PATH, else Playwright's own. The headless shell opens a page soonest."""
    on_path = filter(None, map(shutil.which, ("chromium-headless-shell", "chromium", "chromium-browser")))
    return playwright.chromium.launch(executable_path=os.environ.get("CHROMIUM") or next(on_path, None))


def seconds_to_open(browser: Browser, server: Server, agent: str) -> float:
    """With an empty cache, signing in included."""
    with browser.new_context() as context:
        page = context.new_page()
        page.add_init_script(STOPWATCH)
        page.goto(f"{server.url}/agents/{agent}#key={server.key}")
        page.locator("#notes .note").first.wait_for()
        return float(page.evaluate("window.opened")) / 1000


def take_picture(browser: Browser, server: Server, path: Path) -> None:
    """The first screen of the demo. It is drawn in the font Inter where that is installed."""
    connection = {"ELYSIUM_URL": server.url, "ELYSIUM_KEY": server.key}
    subprocess.run([Path(sys.executable).with_name("elysium"), "demo"], env=os.environ | connection, check=True)
    Elysium(server).settle()
    page = browser.new_page(viewport={"width": 1280, "height": 1200})
    page.goto(f"{server.url}/agents/demo#key={server.key}", wait_until="networkidle")
    page.get_by_role("img", name="Failed again").first.wait_for()
    page.screenshot(path=path)


@click.command()
@click.option("--picture", type=click.Path(dir_okay=False, path_type=Path), help="Save a picture of the demo here.")
@click.option("--runs", default=15, type=click.IntRange(1), show_default=True, help="Openings of each agent.")
def main(runs: int, picture: Path | None) -> None:
    """Prints the median time to open an agent of each size, on a server of its own."""
    try:
        with (
            tempfile.TemporaryDirectory(prefix="elysium-bench-") as scratch,
            serve(Path(scratch) / "data", ELYSIUM_EMBEDDING_MODEL="none") as server,
            sync_playwright() as playwright,
            launch(playwright) as browser,
        ):
            if picture:
                take_picture(browser, server, picture)
                return
            memory = Elysium(server)
            for size in SIZES:
                memory.create(str(size))
                memory.save(str(size), [*corpus.notes(size - len(LESSONS)), *LESSONS])
            memory.settle()
            opening = partial(seconds_to_open, browser, server)
            # In turns, so that a machine whose speed drifts slows both alike. The first turn warms up.
            turns = [[opening(str(size)) for size in SIZES] for _ in range(runs + 1)][1:]
    except BenchError as error:
        raise click.ClickException(str(error)) from error
    for size, seconds in zip(SIZES, zip(*turns, strict=True), strict=True):
        click.echo(f"{size:,} notes: {milliseconds(median(seconds))}")


if __name__ == "__main__":
    main(prog_name="python -m bench.page")
