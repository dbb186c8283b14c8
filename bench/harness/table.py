"""The one table that a run prints."""

from collections.abc import Iterable
from dataclasses import dataclass


@dataclass(frozen=True)
class Row:
    """`met` is None for a figure without a target, and `mem0` is blank where mem0 was not run."""

    name: str
    product: str
    mem0: str = ""
    target: str = ""
    met: bool | None = None


def markdown(rows: Iterable[Row]) -> str:
    verdicts = {True: "met", False: "**missed**", None: ""}
    lines = [("Row", "Target", "Elysium", "mem0", "Result"), ("---",) * 5]
    lines += [(row.name, row.target, row.product, row.mem0, verdicts[row.met]) for row in rows]
    return "\n".join("| " + " | ".join(cell.replace("|", r"\|") for cell in line) + " |" for line in lines)


def milliseconds(seconds: float | None) -> str:
    return "" if seconds is None else f"{seconds * 1000:.1f} ms"


def megabytes(size: int | None) -> str:
    return "" if size is None else f"{size / 1e6:,.0f} MB"
