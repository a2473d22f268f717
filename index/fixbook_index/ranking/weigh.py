"""What speaks for and against one candidate, on this machine."""

import math
from dataclasses import dataclass
from functools import cache
from typing import Literal, get_args

from fixbook_index.ranking.retrieve import Candidate
from fixbook_index.ranking.situation import Situation
from fixbook_kb.cases.conditions import Check, check
from fixbook_kb.cases.model import Case
from fixbook_kb.cases.signatures import Hit

# Where a signature was found: in the root error, another error, prose, a remark in a log without a fatal
# error, or a remark beside one.
Standing = Literal["root", "error", "prose", "alone", "aside"]

# Likeness is a cosine less that of unrelated texts. Between these two, it is the same message reworded.
_CLOSE, _IDENTICAL = 0.4, 0.7
_ON_TOPIC = 0.2


@dataclass(frozen=True)
class Contender:
    case: Case
    hit: Hit | None  # The best one that the machine does not contradict.
    standing: Standing | None
    checks: list[Check]  # Of the case's conditions, and of that hit's needs.
    proven: bool  # A sure signature was found, its needs hold, and nothing contradicts the case.
    off_topic: bool  # The line is only a remark in the log, and the user writes about something else.
    features: dict[str, float]
    lines: tuple[str, ...] = ()  # All that its signatures found.


class Scales:
    def __init__(self, situation: Situation) -> None:
        self._situation = situation
        self._check = cache(lambda condition: check(condition, situation.environment))

    def weigh(self, case: Case, candidate: Candidate) -> Contender | None:
        """`None` when the machine rules the case out."""
        if any(_rules_out(self._check(condition)) for condition in case.conditions):
            return None
        hits = [hit for hit in candidate.hits if "contradicted" not in self._states(hit.needs)]
        hit = min(hits, key=self._hit_order, default=None)
        standing = self._standing(hit) if hit else None
        conditions = case.conditions + (hit.needs if hit else [])
        states = self._states(conditions)
        proven = hit is not None and self._is_sure(hit) and "contradicted" not in states
        likeness = candidate.likeness
        mentioned = (
            "pointed_at" in likeness
            or any(each.place == "prose" for each in hits)
            or (likeness.get("prose_cosine", 0) + likeness.get("prose_bm25", 0) >= _ON_TOPIC)
        )
        off_topic = standing == "alone" and self._situation.has_story and not mentioned
        features = {
            **likeness,
            # Most machines fit a condition on the system, so that says little.
            "fits": "holds" in self._states([each for each in conditions if not each.startswith("os ")]),
            "unknown": "unknown" in states,
            "doubted": "contradicted" in states or (bool(candidate.hits) and not hit),
            "finding": case.id in self._situation.finding_cases,
            "reported": math.log(len({*case.sources, *(each for fix in case.fixes for each in fix.sources)})),
            "general": case.general,
            "harmless": case.harmless,
            "unexplained": self._situation.trouble == "error" and standing not in ("root", "error"),
            "off_topic": off_topic,
        }
        if (not self._situation.failed or "quoted" in likeness) and "other_complaint" not in likeness:
            # With no error to go by, the writer's words are all that there is.
            features |= {
                f"only_{name}": value for name, value in likeness.items() if name.startswith("prose")
            }
        if hit:
            features[f"{'weak' if hit.weak else 'sure'}_{standing}"] = 1
            features |= {"proven": proven, "in_context": hit.in_context, "more_hits": math.log(len(hits))}
        else:
            features["reworded"] = max(0, likeness.get("error_cosine", 0) - _CLOSE) / (_IDENTICAL - _CLOSE)
        return Contender(
            case,
            hit,
            standing,
            list(map(self._check, conditions)),
            proven,
            off_topic,
            features,
            tuple(each.text for each in hits),
        )

    def _states(self, conditions: list[str]) -> set[str]:
        return {self._check(condition).state for condition in conditions}

    def _is_sure(self, hit: Hit) -> bool:
        return not hit.weak and self._states(hit.needs) <= {"holds"}

    def _standing(self, hit: Hit) -> Standing:
        if hit.place == "prose":
            return "prose"
        if self._situation.failed and hit.place in ("root", "error", "wrapper"):
            return "root" if hit.place == "root" else "error"
        return "aside" if self._situation.trouble == "error" else "alone"

    def _hit_order(self, hit: Hit) -> tuple[bool, bool, int, bool, int]:
        standing = self._standing(hit)
        rank = get_args(Standing).index(standing)
        return standing == "aside", not self._is_sure(hit), rank, hit.weak, -hit.length


def _rules_out(result: Check) -> bool:
    # People quote the wrong Python and misname their card.
    return result.state == "contradicted" and result.origin != "prose"
