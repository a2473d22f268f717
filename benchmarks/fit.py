"""Fit the ranking's weights and cut-offs, and print cross-validated figures.

The weights are those of a softmax over a report's candidates and "no case".
The cut-offs of `match` come from a grid.
"""

import argparse
import json
import zlib
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np

from benchmarks.data import JUDGEMENTS, REPORT_FILES, is_put_aside, shared
from fixbook import Fixbook, collect
from fixbook.curation.labelled import read_reports, scorer_for
from fixbook_index.evaluation import LabelledReport, Result, Scorer
from fixbook_index.ranking.decide import contenders_of, decide
from fixbook_index.ranking.retrieve import ROUTES, Retrieval, Route
from fixbook_index.ranking.situation import Situation, has_story, trouble_of
from fixbook_index.ranking.weigh import Contender
from fixbook_index.ranking.weights import WEIGHTS_FILE, Weights
from fixbook_kb.diagnosis.focus import focused
from fixbook_kb.environment.findings import findings
from fixbook_kb.environment.read import environment_of
from fixbook_kb.logs.read import read

FOLDS = 5
SHRINKAGE = 0.1
WRONG_SURE_COSTS = 6  # Right sure answers.
BENEFIT_OF_DOUBT = 0.75  # In log odds: a case is shown as possible from one chance in three.
# It is for descriptions. A case gets none where there is a log, and its message is not in it.
FIXED = {"not_in_log": -BENEFIT_OF_DOUBT}
# The labelled reports hold too few of some kinds to fit a sign, so these say what is known beforehand.
AGAINST = {"unknown", "doubted", "general", "harmless", "unexplained", "off_topic", "other_complaint"}
# The labels favour the cases with many sources, and a new case must not lose its own reports for that.
CEILINGS = {"reported": 0.5}


@dataclass(frozen=True)
class Example:
    file: str
    report: LabelledReport
    situation: Situation
    contenders: list[Contender]

    def result(self, weights: Weights) -> Result:
        decision = decide(self.contenders, self.situation, weights)
        return Result(self.report, decision.verdict, [each.case.id for each in decision.shown])


def examples_of(
    book: Fixbook, reports: dict[str, list[LabelledReport]], routes: Collection[Route]
) -> list[Example]:
    examples = []
    for file, labelled in reports.items():
        for report in (report for report in labelled if report.label != "unclear"):
            collected = collect(text=report.text)
            reading = focused(read(collected))
            environment = environment_of(collected, reading)
            named = {finding.case for finding in findings(environment)}
            situation = Situation(environment, trouble_of(reading), has_story(reading), named)
            found = Retrieval(reading, book.index, book.encoder, routes=routes).candidates()
            candidates = [(case, each) for each in found if (case := book.case(each.id))]
            examples.append(Example(file, report, situation, contenders_of(candidates, situation)))
    return examples


def fit_features(examples: Sequence[Example], scorer: Scorer) -> tuple[dict[str, float], float]:
    """The features' weights, and the score of "no case"."""
    names = sorted(
        {name for example in examples for each in example.contenders for name in each.features} - {*FIXED}
    )
    rows, right, group = [], [], []
    # A near miss may be shown as possible. It only must not be sure, which is the cut-offs' business.
    examples = [example for example in examples if example.report.label != "near-miss"]
    for number, example in enumerate(examples):
        judged = [(each, scorer.is_right(example.report, each.case.id)) for each in example.contenders]
        # An app's bug has no case, unless one knows its very message.
        is_bug = example.report.label == "app-bug"
        known = [
            (each, bool(verdict))
            for each, verdict in judged
            if verdict is not None or (is_bug and not each.hit)
        ]
        rows += [[*(each.features.get(name, 0) for name in names), 0] for each, _ in known]
        rows.append([*[0] * len(names), 1])
        right += [*(verdict for _, verdict in known), not any(verdict for _, verdict in known)]
        group += [number] * (len(known) + 1)
    features, is_right, groups = np.array(rows, dtype=float), np.array(right), np.array(group)
    signs = np.array([-1 if name in AGAINST else 1 for name in [*names, "no case"]])
    ceilings = np.array([CEILINGS.get(name, np.inf) for name in [*names, "no case"]])
    weights, mean, square = np.zeros((3, len(names) + 1))
    for _ in range(1500):  # Adam
        odds = np.exp(features @ weights)
        among_all = odds / np.bincount(groups, odds)[groups]
        among_right = odds * is_right / np.bincount(groups, odds * is_right)[groups]
        gradient = (among_all - among_right) @ features + SHRINKAGE * weights
        mean, square = 0.9 * mean + 0.1 * gradient, 0.99 * square + 0.01 * gradient**2
        weights = signs * np.clip(signs * (weights - 0.03 * mean / (np.sqrt(square) + 1e-3)), 0, ceilings)
    *fitted, no_case = (round(float(weight), 2) + 0 for weight in weights)
    return dict(zip(names, fitted, strict=True)) | FIXED, no_case


def fit(examples: Sequence[Example], scorer: Scorer) -> Weights:
    features, no_case = fit_features(examples, scorer)

    def worth_of_being_sure(weights: Weights) -> float:
        sure = scorer.figures([example.result(weights) for example in examples])["precision"]
        return sure.count - WRONG_SURE_COSTS * (sure.total - sure.count)

    # Of equals, `max` takes the first, so the grid starts at its cautious end. Any higher, and somebody's own
    # case, with one source and few words, could not be sure of its own message.
    grid = [
        Weights(
            features, possible=round(no_case - BENEFIT_OF_DOUBT, 2), sure=round(no_case - step, 2), lead=lead
        )
        for step in (0, 0.5)
        for lead in (2, 1.5, 1)
    ]
    return max(grid, key=worth_of_being_sure)


def cross_validate(examples: Sequence[Example], scorer: Scorer) -> dict[str, list[Result]]:
    def fold_of(example: Example) -> int:
        # By address, so that two reports from one thread fall on the same side.
        return zlib.crc32((example.report.url or example.report.text).encode()) % FOLDS

    weights = [fit([each for each in examples if fold_of(each) != fold], scorer) for fold in range(FOLDS)]
    return {
        file: [each.result(weights[fold_of(each)]) for each in examples if each.file == file]
        for file in REPORT_FILES
    }


def print_figures(title: str, results: dict[str, list[Result]], scorer: Scorer) -> None:
    for file, each in results.items():
        shares = {name: share for name, share in scorer.figures(each).items() if share.total}
        figures = (
            f"{name} {share.value:.3f} ({share.count}/{share.total})" for name, share in shares.items()
        )
        print(f"{title:24}{file:12}{'  '.join(figures)}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--write", action="store_true", help="fit on all reports and save the weights")
    parser.add_argument("--routes", action="store_true", help="also show what each retrieval route adds")
    parser.add_argument(
        "--more",
        type=Path,
        nargs="+",
        default=[],
        metavar="FILE",
        help="more reports, half of them put aside",
    )
    arguments = parser.parse_args()
    reports = {file: read_reports(shared(f"reports/{file}.jsonl")) for file in REPORT_FILES}
    scorer = scorer_for([report for each in reports.values() for report in each], JUDGEMENTS)
    put_aside = {}
    for path in arguments.more:
        more = read_reports(path)
        put_aside[path.stem] = [each for each in more if is_put_aside(each.url or each.text)]
        reports[path.stem] = [each for each in more if each not in put_aside[path.stem]]
    book = Fixbook()
    book.refresh()

    choices: list[tuple[Route, ...]] = [ROUTES, ("signatures", "bm25")]
    if arguments.routes:
        choices += [("signatures", "faiss"), ("bm25", "faiss"), *((route,) for route in ROUTES)]
    examples = [examples_of(book, reports, routes) for routes in choices]
    for routes, each in zip(choices, examples, strict=True):
        print_figures("+".join(routes), cross_validate(each, scorer), scorer)
        if put_aside:
            weights, results = fit(each, scorer), defaultdict(list)
            for example in examples_of(book, put_aside, routes):
                results[example.file].append(example.result(weights))
            print_figures("  put aside", results, scorer)
    if arguments.write:
        fitted = {
            "with_model": asdict(fit(examples[0], scorer)),
            "without_model": asdict(fit(examples[1], scorer)),
        }
        WEIGHTS_FILE.write_text(json.dumps(fitted, indent=2) + "\n")


if __name__ == "__main__":
    main()
