"""The items of JSON or JSON Lines, one at a time, each with its line."""

import json
import re
from collections.abc import Iterator
from typing import IO, Any

from api.cli.transfer.faults import fault
from api.cli.transfer.intake import ITEM_CHARACTERS, Intake
from models.errors import ServiceError

# An object that has a list under one of these names is a wrapper, and the list holds the items.
LISTS = ("results", "memories", "entities", "relations", "notes", "items", "records", "data")
# Also what is no JSON and is often pasted with it: a comment line, and the fence of a code block.
_SPACE = re.compile(r"[\s\ufeff\x1a]+|(?://|#|```).*")
_DECODER = json.JSONDecoder(strict=False)


def items(text: IO[str], intake: Intake) -> Iterator[tuple[str, Any]]:
    scanner = _Scanner(text)
    while first := scanner.peek():
        on_one_line = scanner.opens_line()
        try:
            if first == "[":
                yield from scanner.array()
            elif first == "{":
                yield from scanner.object()
            else:
                raise fault("is not valid JSON: expecting { or [.")
        except ServiceError as refusal:
            with intake.at(f"line {scanner.line}"):
                raise refusal from None
            if not (on_one_line and scanner.skip_line()):
                return


class _Scanner:
    """Steps through the outer list or object. `json` parses each item, from a window that holds the longest."""

    def __init__(self, text: IO[str]) -> None:
        text.seek(0)
        self._text, self._window, self._at, self._ended = text, "", 0, False
        self.line = 1

    def peek(self) -> str:
        """The next character that is not white space, or nothing at the end."""
        while True:
            if not self._ended and len(self._window) - self._at < ITEM_CHARACTERS:
                more = self._text.read(ITEM_CHARACTERS // 4)
                self._window, self._at, self._ended = self._window[self._at :] + more, 0, not more
                continue
            space = _SPACE.match(self._window, self._at)
            if not space:
                return self._window[self._at : self._at + 1]
            self._move(space.end())

    def opens_line(self) -> bool:
        return self._window.startswith('{"', self._at)

    def skip_line(self) -> bool:
        """After a fault in JSON Lines, go on with the next line."""
        start = self._window.find('\n{"', max(self._at - 1, 0))
        self._move(max(start + 1, self._at))
        return start >= 0

    def array(self) -> Iterator[tuple[str, Any]]:
        for number, _ in enumerate(self._members("]"), 1):
            yield f"item {number} (line {self.line})", self._value()

    def object(self) -> Iterator[tuple[str, Any]]:
        place, wraps, size = f"line {self.line}", False, 0
        fields: dict[str, Any] = {}
        for _ in self._members("}"):
            if self.peek() != '"':
                raise self._expecting("a name in double quotes")
            start = self._at
            name = self._value()
            size += self._at - start
            if self.peek() != ":":
                raise self._expecting(":")
            self._at += 1
            if self.peek() == "[" and name.casefold() in LISTS and not fields.keys() & {"type", "text", "memory"}:
                wraps = True
                yield from self.array()
            else:
                start = self._at
                fields[name] = self._value()
                size += self._at - start
            if size > ITEM_CHARACTERS:
                raise self._too_long()
        if not wraps:
            yield place, fields

    def _members(self, end: str) -> Iterator[None]:
        self._at += 1
        while self.peek() != end:
            yield
            if self.peek() == ",":
                self._at += 1
            elif self.peek() != end:
                raise self._expecting(f", or {end}")
        self._at += 1

    def _value(self) -> Any:
        try:
            value, end = _DECODER.raw_decode(self._window, self._at)
        except json.JSONDecodeError as error:
            runs_out = error.msg.startswith("Unterminated") or error.pos >= len(self._window)
            if runs_out and not self._ended:
                raise self._too_long() from None
            self._move(error.pos)
            if runs_out:
                raise fault("the file ends in the middle of its JSON, so it was cut short.") from None
            raise fault(f"is not valid JSON: {error.msg.lower().removesuffix(' at')}.") from None
        except (ValueError, RecursionError):
            raise fault("holds JSON that is nested too deep, or a number that is too long.") from None
        self._move(end)
        return value

    def _move(self, to: int) -> None:
        self.line += self._window.count("\n", self._at, to)
        self._at = to

    def _expecting(self, what: str) -> ServiceError:
        return fault(f"is not valid JSON: expecting {what}{'' if self.peek() else ', but the file was cut short'}.")

    def _too_long(self) -> ServiceError:
        lists = " or ".join(f"`{name}`" for name in LISTS[:2])
        return fault(f"one item has over {ITEM_CHARACTERS:,} characters. A list of memories belongs under {lists}.")
