"""State in PostgreSQL, which replicas share."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import psycopg
from psycopg_pool import ConnectionPool

from fixbook.hosting.database import Database, Rows, StoreUnavailable, Transaction
from fixbook_kb.problems import BadInput

_SCHEMA_LOCK = 0x66697862
_PATIENCE_SECONDS = 10


class _Transaction:
    def __init__(self, connection: psycopg.Connection[Any]) -> None:
        self._connection = connection

    def execute(self, sql: str, values: Sequence[object] = (), /) -> Rows:
        # PostgreSQL's text cannot hold NUL.
        values = [value.replace("\0", "") if isinstance(value, str) else value for value in values]
        return self._connection.execute(sql.replace("%", "%%").replace("?", "%s"), values)


class PostgresDatabase(Database):
    skip_locked = "FOR UPDATE SKIP LOCKED"

    def __init__(self, url: str) -> None:
        try:
            # The pool would only say that it timed out.
            psycopg.connect(url, connect_timeout=_PATIENCE_SECONDS).close()
        except psycopg.ProgrammingError:
            # Its message would repeat the password.
            raise BadInput("database_url is not like postgresql://USER:PASSWORD@HOST/DATABASE") from None
        except psycopg.OperationalError as failure:
            raise _unavailable(failure) from failure
        self._pool = ConnectionPool(
            url,
            min_size=1,
            max_size=8,
            timeout=_PATIENCE_SECONDS,
            check=ConnectionPool.check_connection,
            open=True,
        )

    @contextmanager
    def transaction(self) -> Iterator[Transaction]:
        try:
            with self._pool.connection() as connection:
                yield _Transaction(connection)
        except psycopg.errors.InsufficientPrivilege as failure:
            raise StoreUnavailable(
                f"{_unavailable(failure)}; make this user the database's owner"
            ) from failure
        # A read-only standby and corruption are internal errors.
        except (psycopg.OperationalError, psycopg.InternalError) as failure:
            raise _unavailable(failure) from failure

    def close(self) -> None:
        self._pool.close()

    def _lock_schema(self, transaction: Transaction) -> None:
        transaction.execute("SELECT pg_advisory_xact_lock(?)", [_SCHEMA_LOCK])


def _unavailable(failure: Exception) -> StoreUnavailable:
    return StoreUnavailable("cannot use PostgreSQL: " + str(failure).partition("\n")[0])
