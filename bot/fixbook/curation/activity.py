"""What every front end records: counts of answers, unanswered errors, votes, and how conversations ended.

A `person` is any stable name with its front end, such as `discord:1234`. Only its hash is stored.
"""

import hashlib
import time
from dataclasses import dataclass
from typing import TYPE_CHECKING

from fixbook.answer.model import Answer
from fixbook.hosting.database import Database

if TYPE_CHECKING:
    from fixbook.conversation.memory import Memory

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
    ],
    [
        # `fix` is a fix's id, or the id of a step that is no case's.
        """CREATE TABLE step_votes (
            answer TEXT NOT NULL, person TEXT, case_id TEXT NOT NULL, fix TEXT, worked INTEGER NOT NULL,
            created BIGINT NOT NULL, PRIMARY KEY (person, fix))""",
        # Of one person's votes on one fix, the latest counts.
        """INSERT INTO step_votes SELECT answer, person, case_id, fix, worked, created FROM (
            SELECT *, ROW_NUMBER() OVER (PARTITION BY person, fix ORDER BY created DESC, answer) AS place
            FROM votes) AS placed WHERE place = 1""",
        "DROP TABLE votes",
        "ALTER TABLE step_votes RENAME TO votes",
        """CREATE TABLE endings (
            conversation TEXT PRIMARY KEY, person TEXT NOT NULL, cured INTEGER NOT NULL, case_id TEXT,
            step TEXT, created BIGINT NOT NULL)""",
    ],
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
class EndingCount:
    cured: bool  # Else they were handed over to people.
    case: str | None
    step: str | None  # The cure, if it was one of fixbook's steps.
    conversations: int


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
            # A reply may settle the candidates, and a request for the log says that this is no real error.
            is_pending = answer.log_request or (answer.question and answer.matches)
            if answer.error and answer.verdict != "match" and not is_pending:
                transaction.execute(
                    "INSERT INTO unanswered VALUES (?, ?, ?, ?, ?)",
                    [answer.error.text[:_ERROR_LENGTH], front_end, scope, person and code_of(person), now],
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
        """One vote per person and fix: a later one replaces the earlier, and leaves those on other fixes."""
        with self._database.transaction() as transaction:
            transaction.execute(
                """INSERT INTO votes VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT (person, fix)
                DO UPDATE SET answer = excluded.answer, case_id = excluded.case_id,
                worked = excluded.worked""",
                [answer, code_of(person), case, fix, int(worked), int(time.time())],
            )

    def record_turn(self, conversation: str, before: "Memory", after: "Memory", *, person: str) -> None:
        """The votes that a turn amounts to, and how the conversation now ends."""
        name = code_of(conversation)  # Its id may be all that it takes to read it.
        for tried in after.tried:
            if tried not in before.tried and tried.result in ("worked", "failed"):
                case, worked = tried.step.case or "", tried.result == "worked"
                self.vote(answer=name, person=person, case=case, fix=tried.vote_id, worked=worked)
        if after.ending == before.ending:
            return
        cure = after.cure.step if after.cure else None
        with self._database.transaction() as transaction:
            if not after.ending:
                transaction.execute("DELETE FROM endings WHERE conversation = ?", [name])
                return
            how = [int(after.is_cured), cure and cure.case, cure and cure.id]
            transaction.execute(
                """INSERT INTO endings VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT (conversation)
                DO UPDATE SET cured = excluded.cured, case_id = excluded.case_id, step = excluded.step""",
                [name, code_of(person), *how, int(time.time())],
            )

    def endings(self, days: int | None = None) -> list[EndingCount]:
        """The commonest first. `days` keeps to the last ones, today included."""
        with self._database.reading() as transaction:
            rows = transaction.execute(
                """SELECT cured, case_id, step, COUNT(*) FROM endings WHERE created >= ?
                GROUP BY 1, 2, 3 ORDER BY 4 DESC, 3""",
                [_start_of(days)],
            )
            return [EndingCount(bool(cured), *rest) for cured, *rest in rows.fetchall()]

    def withdraw_vote(self, *, answer: str, person: str) -> None:
        with self._database.transaction() as transaction:
            transaction.execute(
                "DELETE FROM votes WHERE answer = ? AND person = ?", [answer, code_of(person)]
            )

    def votes(self, days: int | None = None) -> list[FixVotes]:
        with self._database.reading() as transaction:
            rows = transaction.execute(
                """SELECT case_id, fix, SUM(worked), SUM(1 - worked) FROM votes WHERE created >= ?
                GROUP BY 1, 2 ORDER BY 1, 2""",
                [_start_of(days)],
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
        """Delete a person's errors, votes and endings, and say how many there were."""
        with self._database.transaction() as transaction:
            return sum(
                transaction.execute(f"DELETE FROM {table} WHERE person = ?", [code_of(person)]).rowcount
                for table in ("unanswered", "votes", "endings")
            )

    def expire(self, *, errors_days: int, votes_days: int) -> None:
        now = int(time.time())
        with self._database.transaction() as transaction:
            transaction.execute("DELETE FROM unanswered WHERE created < ?", [now - errors_days * DAY])
            for table in ("votes", "endings"):
                transaction.execute(f"DELETE FROM {table} WHERE created < ?", [now - votes_days * DAY])


def _start_of(days: int | None) -> int:
    return (int(time.time()) // DAY - days + 1) * DAY if days else 0


def code_of(name: str) -> str:
    """What is stored in place of a name."""
    return hashlib.sha256(name.encode(errors="replace")).hexdigest()[:32]
