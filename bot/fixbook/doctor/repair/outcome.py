"""How a run of `fixbook fix` stands or ended. It is also the command's JSON."""

from typing import Literal

from pydantic import Field

from fixbook.answer.model import Step
from fixbook.doctor.repair.model import RepairPlan
from fixbook.doctor.repair.signs import Cure
from fixbook_kb.record import Record


class PassedOver(Record):
    step: Step
    reason: str
    by_hand: bool  # Otherwise it would change nothing.


class RepairOutcome(Record):
    schema_version: int = Field(default=1, serialization_alias="schema")
    status: Literal["nothing", "by-hand", "planned", "refused", "failed", "done", "undone"]
    reason: str | None = None  # Why it was refused, or failed.
    passed_over: list[PassedOver] = []
    step: Step | None = None
    changes: RepairPlan | None = None
    fault: Cure | None = None
    seen: list[str] = []  # What shows that.
    next_step: Step | None = None
    undone: list[str] = []
    notices: list[str] = []
