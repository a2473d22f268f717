"""What the plan believes about each source of steps. `benchmarks/fit_plan.py` writes `weights.json`."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Literal

from fixbook_kb.cases.kinds import StepKind

WEIGHTS_FILE = Path(__file__).with_name("weights.json")

# A sure case; a sure one that is general; a possible one by its own error line, by a weak signature, or by
# likeness alone; a finding; a rule; a rule by a weak signature or a lesser error; a rule about the second
# add-on; and the ladder.
Source = Literal[
    "sure", "general", "signature", "weak", "likeness", "finding", "rule", "hint", "other-addon", "ladder"
]


@dataclass(frozen=True)
class PlanWeights:
    trust: Mapping[Source, float]  # The chance of a case's first fix, or a factor on a rule's chances.
    later_fix: float  # A factor for each place further down a case.
    later_case: float  # And for each place further down the matches.
    beside_sure: float  # On all else, where a case is sure.
    agreement: float  # How much of a second proposal's chance adds to the same step's.
    same_kind: float  # On a step whose kind is already among the first three.
    ease: Mapping[StepKind, float]  # Below 1 where a step takes long or may break something.


@cache
def plan_weights() -> PlanWeights:
    return PlanWeights(**json.loads(WEIGHTS_FILE.read_text(encoding="utf-8")))
