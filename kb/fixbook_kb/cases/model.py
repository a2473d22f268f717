"""One reviewed fault. `docs/writing-cases.md` explains each field."""

from datetime import date
from typing import Annotated, Literal

from pydantic import AfterValidator, Field, StringConstraints

from fixbook_kb.cases.conditions import parse_condition
from fixbook_kb.record import Record

CASE_FORMAT = 1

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
    unless_line: list[Text] = []
    needs: list[ConditionText] = []
    weak: bool = False


class Fix(Record):
    text: Text
    outcome: Outcome
    commands: list[Text] = []
    warning: Text | None = None
    conditions: list[ConditionText] = []
    sources: list[Text] = []


class Case(Record):
    format: Literal[1] = 1
    id: CaseId
    aliases: list[CaseId] = []
    title: Text
    checked: date
    harmless: bool = False
    general: bool = False
    cause: Text
    messages: list[Text] = []
    symptoms: list[Text] = Field(min_length=1)
    conditions: list[ConditionText] = []
    topic: Text | None = None
    beats: list[CaseId] = []
    sources: list[Text] = Field(min_length=1)
    example: Text
    near_miss: Text
    signatures: list[Signature] = []
    fixes: list[Fix] = Field(min_length=1)
