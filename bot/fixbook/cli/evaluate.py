"""`fixbook eval`."""

import argparse
import json
import sys
from pathlib import Path

from fixbook.answer.model import Answer
from fixbook.book import Fixbook
from fixbook.cli.page import Screen
from fixbook.cli.progress import progress_bar
from fixbook.curation.labelled import read_reports, scorer_for
from fixbook_index.evaluation import LabelledReport, Result
from fixbook_kb.problems import BadInput


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "reports", nargs="+", type=Path, metavar="REPORTS", help="JSON Lines with text, expect, class and url"
    )
    parser.add_argument(
        "--judgements",
        type=Path,
        metavar="FILE",
        help="JSON Lines with url, right and wrong, for unlabelled cases",
    )
    parser.add_argument("--json", action="store_true", help="print the figures and the misses as JSON")


def run(arguments: argparse.Namespace) -> int:
    files = {path: read_reports(path) for path in arguments.reports}
    scorer = scorer_for([report for reports in files.values() for report in reports], arguments.judgements)
    book = Fixbook(arguments.settings, progress=progress_bar)
    book.refresh()
    for notice in book.notices:
        print(notice, file=sys.stderr)
    page = Screen(sys.stdout)
    for path, reports in files.items():
        answers = _answers(book, path, reports)
        results = [
            Result(report, answer.verdict, [match.id for match in answer.matches])
            for report, answer in zip(reports, answers, strict=True)
        ]
        misses = [
            f"{miss}: {result.report.url or f'report {number}'}\n  {_why(result.report, answer)}"
            for number, (result, answer) in enumerate(zip(results, answers, strict=True), 1)
            if (miss := scorer.miss(result))
        ]
        figures = scorer.figures(results)
        if arguments.json:
            values = {name: share.value for name, share in figures.items()}
            print(json.dumps({"file": str(path), **values, "misses": misses}))
            continue
        for miss in sorted(misses):
            page.line(miss)
        page.heading(f"{path}: {len(reports)} reports")
        for name, share in figures.items():
            if share.value is not None:
                page.line(f"{name:10} {share.value:.3f}  ({share.count} of {share.total})", indent=2)
    return 0


def _answers(book: Fixbook, path: Path, reports: list[LabelledReport]) -> list[Answer]:
    answers = []
    with progress_bar(f"Answering {path.name}", len(reports)) as advance:
        for number, report in enumerate(reports, 1):
            try:
                answers.append(book.ask(report.text, similar=0))
            except BadInput as problem:
                raise BadInput(f"{path}, report {number}: {problem}") from None
            advance(1)
    return answers


def _why(report: LabelledReport, answer: Answer) -> str:
    got = ", ".join(match.id for match in answer.matches) or "nothing"
    reasons = [f"{report.label}: expected {' or '.join(report.expect) or 'no listed case'}, got {got}"]
    reasons.append(f"error: {answer.error.text[:200]}" if answer.error else "no error line was found")
    reasons += answer.matches[0].evidence if answer.matches else []
    if answer.question:
        reasons.append(f"asked for {answer.question.fact}")
    return "\n  ".join(reasons)
