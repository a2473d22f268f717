"""One step as a language model gave it."""

from typing import Annotated

from pydantic import ConfigDict, StringConstraints

from fixbook_kb.advice.fit import MAX_STEP_LENGTH
from fixbook_kb.cases.kinds import StepKind
from fixbook_kb.record import Record

MAX_TARGET = 60


class Idea(Record):
    model_config = ConfigDict(extra="ignore", str_strip_whitespace=True, coerce_numbers_to_str=True)

    kind: StepKind
    target: Annotated[str, StringConstraints(max_length=MAX_TARGET)] = ""
    version: Annotated[str, StringConstraints(max_length=20)] = ""  # Of a package.
    text: Annotated[str, StringConstraints(max_length=MAX_STEP_LENGTH)]
    why: Annotated[str, StringConstraints(max_length=MAX_STEP_LENGTH)] = ""
