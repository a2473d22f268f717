"""One interface to both databases. SQL is written once, with `?` for values."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from contextlib import AbstractContextManager
from typing import Any, Protocol

from fixbook_kb.problems import FixbookError


class StoreUnavailable(FixbookError):
    """The database cannot be reached, read or written."""


class Rows(Protocol):
    @property
    def rowcount(self) -> int: ...
    def fetchone(self) -> Any: ...
    def fetchall(self) -> list[Any]: ...


class Transaction(Protocol):
    def execute(self, sql: str, values: Sequence[object] = (), /) -> Rows: ...


class Database(ABC):
    # Ends a SELECT that claims rows. SQLite needs nothing: its writers take turns.
    skip_locked = ""

    @abstractmethod
    def transaction(self) -> AbstractContextManager[Transaction]:
        """Committed if the block ends well. Safe from any thread, and blocking."""

    def reading(self) -> AbstractContextManager[Transaction]:
        """A transaction that changes nothing, and so need not wait for a writer."""
        return self.transaction()

    @abstractmethod
    def close(self) -> None: ...

    @abstractmethod
    def _lock_schema(self, transaction: Transaction) -> None: ...

    def _is_at(self, part: str, version: int) -> bool:
        """Whether that is known without taking the lock on the schema."""
        return False

    def migrate(self, part: str, steps: Sequence[Sequence[str]]) -> None:
        """Bring one part's tables up to date. Its version is the number of steps: only ever append."""
        if self._is_at(part, len(steps)):
            return
        with self.transaction() as transaction:
            self._lock_schema(transaction)
            transaction.execute(
                "CREATE TABLE IF NOT EXISTS versions (part TEXT PRIMARY KEY, version INTEGER)"
            )
            row = transaction.execute("SELECT version FROM versions WHERE part = ?", [part]).fetchone()
            version = row[0] if row else 0
            if version > len(steps):
                raise StoreUnavailable(f"the stored {part} data (version {version}) needs a newer fixbook")
            if version == len(steps):
                return
            for step in steps[version:]:
                for statement in step:
                    transaction.execute(statement)
            transaction.execute("DELETE FROM versions WHERE part = ?", [part])
            transaction.execute("INSERT INTO versions VALUES (?, ?)", [part, len(steps)])
