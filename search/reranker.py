"""The rerank stage of a thorough search. It knows only texts and relevances, so it serves whatever is searched."""

import logging
from collections.abc import Awaitable, Callable, Sequence

from models.plumbing.health import ComponentHealth
from models.plumbing.pacing import offload
from search.arrays import Floats, Rows
from search.ranking.rerank import rescore, shortlist
from search.ranking.settings import RankingSettings
from search.text.query import Query
from search.vectors.cross_encoder import CrossEncoder
from search.vectors.loading import ModelLoader, Role

log = logging.getLogger(__name__)

ROLE = Role("reranker", "ELYSIUM_RERANKER_MODEL", "a thorough search gives the ordinary answer")

# Takes positions among the matches. The text of one that has gone is empty.
ReadTexts = Callable[[Rows], Awaitable[Sequence[str]]]


class Reranker(ModelLoader[CrossEncoder]):
    def __init__(self, name: str) -> None:
        super().__init__(CrossEncoder, name, ROLE)
        self._problem: str | None = None

    def health(self) -> ComponentHealth:
        return ComponentHealth("down", self._problem) if self._problem else super().health()

    async def rerank(
        self, text: str, query: Query, relevances: Floats, read: ReadTexts, settings: RankingSettings
    ) -> tuple[Floats, bool]:
        """Return the matches' new relevances, and whether the answer is degraded for want of the model."""
        if not (model := await self.ready()):
            return relevances, bool(self.name)
        if not len(best := shortlist(query, relevances, settings)):
            return relevances, False
        texts = await read(best)
        try:
            # Each API key has one thread, so its many thorough searches wait for each other and not for others'.
            logits = await offload(model.logits, text, texts)
        except Exception as error:
            # Only the error's type is shown, because its message may quote a text.
            problem = f"The reranker last failed with {type(error).__name__}. Check {ROLE.variable}."
            if problem != self._problem:
                log.warning(problem)
            self._problem = problem
            return relevances, True
        self._problem = None
        return rescore(relevances, best, logits, settings), False
