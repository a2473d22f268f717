"""The one answer that every front end renders."""

from typing import Any, Literal

from pydantic import Field

from fixbook_index.ranking.decide import Verdict
from fixbook_kb.advice.recipe import Recipe
from fixbook_kb.cases.kinds import StepKind
from fixbook_kb.cases.model import Outcome
from fixbook_kb.environment.model import Environment, Finding, Question
from fixbook_kb.record import Record

Basis = Literal["case", "rule", "general", "generated"]


class ErrorLine(Record):
    text: str
    file: str | None = None
    line: int | None = None


class FittedFix(Record):
    """A fix as it applies to this user's machine."""

    id: str  # Stable, so that votes can name it.
    kind: StepKind | None = None
    step: str | None = None  # The id of the step that it becomes.
    text: str
    commands: list[str] = []
    outcome: Outcome
    sources: list[str] = []
    warning: str | None = None


class Match(Record):
    id: str
    title: str
    cause: str
    evidence: list[str] = []
    fixes: list[FittedFix] = []
    sources: list[str] = []

    @property
    def to_try(self) -> list[FittedFix]:
        return [fix for fix in self.fixes if fix.outcome in ("confirmed", "suggested")]

    @property
    def tried_in_vain(self) -> list[FittedFix]:
        return [fix for fix in self.fixes if fix.outcome == "failed"]

    @property
    def has_confirmed_fix(self) -> bool:
        return any(fix.outcome == "confirmed" for fix in self.fixes)


SuspectKind = Literal["addon", "package", "app", "model-file", "input", "setting", "machine"]


class Suspect(Record):
    """The part that the evidence points at."""

    kind: SuspectKind
    name: str
    why: str


class Step(Record):
    """One action for this user, fitted to their machine."""

    id: str  # The same step has the same id in every answer.
    kind: StepKind
    target: str | None = None
    text: str
    commands: list[str] = []
    why: str
    basis: Basis
    case: str | None = None
    warning: str | None = None
    sources: list[str] = []
    recipe: Recipe | None = None  # The step as data, for `fixbook fix`.


class SimilarThread(Record):
    repo: str
    number: int
    url: str | None = None
    title: str
    state: str | None = None
    fix_url: str | None = None  # The comment that somebody confirmed to work.
    reviewed: bool = False


class TrackerSearch(Record):
    words: str  # The error's stable words, redacted.
    repo: str | None = None  # Without one, all of GitHub.
    url: str


class Answer(Record):
    schema_version: int = Field(default=1, serialization_alias="schema")
    verdict: Verdict
    error: ErrorLine | None = None
    environment: Environment
    healthy: bool = False  # The report is a whole log, and nothing in it is wrong.
    matches: list[Match] = []
    suspects: list[Suspect] = []
    steps: list[Step] = []
    findings: list[Finding] = []
    question: Question | None = None
    threads: list[SimilarThread] = []
    search: TrackerSearch | None = None  # For other reports of the error, when no case is sure.
    notices: list[str] = []
    log_request: str | None = None  # Where to find the log, when the report lacks its error line.
    help_request: str | None = None  # A redacted post for human helpers, when no case is sure.
    secrets: list[str] = []  # Kinds of secret in the report, which their owner should revoke.

    def to_dict(self) -> dict[str, Any]:
        return self.model_dump(mode="json", by_alias=True)

    def to_json(self, *, indent: int | None = None) -> str:
        return self.model_dump_json(by_alias=True, indent=indent)
