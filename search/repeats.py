"""Finding the failures that repeat an earlier one: those whose text and result are the same, or close in meaning."""

from collections.abc import Sequence
from datetime import datetime
from functools import partial
from typing import Any

import numpy as np

from models.db.store import Store
from models.plumbing.pacing import offload
from models.reads.progress import OUTCOMES
from models.revisions import searched_text
from models.scopes import Partition
from search import queries
from search.arrays import Mask
from search.vectors.model import Model

# A failure is compared with this many before it.
LOOK_BACK = 1_000
MIN_SIMILARITY = 0.7
# Failures are read this many at a time, and only this much of each text.
PAGE = 1_000
CHARACTERS = 1_000


async def repeated_failures(store: Store, model: Model | None, owner: Partition, since: datetime) -> list[datetime]:
    """Return when each failure since then was settled that repeats one before it."""
    name = model.name if model else ""
    read = partial(
        queries.run, store, column=owner.column, id=owner.id, outcomes=OUTCOMES, model=name, width=CHARACTERS
    )
    known = list(await read("failures_before", moment=since, limit=LOOK_BACK))[::-1]
    found, after = [], 0
    while page := await read("failures_after", moment=since, after=after, limit=PAGE):
        repeats = await offload(_repeats, model, [*known, *page], len(known))
        found += [row["settled_at"] for row, is_repeat in zip(page, repeats, strict=True) if is_repeat]
        known, since, after = [*known, *page][-LOOK_BACK:], page[-1]["settled_at"], page[-1]["id"]
    return found


def _repeats(model: Model | None, failures: Sequence[Any], start: int) -> Mask:
    """Whether each failure from `start` on repeats one before it. One without a vector is judged by its text alone."""
    starts = (searched_text(row["text"], result=row["result"])[:CHARACTERS] for row in failures)
    # Failed tool calls are the same if their pitfall is.
    same = (row["pitfall"] or " ".join(text.casefold().split()) for row, text in zip(failures, starts, strict=True))
    texts = np.array(list(map(hash, same)))
    alike = texts[start:, None] == texts
    if model:
        vectors = np.zeros((len(failures), model.dimensions), np.float32)
        for position, row in enumerate(failures):
            if row["data"]:
                vectors[position] = model.unpack(row["data"])[0]
        alike |= model.document_similarity(vectors[start:] @ vectors.T) >= MIN_SIMILARITY
    # A thought and the move that it led to tell of the same failure.
    ids, thoughts = (np.array([row[column] for row in failures]) for column in ("id", "thought_id"))
    alike &= (thoughts[start:, None] != ids) & (ids[start:, None] != thoughts)
    repeats: Mask = np.triu(np.tril(alike, start - 1), start - LOOK_BACK).any(axis=1)
    return repeats
