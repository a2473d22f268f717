"""One reviewed fault. `docs/writing-cases.md` explains each field."""

from datetime import date
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, StringConstraints, model_validator

from fixbook_kb.apps.model import WayAction
from fixbook_kb.cases.conditions import is_about_fault, parse_condition
from fixbook_kb.cases.kinds import KIND_OF_ACTION, StepKind, guess_kind
from fixbook_kb.record import Record

CASE_FORMAT = 2

Outcome = Literal["confirmed", "suggested", "failed", "superseded"]
CaseId = Annotated[str, StringConstraints(pattern=r"^[a-z0-9]+(-[a-z0-9]+)*$", max_length=64)]
Text = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]


def _checked_condition(text: str) -> str:
    parse_condition(text)
    return text


ConditionText = Annotated[str, AfterValidator(_checked_condition)]


class Signature(Record):
    pattern: Text
    also: list[Text] = []
    unless: list[Text] = []
    unless_error: list[Text] = []
    unless_line: list[Text] = []
    needs: list[ConditionText] = []
    weak: bool = False


class Fix(Record):
    id: CaseId | None = None
    kind: StepKind | None = None
    target: Text | None = None
    do: WayAction | None = None
    flag: Text | None = None
    variable: Annotated[str, StringConstraints(pattern=r"^\w+=")] | None = None
    version: Text | None = None
    text: Annotated[str, StringConstraints(strip_whitespace=True)] = ""
    outcome: Outcome
    commands: list[Text] = []
    otherwise: Text | None = None
    beyond_pins: bool = False
    when: Text | None = None
    unless: Text | None = None
    warning: Text | None = None
    conditions: list[ConditionText] = []
    not_for: list[ConditionText] = []  # It is left out where any of these is known to hold.
    sources: list[Text] = []
    chance: float | None = Field(default=None, gt=0, lt=1)  # In a rule: that this is the cure.
    why: Text | None = None  # In a rule: the reason for this fix, where its cause is not.

    @model_validator(mode="after")
    def _says_what_to_do(self) -> Self:
        if not self.text and not self.do:
            raise ValueError("a fix needs `text`, or `do`")
        if self.do and self.do not in KIND_OF_ACTION:
            raise ValueError(f"`do` is one of {', '.join(KIND_OF_ACTION)}")
        if self.do and self.commands:
            raise ValueError("with `do`, the app's profile gives the commands")
        if bool(self.flag) != (self.do in ("add-flag", "remove-flag")):
            raise ValueError("`flag` goes with `do` = add-flag or remove-flag")
        if bool(self.variable) != (self.do == "set-variable"):
            raise ValueError("`variable` goes with `do` = set-variable")
        return self

    @property
    def is_to_try(self) -> bool:
        return self.outcome in ("confirmed", "suggested")

    @property
    def step_kind(self) -> StepKind:
        return self.kind or (KIND_OF_ACTION[self.do] if self.do else guess_kind(self.text, self.commands))


class Case(Record):
    format: Literal[1, 2] = 1
    id: CaseId
    aliases: list[CaseId] = []
    title: Text
    checked: date
    basis: Literal["case", "rule", "general"] = "case"  # `general` is a rung of an app's ladder.
    error_only: bool = False  # In a rule: its signatures pass over prose and routine output.
    harmless: bool = False
    general: bool = False
    cause: Text
    messages: list[Text] = []
    symptoms: list[Text] = []
    conditions: list[ConditionText] = []
    topic: Text | None = None
    beats: list[CaseId] = []
    sources: list[Text] = []
    example: Text
    near_miss: Text
    signatures: list[Signature] = []
    fixes: list[Fix] = Field(min_length=1)

    @model_validator(mode="after")
    def _rests_on_something(self) -> Self:
        if self.basis != "case":
            if self.format < 2 or not (self.signatures or self.conditions):
                raise ValueError("a rule has format = 2, and signatures or conditions")
        elif lacking := [name for name in ("symptoms", "sources") if not getattr(self, name)]:
            raise ValueError("; ".join(f"{name}: write at least one" for name in lacking))
        elif any(
            map(is_about_fault, [*self.conditions, *(n for each in self.signatures for n in each.needs)])
        ):
            raise ValueError("conditions: only a rule, or a fix, can read the fault")
        return self
