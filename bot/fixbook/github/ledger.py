"""What fixbook remembers of each place that it has looked at: ids and times, and no text."""

import time
from datetime import datetime
from typing import Literal

from fixbook.curation.activity import DAY
from fixbook.github.posts import Place
from fixbook.github.tables import create_tables
from fixbook.hosting.database import Database
from fixbook_kb.record import Record

_KEEP_DAYS = 365


class Entry(Record):
    format: Literal[1] = 1
    seen: datetime | None = None  # The last change to the topic that was answered.
    attempt: str | None = None
    comment: str | None = None
    command: str | None = None  # The last `/fixbook` that was answered.
    turns: list[str] = []  # The reporter's replies that were answered, even if the answer has been deleted.
    is_rewritten: bool = False  # A maintainer approved a reply without its step, and so has joined.


class Ledger:
    def __init__(self, database: Database) -> None:
        create_tables(database)
        self._database = database

    def get(self, place: Place) -> Entry | None:
        with self._database.transaction() as transaction:
            row = transaction.execute(
                "SELECT entry FROM github_replies WHERE place = ?", [place.key]
            ).fetchone()
        return Entry.model_validate_json(row[0]) if row else None

    def put(self, place: Place, entry: Entry) -> None:
        with self._database.transaction() as transaction:
            transaction.execute(
                """INSERT INTO github_replies VALUES (?, ?, ?)
                ON CONFLICT (place) DO UPDATE SET entry = excluded.entry, changed = excluded.changed""",
                [place.key, entry.model_dump_json(), int(time.time())],
            )

    def expire(self) -> None:
        with self._database.transaction() as transaction:
            transaction.execute(
                "DELETE FROM github_replies WHERE changed < ?", [time.time() - _KEEP_DAYS * DAY]
            )
