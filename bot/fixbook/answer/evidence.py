"""What is kept of a report: enough to answer it again when more facts arrive."""

from typing import Literal

from pydantic import Field

from fixbook.answer.model import ErrorLine, SimilarThread
from fixbook_index.ranking.retrieve import Candidate
from fixbook_index.ranking.situation import Trouble
from fixbook_kb.advice.idea import Idea
from fixbook_kb.diagnosis.model import Diagnosis
from fixbook_kb.environment.model import Environment
from fixbook_kb.record import Record


class ReportDigest(Record):
    """Redacted, but the user's own words and log, so it is never stored."""

    words: str
    log: str


class Generated(Record):
    """A language model's vetted ideas for one fault. Each answer fits them to the machine."""

    ideas: list[Idea] = []
    language: str | None = None  # The user's, since their words are not kept for a later round.
    rounds_left: int = 0


class Evidence(Record):
    """Small, redacted and free of the log itself, so it may be stored as JSON."""

    format: Literal[1] = 1
    error: ErrorLine | None = None
    trouble: Trouble = "none"
    has_story: bool = False
    cut_short: bool = False
    environment: Environment
    candidates: list[Candidate] = []
    diagnosis: Diagnosis | None = None  # Evidence that was stored before there were rules has none.
    model_files: list[str] = []  # The names of those that the report mentions.
    with_model: bool = True
    threads: list[SimilarThread] = []
    notices: list[str] = []
    secrets: list[str] = []
    generated: Generated | None = None
    # Only where a language model is set up, and only in memory.
    digest: ReportDigest | None = Field(default=None, exclude=True, repr=False)
