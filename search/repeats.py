"""Finding the failures that repeat an earlier one: those whose text and result are the same, or close in meaning."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any

import numpy as np

from models.db.store import Store
from models.plumbing.pacing import offload
from models.reads.progress import OUTCOMES
from models.revisions import Source
from models.scopes import Partition
from search.arrays import Mask
from search.sources import TEXT
from search.vectors.model import Model

# A failure is compared with this many before it.
LOOK_BACK = 1_000
MIN_SIMILARITY = 0.7
# Failures are read this many at a time, and only this much of each text.
PAGE = 1_000
CHARACTERS = 1_000


async def repeated_failures(store: Store, model: Model | None, owner: Partition, since: datetime) -> list[datetime]:
    """When each failure since then was settled that repeats one before it."""
    failures = f"""SELECT settled_at, experience.id, COALESCE(thought_id, 0) AS thought_id, data,
            substr({TEXT[Source.EXPERIENCE]}, 1, {CHARACTERS}) AS text
        FROM experience LEFT JOIN experience_vector ON experience_id = experience.id AND model = ?
        WHERE experience.{owner.column} = ? AND {OUTCOMES} AND NOT succeeded"""
    values = model.name if model else "", owner.id
    earlier = f"{failures} AND settled_at < ? ORDER BY settled_at DESC, experience.id DESC LIMIT {LOOK_BACK}"
    later = f"{failures} AND (settled_at, experience.id) > (?, ?) ORDER BY settled_at, experience.id LIMIT {PAGE}"
    known = list(await store.sql(earlier, *values, since))[::-1]
    found, after = [], (since, 0)
    while page := await store.sql(later, *values, *after):
        repeats = await offload(_repeats, model, [*known, *page], len(known))
        found += [row["settled_at"] for row, is_repeat in zip(page, repeats, strict=True) if is_repeat]
        known, after = [*known, *page][-LOOK_BACK:], (page[-1]["settled_at"], page[-1]["id"])
    return found


def _repeats(model: Model | None, failures: Sequence[Any], start: int) -> Mask:
    """Whether each failure from `start` on repeats one before it. One without a vector is judged by its text alone."""
    texts = np.array([hash(" ".join(row["text"].casefold().split())) for row in failures])
    alike = texts[start:, None] == texts
    if model:
        vectors = np.zeros((len(failures), model.dimensions), np.float32)
        for position, row in enumerate(failures):
            if row["data"]:
                vectors[position] = model.unpack(row["data"])[0]
        alike |= model.note_similarity(vectors[start:] @ vectors.T) >= MIN_SIMILARITY
    # A thought and the move that it led to tell of the same failure.
    ids, thoughts = (np.array([row[column] for row in failures]) for column in ("id", "thought_id"))
    alike &= (thoughts[start:, None] != ids) & (ids[start:, None] != thoughts)
    repeats: Mask = np.triu(np.tril(alike, start - 1), start - LOOK_BACK).any(axis=1)
    return repeats
