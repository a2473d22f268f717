"""Files of labelled reports, and of judgements on them."""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TypeVar

from pydantic import ValidationError

from fixbook_index.evaluation import Judgement, LabelledReport, Scorer
from fixbook_kb.logs.intake.decode import decode
from fixbook_kb.problems import BadInput
from fixbook_kb.record import describe_invalid

_Line = TypeVar("_Line", LabelledReport, Judgement)


def read_reports(path: Path) -> list[LabelledReport]:
    if not (reports := list(_read_lines(path, LabelledReport))):
        raise BadInput(f"{path} holds no reports")
    return reports


def scorer_for(reports: Sequence[LabelledReport], judgements: Path | None) -> Scorer:
    judged = {each.url: each for each in _read_lines(judgements, Judgement)} if judgements else {}
    return Scorer({id for report in reports for id in report.expect}, judged)


def _read_lines(path: Path, model: type[_Line]) -> Iterator[_Line]:
    try:
        text = decode(path.read_bytes())
    except OSError as failure:
        raise BadInput(f"cannot read {path}: {failure.strerror}") from None
    for number, line in enumerate(text.split("\n"), 1):
        try:
            if line.strip():
                yield model.model_validate(json.loads(line))
        except ValidationError as invalid:
            raise BadInput(f"{path}, line {number}: {describe_invalid(invalid)}") from None
        except (ValueError, RecursionError) as failure:
            raise BadInput(f"{path}, line {number}: not valid JSON: {failure}") from None
