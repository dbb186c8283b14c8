"""Zeroing the unused parts of a SQLite file, and the cases in which it must be left alone."""

import sqlite3
from contextlib import closing

import pytest

from models.db import remnants

pytestmark = pytest.mark.sqlite_only


def make(path, *pragmas):
    """Deleted rows stay in the gaps and free blocks of its pages, and long rows have overflow pages."""
    connection = sqlite3.connect(path, isolation_level=None)
    for pragma in (*pragmas, "journal_mode = WAL", "synchronous = OFF", "secure_delete = OFF"):
        connection.execute(f"PRAGMA {pragma}")
    connection.execute("CREATE TABLE words (text)")
    rows = [["kept" + "\r\n\x05\x02" * 20_000 * (n == 0) if n % 2 == 0 else "a narwhal"] for n in range(10)]
    connection.executemany("INSERT INTO words VALUES (?)", rows)
    connection.execute("DELETE FROM words WHERE text = 'a narwhal'")
    connection.execute("PRAGMA wal_checkpoint(TRUNCATE)")
    return closing(connection)


def clean(connection, path):
    """Returns the result, and whether the file has changed."""
    with path.open("r+b", buffering=0) as file:
        before = file.read()
        connection.execute("BEGIN IMMEDIATE")
        result = remnants.overwrite(connection, file, 0, len(before))
    assert not connection.in_transaction
    return result, path.read_bytes() != before


@pytest.mark.parametrize("page_size", [512, 4_096, 65_536])
def test_only_deleted_rows_go(tmp_path, page_size):
    with make(path := tmp_path / "db", f"page_size = {page_size}") as connection:
        rows = connection.execute("SELECT * FROM words").fetchall()
        assert b"narwhal" in path.read_bytes()
        assert clean(connection, path) == (True, True) and b"narwhal" not in path.read_bytes()
        assert connection.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        assert connection.execute("SELECT * FROM words").fetchall() == rows


def test_a_file_with_pointer_maps_is_left_alone(tmp_path):
    with make(path := tmp_path / "db", "auto_vacuum = FULL") as connection:
        assert clean(connection, path) == (True, False)


def test_nothing_is_written_while_a_checkpoint_could_run(tmp_path):
    with make(path := tmp_path / "db") as connection:
        connection.execute("INSERT INTO words VALUES ('new')")
        assert clean(connection, path) == (False, False)


@pytest.mark.parametrize("field", ["start of the cells", "size of a free block", "next free block"])
def test_a_damaged_page_keeps_its_rows(tmp_path, field):
    with make(path := tmp_path / "db") as connection, path.open("r+b", buffering=0) as file:
        page = file.read()[4_096:8_192]
        block = int.from_bytes(page[1:3])
        at, value = {
            "start of the cells": (5, 4_000),
            "size of a free block": (block + 2, 4_096 - block),
            "next free block": (block, block),
        }[field]
        file.seek(4_096 + at)
        file.write(value.to_bytes(2))
        assert clean(connection, path) == (True, False)
