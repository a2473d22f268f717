"""The order of the candidates, and the verdict."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from fixbook_index.ranking.retrieve import Candidate
from fixbook_index.ranking.situation import Situation
from fixbook_index.ranking.weigh import Contender, Scales
from fixbook_index.ranking.weights import Weights
from fixbook_kb.cases.model import Case

Verdict = Literal["match", "possible", "none"]

_MOST_SHOWN = 3
_STILL_IN_THE_RACE = 3.0  # Scores are log odds, so this is one chance in twenty.
_SAME_STORY = 0.5  # A cosine of 0.8.


@dataclass(frozen=True)
class Decision:
    verdict: Verdict
    shown: list[Contender]


def contenders_of(candidates: Sequence[tuple[Case, Candidate]], situation: Situation) -> list[Contender]:
    """The candidates that are neither ruled out by the machine nor beaten by another."""
    scales = Scales(situation)
    standing = [each for case, candidate in candidates if (each := scales.weigh(case, candidate))]
    return [each for each in standing if not any(_beats(other, each) for other in standing)]


def decide(contenders: Sequence[Contender], situation: Situation, weights: Weights) -> Decision:
    scored = sorted(((weights.score(each.features), each) for each in contenders), key=lambda pair: -pair[0])
    if scored and scored[0][0] < weights.possible:
        scored = [pair for pair in scored if _is_worth_showing_anyway(pair[1], situation)]
    if not scored:
        return Decision("none", [])
    (score, best), rest = scored[0], scored[1:]
    others = [each for _, each in rest if _is_separate_fault(each, best)]
    rival = next((rival for rival, each in rest if each not in others), float("-inf"))
    if _may_be_sure(best, situation) and score >= weights.sure and score - rival >= weights.lead:
        return Decision("match", [best, *_one_per_error(others)][:_MOST_SHOWN])
    floor = max(weights.possible, score - _STILL_IN_THE_RACE)
    return Decision("possible", [best, *(each for rival, each in rest if rival >= floor)][:_MOST_SHOWN])


def _is_worth_showing_anyway(each: Contender, situation: Situation) -> bool:
    """A short report scores little, though the case names its very error, or says just what it says."""
    if each.proven or (each.hit and not each.hit.weak and each.standing == "root"):
        return True
    if each.features["doubted"] or each.off_topic or "other_complaint" in each.features:
        return False
    if each.hit:
        return each.standing == "root" or (each.standing == "alone" and not situation.has_story)
    return not situation.failed and each.features.get("prose_cosine", 0) >= _SAME_STORY


def _beats(winner: Contender, loser: Contender) -> bool:
    if winner is loser or not winner.hit or winner.hit.weak:
        return False
    if loser.case.harmless and not winner.case.harmless:
        return winner.proven and winner.standing == "root"
    if not loser.hit or not winner.proven:
        return False
    if loser.case.id in winner.case.beats:
        return winner.case.id not in loser.case.beats
    return loser.case.general and not winner.case.general and _same_line(winner, loser)


def _same_line(one: Contender, other: Contender) -> bool:
    if not one.hit or not other.hit:
        return False
    same_error = one.hit.error is not None and one.hit.error == other.hit.error
    return same_error or (one.hit.file, one.hit.line) == (other.hit.file, other.hit.line)


def _may_be_sure(best: Contender, situation: Situation) -> bool:
    """Likeness is never enough, and neither is a remark beside an error that the case leaves unexplained."""
    if not best.proven or best.standing == "aside" or best.off_topic:
        return False
    return not (best.case.harmless and situation.failed and best.standing != "root")


def _is_separate_fault(other: Contender, best: Contender) -> bool:
    return (
        other.proven
        and other.hit is not None
        and other.hit.place == "error"
        and other.standing == "error"
        and not (other.case.harmless or other.case.general)
        and not _same_line(other, best)
    )


def _one_per_error(faults: list[Contender]) -> list[Contender]:
    """An error that two cases claim is explained by neither for sure."""
    return [
        each for each in faults if not any(_same_line(each, other) for other in faults if other is not each)
    ]
