"""Scoring answers against labelled reports. `docs/figures.md` defines the figures."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from pydantic import ConfigDict, Field

from fixbook_index.ranking.decide import Verdict
from fixbook_kb.record import Record


class LabelledReport(Record):
    model_config = ConfigDict(extra="ignore")

    text: str
    expect: list[str] = []
    label: Literal["listed", "near-miss", "app-bug", "unlisted-fixable", "unclear"] = Field(
        default="listed", alias="class"
    )
    url: str | None = None


class Judgement(Record):
    """Somebody's reading of cases that a report's labels do not cover."""

    url: str
    right: list[str] = []
    wrong: list[str] = []


@dataclass(frozen=True)
class Result:
    report: LabelledReport
    verdict: Verdict
    ids: list[str]


@dataclass(frozen=True)
class Share:
    count: int
    total: int

    @property
    def value(self) -> float | None:
        return self.count / self.total if self.total else None


@dataclass(frozen=True)
class Scorer:
    labelled_cases: Collection[str]  # Those that the labellers knew.
    judgements: Mapping[str, Judgement]

    def is_right(self, report: LabelledReport, case: str) -> bool | None:
        """`None` where neither the labels nor a judgement cover it."""
        if report.label == "listed" or case in self.labelled_cases:
            return case in report.expect
        judgement = self.judgements.get(report.url or "")
        if judgement and case in (*judgement.right, *judgement.wrong):
            return case in judgement.right
        return None

    def figures(self, results: Sequence[Result]) -> dict[str, Share]:
        def of(label: str) -> list[Result]:
            return [result for result in results if result.report.label == label]

        sure = [each for each in results if each.verdict == "match" and each.report.label != "unclear"]
        outcomes = {
            "first": [self._is_first(each) for each in of("listed")],
            "sure": [self._is_first(each) and each.verdict == "match" for each in of("listed")],
            # A sure answer that nobody has judged counts as wrong.
            "precision": [self._is_first(each) for each in sure],
            "quiet": [each.verdict == "none" for each in of("app-bug")],
            "unlisted": [self._is_first(each) for each in of("unlisted-fixable")],
        }
        return {name: Share(sum(each), len(each)) for name, each in outcomes.items()}

    def miss(self, result: Result) -> str | None:
        """What is wrong with a result, if anything."""
        report, verdict = result.report, result.verdict
        if report.label == "unclear":
            return None
        if not result.ids:
            return "no case" if report.label in ("listed", "unlisted-fixable") else None
        right = self.is_right(report, result.ids[0])
        if right:
            return "right, but not sure" if verdict == "possible" and report.label == "listed" else None
        if verdict == "match":
            return "sure and not judged" if right is None else "sure and wrong"
        if report.label == "near-miss":
            return None
        if report.label == "app-bug":
            return "not quiet"
        return "not judged" if right is None else "wrong case first"

    def _is_first(self, result: Result) -> bool:
        return bool(result.ids and self.is_right(result.report, result.ids[0]))
