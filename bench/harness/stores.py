"""Folders of generated notes, messages or experience. Each is filled once, and found again by its name."""

import hashlib
import json
import shutil
import sqlite3
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

from api.server.folder import Folder
from bench.datasets import corpus
from bench.harness.memory import MESSAGES_ADD, Elysium, Memory, Note
from bench.harness.run import Run, progress
from bench.harness.server import Server
from models.bounds import BATCH
from models.notes.book import CAPACITY
from models.revisions import Source

SOURCE_NOTES = 10_000
MESSAGES_PER_CONVERSATION = 200
COPIES_PER_SCOPE = 100
NOTES_PER_SCOPE = 100
LESSONS = 36
_IMPORT = "mutation($agent: String, $records: [JSON!]!) { memoryImport(agent: $agent, records: $records) { known } }"


def agent(number: int = 0) -> str:
    return f"agent-{number}"


@dataclass(frozen=True)
class Store:
    folder: Path
    # The time until the server settled after loading, and its peak resident memory during the load.
    seconds: float
    peak_rss: int
    # True if the vectors were copied from another store, so that the figures above exclude embedding.
    borrowed: bool


def elysium(run: Run, notes: int, agents: int = 1) -> Store:
    """A data folder with that many agents of that many notes each."""

    def fill(folder: Path) -> dict[str, float]:
        variables = {"ELYSIUM_EMBEDDING_MODEL": "none"} if source else {}
        with run.serve(folder, **variables) as server, _sampled_rss(server) as sizes:
            start = time.perf_counter()
            _fill(Elysium(server), notes, agents)
            record = {"seconds": time.perf_counter() - start, "peak_rss": max(sizes)}
        if source:
            _copy_vectors(source.folder, folder)
        return record

    source = elysium(run, SOURCE_NOTES) if run.borrow_vectors and notes * agents > SOURCE_NOTES else None
    folder, record = filled(run, f"elysium-{agents}x{notes}{'-borrowed' if source else ''}", run.model, fill)
    return Store(folder, record["seconds"], int(record["peak_rss"]), borrowed=bool(source))


def messages(run: Run, count: int) -> Path:
    """A data folder with that many messages in one scope."""

    def fill(folder: Path) -> dict[str, float]:
        with run.serve(folder, **({"ELYSIUM_EMBEDDING_MODEL": "none"} if source else {})) as server:
            memory = Elysium(server, scope=scope(0))
            memory.create(agent())
            turns = [
                {"role": ("USER", "ASSISTANT")[n % 2], "text": note.text, "createdAt": note.as_input().get("createdAt")}
                for n, note in enumerate(corpus.notes(count))
            ]
            for start in range(0, count, MESSAGES_PER_CONVERSATION):
                batch = turns[start : start + MESSAGES_PER_CONVERSATION]
                memory.call(MESSAGES_ADD, agent=agent(), conversation=f"chat-{start}", messages=batch)
            memory.settle()
        if source:
            _copy_vectors(source, folder, Source.MESSAGE, Source.MESSAGE)
        return {}

    source = messages(run, SOURCE_NOTES) if run.borrow_vectors and count > SOURCE_NOTES else None
    return filled(run, f"elysium-{count}-messages{'-borrowed' if source else ''}", run.model, fill)[0]


def experience(run: Run, count: int) -> Path:
    """A data folder with that many settled moves, of which a fifth failed, beside 10,000 notes and a full book."""

    def fill(folder: Path) -> dict[str, float]:
        shutil.copytree(notes.folder, folder)
        with run.serve(folder) as server:
            Elysium(server).save(agent(), [Note(one.text, kind="LESSON") for one in corpus.notes(CAPACITY, seed=-1)])
            server.settle()
        borrows = run.borrow_vectors and count > SOURCE_NOTES
        with run.serve(folder, **({"ELYSIUM_EMBEDDING_MODEL": "none"} if borrows else {})) as server:
            moves = [_move(number, note) for number, note in enumerate(corpus.notes(count, seed=1))]
            for start in range(0, count, BATCH):
                server.call(_IMPORT, agent=agent(), records=moves[start : start + BATCH])
            server.settle()
        if borrows:
            _copy_vectors(notes.folder, folder, Source.EXPERIENCE)
        return {}

    notes = elysium(run, min(count, SOURCE_NOTES))
    return filled(run, f"elysium-{count}-moves{'-borrowed' if run.borrow_vectors else ''}", run.model, fill)[0]


def _move(number: int, note: Note) -> dict[str, object]:
    at = note.as_input()["createdAt"]
    outcome = {"status": "CONFIRMED", "succeeded": number % 5 > 0, "createdAt": at, "settledAt": at}
    return {"type": "experience", "key": str(number), "kind": "MOVE", "text": note.text, "studied": True, **outcome}


def _copy_vectors(source: Path, target: Path, table: Source = Source.NOTE, lender: Source = Source.NOTE) -> None:
    """Give each row the vector of some other generated text, which costs a search the same as its own would."""
    with closing(sqlite3.connect(Folder(target).database)) as database, database:
        database.execute("ATTACH ? AS lender", [str(Folder(source).database)])
        database.execute(f"""INSERT INTO document_vector (agent_id, document_id, model, digest, data)
            SELECT own.agent_id, own.document_id, lent.model, own.digest, lent.data
            FROM change AS own JOIN lender.document_vector AS lent
            ON lent.document_id = 3 * (1 + own.document_id / 3 % {SOURCE_NOTES}) + {lender:d}
            WHERE own.source = {table:d} AND NOT own.departed""")
        database.execute(f"UPDATE change SET waiting = 0 WHERE source = {table:d}")


def scope(number: int) -> str:
    return f"user:{number}"


def scope_notes(number: int) -> list[Note]:
    return corpus.notes(NOTES_PER_SCOPE, seed=number)


def scoped(run: Run, scopes: int) -> Store:
    """A data folder with one agent, which has a few dozen shared lessons and that many scopes."""

    def fill(folder: Path) -> dict[str, float]:
        with run.serve(folder) as server:
            Elysium(server).create(agent())
            Elysium(server).save(agent(), [Note(note.text, kind="LESSON") for note in corpus.notes(LESSONS, seed=-1)])
            for number in range(max(scopes // COPIES_PER_SCOPE, 2)):
                Elysium(server, scope=scope(number)).save(agent(), scope_notes(number))
            server.settle()
        progress("  copying scopes")
        _copy_scopes(folder, scopes)
        progress("  indexing")
        start = time.perf_counter()
        with run.serve(folder, ELYSIUM_EMBEDDING_MODEL="none") as server:
            return {"seconds": time.perf_counter() - start, "peak_rss": server.rss()}

    folder, record = filled(run, f"elysium-{scopes}-scopes", run.model, fill)
    return Store(folder, record["seconds"], int(record["peak_rss"]), borrowed=True)


def _copy_scopes(folder: Path, scopes: int) -> None:
    """Add copies of the stored scopes, vectors included, and leave them for the server to index.

    The copies take turns, note by note, so that a scope's rows are spread over the file as use would spread them.
    """
    with closing(sqlite3.connect(Folder(folder).database)) as database, database:
        for pragma in ("journal_mode = OFF", "synchronous = OFF", "secure_delete = OFF", "cache_size = -500000"):
            database.execute(f"PRAGMA {pragma}")
        # Building an index afterwards is several times quicker than adding to it row by row.
        indexes = database.execute("""SELECT name, sql FROM sqlite_master
            WHERE type = 'index' AND tbl_name IN ('note', 'change') AND sql IS NOT NULL""").fetchall()
        for name, _ in indexes:
            database.execute(f'DROP INDEX "{name}"')
        ids = dict(database.execute("SELECT name, id FROM scope WHERE id > 0"))
        database.execute("CREATE TEMP TABLE copied_scope (id INTEGER PRIMARY KEY, name, source)")
        copies = [(max(ids.values()) + n, scope(n), ids[scope(n % len(ids))]) for n in range(len(ids), scopes)]
        database.executemany("INSERT INTO copied_scope VALUES (?, ?, ?)", copies)
        [(agent_id, offset)] = database.execute("SELECT agent_id, MAX(MAX(id), MAX(revision)) FROM note")
        database.execute("""CREATE TEMP TABLE copied_note AS SELECT copied_scope.id AS scope_id, note.id AS source
            FROM copied_scope JOIN (SELECT id, scope_id, ROW_NUMBER() OVER (PARTITION BY scope_id ORDER BY id) AS turn
                FROM note) AS note ON note.scope_id = source ORDER BY turn, copied_scope.id""")

        def copy(table: str, plan: str, source_column: str, **changed: str) -> None:
            names = [name for (name,) in database.execute("SELECT name FROM pragma_table_info(?)", [table])]
            values = ", ".join(changed.get(name, f'old."{name}"') for name in names)
            database.execute(f"""INSERT INTO {table} SELECT {values}
                FROM {plan} AS new CROSS JOIN {table} AS old ON old.{source_column} = new.source""")

        number = f"new.rowid + {offset}"
        copy("scope", "copied_scope", "id", id="new.id", name="new.name", pending=str(NOTES_PER_SCOPE))
        copy("note", "copied_note", "id", id=number, revision=number, scope_id="new.scope_id")
        database.execute(f"""CREATE TEMP TABLE copied_document AS
            SELECT scope_id, 3 * source AS source, {number} AS number FROM copied_note AS new ORDER BY number""")
        document = {"id": "NULL", "document_id": "3 * new.number"}
        copy("change", "copied_document", "document_id", **document, revision="new.number", scope_id="new.scope_id")
        copy("document_vector", "copied_document", "document_id", **document)
        for _, statement in indexes:
            database.execute(statement)
        database.execute("""UPDATE scope SET revision = (SELECT MAX(revision) FROM note WHERE scope_id = scope.id)
            WHERE id IN (SELECT id FROM copied_scope)""")
        database.execute("UPDATE agent SET revision = (SELECT MAX(revision) FROM scope) WHERE id = ?", [agent_id])


def mem0(run: Run, notes: int) -> Path | None:
    """mem0's folder with the same notes in one agent. None under --no-mem0."""

    def fill(folder: Path) -> dict[str, float]:
        with run.mem0(folder) as peer:
            assert peer
            _fill(peer, notes, 1)
        return {}

    return filled(run, f"mem0-1x{notes}", None, fill)[0] if run.with_mem0 else None


def _fill(memory: Memory, notes: int, agents: int) -> None:
    for number in range(agents):
        memory.create(agent(number))
        memory.save(agent(number), corpus.notes(notes, seed=number))
    memory.settle()


def filled(
    run: Run, name: str, model: str | None, fill: Callable[[Path], dict[str, float]]
) -> tuple[Path, dict[str, float]]:
    # The name changes with the generator and the model, so that a kept folder never stands in for other content.
    digest = hashlib.sha256(repr([model, *(note.text for note in corpus.notes(100))]).encode()).hexdigest()[:8]
    folder, record = run.stores / f"{name}-{digest}", run.stores / f"{name}-{digest}.json"
    if not (record.exists() and folder.exists()):
        progress(f"  filling {folder}")
        record.unlink(missing_ok=True)
        shutil.rmtree(folder, ignore_errors=True)
        record.write_text(json.dumps(fill(folder)))
    return folder, json.loads(record.read_text())


@contextmanager
def _sampled_rss(server: Server) -> Iterator[list[int]]:
    sizes, done = [server.rss()], threading.Event()

    def sample() -> None:
        while not done.wait(0.5):
            sizes.append(server.rss())

    with ThreadPoolExecutor(1) as pool:
        pool.submit(sample)
        try:
            yield sizes
        finally:
            done.set()
