"""What the page of an answer needs, kept for a while under an id that nobody can guess."""

import secrets
import time
from typing import Literal

from pydantic import ValidationError

from fixbook.answer.evidence import Evidence
from fixbook.hosting.database import Database
from fixbook.web.problems import NotFound
from fixbook.web.shown_lines import ShownLine
from fixbook_kb.record import Record

_STEPS = [
    [
        "CREATE TABLE web_answers (id TEXT PRIMARY KEY, created BIGINT NOT NULL, data TEXT NOT NULL)",
        "CREATE INDEX web_answers_by_time ON web_answers (created)",
    ]
]


class SavedAnswer(Record):
    format: Literal[1] = 1
    evidence: Evidence
    lines: list[ShownLine] = []
    votes: dict[str, bool] = {}  # By fix id.


def new_id() -> str:
    return secrets.token_hex(16)


class SavedAnswers:
    def __init__(self, database: Database, *, hours: int) -> None:
        database.migrate("web", _STEPS)
        self._database = database
        self.hours = hours

    def put(self, id: str, saved: SavedAnswer) -> None:
        with self._database.transaction() as transaction:
            transaction.execute(
                """INSERT INTO web_answers VALUES (?, ?, ?)
                ON CONFLICT (id) DO UPDATE SET data = excluded.data""",
                [id, int(time.time()), saved.model_dump_json()],
            )

    def get(self, id: str) -> SavedAnswer:
        with self._database.transaction() as transaction:
            row = transaction.execute(
                "SELECT data FROM web_answers WHERE id = ? AND created >= ?", [id, self._oldest()]
            ).fetchone()
        try:
            return SavedAnswer.model_validate_json(row[0] if row else "")
        except ValidationError:  # Also one that another version of fixbook wrote.
            raise NotFound(f"This answer is gone: answers are kept for {self.hours} hours.") from None

    def delete(self, id: str) -> None:
        with self._database.transaction() as transaction:
            transaction.execute("DELETE FROM web_answers WHERE id = ?", [id])

    def expire(self) -> None:
        with self._database.transaction() as transaction:
            transaction.execute("DELETE FROM web_answers WHERE created < ?", [self._oldest()])

    def _oldest(self) -> int:
        return int(time.time()) - self.hours * 3600
