import stat
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.api import Api, assert_tags_list_their_notes
from tests.support.history import texts_at
from tests.support.sample import everything, populate
from tests.support.servers import elysium


def assert_whole(server, before, key):
    ann = Api(server.http, key)
    assert everything(server.operator) == before
    assert_tags_list_their_notes(ann)
    assert texts_at(ann, "2026-01-01") == ["Dana works at Acme"]
    server.settle()
    assert ann.find("Where does Dana work?") == ["Dana works at Birch"]
    erased = max(int(note["id"]) for note in before["notes"]["nodes"]) + 1
    assert int(ann.save("Newer than the backup")["id"]) > erased
    assert ann.complete(ann.claim(), "Still learning")["status"] == "COMPLETED"


@pytest.mark.process
def test_a_backup_taken_while_serving_restores_whole(start, tmp_path):
    server, file = start(database_url=None), tmp_path / "memory.db"
    ann = populate(server.operator)
    before, done = everything(server.operator), threading.Event()

    def keep_writing():
        while not done.is_set():
            server.operator.save_all(["One of a pair"] * 2, "OUTCOME")
            done.wait(0.02)

    with ThreadPoolExecutor(1) as pool:
        writer = pool.submit(keep_writing)
        result = elysium("backup", file, data_dir=server.data_dir)
        done.set()
        writer.result()
    assert result.returncode == 0, result.stderr
    assert stat.S_IMODE(file.stat().st_mode) == 0o600
    export = elysium("export", "--agent", "ann", data_dir=server.data_dir).stdout
    late = ann.save("Dana works at Cedar")["id"]

    assert "already using" in elysium("restore", file, "--force", data_dir=server.data_dir).stderr
    server.stop()
    assert "--force" in elysium("restore", file, data_dir=server.data_dir).stderr
    assert elysium("restore", file, "--force", data_dir=server.data_dir).returncode == 0
    assert len(list(server.data_dir.glob("backups/*before-restore.db"))) == 1
    assert_whole(server.restart(), before, ann.key)
    assert server.operator.count() % 2 == 0
    held = ann.count()
    (tmp_path / "ann.jsonl").write_text(export)
    assert elysium("import", tmp_path / "ann.jsonl", "--agent", "ann", data_dir=server.data_dir).returncode == 0
    assert ann.count() == held, "an export from before the restore is still known"
    assert ann.note(late) is None, "the ids of what the restore undid are not used again"


@pytest.mark.process
def test_what_would_lose_data_is_refused(start, tmp_path):
    server, file = start(database_url=None), tmp_path / "memory.db"
    server.operator.save("Kept")
    server.stop()
    elysium("backup", file, data_dir=server.data_dir)
    (tmp_path / "cut.db").write_bytes(file.read_bytes()[:40_000])
    for arguments, saying in [
        (["backup", file], "exists"),
        (["backup", server.data_dir / "elysium.db", "--force"], "itself"),
        (["backup", tmp_path / "other.db", "--data-dir", tmp_path / "nowhere"], "no database"),
        (["restore", tmp_path / "cut.db", "--force"], "not a sound backup"),
    ]:
        result = elysium(*arguments, data_dir=server.data_dir)
        assert (result.returncode, saying in result.stderr) == (1, True), result.stderr
    assert server.restart().operator.count() == 1


@pytest.mark.process
def test_a_damaged_database_is_replaced_and_kept(start, tmp_path):
    server, file = start(database_url=None), tmp_path / "memory.db"
    server.operator.save("Kept")
    server.stop()
    elysium("backup", file, data_dir=server.data_dir)
    (server.data_dir / "elysium.db").write_text("damage " * 1000)
    assert elysium("restore", file, "--force", data_dir=server.data_dir).returncode == 0
    assert [kept.read_text()[:6] for kept in server.data_dir.glob("backups/*.db")] == ["damage"]
    assert server.restart().operator.count() == 1


@pytest.mark.postgres
def test_a_whole_install_moves_to_postgres(start, postgres, tmp_path):
    server, file, url = start(database_url=None), tmp_path / "memory.db", postgres.new_database()
    ann = populate(server.operator)
    before = everything(server.operator)
    elysium("backup", file, data_dir=server.data_dir)
    result = elysium("restore", file, database_url=url)
    assert result.returncode == 0, result.stderr
    assert "--force" in elysium("restore", file, database_url=url).stderr
    assert_whole(server.restart(database_url=url), before, ann.key)
    assert server.health()["database"]["detail"] == "PostgreSQL"
    assert "Another server" in elysium("restore", file, "--force", database_url=url).stderr


@pytest.mark.postgres
def test_postgres_is_backed_up_and_restored_as_the_docs_say(start, postgres, tmp_path):
    url = postgres.new_database()
    server = start(database_url=url)
    ann = populate(server.operator)
    before = everything(server.operator)
    postgres.client("pg_dump", "--format=custom", "--file", tmp_path / "memory.dump", url)
    ann.save_all(["Dana works at Cedar", "Dana works at Daisy"])
    server.settle()
    server.stop()
    postgres.client(
        "pg_restore", "--clean", "--if-exists", "--single-transaction", "--dbname", url, tmp_path / "memory.dump"
    )
    assert_whole(server.restart(), before, ann.key)
