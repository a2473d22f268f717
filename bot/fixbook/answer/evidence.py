"""What is kept of a report: enough to answer it again when more facts arrive."""

from typing import Literal

from fixbook.answer.model import ErrorLine, SimilarThread
from fixbook_index.ranking.retrieve import Candidate
from fixbook_index.ranking.situation import Trouble
from fixbook_kb.diagnosis.model import Diagnosis
from fixbook_kb.environment.model import Environment
from fixbook_kb.record import Record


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
