"""The steps to try, in order."""

from collections.abc import Collection

from fixbook.answer.model import Step

MOST_STEPS = 5


def plan(proposed: list[Step], *, ruled_out: Collection[str]) -> list[Step]:
    distinct = {step.id: step for step in reversed(proposed)}
    return [step for step in proposed if distinct[step.id] is step and step.id not in ruled_out][:MOST_STEPS]
