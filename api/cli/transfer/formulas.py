"""The guard that keeps a spreadsheet from running a cell as a formula, and its exact inverse."""

import re

# Apostrophes that the text has of its own count too, or `'=1` could not be told from a guarded `=1`.
_RISKY = re.compile(r"'*(?:[\t\r\n]|\s*[=+\-@＝＋－＠])")


def guarded(cell: str) -> str:
    return f"'{cell}" if _RISKY.match(cell) else cell


def unguarded(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _RISKY.match(cell) else cell
