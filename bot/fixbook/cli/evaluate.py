"""`fixbook eval`."""

import argparse
import json
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TypeVar

from fixbook.answer.model import Answer
from fixbook.book import Fixbook
from fixbook.cli.page import Screen
from fixbook.cli.progress import progress_bar
from fixbook.curation.labelled import advised, labels_cures, read_reports, read_solved, report_of, scorer_for
from fixbook_index.cures import SolvedReport, cure_figures
from fixbook_index.evaluation import LabelledReport, Result, Scorer, Share
from fixbook_kb.logs.model import Report
from fixbook_kb.problems import BadInput

_Labels = TypeVar("_Labels", LabelledReport, SolvedReport)
_Scores = tuple[dict[str, Share], list[str]]  # The figures, and the misses.


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "reports",
        nargs="+",
        type=Path,
        metavar="REPORTS",
        help="JSON Lines with text, expect, class and url; or with remedies, and text or log",
    )
    parser.add_argument(
        "--judgements",
        type=Path,
        metavar="FILE",
        help="JSON Lines with url, right and wrong, for unlabelled cases",
    )
    parser.add_argument("--json", action="store_true", help="print the figures and the misses as JSON")


def run(arguments: argparse.Namespace) -> int:
    solved = {path: read_solved(path) for path in arguments.reports if labels_cures(path)}
    labelled = {path: read_reports(path) for path in arguments.reports if path not in solved}
    scorer = scorer_for([report for reports in labelled.values() for report in reports], arguments.judgements)
    book = Fixbook(arguments.settings, progress=progress_bar)
    book.refresh()
    for notice in book.notices:
        print(notice, file=sys.stderr)
    page = Screen(sys.stdout)
    for path in dict.fromkeys(arguments.reports):
        if path in solved:
            figures, misses = _score_cures(book, path, solved[path])
        else:
            figures, misses = _score_cases(book, path, labelled[path], scorer)
        if arguments.json:
            values = {name: share.value for name, share in figures.items()}
            print(json.dumps({"file": str(path), **values, "misses": misses}))
            continue
        for miss in sorted(misses):
            page.line(miss)
        page.heading(f"{path}: {len(solved.get(path) or labelled[path])} reports")
        width = max(map(len, figures)) + 1
        for name, share in figures.items():
            if share.value is not None:
                page.line(f"{name:{width}} {share.value:.3f}  ({share.count} of {share.total})", indent=2)
    return 0


def _score_cases(book: Fixbook, path: Path, reports: Sequence[LabelledReport], scorer: Scorer) -> _Scores:
    answers = _answers(book, path, reports, lambda report: report.text)
    results = [
        Result(report, answer.verdict, [match.id for match in answer.matches])
        for report, answer in zip(reports, answers, strict=True)
    ]
    misses = [
        f"{miss}: {result.report.url or f'report {number}'}\n  {_why(result.report, answer)}"
        for number, (result, answer) in enumerate(zip(results, answers, strict=True), 1)
        if (miss := scorer.miss(result))
    ]
    return scorer.figures(results), misses


def _score_cures(book: Fixbook, path: Path, reports: Sequence[SolvedReport]) -> _Scores:
    answers = _answers(book, path, reports, lambda report: report_of(report, path))
    results = [advised(report, answer) for report, answer in zip(reports, answers, strict=True)]
    misses = [
        f"{result.miss}: {report.url or report.log or f'report {number}'}\n  {_advice(report, answer)}"
        for number, (report, result, answer) in enumerate(zip(reports, results, answers, strict=True), 1)
        if result.miss
    ]
    return cure_figures(results), misses


def _answers(
    book: Fixbook, path: Path, reports: Sequence[_Labels], shown: Callable[[_Labels], str | Report]
) -> list[Answer]:
    answers = []
    with progress_bar(f"Answering {path.name}", len(reports)) as advance:
        for number, report in enumerate(reports, 1):
            try:
                answers.append(book.ask(shown(report), similar=0))
            except BadInput as problem:
                raise BadInput(f"{path}, report {number}: {problem}") from None
            advance(1)
    return answers


def _why(report: LabelledReport, answer: Answer) -> str:
    got = ", ".join(match.id for match in answer.matches) or "nothing"
    reasons = [f"{report.label}: expected {' or '.join(report.expect) or 'no listed case'}, got {got}"]
    reasons.append(_error(answer))
    reasons += answer.matches[0].evidence if answer.matches else []
    if answer.question:
        reasons.append(f"asked for {answer.question.fact}")
    return "\n  ".join(reasons)


def _advice(report: SolvedReport, answer: Answer) -> str:
    cures = [
        f"{each.kind} ({', '.join(each.mentions)})" if each.mentions else each.kind
        for each in report.remedies
    ]
    lines = [f"expected {' or '.join(cures) or 'no advice'}", _error(answer)]
    lines += [f"at fault: {addon}" for addon in report.addons]
    lines += [f"suspect: {suspect.kind} {suspect.name}" for suspect in answer.suspects]
    lines += [f"{answer.verdict}: {match.id}" for match in answer.matches]
    lines += [
        f"{number}. {step.kind} ({step.basis}): {step.text}" for number, step in enumerate(answer.steps, 1)
    ]
    return "\n  ".join(lines)


def _error(answer: Answer) -> str:
    return f"error: {answer.error.text[:200]}" if answer.error else "no error line was found"
