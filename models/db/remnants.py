"""Overwriting what a SQLite file still holds of erased rows.

`secure_delete` overwrites a row, but not the copies that stayed behind when it was moved between pages. They lie in the
unused parts of b-tree pages, which SQLite never reads (https://sqlite.org/fileformat2.html, section 1.6). VACUUM would
remove them too, but it writes the whole file twice and holds up every write meanwhile.
"""

import struct
from collections.abc import Iterator
from typing import BinaryIO

# The length of the header of each kind of b-tree page, by its first byte.
HEADER_BYTES = {2: 12, 5: 12, 10: 8, 13: 8}
# Other pages start with a page number, whose first byte is 0 or 1 below this, or else belong to `auto_vacuum`.
MAX_PAGES = 2**25


def overwrite(file: BinaryIO, start: int, length: int, page_size: int) -> None:
    """Zero the unused parts of these whole pages. The caller holds the write lock, and the write-ahead log is empty."""
    file.seek(start)
    pages = file.read(length)
    for at in range(0, len(pages), page_size):
        page = pages[at : at + page_size]
        for first, end in _unused(page):
            if first < end <= len(page) and page.count(0, first, end) < end - first:
                file.seek(start + at + first)
                file.write(bytes(end - first))


def _unused(page: bytes) -> Iterator[tuple[int, int]]:
    """The gap between the page's cell pointers and its cells, and each free block after its own header."""
    if header := HEADER_BYTES.get(page[0]):
        block, cells, content = struct.unpack_from(">HHH", page, 1)
        yield header + 2 * cells, content or 65_536
        while content <= block <= len(page) - 4 and block:
            following, size = struct.unpack_from(">HH", page, block)
            yield block + 4, block + size
            block = following if following > block else 0
