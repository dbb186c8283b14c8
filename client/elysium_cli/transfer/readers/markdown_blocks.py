"""Splitting Markdown into headings, bullets, paragraphs and table rows, each with its source text."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock, html_block

from elysium_cli.transfer.errors import FileRefused

# People also write bullets that CommonMark does not know, such as "• tea" and "[x] call".
BULLET = re.compile(r"(\s*)(?:(?:[-*+•◦–]|\d{1,9}[.)])(?:\s+|$)|-?(?=\[[ xX]\]\s))(?:\[([ xX]?)\](?:\s+|$))?(.*)")
_TABLE_RULE = re.compile(r"(?=.*\|)(?=.*-)[|: -]+")
_QUOTE = re.compile(r"^(?: {0,3}> ?)+")


@dataclass
class Block:
    type: Literal["heading", "bullet", "paragraph", "columns", "row", "comment"]
    line: int
    parts: list[str]
    # A heading's level, or how far a bullet is indented.
    depth: int = 0
    checkbox: str | None = None

    @property
    def text(self) -> str:
        return "".join(self.parts).strip()


def _comment(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """Of all HTML only comments are blocks. A tag such as <details> would hide the lines below it."""
    return state.src.startswith("<!--", state.bMarks[start]) and html_block(state, start, end, silent)


# The table extension stays off, because it drops the cells that a row has beyond its header.
_PARSER = MarkdownIt("commonmark").disable(["inline", "reference", "blockquote"])
_PARSER.block.ruler.at("html_block", _comment, {"alt": ["paragraph"]})


def parse(source: Sequence[str]) -> list[Block]:
    lines = [_QUOTE.sub("", line.expandtabs(4) if line[:1].isspace() else line) for line in source]
    # People indent lists and code more loosely than CommonMark allows. The parser therefore gets no indentation, and
    # a bullet's depth comes from its source line.
    tokens = _PARSER.parse("\n".join(" ".join(line.split()).strip("\x1a") for line in lines))
    starts = {token.map[0]: at for at, token in enumerate(tokens) if token.map and token.level == 0}
    blocks: list[Block] = []
    end, continues = 0, False
    for index, line in enumerate(lines):
        if index < end:
            continue
        token = tokens[starts[index]] if index in starts else None
        kind, stop = (token.type, token.map[1]) if token and token.map else ("", 0)
        span = "\n".join([line, *source[index + 1 : stop]]) if kind in ("fence", "html_block") else ""
        if kind == "html_block" and "-->" not in span:
            raise FileRefused(f"line {index + 1}: a comment opens here and never closes with -->.")
        if token and kind == "fence":
            if stop - index < 2 or not lines[stop - 1].strip().startswith(token.markup):
                raise FileRefused(f"line {index + 1}: a block of code opens here and never closes with {token.markup}.")
            # Code belongs to the text that introduces it.
            if not (blocks and blocks[-1].type in ("bullet", "paragraph")):
                blocks.append(Block("paragraph", index + 1, []))
            blocks[-1].parts += ["\n", span]
        elif kind == "html_block" and (span.endswith("-->") or "\n" in span):
            blocks.append(Block("comment", index + 1, [span]))
        elif token and kind == "heading_open" and _is_heading(line, token.markup, stop - index):
            blocks.append(Block("heading", index + 1, [tokens[starts[index] + 1].content], int(token.tag[1])))
        elif kind == "hr" or re.fullmatch(r"\s*-{3,}", line):
            blocks.append(Block("comment", index + 1, []))
        else:
            continues = _add_line(blocks, line, index + 1, continues)
            continue
        end, continues = stop, False
    return blocks


def _is_heading(line: str, markup: str, height: int) -> bool:
    """A rule below several lines, a row or a bullet does not make them a heading, and an indented # is code."""
    if markup.startswith("#"):
        return not line.startswith("    ")
    return height == 2 and not BULLET.fullmatch(line) and not line.lstrip().startswith("|")


def _add_line(blocks: list[Block], line: str, number: int, continues: bool) -> bool:
    """Adds a line of a paragraph, list or table. Returns whether the next line can continue it."""
    if not (text := line.strip().strip("\x1a")):
        return False
    last = blocks[-1] if blocks else Block("comment", 0, [])
    if continues and last.type in ("row", "paragraph") and _TABLE_RULE.fullmatch(text) and "|" in last.text:
        last.type = "columns"
    elif text.startswith("|") or (continues and last.type in ("columns", "row") and "|" in text):
        blocks.append(Block("row", number, [text]))
    elif bullet := BULLET.fullmatch(line):
        blocks.append(Block("bullet", number, [bullet[3]], len(bullet[1]), bullet[2]))
    elif (continues and last.type == "paragraph") or (last.type == "bullet" and (continues or line.startswith("  "))):
        last.parts += [" " if continues else "\n\n", text]
    else:
        blocks.append(Block("paragraph", number, [text]))
    return True
