"""Seeded notes and queries about a made-up working year, for the speed rows."""

import random
import re
import tomllib
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from functools import cache
from itertools import accumulate, islice, product
from pathlib import Path
from string import Formatter

from bench.harness.memory import Note

DATA = Path(__file__).parents[1] / "data"

VOCABULARY = tomllib.loads((DATA / "vocabulary.toml").read_text(encoding="utf-8"))
KINDS = {"OUTCOME": 50, "PERSON": 12, "THREAD": 12, "PROMISE": 10, "IDEA": 9, "WORLDVIEW": 7}
IMPORTANCES = {1: 10, 2: 25, 3: 40, 4: 18, 5: 7}
# Every open promise is in every briefing, so a working agent keeps few.
OPEN_PROMISES = 5


@cache
def _slots() -> dict[str, tuple[list[str], list[float]]]:
    """The words for each slot of a sentence form, with cumulative weights by Zipf's law."""
    words: dict[str, list[str]] = {slot: text.split() for slot, text in VOCABULARY["words"].items()}
    rng, syllables = random.Random(0), words.pop("syllable")
    names = ["".join(parts).title() for length in (2, 3) for parts in product(syllables, repeat=length)]
    invented = iter(rng.sample(names, 5500))
    words["person"] = words["other"] = [f"{rng.choice(words['given'])} {name}" for name in islice(invented, 3000)]
    words["firm"] = list(islice(invented, 2000))
    words["project"] = [f"Project {name}" for name in invented]
    words["thing2"] = words["thing"]
    words["number"] = [str(number) for number in range(2, 60)]
    words["amount"] = [str(number) for number in rng.sample(range(100, 100_000), 20_000)]
    return {slot: (each, list(accumulate(1 / (rank + 2) for rank in range(len(each))))) for slot, each in words.items()}


def _new_sentence(rng: random.Random, forms: list[str], seen: set[str]) -> str:
    while True:
        form, filling = rng.choice(forms), {}
        for _, slot, _, _ in Formatter().parse(form):
            if slot:
                words, weights = _slots()[slot]
                filling[slot] = rng.choices(words, cum_weights=weights)[0]
        sentence = re.sub(r"\b([Aa]) (?=[aeiou])", r"\1n ", form.format_map(filling))
        if sentence not in seen:
            seen.add(sentence)
            return sentence


def notes(count: int, seed: int = 0) -> list[Note]:
    """Distinct notes of every kind but lessons, oldest first, spread evenly over the year that ended yesterday."""
    rng, seen, made = random.Random(f"notes {seed}"), set[str](), []
    yesterday, promises = datetime.now(UTC) - timedelta(days=1), 0
    for number in range(count):
        kind, status = rng.choices(list(KINDS), list(KINDS.values()))[0], "OPEN"
        if kind == "PROMISE" and (promises := promises + 1) > OPEN_PROMISES:
            status = "KEPT" if rng.random() < 0.9 else "BROKEN"
        importance = rng.choices(list(IMPORTANCES), list(IMPORTANCES.values()))[0]
        text = _new_sentence(rng, VOCABULARY["notes"][kind], seen)
        made.append(Note(text, yesterday - timedelta(days=365 * number / count), kind, importance, status))
    return made[::-1]


def queries() -> Iterator[str]:
    """Questions, keywords and situations in the notes' vocabulary. None comes twice, so no cache can answer one."""
    rng, seen = random.Random("queries"), set[str]()
    while True:
        yield _new_sentence(rng, VOCABULARY["queries"]["forms"], seen)
