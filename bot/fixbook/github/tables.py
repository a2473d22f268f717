"""The tables of the GitHub front end."""

from fixbook.hosting.database import Database

_STEPS = [
    [
        # One row a place, so that no two workers ever write to the same issue.
        """CREATE TABLE github_jobs (
            place TEXT PRIMARY KEY, job TEXT NOT NULL, deliveries INTEGER NOT NULL, received BIGINT NOT NULL,
            due DOUBLE PRECISION NOT NULL, holder TEXT,
            failures INTEGER NOT NULL, crashes INTEGER NOT NULL)""",
        "CREATE INDEX github_jobs_by_time ON github_jobs (due)",
        """CREATE TABLE github_replies (
            place TEXT PRIMARY KEY, entry TEXT NOT NULL, changed BIGINT NOT NULL)""",
        """CREATE TABLE github_polls (
            place TEXT PRIMARY KEY, poll TEXT NOT NULL, thumbs TEXT NOT NULL, started BIGINT NOT NULL,
            due DOUBLE PRECISION NOT NULL)""",
        "CREATE INDEX github_polls_by_time ON github_polls (due)",
    ]
]


def create_tables(database: Database) -> None:
    database.migrate("github", _STEPS)
