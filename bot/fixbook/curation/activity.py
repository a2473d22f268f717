"""What every front end records: counts of answers, unanswered errors, and votes.

A `person` is any stable name with its front end, such as `discord:1234`. Only its hash is stored.
"""

import hashlib
import time
from dataclasses import dataclass

from fixbook.answer.model import Answer
from fixbook.hosting.database import Database

_STEPS = [
    [
        """CREATE TABLE answer_counts (
            day INTEGER, front_end TEXT, verdict TEXT, answers INTEGER NOT NULL,
            PRIMARY KEY (day, front_end, verdict))""",
        """CREATE TABLE unanswered (
            error TEXT NOT NULL, front_end TEXT NOT NULL, scope TEXT, person TEXT,
            created BIGINT NOT NULL)""",
        "CREATE INDEX unanswered_by_time ON unanswered (created)",
        """CREATE TABLE votes (
            answer TEXT, person TEXT, case_id TEXT NOT NULL, fix TEXT NOT NULL, worked INTEGER NOT NULL,
            created BIGINT NOT NULL, PRIMARY KEY (answer, person))""",
    ]
]
DAY = 86400
_ERROR_LENGTH = 500
_QUORUM = 3  # So that one or two voters do not reorder what everybody sees.


@dataclass(frozen=True)
class FixVotes:
    case: str
    fix: str
    worked: int
    failed: int


@dataclass(frozen=True)
class DayCounts:
    day: int  # Since 1970, in UTC.
    match: int = 0
    possible: int = 0
    none: int = 0
    worked: int = 0
    failed: int = 0


class Activity:
    def __init__(self, database: Database) -> None:
        database.migrate("activity", _STEPS)
        self._database = database

    def record(
        self, answer: Answer, *, front_end: str, scope: str | None = None, person: str | None = None
    ) -> None:
        """Count an answer, and keep its error if no case was sure. `scope` is a server or a repository."""
        now = int(time.time())
        with self._database.transaction() as transaction:
            transaction.execute(
                """INSERT INTO answer_counts VALUES (?, ?, ?, 1) ON CONFLICT (day, front_end, verdict)
                DO UPDATE SET answers = answer_counts.answers + 1""",
                [now // DAY, front_end, answer.verdict],
            )
            # A question means that cases exist, and a request for the log that this line is no real error.
            if answer.error and answer.verdict != "match" and not answer.question and not answer.log_request:
                transaction.execute(
                    "INSERT INTO unanswered VALUES (?, ?, ?, ?, ?)",
                    [answer.error.text[:_ERROR_LENGTH], front_end, scope, person and _hashed(person), now],
                )

    def unanswered(self, *, scope: str | None = None, limit: int = 2000) -> list[tuple[str, int]]:
        """Each error with its count, the commonest first."""
        where, values = ("WHERE scope = ?", [scope]) if scope else ("", [])
        with self._database.transaction() as transaction:
            rows = transaction.execute(
                f"""SELECT error, COUNT(*) FROM unanswered {where}
                GROUP BY error ORDER BY COUNT(*) DESC, MAX(created) DESC LIMIT ?""",
                [*values, limit],
            )
            return [(error, count) for error, count in rows.fetchall()]

    def vote(self, *, answer: str, person: str, case: str, fix: str, worked: bool) -> None:
        """One vote per person and answer: a later one replaces the earlier."""
        with self._database.transaction() as transaction:
            transaction.execute(
                """INSERT INTO votes VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT (answer, person)
                DO UPDATE SET case_id = excluded.case_id, fix = excluded.fix, worked = excluded.worked""",
                [answer, _hashed(person), case, fix, int(worked), int(time.time())],
            )

    def withdraw_vote(self, *, answer: str, person: str) -> None:
        with self._database.transaction() as transaction:
            transaction.execute(
                "DELETE FROM votes WHERE answer = ? AND person = ?", [answer, _hashed(person)]
            )

    def votes(self) -> list[FixVotes]:
        with self._database.transaction() as transaction:
            rows = transaction.execute(
                "SELECT case_id, fix, SUM(worked), SUM(1 - worked) FROM votes GROUP BY 1, 2 ORDER BY 1, 2"
            )
            return [FixVotes(*row) for row in rows.fetchall()]

    def net_votes(self) -> dict[str, int]:
        """For `Fixbook.votes`."""
        net = {each.fix: each.worked - each.failed for each in self.votes()}
        return {fix: votes for fix, votes in net.items() if abs(votes) >= _QUORUM}

    def days(self, count: int) -> list[DayCounts]:
        """The last days, today included, oldest first."""
        today = int(time.time()) // DAY
        counts: dict[int, dict[str, int]] = {day: {} for day in range(today - count + 1, today + 1)}
        with self._database.transaction() as transaction:
            rows = transaction.execute(
                f"""SELECT day, verdict, SUM(answers) FROM answer_counts GROUP BY 1, 2 UNION ALL
                SELECT created / {DAY}, CASE worked WHEN 1 THEN 'worked' ELSE 'failed' END, COUNT(*)
                FROM votes GROUP BY 1, 2"""
            )
            for day, name, number in rows.fetchall():
                if day in counts:
                    counts[day][name] = int(number)
        return [DayCounts(day, **numbers) for day, numbers in counts.items()]

    def forget(self, person: str) -> int:
        """Delete a person's errors and votes, and say how many there were."""
        with self._database.transaction() as transaction:
            return sum(
                transaction.execute(f"DELETE FROM {table} WHERE person = ?", [_hashed(person)]).rowcount
                for table in ("unanswered", "votes")
            )

    def expire(self, *, errors_days: int, votes_days: int) -> None:
        now = int(time.time())
        with self._database.transaction() as transaction:
            transaction.execute("DELETE FROM unanswered WHERE created < ?", [now - errors_days * DAY])
            transaction.execute("DELETE FROM votes WHERE created < ?", [now - votes_days * DAY])


def _hashed(person: str) -> str:
    return hashlib.sha256(person.encode(errors="replace")).hexdigest()[:32]
