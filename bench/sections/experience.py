"""What a long past costs a thought."""

import shutil
from collections.abc import Iterator

from bench.datasets import corpus
from bench.harness import stores
from bench.harness.memory import THOUGHT_OPEN, Elysium
from bench.harness.run import Run
from bench.harness.stores import agent
from bench.harness.table import Row, milliseconds
from bench.harness.timing import medians, timed
from bench.sections.speed import ratio_row, rss_row

_WHOLE_SEARCH = """query($agent: String, $query: String!) { search(agent: $agent, query: $query) {
    hits { note { text } } experience { experience { text result } } } }"""
_WEEKS = "query($agent: String) { agent(name: $agent) { weeks { settled repeatedFailures } } }"


def experience(run: Run) -> Iterator[Row]:
    size = 1_000 if run.quick else 100_000
    # This works on a copy, so that a kept store stays as it was filled.
    with run.serve(shutil.copytree(stores.experience(run, size), run.new_folder(), dirs_exist_ok=True)) as server:
        memory, queries = Elysium(server), corpus.queries()
        contenders = {
            "thought": lambda: timed(server.call, THOUGHT_OPEN, agent=agent(), situation=next(queries)),
            "both": lambda: timed(server.call, _WHOLE_SEARCH, agent=agent(), query=next(queries)),
            "notes": lambda: timed(memory.search, agent(), next(queries)),
        }
        first = contenders["thought"]()
        p50, weeks, rss = medians(contenders, run.quick), timed(server.call, _WEEKS, agent=agent()), server.rss()
    name = f"`thoughtOpen` p50, {size:,} experiences"
    for base, what in (("both", "notes and experience"), ("notes", "the notes alone")):
        yield ratio_row(name, p50["thought"], p50[base], 1.5, f"a `search` of {what}, {milliseconds(p50[base])}")
    yield Row("The same, the first after a start", milliseconds(first))
    yield Row(f"`weeks` of that agent, with {size // 5:,} failures in a year", milliseconds(weeks))
    yield rss_row(f"RSS with Meilisearch, {size:,} experiences", rss)
