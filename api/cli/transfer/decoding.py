"""From a file's bytes to its text."""

import codecs
import io
import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from tempfile import TemporaryFile
from typing import IO

import charset_normalizer

from api.cli.transfer.faults import FileRefused
from api.cli.transfer.intake import ITEM_CHARACTERS

MAX_BYTES = 1024**3
CHUNK = 64 * 1024
# To trust a guess: how well the letters must fit a language, and on how many bytes of another script.
MIN_COHERENCE = 0.2
MIN_EVIDENCE = 60

_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
    codecs.BOM_UTF8: "utf-8",
}
_NOT_TEXT = {
    (b"PK\x03\x04", b"\xd0\xcf\x11\xe0"): "a workbook or an archive. Save the sheet as CSV, or unpack it",
    (
        b"\x1f\x8b",
        b"\xfd7zXZ",
        b"\x28\xb5\x2f\xfd",
    ): "compressed. Unpack it, or pipe it in: zcat FILE | elysium import -",
    (b"%PDF-", b"{\\rtf", b"SQLite format 3", b"\x89PNG"): "not plain text. Save it as CSV, JSON or Markdown",
}
# What Windows and older Macs save, the commonest first. The rarer code pages only add wrong guesses.
_LEGACY = ["cp1252", "cp1250", "cp1251", "cp932", "gb18030", "cp949", "cp950", "cp1253", "cp1254", "cp1255", "cp1256"]
_LEGACY += ["cp1257", "cp874", "koi8_r", "euc_jp", "mac_roman", "cp850"]
_EAST_ASIAN = {
    "cp932": (rb"\x82[\x9f-\xf1]|\x83[\x40-\x96]", 0.3),
    "cp949": (rb"[\xa1\xb0-\xc8][\xa1-\xfe]", 0.97),
    "gb18030": (rb"[\xa1\xa3\xb0-\xd7][\xa1-\xfe]", 0.97),
}
# In Western text, a letter with an accent stands nearly alone, and a sign does not stand inside a word.
_NOT_WESTERN = re.compile(r"[^\x00-\x7f\xa0‘’“”«»…–—]{3}|[A-Za-z][‚ƒ„†‡ˆ‰‹›˜¡-¬¯-³µ-¿×÷ŽŸ][a-z]|[a-z][À-ÞŠŒŽŸý]")
_UTF8_LETTER = re.compile(rb"[\xc2-\xdf][\x80-\xbf]|[\xe0-\xef][\x80-\xbf]{2}|[\xf0-\xf4][\x80-\xbf]{3}")


@contextmanager
def decoded(source: IO[bytes], encoding: str | None) -> Iterator[tuple[io.TextIOWrapper, str]]:
    """The text in a private copy, which can be read again even if it came from a pipe, and the encoding it had."""
    with TemporaryFile() as raw, TemporaryFile("w+", encoding="utf-8", errors="surrogatepass", newline="") as text:
        for chunk in iter(partial(source.read, CHUNK), b""):
            raw.write(chunk)
            if raw.tell() > MAX_BYTES:
                raise FileRefused("The file is over 1 GiB, the most that one import takes. Split it.")
        raw.seek(0)
        head = raw.read(CHUNK)
        for starts, what in _NOT_TEXT.items():
            if head.startswith(starts):
                raise FileRefused(f"The file is {what}.")
        declared = encoding or _marked(head)
        used = declared or "utf-8"
        line = _copy(raw, used, text)
        if line and not declared and (legacy := _legacy(raw)):
            used, line = legacy, _copy(raw, legacy, text)
        if line:
            raise FileRefused(f"line {line}: is not {used} text. Save the file as UTF-8, or name its --encoding.")
        text.seek(0)
        yield text, used


def lines(text: IO[str]) -> Iterator[str]:
    """From the start, with their line ends."""
    text.seek(0)
    for number, line in enumerate(iter(partial(text.readline, ITEM_CHARACTERS), ""), 1):
        if len(line) == ITEM_CHARACTERS:
            raise FileRefused(f"line {number}: has over {ITEM_CHARACTERS:,} characters. Split it.")
        yield line


def _marked(head: bytes) -> str | None:
    for mark, encoding in _MARKS.items():
        if head.startswith(mark):
            return encoding
    # Without a mark, UTF-16 shows in the zeros beside its spaces, digits and Latin letters.
    even, odd = head[::2].count(0), head[1::2].count(0)
    if max(even, odd) > max(len(head) // 16, 3 * min(even, odd), 1):
        return "utf-16-be" if even > odd else "utf-16-le"
    return None


def _copy(raw: IO[bytes], encoding: str, text: IO[str]) -> int | None:
    """Returns the line of the first byte that is not of this encoding, if there is one."""
    decoder, line = codecs.getincrementaldecoder(encoding)(), 1
    raw.seek(0)
    text.seek(0)
    text.truncate()
    try:
        for number, chunk in enumerate(iter(partial(raw.read, CHUNK), b"")):
            part = decoder.decode(chunk)
            text.write(part if number else part.lstrip("\ufeff"))
            line += part.count("\n")
        decoder.decode(b"", final=True)
    except UnicodeError as error:
        return line + (error.object[: error.start].count(b"\n") if isinstance(error, UnicodeDecodeError) else 0)
    return None


def _legacy(raw: IO[bytes]) -> str | None:
    """The likeliest code page. None for UTF-8 with some damage, which any code page would garble throughout."""
    raw.seek(0)
    sample = b""
    for line in iter(partial(raw.readline, CHUNK), b""):
        sample += b"" if line.isascii() else line
        if len(sample) > CHUNK:
            break
    runs = re.findall(rb"[\x80-\xff]+", sample)
    if sum(not _UTF8_LETTER.sub(b"", run) for run in runs) * 3 >= len(runs):
        return None
    western = sample.decode("cp1252", "replace")
    if "\ufffd" not in western and not _NOT_WESTERN.search(western):
        return "cp1252"
    best = charset_normalizer.from_bytes(sample, cp_isolation=_LEGACY).best()
    # Code pages of Latin letters differ in too few of them for a guess to be safe, and a few words prove nothing.
    if best and best.coherence >= MIN_COHERENCE and sum(len(run) for run in runs if len(run) > 3) >= MIN_EVIDENCE:
        return best.encoding
    if eastern := _east_asian(sample):
        return eastern
    raise FileRefused(
        "The file is not UTF-8, and its encoding is not clear. Pass the one that reads right:", *_readings(sample)
    )


def _east_asian(sample: bytes) -> str | None:
    """These encodings show in the ranges that their commonest letters take, and Korean's lies inside Chinese's."""
    letters = re.findall(rb"[\x81-\xfe][\x40-\xfe]", sample)
    for encoding, (common, share) in _EAST_ASIAN.items():
        fits = sum(bool(re.fullmatch(common, letter)) for letter in letters) >= max(share * len(letters), 10 * share)
        if fits and "\ufffd" not in sample.decode(encoding, "replace")[:-1]:
            return encoding
    return None


def _readings(sample: bytes) -> Iterator[str]:
    line = next(line for line in sample.splitlines() if not line.isascii())
    start = max(next(at for at, byte in enumerate(line) if byte > 0x7F) - 20, 0)
    for encoding in _LEGACY:
        if "\ufffd" not in sample.decode(encoding, "replace")[:-1]:
            yield f"--encoding {encoding}: {line[start:].decode(encoding, 'replace')[:50]}"
