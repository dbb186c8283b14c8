"""`python -m bench.ranking`: scores the ranking on every set in seconds, without a server."""

import asyncio
import itertools
from contextlib import closing, nullcontext
from dataclasses import fields, replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import click

from bench.datasets import beam, locomo
from bench.harness.client import BenchError
from bench.ranking.experiments import Evaluation
from bench.ranking.offline import VectorCache, retrieve
from bench.ranking.sets import sets
from search.config import SearchConfig
from search.ranking.settings import DEFAULTS, RankingSettings
from search.vectors.files import ModelError
from search.vectors.model import Model

CACHE = Path(__file__).parents[2] / ".cache" / "bench" / "vectors.sqlite"


def _values(context: click.Context, option: click.Parameter, given: tuple[str, ...]) -> dict[str, list[Any]]:
    types = {field.name: int if field.type is int else float for field in fields(RankingSettings)}
    values = {}
    for name, _, listed in (entry.partition("=") for entry in given):
        if name not in types:
            raise click.BadParameter(f"{name!r} is not one of {', '.join(types)}.")
        try:
            values[name] = [types[name](value) for value in listed.split(",")]
        except ValueError:
            raise click.BadParameter(f"{listed!r} is no list of values for {name}.") from None
    return values


async def evaluation(locomo_path: Path | None, beam_path: Path | None, model: str, cache: Path) -> Evaluation:
    now = datetime.now(UTC)
    listed = list(sets(locomo_path, beam_path, now))
    with nullcontext() if model == "none" else closing(VectorCache(Model(model), cache)) as vectors:
        return Evaluation(listed, [[await retrieve(one, vectors, now) for one in set.conversations] for set in listed])


@click.command(epilog=f"{locomo.SOURCE}\n\n{beam.SOURCE}")
@click.option("--locomo", "locomo_path", type=click.Path(path_type=Path), help="LoCoMo's JSON file.")
@click.option("--beam", "beam_path", type=click.Path(path_type=Path), help="A folder of BEAM's chats.")
@click.option("--model", default=SearchConfig().embedding_model, show_default=True, help="`none` for words alone.")
@click.option("--cache", default=CACHE, type=click.Path(dir_okay=False, path_type=Path), help="Where vectors are kept.")
@click.option("--try", "tried", metavar="NAME=A,B", multiple=True, callback=_values, help="Score each value in turn.")
@click.option("--fit", "grid", metavar="NAME=A,B", multiple=True, callback=_values, help="Find the best combination.")
@click.option("--ablate", is_flag=True, help="Take each constant and each list of words away in turn.")
def main(
    locomo_path: Path | None,
    beam_path: Path | None,
    model: str,
    cache: Path,
    tried: dict[str, list[Any]],
    grid: dict[str, list[Any]],
    ablate: bool,
) -> None:
    """Scores the constants of search/ranking/settings.py, and prints one Markdown table."""
    try:
        scored = asyncio.run(evaluation(locomo_path, beam_path, model, cache))
    except (BenchError, ModelError) as error:
        raise click.ClickException(str(error)) from error
    figures = scored.figures(DEFAULTS)
    click.echo(f"| Settings | {' | '.join(figures)} |\n{'|---' * (len(figures) + 1)}|")
    for label, row in itertools.chain(
        [("as they are", figures)],
        ((f"{name}={v:g}", scored.figures(replace(DEFAULTS, **{name: v}))) for name in tried for v in tried[name]),
        scored.ablations(DEFAULTS) if ablate else (),
        scored.fit(DEFAULTS, grid) if grid else (),
    ):
        click.echo(f"| {label} | {' | '.join(f'{value:.3f}' for value in row.values())} |")


if __name__ == "__main__":
    main(prog_name="python -m bench.ranking")
