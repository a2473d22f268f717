"""What is true of a whole report, whichever case is weighed."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Literal

from fixbook_kb.environment.model import Environment
from fixbook_kb.logs.model import Reading, Role

# The worst that a report shows: a fatal error, a line that only says so, an error that the program
# survived, a warning, or none of these.
Trouble = Literal["error", "wrapper", "survived", "warning", "none"]

_SHORTEST_STORY = 22


@dataclass(frozen=True)
class Situation:
    environment: Environment
    trouble: Trouble
    has_story: bool  # The user says in their own words what is wrong.
    finding_cases: Collection[str | None]

    @property
    def failed(self) -> bool:
        return self.trouble in ("error", "wrapper")


def trouble_of(reading: Reading) -> Trouble:
    if reading.root is None:
        return "none"
    if reading.root.role is Role.ERROR:
        return "survived" if reading.root.survived else "error"
    return "wrapper" if reading.root.role is Role.WRAPPER else "warning"


def has_story(reading: Reading) -> bool:
    return len(reading.prose.encode(errors="replace")) >= _SHORTEST_STORY
