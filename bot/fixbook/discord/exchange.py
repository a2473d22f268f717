"""One report and what followed from it."""

from dataclasses import dataclass, field

from fixbook.answer.evidence import Evidence
from fixbook.answer.model import Answer, FittedFix, Match


@dataclass(frozen=True)
class Channel:
    server: int | None
    channel: int
    is_closed: bool = field(default=False, compare=False)  # Not everybody in the server can see it.


@dataclass(frozen=True)
class Exchange:
    id: str
    asker: str  # Both are tags. They differ when somebody asks about another person's message.
    author: str
    place: Channel
    private: bool
    evidence: Evidence

    @property
    def owners(self) -> str:
        return f"{self.asker}.{self.author}"


@dataclass(frozen=True)
class Step:
    """One thing to try. A case with nothing to try on this machine is a step without a fix."""

    match: Match
    fix: FittedFix | None


def steps_of(answer: Answer) -> list[Step]:
    return [
        step
        for match in answer.matches
        for step in [Step(match, fix) for fix in match.to_try] or [Step(match, None)]
    ]
