"""Scoring a briefing by its text alone, which is compared as lower-case words without punctuation."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from elysium_cli.evaluation.cases import Check

# A message is quoted if this many of its words in a row are in the text, or all of a shorter one.
RUN = 12
# Scripts without spaces, such as Chinese and Thai, are compared character by character.
_WORD = re.compile(r"[\u0e00-\u0eff\u3040-\u9fff]|[^\W_\u0e00-\u0eff\u3040-\u9fff]+")
_ESCAPE = re.compile(r"\\(?:u[0-9a-f]{4}|.)")


@dataclass(frozen=True)
class Outcome:
    """One check. `held` and `quoted` are None if it has no `contains` or no `evidence`."""

    user: int
    kind: str
    situation: str
    characters: int
    held: bool | None
    quoted: float | None
    missing: list[str]
    unquoted: list[str]
    unwanted: list[str]

    @property
    def passed(self) -> bool:
        """Where a check says what the text must contain, it does not matter which message that came from."""
        return not self.unwanted and not (self.unquoted if self.held is None else self.missing)


@dataclass(frozen=True)
class Summary:
    checks: int
    passed: int
    held: float | None
    quoted: float | None
    unwanted: int
    characters: int

    @classmethod
    def of(cls, outcomes: Sequence[Outcome]) -> "Summary":
        held = [one.held for one in outcomes if one.held is not None]
        quoted = [one.quoted for one in outcomes if one.quoted is not None]
        counts = len(outcomes), sum(one.passed for one in outcomes)
        shares = fmean(held) if held else None, fmean(quoted) if quoted else None
        size = round(fmean(one.characters for one in outcomes))
        return cls(*counts, *shares, sum(bool(one.unwanted) for one in outcomes), size)


def score(user: int, check: "Check", messages: Mapping[str | None, str], text: str) -> Outcome:
    """Scores the text of one check's briefing. `messages` has the user's texts by their external ids."""
    shown = f" {' '.join(words(_ESCAPE.sub(' ', text)))} "

    def has(wanted: Sequence[str]) -> bool:
        return f" {' '.join(wanted)} " in shown

    def is_quoted(said: Sequence[str]) -> bool:
        return any(has(said[start : start + RUN]) for start in range(max(len(said) - RUN, 0) + 1))

    missing = [string for string in check.contains if not has(words(string))]
    unquoted = [id for id in check.evidence if not is_quoted(words(messages[id]))]
    unwanted = [string for string in check.absent if has(words(string))]
    held = not missing if check.contains else None
    quoted = 1 - len(unquoted) / len(check.evidence) if check.evidence else None
    return Outcome(user, check.kind, check.situation, len(text), held, quoted, missing, unquoted, unwanted)


def words(text: str) -> list[str]:
    return _WORD.findall(text.casefold())
