"""The fitted weights and cut-offs. `benchmarks/fit.py` writes `weights.json`."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path

WEIGHTS_FILE = Path(__file__).with_name("weights.json")


@dataclass(frozen=True)
class Weights:
    features: Mapping[str, float]
    possible: float  # The score from which a case is worth showing.
    sure: float  # The score that a proven case needs for `match`.
    lead: float  # And its lead over the next case.

    def score(self, features: Mapping[str, float]) -> float:
        return sum(self.features.get(name, 0) * value for name, value in features.items())


@cache
def fitted_weights(*, with_model: bool = True) -> Weights:
    return Weights(**json.loads(WEIGHTS_FILE.read_bytes())["with_model" if with_model else "without_model"])
