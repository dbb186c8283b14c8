"""The headings, bullets, paragraphs and table rows of Markdown, read a line at a time."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import chain, islice
from typing import Literal

from api.cli.transfer.faults import FileRefused
from api.cli.transfer.intake import ITEM_CHARACTERS

HEADING = re.compile(r" {0,3}(#{1,6})(?:\s+(.*)|$)")
BULLET = re.compile(r"(\s*)(?:(?:[-*+•◦–]|\d{1,9}[.)])(?:\s+|$)|-?(?=\[[ xX]\]\s))(?:\[([ xX]?)\](?:\s+|$))?(.*)")
FRONT_MATTER_LINES = 200
_FENCE = re.compile(r"\s*(`{3,}(?!.*`)|~{3,})")
_RULE = re.compile(r"([-*_])(?: *\1){2,}")
_TABLE_RULE = re.compile(r"(?=.*\|)(?=.*-)[|: -]+")
_QUOTE = re.compile(r"^(?: {0,3}> ?)+")
_SETTING = re.compile(r"[\w-]+\s*[:=]")


@dataclass
class Block:
    type: Literal["heading", "bullet", "paragraph", "columns", "row", "comment"]
    line: int
    parts: list[str] = field(default_factory=list)
    # A heading's level, or how far a bullet is indented.
    depth: int = 0
    # What is in a bullet's box, if it has one.
    box: str | None = None
    size: int = 0

    @property
    def text(self) -> str:
        return "".join(self.parts).strip()

    def extend(self, gap: str, text: str) -> None:
        self.parts += [gap, text]
        self.size += len(text) + 1
        if self.size > ITEM_CHARACTERS:
            raise FileRefused(f"line {self.line}: starts a text of over {ITEM_CHARACTERS:,} characters. Split it.")


def blocks(lines: Iterable[str]) -> Iterator[Block]:
    source = _past_front_matter(enumerate((line.rstrip().lstrip("\ufeff") for line in lines), 1))
    block: Block | None = None
    after_blank = False
    for number, raw in source:
        line = _QUOTE.sub("", raw.expandtabs(4) if raw[:1].isspace() else raw)
        bare = line.strip().strip("\x1a")
        if not bare:
            after_blank = True
            continue
        last = None if after_blank else block
        prose = block if block and block.type in ("bullet", "paragraph") else None
        new: Block | None = None
        if fence := _FENCE.match(line):
            # Code belongs with the words that introduce it.
            block, new = (prose, None) if prose else (block, Block("paragraph", number))
            _take_until(source, new or block, line, fence[1])
        elif bare.startswith("<!--") and (bare.endswith("-->") or "-->" not in bare):
            new = Block("comment", number, [bare])
            if "-->" not in bare:
                _take_until(source, new, "", "-->")
        elif heading := HEADING.fullmatch(line):
            new = Block("heading", number, [re.sub(r"\s#+$", "", heading[2] or "")], len(heading[1]))
        elif last and last.type == "paragraph" and len(last.parts) == 1 and re.fullmatch(r"={2,}|-{2,}", bare):
            last.type, last.depth = "heading", 1 if bare[0] == "=" else 2
        elif _RULE.fullmatch(bare):
            new = Block("comment", number)
        elif last and last.type in ("row", "paragraph") and "|" in last.text and _TABLE_RULE.fullmatch(bare):
            last.type = "columns"
        elif bare.startswith("|") or (last and last.type in ("columns", "row") and "|" in bare):
            new = Block("row", number, [bare])
        elif bullet := BULLET.fullmatch(line):
            new = Block("bullet", number, [bullet[3]], len(bullet[1]), bullet[2])
        elif prose and (last or (prose.type == "bullet" and line.startswith("  "))):
            prose.extend(" " if last else "\n\n", bare)
        else:
            new = Block("paragraph", number, [bare])
        if new:
            if block:
                yield block
            block = new
        after_blank = bool(fence)
    if block:
        yield block


def _take_until(source: Iterator[tuple[int, str]], block: Block | None, first: str, end: str) -> None:
    assert block
    block.extend("\n", first)
    for _, line in source:
        block.extend("\n", line)
        if end in line if block.type == "comment" else line.strip().startswith(end):
            return
    raise FileRefused(f"line {block.line}: a comment or a block of code opens here and never closes with {end}.")


def _past_front_matter(source: Iterator[tuple[int, str]]) -> Iterator[tuple[int, str]]:
    head = list(islice(source, FRONT_MATTER_LINES))
    filled = [(at, line) for at, (_, line) in enumerate(head) if line and not line.startswith("# ")]
    starts = filled and not any(line for _, line in head[: filled[0][0]])
    if starts and len(filled) > 2 and filled[0][1] in ("---", "+++") and _SETTING.match(filled[1][1]):
        end = next((at for at, line in filled[1:] if line in (filled[0][1], "...")), -1)
        head = head[end + 1 :]
    return chain(head, source)
