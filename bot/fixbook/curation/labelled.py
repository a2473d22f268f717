"""Files of labelled reports, and of judgements on them."""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TypeVar

from pydantic import ValidationError

from fixbook.answer.model import Answer
from fixbook_index.cures import Advised, ScoredStep, SolvedReport
from fixbook_index.evaluation import Judgement, LabelledReport, Scorer
from fixbook_kb.logs.intake.decode import decode
from fixbook_kb.logs.intake.files import collect
from fixbook_kb.logs.model import Report
from fixbook_kb.problems import BadInput
from fixbook_kb.record import describe_invalid

_Line = TypeVar("_Line", LabelledReport, SolvedReport, Judgement)


def read_reports(path: Path) -> list[LabelledReport]:
    return _at_least_one(path, LabelledReport)


def read_solved(path: Path) -> list[SolvedReport]:
    return _at_least_one(path, SolvedReport)


def labels_cures(path: Path) -> bool:
    """Whether a file's labels are remedies, as opposed to cases."""
    keys = {key for _, values in _read_json(path) if isinstance(values, dict) for key in values}
    return "remedies" in keys and not keys & {"expect", "class"}


def scorer_for(reports: Sequence[LabelledReport], judgements: Path | None) -> Scorer:
    judged = {each.url: each for each in _read_lines(judgements, Judgement)} if judgements else {}
    return Scorer({id for report in reports for id in report.expect}, judged)


def report_of(solved: SolvedReport, labels: Path) -> Report:
    """All that fixbook may see of a line in the file `labels`."""
    if solved.log is None:
        return collect(text=solved.text)
    return collect(files=[(solved.log, _read_bytes(labels.parent / solved.log))])


def advised(report: SolvedReport, answer: Answer) -> Advised:
    return Advised(
        report,
        [ScoredStep(step.kind, [step.target or "", step.text, *step.commands]) for step in answer.steps],
        [suspect.name for suspect in answer.suspects if suspect.kind == "addon"],
        names_a_case=bool(answer.matches),
    )


def _at_least_one(path: Path, model: type[_Line]) -> list[_Line]:
    if not (reports := list(_read_lines(path, model))):
        raise BadInput(f"{path} holds no reports")
    return reports


def _read_lines(path: Path, model: type[_Line]) -> Iterator[_Line]:
    for number, values in _read_json(path):
        try:
            yield model.model_validate(values)
        except ValidationError as invalid:
            raise BadInput(f"{path}, line {number}: {describe_invalid(invalid)}") from None


def _read_json(path: Path) -> Iterator[tuple[int, object]]:
    for number, line in enumerate(decode(_read_bytes(path)).split("\n"), 1):
        try:
            if line.strip():
                yield number, json.loads(line)
        except (ValueError, RecursionError) as failure:
            raise BadInput(f"{path}, line {number}: not valid JSON: {failure}") from None


def _read_bytes(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as failure:
        raise BadInput(f"cannot read {path}: {failure.strerror}") from None
