"""What speaks for and against one candidate, on this machine."""

import math
from collections.abc import Collection
from dataclasses import dataclass
from functools import cache

from fixbook_index.ranking.retrieve import Candidate
from fixbook_kb.cases.conditions import Check, check
from fixbook_kb.cases.model import Case
from fixbook_kb.cases.signatures import Hit
from fixbook_kb.environment.model import Environment
from fixbook_kb.logs.model import Role


@dataclass(frozen=True)
class Situation:
    """What is true of the whole report."""

    environment: Environment
    root_role: Role | None
    finding_cases: Collection[str | None]


@dataclass(frozen=True)
class Contender:
    case: Case
    hit: Hit | None  # The best one that the machine does not contradict.
    checks: list[Check]  # Of the case's conditions, and of that hit's needs.
    proven: bool  # A sure signature was found, its needs hold, and nothing contradicts the case.
    features: dict[str, float]


class Scales:
    def __init__(self, situation: Situation) -> None:
        self._situation = situation
        self._check = cache(lambda condition: check(condition, situation.environment))

    def weigh(self, case: Case, candidate: Candidate) -> Contender | None:
        """`None` when the machine rules the case out."""
        conditions = [self._check(condition) for condition in case.conditions]
        if any(map(_rules_out, conditions)):
            return None
        hits = [hit for hit in candidate.hits if not any(_contradicted(self._check(n)) for n in hit.needs)]
        hit = min(hits, key=self._hit_order, default=None)
        needs = [self._check(need) for need in hit.needs] if hit else []
        doubted = any(map(_contradicted, conditions))
        proven = hit is not None and self._is_sure(hit) and not doubted
        failed = self._situation.root_role is Role.ERROR
        features = {
            **candidate.likeness,
            "fits": float(any(each.state == "holds" for each in conditions + needs)),
            "unknown": float(any(each.state == "unknown" for each in conditions + needs)),
            "doubted": float(doubted or (bool(candidate.hits) and not hit)),
            "finding": float(case.id in self._situation.finding_cases),
            "reported": math.log(
                len({*case.sources, *(source for fix in case.fixes for source in fix.sources)})
            ),
            "general": float(case.general),
            "unexplained": float(failed and not (hit and self._standing(hit) in ("root", "error"))),
            "harmless": float(case.harmless),
        }
        if hit:
            features[f"{'weak' if hit.weak else 'sure'}_{self._standing(hit)}"] = 1
            features["proven"] = float(proven)
            features["in_context"] = float(hit.in_context)
            features["more_hits"] = math.log(len(hits))
        return Contender(case, hit, conditions + needs, proven, features)

    def _is_sure(self, hit: Hit) -> bool:
        return not hit.weak and all(self._check(need).state == "holds" for need in hit.needs)

    def _standing(self, hit: Hit) -> str:
        """The root error, another error, prose, or a line beside an error or with none around."""
        failed = self._situation.root_role is Role.ERROR
        if hit.place == "root" and self._situation.root_role is not Role.WARNING:
            return "root"
        if hit.place in ("error", "wrapper"):
            return "error"
        if hit.place == "prose":
            return "prose"
        return "aside" if failed else "alone"

    def _hit_order(self, hit: Hit) -> tuple[bool, bool, int, bool, int]:
        standing = ("root", "error", "prose", "alone", "aside").index(self._standing(hit))
        return standing == 4, not self._is_sure(hit), standing, hit.weak, -hit.length


def _contradicted(result: Check) -> bool:
    return result.state == "contradicted"


def _rules_out(result: Check) -> bool:
    # People quote the wrong Python and misname their card.
    return _contradicted(result) and result.origin != "prose"
