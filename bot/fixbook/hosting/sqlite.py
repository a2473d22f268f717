"""State in one SQLite file, which several processes on one machine may share."""

import sqlite3
import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path

from fixbook.hosting.database import Database, StoreUnavailable, Transaction

_ADVICE = {
    "SQLITE_BUSY": "close the program that holds it",
    **dict.fromkeys(("SQLITE_CORRUPT", "SQLITE_NOTADB"), "restore it from a backup, or move it away"),
}


class SqliteDatabase(Database):
    def __init__(self, path: Path, *, patience_seconds: float) -> None:
        self._path = path
        self._lock = threading.Lock()
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            self._connection = sqlite3.connect(
                path, timeout=patience_seconds, isolation_level=None, check_same_thread=False
            )
            self._connection.execute("PRAGMA secure_delete = ON")  # What is forgotten is overwritten.
        except (OSError, sqlite3.Error) as failure:
            raise StoreUnavailable(f"cannot open {path}: {failure}") from failure

    def transaction(self) -> AbstractContextManager[Transaction]:
        return self._begin("BEGIN IMMEDIATE")

    def reading(self) -> AbstractContextManager[Transaction]:
        return self._begin("BEGIN")

    @contextmanager
    def _begin(self, statement: str) -> Iterator[Transaction]:
        try:
            with self._lock, self._connection:
                self._connection.execute(statement)
                yield self._connection
        except (sqlite3.IntegrityError, sqlite3.ProgrammingError):
            raise
        except sqlite3.DatabaseError as failure:
            advice = _ADVICE.get(failure.sqlite_errorname, "check space and permissions")
            raise StoreUnavailable(f"cannot use {self._path}: {failure}; {advice}") from failure

    def close(self) -> None:
        with self._lock:
            self._connection.close()

    def _is_at(self, part: str, version: int) -> bool:
        with self.reading() as transaction:
            if not transaction.execute("SELECT 1 FROM sqlite_master WHERE name = 'versions'").fetchone():
                return False
            stored = transaction.execute("SELECT version FROM versions WHERE part = ?", [part])
            return stored.fetchall() == [(version,)]

    def _lock_schema(self, transaction: Transaction) -> None:
        """Every transaction here is exclusive already."""
