"""Opening the database that the settings name."""

from fixbook.hosting.database import Database, StoreUnavailable
from fixbook.settings import Settings

STATE_FILE = "state.sqlite"


def open_database(settings: Settings, *, optional: bool = False) -> Database:
    """With `optional`, a SQLite file that another program holds is given up almost at once."""
    if settings.database_url:
        try:
            from fixbook.hosting.postgres import PostgresDatabase
        except ImportError as failure:
            raise StoreUnavailable("database_url needs fixbook's extra `postgres`") from failure
        return PostgresDatabase(settings.database_url.get_secret_value())

    from fixbook.hosting.sqlite import SqliteDatabase

    return SqliteDatabase(settings.home / STATE_FILE, patience_seconds=0.25 if optional else 30)
