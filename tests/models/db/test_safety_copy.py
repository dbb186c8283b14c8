"""The one copy that is kept from before an upgrade or a restore."""

from datetime import datetime, timedelta

import pytest

from models.db import backups, idempotency, restore
from tests.formats.test_formats import FORMATS, load
from tests.support.api import refused
from tests.support.waiting import in_thread

EXPIRY = "{ safetyCopyExpiresAt }"


def kept(folder):
    return sorted(file.name for file in folder.glob("backups/*"))


def leave(folder, *names):
    (folder / "backups").mkdir(exist_ok=True)
    for name in names:
        (folder / "backups" / name).write_text("Erased since")


@pytest.mark.sqlite_only
@pytest.mark.slow
def test_an_upgrade_keeps_one_copy_for_seven_days(start, tmp_path, clock):
    settings, own = load(FORMATS[0], tmp_path / "old"), ["20260101T000000.000000-mine.db", "nightly.db"]
    leave(tmp_path / "old", "20260301T000000.000000-before-restore.db", "20990101T000000.000000-damaged.db", *own)
    server = start(**settings)
    copy, expiry = "20260302T090000.000000-before-migration.db", clock.now + timedelta(days=7)
    server.tick(days=7, seconds=-1)
    assert kept(server.data_dir) == sorted([copy, *own])
    assert datetime.fromisoformat(server.operator(EXPIRY)) == expiry
    server.tick(seconds=1)
    assert (kept(server.data_dir), server.operator(EXPIRY)) == (own, None)


@pytest.mark.own_server
def test_the_copies_of_earlier_releases_follow_the_same_rule(server, operator):
    newest = ["20260301T000000.000000-damaged.db", "20260301T000000.000000-damaged.db-wal"]
    older = ["20260228T000000.000000-before-migration.db", "20250101T000000.000000-before-restore.db"]
    leave(server.data_dir, *newest, *older, "20260302T000000.000000-before-migration.db.partial")
    server.tick()
    assert kept(server.data_dir) == newest
    assert operator.new_key("AGENT", "default", may_erase=True)(EXPIRY) == "2026-03-08T00:00:00+00:00"
    server.tick(days=6)
    assert kept(server.data_dir) == []


def test_only_a_key_that_may_erase_asks_about_it(operator, agent):
    assert operator(EXPIRY) is None
    with refused("FORBIDDEN"):
        agent(EXPIRY)


@pytest.mark.slow
def test_restoring_the_copy_leaves_one_of_what_it_replaced(start):
    server = start(database_url=None)
    database, copy = server.data_dir / "elysium.db", "20260301T000000.000000-before-migration.db"
    leave(server.data_dir)
    backups.copy(database, server.data_dir / "backups" / copy)
    server.operator.save("Newer than the copy")
    server.stop()
    replaced = in_thread(restore.into_file(server.data_dir / "backups" / copy, database, force=True))
    assert [name for name in kept(server.data_dir) if name.endswith(".db")] == [replaced.name]
    assert b"Newer than the copy" in replaced.read_bytes()
    assert server.restart().operator.count() == 0


@pytest.mark.own_server
def test_an_old_copy_is_deleted_although_the_database_cannot_write(server, monkeypatch):
    async def fail(_now):
        raise OSError("No space left on device")

    monkeypatch.setattr(idempotency, "expire", fail)
    leave(server.data_dir, "20250101T000000.000000-before-restore.db")
    server.tick()
    assert kept(server.data_dir) == []
