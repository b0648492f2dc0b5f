"""An unfinished harvest on disk."""

import json
import sqlite3
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from termtide.errors import InputError

APPLICATION = int.from_bytes(b"tide")
FORMAT = 1


class Checkpoint:
    """The records received, each once, and the `state` from which the next request follows.

    Both change in one SQLite transaction, so they agree wherever the process is killed.
    """

    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database
        self.state: dict[str, Any] = {
            name: json.loads(value) for name, value in database.execute("SELECT * FROM state")
        }
        self.received: int = database.execute("SELECT count(*) FROM records").fetchone()[0]

    def save(self, records: Mapping[str, bytes] | None = None, **state: Any) -> None:
        """Add the records whose ids are new, and update the state."""
        with self._database as database:
            added = database.executemany(
                "INSERT OR IGNORE INTO records VALUES (?, ?)", (records or {}).items()
            ).rowcount
            database.executemany(
                "REPLACE INTO state VALUES (?, ?)",
                [(name, json.dumps(value)) for name, value in state.items()],
            )
        self.received += added
        self.state |= state

    def __contains__(self, id: str) -> bool:
        return bool(self._database.execute("SELECT 1 FROM records WHERE id = ?", [id]).fetchone())

    def __iter__(self) -> Iterator[bytes]:
        """The records by id, so that their order does not depend on how they arrived."""
        return (row[0] for row in self._database.execute("SELECT body FROM records ORDER BY id"))


@contextmanager
def open_checkpoint(path: Path, search: str) -> Iterator[Checkpoint]:
    """Begin or resume `search` at `path`, which is removed at the end unless records would be lost.

    No other process can open it meanwhile.
    """
    try:
        with closing(sqlite3.connect(path, timeout=0)) as database:
            checkpoint, finished = _claim(database, path, search), False
            try:
                yield checkpoint
                finished = True
            finally:
                if finished or not checkpoint.received:
                    database.close()
                    path.unlink(missing_ok=True)
    except sqlite3.Error as error:
        if error.sqlite_errorname == "SQLITE_BUSY":
            raise InputError(f"Another harvest is using {path}. Wait for it to end.") from None
        if error.sqlite_errorname in ("SQLITE_NOTADB", "SQLITE_CORRUPT"):
            raise _foreign(path) from None
        raise InputError(f"{path} cannot be written ({error}). Check the disk.") from None


def _claim(database: sqlite3.Connection, path: Path, search: str) -> Checkpoint:
    database.execute("PRAGMA locking_mode = EXCLUSIVE")
    with database:
        database.execute("BEGIN EXCLUSIVE")
        stamp = database.execute("SELECT * FROM pragma_application_id, pragma_user_version")
        if stamp.fetchall() != [(APPLICATION, FORMAT)]:
            if path.stat().st_size:
                raise _foreign(path)
            database.execute(f"PRAGMA application_id = {APPLICATION}")
            database.execute(f"PRAGMA user_version = {FORMAT}")
            database.execute("CREATE TABLE records (id TEXT PRIMARY KEY, body BLOB)")
            database.execute("CREATE TABLE state (name TEXT PRIMARY KEY, value TEXT)")
        if not database.execute("SELECT 1 FROM records LIMIT 1").fetchone():
            database.execute("DELETE FROM state")
    checkpoint = Checkpoint(database)
    if checkpoint.state.get("search", search) != search:
        raise InputError(
            f"{path} holds part of another search: {checkpoint.state['search']}."
            " Repeat that one to finish it, delete that file, or name another output."
        )
    checkpoint.save(search=search)
    return checkpoint


def _foreign(path: Path) -> InputError:
    return InputError(
        f"{path} is in the way, and is no harvest that this version of termtide can resume."
        " Move it, or name another output."
    )
