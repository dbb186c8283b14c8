"""The notes that say nearly the same as a given one, or perhaps the opposite."""

import asyncio
from collections.abc import Sequence

import numpy as np

from models.notes.filters import NoteFilter
from models.plumbing.pacing import in_thread, offload
from models.revisions import Source
from models.scopes import View
from models.tables.notes import Note
from search.arrays import Floats
from search.corpus.cache import BYTES_TO_EMBED
from search.corpus.corpus import Corpus
from search.index.lookup import new_deadline
from search.pipeline import Pipeline
from search.text.terms import query_terms

MAX_NOTES = 5
MIN_SIMILARITY = 0.6
MIN_SHARED_TERMS = 0.5


async def similar_notes(pipeline: Pipeline, view: View, note: Note) -> list[Note]:
    """Return the closest unarchived notes, the closest first."""
    corpus = await _embedded_notes(pipeline, view)
    eligible = corpus.passing(NoteFilter()) & (corpus["id"] != note.id)
    scores, minimum = await _by_vector(corpus, note), MIN_SIMILARITY
    if scores is None:
        scores, minimum = await _by_terms(pipeline, corpus, note), MIN_SHARED_TERMS
    rows = np.flatnonzero(eligible & (scores >= minimum))
    rows = rows[np.argsort(-scores[rows], kind="stable")][:MAX_NOTES]
    notes = await pipeline.loader.load(corpus, rows, NoteFilter())
    return [notes[id] for id in corpus.ids(rows) if id in notes]


async def closest_notes(
    pipeline: Pipeline, view: View, texts: Sequence[str], filter: NoteFilter, count: int
) -> list[list[int]]:
    """Return for each text the ids of the notes that are closest in meaning, or nothing without a model."""
    corpus, closest = await _embedded_notes(pipeline, view), []
    for text in texts if corpus.count else ():
        if corpus.model and len(vectors := await offload(corpus.model.query, text)):
            cosines = await corpus.cosines(vectors)
            rows = np.flatnonzero(corpus.passing(filter) & ~np.isnan(cosines))
            closest.append(corpus.ids(rows[np.argsort(-cosines[rows], kind="stable")[:count]]))
    return closest


async def _embedded_notes(pipeline: Pipeline, view: View) -> Corpus:
    corpus = await pipeline.corpora.current(view, await pipeline.embedder.ready(), Source.NOTE)
    # The notes of one batch are compared with each other too, so this is worth a longer wait than a search is.
    if embedding := pipeline.corpora.embed_pending(corpus, 8 * BYTES_TO_EMBED):
        await asyncio.shield(embedding)
    return corpus


async def _by_vector(corpus: Corpus, note: Note) -> Floats | None:
    if not (model := corpus.model):
        return None
    vectors = model.unpack(await in_thread(model.document, note.text))
    if not len(vectors):
        return None
    return model.document_similarity(await corpus.cosines(vectors[:1]))


async def _by_terms(pipeline: Pipeline, corpus: Corpus, note: Note) -> Floats:
    """The shared terms as a share of the longer note's, whose number of terms is estimated from its length."""
    terms = query_terms(note.text)
    matches = await pipeline.lookup.matches(corpus, terms, (), new_deadline())
    shared = np.zeros(corpus.size)
    for postings in matches.postings if matches else ():
        shared[postings.rows] += not postings.fuzzy
    shares: Floats = shared / max(len(terms), 1) * np.minimum(len(note.text.encode()) / corpus["length"], 1)
    return shares
