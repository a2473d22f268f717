"""Imported threads, redacted, in one SQLite file. The index is built from it and can always be rebuilt."""

import hashlib
import sqlite3
import threading
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from fixbook_index.threads.layout import store_path
from fixbook_kb.problems import FixbookError
from fixbook_kb.threads.model import Thread
from fixbook_kb.threads.safety import redacted

FORMAT = 1

_SCHEMA = f"""
BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS threads (
    repo TEXT COLLATE NOCASE, number INTEGER, digest BLOB NOT NULL, thread TEXT NOT NULL,
    PRIMARY KEY (repo, number));
CREATE TABLE IF NOT EXISTS cursors (repo TEXT COLLATE NOCASE, key TEXT, value TEXT, PRIMARY KEY (repo, key));
CREATE TABLE IF NOT EXISTS derived (kind TEXT, digest BLOB, value BLOB NOT NULL, PRIMARY KEY (kind, digest));
CREATE TABLE IF NOT EXISTS revision (one INTEGER PRIMARY KEY, token TEXT NOT NULL);
PRAGMA user_version = {FORMAT};
COMMIT;
"""


@dataclass(frozen=True)
class Changes:
    added: int = 0
    updated: int = 0
    unchanged: int = 0

    @property
    def changed(self) -> int:
        return self.added + self.updated

    def __add__(self, other: "Changes") -> "Changes":
        return Changes(
            self.added + other.added, self.updated + other.updated, self.unchanged + other.unchanged
        )


def digest(text: str) -> bytes:
    return hashlib.sha256(text.encode(errors="replace")).digest()[:16]


class ThreadStore:
    """Every method is one transaction, and may be called from any thread."""

    def __init__(self, home: Path) -> None:
        self.home = home
        self._path = store_path(home)
        self._lock = threading.RLock()
        with self._explained():
            home.mkdir(parents=True, exist_ok=True)
            self._database = sqlite3.connect(self._path, timeout=60, check_same_thread=False)
        try:
            self._prepare()
        except FixbookError:
            self.close()
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._database.close()

    def __iter__(self) -> Iterator[Thread]:
        for repo, number, _ in self.digests():
            if thread := self.get(repo, number):
                yield thread

    def __len__(self) -> int:
        return int(self._rows("SELECT count(*) FROM threads")[0][0])

    def upsert(self, threads: Iterable[Thread]) -> Changes:
        """Store what is new or differs. An old export never replaces a newer copy of a thread."""
        rows, changes = {}, Changes()
        for thread in threads:
            # Without its newest field, a thread has the digest that an older fixbook gave it.
            mark = digest(thread.model_dump_json(exclude=None if thread.resolution else {"resolution"}))
            key = (thread.repo, thread.number)
            known = self._rows("SELECT digest FROM threads WHERE repo = ? AND number = ?", *key)
            if known and (known[0][0] == mark or self._has_newer(thread)):
                changes += Changes(unchanged=1)
                continue
            changes += Changes(updated=1) if known or key in rows else Changes(added=1)
            rows[key] = (*key, mark, redacted(thread).model_dump_json(exclude_defaults=True))
        if rows:
            with self._transaction() as database:
                database.executemany("INSERT OR REPLACE INTO threads VALUES (?, ?, ?, ?)", rows.values())
                _revise(database)
        return changes

    def get(self, repo: str, number: int) -> Thread | None:
        found = self._rows("SELECT thread FROM threads WHERE repo = ? AND number = ?", repo, number)
        return Thread.model_validate_json(found[0][0]) if found else None

    def holding(self, text: str) -> list[Thread]:
        """Those whose stored form has this text anywhere, such as an author's name."""
        found = self._rows("SELECT thread FROM threads WHERE instr(thread, ?)", text)
        return [Thread.model_validate_json(thread) for (thread,) in found]

    def digests(self) -> list[tuple[str, int, bytes]]:
        """Each thread's repository and number, and a value that changes when the thread does."""
        return self._rows("SELECT repo, number, digest FROM threads ORDER BY repo, number")

    def sources(self) -> dict[str, int]:
        """The number of threads of each repository."""
        return dict(self._rows("SELECT repo, count(*) FROM threads GROUP BY repo ORDER BY repo"))

    def remove(self, repo: str, number: int | None = None) -> int:
        """Remove one thread, or a whole source with its cursors. Returns how many threads went."""
        with self._transaction() as database:
            if number is None:
                database.execute("DELETE FROM cursors WHERE repo = ?", (repo,))
            removed = database.execute(
                "DELETE FROM threads WHERE repo = ? AND number = coalesce(?, number)", (repo, number)
            ).rowcount
            if removed:
                _revise(database)
        return removed

    def cursor(self, repo: str, key: str) -> str | None:
        """Where an import of this source had got to."""
        found = self._rows("SELECT value FROM cursors WHERE repo = ? AND key = ?", repo, key)
        return found[0][0] if found else None

    def set_cursor(self, repo: str, key: str, value: str | None) -> None:
        with self._transaction() as database:
            database.execute("INSERT OR REPLACE INTO cursors VALUES (?, ?, ?)", (repo, key, value))

    def revision(self) -> str:
        """A token that changes whenever the threads do."""
        found = self._rows("SELECT token FROM revision")
        return found[0][0] if found else ""

    def derived(self, kind: str, key: bytes) -> bytes | None:
        """Something slow to compute, such as an embedding, by the digest of what it was made from."""
        found = self._rows("SELECT value FROM derived WHERE kind = ? AND digest = ?", kind, key)
        return found[0][0] if found else None

    def derived_keys(self, kind: str) -> set[bytes]:
        return {key for (key,) in self._rows("SELECT digest FROM derived WHERE kind = ?", kind)}

    def keep_derived(self, kind: str, values: dict[bytes, bytes]) -> None:
        rows = [(kind, key, value) for key, value in values.items()]
        with self._transaction() as database:
            database.executemany("INSERT OR REPLACE INTO derived VALUES (?, ?, ?)", rows)

    def drop_derived(self, *, keep: set[bytes]) -> None:
        stale = [row for row in self._rows("SELECT kind, digest FROM derived") if row[1] not in keep]
        with self._transaction() as database:
            database.executemany("DELETE FROM derived WHERE kind = ? AND digest = ?", stale)

    def _has_newer(self, thread: Thread) -> bool:
        stored = self.get(thread.repo, thread.number)
        return bool(
            stored and stored.updated_at and thread.updated_at and stored.updated_at > thread.updated_at
        )

    def _prepare(self) -> None:
        version = self._rows("PRAGMA user_version")[0][0]
        if version > FORMAT:
            raise FixbookError(f"{self._path} has format {version}, from a newer fixbook. Upgrade fixbook.")
        with self._explained():
            # A removed thread may be removed for what it holds.
            self._database.execute("PRAGMA secure_delete = ON")
            if version < FORMAT:
                self._database.executescript(_SCHEMA)

    def _rows(self, query: str, *values: object) -> list[Any]:
        with self._lock, self._explained():
            return self._database.execute(query, values).fetchall()

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        with self._lock, self._explained(), self._database:
            yield self._database

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.OperationalError, OSError) as problem:
            raise FixbookError(
                f"Cannot use {self._path}: {problem}. Free some space, or set FIXBOOK_HOME to a folder "
                "that you can write to."
            ) from None
        except sqlite3.DatabaseError as problem:
            raise FixbookError(
                f"{self._path} is damaged ({problem}). Move it away and import the threads again."
            ) from None


def _revise(database: sqlite3.Connection) -> None:
    database.execute("INSERT OR REPLACE INTO revision VALUES (1, ?)", (uuid.uuid4().hex,))
