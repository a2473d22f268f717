"""Deliveries that wait for their reply. Replicas that share a database share the queue."""

import time
import uuid
from dataclasses import dataclass

from fixbook.github.events import Job
from fixbook.github.tables import create_tables
from fixbook.hosting.database import Database


@dataclass(frozen=True)
class Lease:
    job: Job
    holder: str
    deliveries: int
    received: float
    failures: int
    crashes: int  # How often a holder vanished.


class Queue:
    """A claimed job is only put off by a lease, so it comes due again if its holder dies."""

    def __init__(self, database: Database, *, lease_seconds: float) -> None:
        create_tables(database)
        self.lease_seconds = lease_seconds
        self._database = database

    def add(self, job: Job) -> None:
        key, now = job.place.key, time.time()
        with self._database.transaction() as transaction:
            # This locks the row, whether it is new or not.
            transaction.execute(
                """INSERT INTO github_jobs VALUES (?, ?, 1, ?, ?, NULL, 0, 0) ON CONFLICT (place)
                DO UPDATE SET deliveries = github_jobs.deliveries + 1, received = excluded.received""",
                [key, job.model_dump_json(), int(now), now],
            )
            (stored,) = transaction.execute("SELECT job FROM github_jobs WHERE place = ?", [key]).fetchone()
            merged = Job.model_validate_json(stored).merged(job)
            transaction.execute(
                "UPDATE github_jobs SET job = ? WHERE place = ?", [merged.model_dump_json(), key]
            )

    def claim(self) -> Lease | None:
        holder = uuid.uuid4().hex
        with self._database.transaction() as transaction:
            row = transaction.execute(
                f"""SELECT place, job, deliveries, received, failures, crashes, holder FROM github_jobs
                WHERE due <= ? ORDER BY due LIMIT 1 {self._database.skip_locked}""",
                [time.time()],
            ).fetchone()
            if not row:
                return None
            key, job, deliveries, received, failures, crashes, previous = row
            crashes += previous is not None
            transaction.execute(
                "UPDATE github_jobs SET holder = ?, due = ?, crashes = ? WHERE place = ?",
                [holder, time.time() + self.lease_seconds, crashes, key],
            )
        return Lease(Job.model_validate_json(job), holder, deliveries, received, failures, crashes)

    def renew(self, claim: Lease) -> bool:
        """False if the job has gone to another worker."""
        return self._change(claim, "due = ?", time.time() + self.lease_seconds)

    def put_off(self, claim: Lease, seconds: float) -> None:
        self._change(claim, "holder = NULL, failures = failures + 1, due = ?", time.time() + seconds)

    def finish(self, claim: Lease) -> None:
        """Delete the job with its text, unless another delivery came meanwhile."""
        with self._database.transaction() as transaction:
            gone = transaction.execute(
                "DELETE FROM github_jobs WHERE place = ? AND holder = ? AND deliveries = ?",
                [claim.job.place.key, claim.holder, claim.deliveries],
            ).rowcount
        if not gone:
            self._change(claim, "holder = NULL, failures = 0, crashes = 0, due = ?", time.time())

    def _change(self, claim: Lease, assignments: str, due: float) -> bool:
        with self._database.transaction() as transaction:
            changed = transaction.execute(
                f"UPDATE github_jobs SET {assignments} WHERE place = ? AND holder = ?",
                [due, claim.job.place.key, claim.holder],
            )
            return changed.rowcount == 1


def queue_depth(database: Database) -> int:
    """How many issues and discussions wait for a reply, or are getting one."""
    create_tables(database)
    with database.transaction() as transaction:
        return int(transaction.execute("SELECT COUNT(*) FROM github_jobs").fetchone()[0])
