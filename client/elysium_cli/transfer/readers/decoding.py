"""Turning a file's bytes into text."""

import codecs
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from itertools import chain
from tempfile import TemporaryFile
from typing import IO

from chardet import EncodingEra, detect

from elysium_cli.transfer.errors import FileRefused

MAX_BYTES = 1024**3
MAX_LINE_LENGTH = 4 * 1024**2
# With chardet's default of 200 KB, a file whose first accent comes late would pass for ASCII.
DETECTION_BYTES = 16 * 1024**2
CHUNK = 64 * 1024
# Python's shift_jis_2004 reads a backslash as a yen sign. cp932 reads the same files and keeps the backslash.
_detect = partial(detect, encoding_era=EncodingEra.MODERN_WEB, exclude_encodings=["shift_jis_2004"])


@contextmanager
def decoded(source: IO[bytes], encoding: str | None) -> Iterator[tuple[IO[str], str]]:
    """Yields the text and its encoding. The text is a temporary copy, so that a pipe can be read twice."""
    head = source.read(DETECTION_BYTES)
    detected = encoding or _detect(head, max_bytes=DETECTION_BYTES, compat_names=False)["encoding"]
    # ASCII is read as UTF-8, because a large export may have its first accent beyond the bytes that were examined.
    encoding = "utf-8" if detected in (None, "ascii") else str(detected)
    chunks = chain([head], iter(partial(source.read, CHUNK), b""))
    line = 1
    with TemporaryFile("w+", encoding="utf-8", errors="surrogatepass", newline="") as text:
        try:
            "".encode(encoding)  # This also refuses a codec that is not one of text, such as rot13.
            for number, part in enumerate(codecs.iterdecode(chunks, encoding)):
                text.write(part if number else part.lstrip("\ufeff"))
                line += part.count("\n")
                if text.tell() > MAX_BYTES:
                    raise FileRefused("The file is over 1 GiB, the most that one import takes. Split it.")
        except LookupError:
            raise FileRefused("--encoding is not known. Give an encoding such as utf-8, cp1252 or shift_jis.") from None
        except UnicodeError as error:
            line += error.object[: error.start].count(b"\n") if isinstance(error, UnicodeDecodeError) else 0
            binary = "" if detected else " Save the sheet as CSV if it is a workbook, or unpack it if it is compressed."
            message = f"line {line}: is not {encoding} text. Save the file as UTF-8, or name its --encoding.{binary}"
            raise FileRefused(message) from None
        yield text, encoding


def lines(text: IO[str]) -> Iterator[str]:
    """All the lines from the start of the text, with their line ends."""
    text.seek(0)
    for number, line in enumerate(iter(partial(text.readline, MAX_LINE_LENGTH), ""), 1):
        if len(line) == MAX_LINE_LENGTH:
            raise FileRefused(f"line {number}: has over {MAX_LINE_LENGTH:,} characters. Split it.")
        yield line
