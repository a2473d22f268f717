"""Scoring advice against reports whose cure is known. `docs/figures.md` defines the figures."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from pydantic import ConfigDict, Field, field_validator, model_validator

from fixbook_index.evaluation import Share
from fixbook_kb.cases.kinds import StepKind
from fixbook_kb.record import Record


@dataclass(frozen=True)
class ScoredStep:
    kind: StepKind
    wording: Sequence[str] = ()  # Its target, its text and its commands.


FIXED_LADDER = (ScoredStep("update-app"), ScoredStep("rebuild-environment"), ScoredStep("roll-back-app"))


class Remedy(Record):
    kind: StepKind
    mentions: list[str] = []

    @field_validator("mentions")
    @classmethod
    def _none_is_blank(cls, mentions: list[str]) -> list[str]:
        if not all(map(_squeezed, mentions)):
            raise ValueError("a blank mention would be found in every step")
        return mentions

    def is_met_by(self, step: ScoredStep) -> bool:
        named = (_squeezed(mention) in _squeezed(part) for mention in self.mentions for part in step.wording)
        return step.kind == self.kind and (not self.mentions or any(named))


class SolvedReport(Record):
    """A solved thread's `text`, or the name of a `log` that lies beside its labels."""

    model_config = ConfigDict(extra="ignore")

    text: str | None = None
    log: str | None = Field(default=None, pattern=r"^[^\x00]+$")
    url: str | None = None
    remedies: list[Remedy]
    healthy: bool = False
    addons: list[str] = []  # Those at fault.

    @model_validator(mode="after")
    def _can_be_scored(self) -> Self:
        if (self.text is None) == (self.log is None):
            raise ValueError("give either text or log")
        if self.healthy == bool(self.remedies):
            raise ValueError("remedies: a fault needs at least one, and a healthy log has none")
        return self


@dataclass(frozen=True)
class Advised:
    """What a report was told."""

    report: SolvedReport
    steps: Sequence[ScoredStep]
    suspected_addons: Sequence[str] = ()
    names_a_case: bool = False

    def is_cured_within(self, count: int) -> bool:
        return any(remedy.is_met_by(step) for step in self.steps[:count] for remedy in self.report.remedies)

    def suspects(self, addon: str) -> bool:
        return _squeezed(addon) in map(_squeezed, self.suspected_addons)

    @property
    def has_advice(self) -> bool:
        return bool(self.steps) or self.names_a_case

    @property
    def miss(self) -> str | None:
        """What is wrong with the advice, if anything."""
        if self.report.healthy:
            return "healthy, but advised" if self.has_advice else None
        if not self.steps:
            return "no steps"
        if not self.is_cured_within(3):
            return "no cure among three"
        if not self.is_cured_within(1):
            return "cure not first"
        return None if all(map(self.suspects, self.report.addons)) else "add-on not suspected"


def cure_figures(results: Sequence[Advised]) -> dict[str, Share]:
    faulty = [each for each in results if not each.report.healthy]
    ladder = [Advised(each.report, FIXED_LADDER) for each in faulty]
    outcomes = {
        "first": [each.is_cured_within(1) for each in faulty],
        "three": [each.is_cured_within(3) for each in faulty],
        "suspected": [each.suspects(addon) for each in faulty for addon in each.report.addons],
        "healthy_advised": [each.has_advice for each in results if each.report.healthy],
        "ladder_first": [each.is_cured_within(1) for each in ladder],
        "ladder_three": [each.is_cured_within(3) for each in ladder],
    }
    return {name: Share(sum(each), len(each)) for name, each in outcomes.items()}


def _squeezed(text: str) -> str:
    return re.sub(r"[\s_-]", "", text.casefold())
