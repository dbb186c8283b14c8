"""Overwriting what a SQLite file still holds of erased rows.

`secure_delete` overwrites a row, but not the copies that stayed behind when it was moved between pages. They lie in the
unused parts of b-tree pages (https://sqlite.org/fileformat2.html, "B-tree Pages"). VACUUM would remove them too, but it
writes the whole file twice and holds up every write meanwhile.

This writes past SQLite, which is safe for these reasons:

- SQLite gives those bytes no meaning. So a reader, a backup or a crash may meet any mix of old bytes and zeros.
- In WAL mode only a checkpoint writes the file. None can while the log is empty and we hold the write lock.
- A power cut during a write leaves the bytes around it alone. SQLite's own log relies on that too.
"""

import sqlite3
import struct
from pathlib import Path
from typing import BinaryIO

# The length of the header of each kind of b-tree page, by its first byte. Page 1, the schema's, starts otherwise.
HEADER_BYTES = {2: 12, 5: 12, 10: 8, 13: 8}
# Overflow and freelist pages start with a page number, whose first byte is 0 or 1 below this. In a larger file, or in
# one with the pointer maps of `auto_vacuum`, the first byte does not tell a page's kind, so nothing is overwritten.
MAX_PAGES = 2**25
_LAYOUT = "SELECT * FROM pragma_page_count, pragma_page_size, pragma_auto_vacuum"


def overwrite(writer: sqlite3.Connection, file: BinaryIO, start: int, length: int) -> bool:
    """Zero the unused parts of these whole pages. `writer` must have begun a write transaction, which this ends.

    Returns False if the log is not empty, as when another program has just written.
    """
    try:
        if Path(f"{file.name}-wal").stat().st_size:
            return False
        [(count, page_size, auto_vacuum)] = writer.execute(_LAYOUT)
        file.seek(start)
        pages = b"" if auto_vacuum or count >= MAX_PAGES else file.read(length)
        for at in range(0, len(pages), page_size):
            for first, end in _remnants(pages[at : at + page_size]):
                file.seek(start + at + first)
                file.write(bytes(end - first))
        return True
    finally:
        writer.rollback()
        writer.execute("PRAGMA shrink_memory")  # Its cache would write the remnants back.


def _remnants(page: bytes) -> list[tuple[int, int]]:
    """The unused parts that hold more than zeros. A damaged page has none, so that its rows can still be rescued."""
    if not (header := HEADER_BYTES.get(page[0])):
        return []
    block, count, content = struct.unpack_from(">HHH", page, 1)
    # Unused are the gap between the cell pointers and the cells, and each free block after its own header.
    unused = [(header + 2 * count, content or 65_536)]
    while max(unused[-1]) <= block <= len(page) - 4:
        following, size = struct.unpack_from(">HH", page, block)
        unused.append((block + 4, block + size))
        block = following
    found = [(first, end) for first, end in unused if page.count(0, first, end) < end - first]
    if not found or block or not all(first <= end <= len(page) for first, end in unused):
        return []
    cells = struct.unpack_from(f">{count}H", page, header)
    return [] if any(first <= cell < end for first, end in found for cell in cells) else found
