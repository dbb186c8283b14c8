"""A server that calls a real language model, for the commands that score what such a model writes."""

import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import click

from bench.harness.client import BenchError
from bench.harness.server import Server, serve

POLL_SECONDS = 2


def model_options(command: Callable[..., None]) -> Callable[..., None]:
    for option in (
        click.option("--key", envvar="ELYSIUM_LLM_KEY", show_envvar=True, help="The key of that API, if it needs one."),
        click.option("--model", required=True, help="The model's name at that API."),
        click.option("--url", required=True, help="The base URL of an OpenAI-compatible API."),
    ):
        command = option(command)
    return command


@contextmanager
def serve_with_model(url: str, model: str, key: str | None, **settings: str) -> Iterator[Server]:
    settings |= {"LLM_URL": url, "LLM_MODEL": model, "LLM_CONCURRENCY": "1", "TICK_SECONDS": "1"}
    settings |= {"LLM_TIMEOUT_SECONDS": "3600"}  # A model on a busy processor takes minutes for its first prompt.
    settings |= {"RERANKER_MODEL": "none"} | ({"LLM_KEY": key} if key else {})
    variables = {f"ELYSIUM_{name}": value for name, value in settings.items()}
    try:
        with tempfile.TemporaryDirectory() as folder, serve(Path(folder, "data"), **variables) as server:
            yield server
    except BenchError as error:
        raise click.ClickException(str(error)) from error
