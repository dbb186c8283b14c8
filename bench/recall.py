"""`python -m bench.recall LOCOMO.json`: how much of LoCoMo's evidence a running server finds."""

import secrets
from contextlib import ExitStack, closing
from pathlib import Path

import click

from bench.datasets import locomo
from bench.datasets.conversations import ask, load
from bench.harness.client import BenchError, Client
from bench.harness.memory import Elysium
from bench.harness.metrics import Scores


@click.command(epilog=locomo.SOURCE)
@click.argument("path", metavar="LOCOMO.json", type=click.Path(path_type=Path))
@click.option("--url", envvar="ELYSIUM_URL", default="http://127.0.0.1:8000", show_default=True, show_envvar=True)
@click.option("--key", envvar="ELYSIUM_KEY", required=True, show_envvar=True, help="An operator key.")
def main(path: Path, url: str, key: str) -> None:
    """Loads each conversation into a new agent, asks its questions, and erases the agents again."""
    try:
        conversations = locomo.read(path)
        with ExitStack() as cleanup:
            memory = Elysium(cleanup.enter_context(closing(Client(url, key))))
            run, loaded = secrets.token_hex(4), []
            for number, conversation in enumerate(conversations):
                agent = f"locomo-{run}-{number}"
                memory.create(agent)
                cleanup.callback(memory.erase, agent)
                loaded.append(load(memory, agent, conversation))
            answers = ask(memory, loaded)
    except BenchError as error:
        raise click.ClickException(str(error)) from error
    scores = Scores.of(answers)
    click.echo(f"notes      {sum(len(conversation.notes) for conversation in conversations)}")
    click.echo(f"questions  {len(answers)}")
    click.echo(f"recall@10  {scores.recall:.3f}")
    click.echo(f"MRR        {scores.mrr:.3f}")
    click.echo(f"no hits    {scores.empty:.1%}")


if __name__ == "__main__":
    main()
