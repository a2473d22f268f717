"""Fit the plan's few weights to solved threads and whole logs, and write `answer/weights.json`.

    python -m benchmarks.fit_plan [--write] [FILE ...]

Only the half that is not put aside is read. The sample is small, so each weight starts from a judgement,
moves within narrow bounds, and moves only for a gain of more than one report.
"""

import argparse
import json
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

from benchmarks.data import is_put_aside, shared
from fixbook import Fixbook
from fixbook.answer.consider import Considered, consider
from fixbook.answer.plan import plan
from fixbook.answer.weights import WEIGHTS_FILE, PlanWeights
from fixbook.curation.labelled import read_solved, report_of
from fixbook_index.cures import Advised, ScoredStep, SolvedReport
from fixbook_kb.apps.library import bundled_apps
from fixbook_kb.history import History

START = PlanWeights(
    trust={
        "sure": 0.8,
        "general": 0.5,
        "signature": 0.7,
        "weak": 0.5,
        "likeness": 0.3,
        "finding": 0.4,
        "rule": 1.0,
        "hint": 0.55,
        "other-addon": 0.35,
        "ladder": 1.0,
    },
    later_fix=0.6,
    later_case=0.8,
    beside_sure=0.35,
    agreement=0.3,
    same_kind=0.6,
    ease={"rebuild-environment": 0.85, "roll-back-app": 0.85, "roll-back-addon": 0.9, "edit-code": 0.6},
)
# The scale is set by these two. Effort and risk are no part of the labels, so `ease` is not fitted either.
_FIXED = ("sure", "rule")
_FACTORS = (0.6, 0.75, 0.9, 1.0, 1.15, 1.3, 1.5)
_LEAST_GAIN = 1.5
_ROUNDS = 3

Sample = Sequence[tuple[SolvedReport, Considered]]


def cured(sample: Sample, weights: PlanWeights) -> tuple[int, int]:
    """By the first step, and within three."""
    results = []
    for report, considered in sample:
        steps = plan(considered.agendas, tried=considered.diagnosis.tried, ruled_out=(), weights=weights)
        scored = [
            ScoredStep(each.step.kind, [each.step.target or "", each.step.text, *each.step.commands])
            for each in steps
        ]
        results.append(Advised(report, scored))
    return sum(each.is_cured_within(1) for each in results), sum(each.is_cured_within(3) for each in results)


def neighbours(weights: PlanWeights) -> Iterator[PlanWeights]:
    start, now = asdict(START), asdict(weights)
    for factor in _FACTORS:
        changes: list[dict[str, Any]] = [
            {name: min(round(value * factor, 2), 1)}
            for name, value in start.items()
            if isinstance(value, float)
        ]
        changes += [
            {"trust": now["trust"] | {source: min(round(value * factor, 2), 1)}}
            for source, value in START.trust.items()
            if source not in _FIXED
        ]
        yield from (PlanWeights(**now | change) for change in changes)


def fitted(sample: Sample) -> PlanWeights:
    best = START
    for _ in range(_ROUNDS):
        better = max(neighbours(best), key=lambda weights: sum(cured(sample, weights)))
        if sum(cured(sample, better)) < sum(cured(sample, best)) + _LEAST_GAIN:
            break
        best = better
    return best


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", type=Path, help="labels to use instead of those in ../shared")
    parser.add_argument("--write", action="store_true", help="replace the weights in use")
    arguments = parser.parse_args()
    book, history, sample = Fixbook(), History(), []
    book.refresh()
    for path in arguments.files or [shared("reports/solved.jsonl"), shared("logs/index.jsonl")]:
        for report in read_solved(path):
            if not report.healthy and not is_put_aside(report.log or report.url or report.text or ""):
                evidence = book.examine(report_of(report, path), similar=0)
                considered = consider(
                    evidence, book.index, apps=bundled_apps(), history=history, without=(), votes={}
                )
                sample.append((report, considered))
    weights = fitted(sample)
    for name, each in (("from", START), ("to", weights)):
        first, three = cured(sample, each)
        print(f"{name:4} first {first}, three {three}, of {len(sample)} tuning reports")
    text = json.dumps(asdict(weights), indent=2) + "\n"
    if arguments.write:
        WEIGHTS_FILE.write_text(text, encoding="utf-8")
    print(text, end="")


if __name__ == "__main__":
    main()
