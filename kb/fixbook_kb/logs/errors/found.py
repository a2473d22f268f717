"""What has been found in one file so far: its rows with their roles, and its failures."""

from dataclasses import dataclass, field

from fixbook_kb.logs.clean.rows import Row
from fixbook_kb.logs.errors.recognise import Failure, Weight
from fixbook_kb.logs.model import Role


@dataclass(slots=True, eq=False)
class Event:
    """One occurrence of a failure."""

    text: str
    weight: Weight
    file: str | None
    line: int
    position: int  # In lines, without those of tracebacks.
    is_quoted: bool = False
    is_raised: bool = False


@dataclass(slots=True)
class FoundRow:
    """A row with its role, which is None where it follows from the rank of its event."""

    row: Row
    file: str | None
    role: Role | None
    event: Event | None = None


@dataclass
class Found:
    file: str | None
    entries: list[FoundRow] = field(default_factory=list)
    events: list[Event] = field(default_factory=list)
    frame_count: int = 0

    def add(self, row: Row, role: Role | None, event: Event | None = None) -> FoundRow:
        self.entries.append(FoundRow(row, self.file, role, event))
        return self.entries[-1]

    def record(self, row: Row, failure: Failure) -> Event:
        self.events.append(Event(*failure, self.file, row.number, row.number - self.frame_count))
        return self.events[-1]
