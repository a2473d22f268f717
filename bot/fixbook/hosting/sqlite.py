"""State in one SQLite file, which several processes on one machine may share."""

import sqlite3
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from fixbook.hosting.database import Database, StoreUnavailable, Transaction


class SqliteDatabase(Database):
    def __init__(self, path: Path) -> None:
        self._path = path
        self._lock = threading.Lock()
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            self._connection = sqlite3.connect(
                path, timeout=30, isolation_level=None, check_same_thread=False
            )
            self._connection.execute("PRAGMA secure_delete = ON")  # What is forgotten is overwritten.
        except (OSError, sqlite3.Error) as failure:
            raise StoreUnavailable(f"cannot open {path}: {failure}") from failure

    @contextmanager
    def transaction(self) -> Iterator[Transaction]:
        try:
            with self._lock, self._connection:
                self._connection.execute("BEGIN IMMEDIATE")
                yield self._connection
        except (sqlite3.IntegrityError, sqlite3.ProgrammingError):
            raise
        except sqlite3.DatabaseError as failure:
            damaged = failure.sqlite_errorname in ("SQLITE_CORRUPT", "SQLITE_NOTADB")
            advice = "restore it from a backup, or move it away" if damaged else "check space and permissions"
            raise StoreUnavailable(f"cannot use {self._path}: {failure}; {advice}") from failure

    def close(self) -> None:
        with self._lock:
            self._connection.close()

    def _lock_schema(self, transaction: Transaction) -> None:
        """Every transaction here is exclusive already."""
