from contextlib import closing

import pytest

from fixbook.hosting.database import StoreUnavailable


@pytest.mark.parametrize(
    ("setting", "reason"),
    [("SET TRANSACTION READ ONLY", "read-only"), ("SET LOCAL ROLE pg_monitor", "the database's owner")],
)
def test_a_database_that_cannot_be_written_is_unavailable(postgres_url, setting, reason):
    from fixbook.hosting.postgres import PostgresDatabase

    with (
        closing(PostgresDatabase(postgres_url)) as database,
        pytest.raises(StoreUnavailable, match=reason),
        database.transaction() as transaction,
    ):
        transaction.execute("REVOKE CREATE ON SCHEMA public FROM PUBLIC")
        transaction.execute(setting)
        transaction.execute("CREATE TABLE kettles (id INTEGER)")
