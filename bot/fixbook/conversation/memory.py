"""What a conversation keeps. None of the user's own words are in it."""

from typing import Literal

from fixbook.answer.evidence import Evidence
from fixbook.answer.model import Step
from fixbook_kb.record import Record

RemarkKind = Literal[
    "worked",
    "cured-alone",
    "failed",
    "skipped",
    "same-error",
    "progress",
    "setback",
    "error-is-back",
    "other-error",
    "command-failed",
    "resumed",
    "facts",
    "nothing-new",
    "read",
    "clean-log",
    "where",
    "why",
    "undo",
    "hand-over",
    "done",
    "later",
    "unclear",
    "outdated",
]


class Tried(Record):
    step: Step
    number: int
    fault: int  # How many errors came before the one that it was tried for.
    result: Literal["worked", "failed", "skipped", "changed"]
    fix: str | None = None  # The id of the case's fix that it stands for.

    @property
    def vote_id(self) -> str:
        return self.fix or self.step.id


class Remark(Record):
    """What fixbook made of one turn."""

    kind: RemarkKind
    step: str | None = None  # The id of the step that the turn was about.
    facts: list[str] = []  # What was learnt of the machine, each as `Name: value`.


class Memory(Record):
    format: Literal[1] = 1
    evidence: Evidence
    replies: dict[str, str] = {}  # Apart from the evidence, so that one can be taken back.
    without: list[str] = []
    all_steps: bool = False  # Whether the user sees every step at once.
    # As they were offered, the current one first. Votes and edits to cases do not move them between turns.
    steps: list[Step] = []
    tried: list[Tried] = []
    earlier_errors: list[str] = []
    interrupted: Evidence | None = None  # The fault to return to, once a step's own command runs.
    remarks: list[Remark] = []
    is_cured: bool = False

    @property
    def step(self) -> Step | None:
        """The one to try now."""
        return self.steps[0] if self.steps and not self.is_cured else None

    @property
    def step_number(self) -> int:
        """The current step's, as the user reads it."""
        used = {each.number for each in self.tried_for_this_fault}
        return min(set(range(1, len(used) + 2)) - used)

    @property
    def tried_for_this_fault(self) -> list[Tried]:
        return [each for each in self.tried if each.fault == len(self.earlier_errors)]

    @property
    def cure(self) -> Tried | None:
        return next((each for each in self.tried_for_this_fault if each.result == "worked"), None)

    @property
    def ending(self) -> Literal["cured", "handed-over"] | None:
        if self.is_cured:
            return "cured"
        is_spent = bool(self.tried) and all(step.kind == "report-upstream" for step in self.steps)
        return "handed-over" if is_spent or self.wants_people else None

    def is_on_another_error_than(self, earlier: "Memory") -> bool:
        is_first = self.evidence.error is not None and earlier.evidence.error is None
        return is_first or self.earlier_errors != earlier.earlier_errors

    @property
    def wants_people(self) -> bool:
        return bool(self.remarks) and self.remarks[-1].kind == "hand-over"
