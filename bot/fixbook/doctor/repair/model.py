"""What a repair will change, and why a step may not become one."""

from pathlib import Path

from fixbook_kb.problems import FixbookError
from fixbook_kb.record import Record


class NotDoable(Exception):
    """The step is for a person. The next one is considered."""


class AlreadySo(NotDoable):
    """The step would change nothing here, whoever did it."""


class RepairRefused(FixbookError):
    """The step could be carried out, and would do harm. Nothing was changed."""


class PackageChange(Record):
    name: str
    before: str | None
    after: str | None


class PackagePlan(Record):
    folder: Path  # Relative paths in its lines start here.
    changes: list[PackageChange]
    breaks: list[str] = []  # Requirements that are met now, and would not be.
    options: list[str] = []  # Lines of a requirements file that say where packages come from.
    pins: list[str] = []  # Exactly what is fetched.


class Head(Record):
    commit: str
    branch: str | None


class Switch(Record):
    """A checkout that goes from one commit to another."""

    folder: Path
    before: Head
    after: Head
    tip: str | None  # Where the branch of `after` stood before.


class GitPlan(Record):
    switch: Switch
    remote: str | None = None  # Where the commit must be fetched from first,
    ref: str | None = None  # and under which name.
    before: str  # For people: the commit's id, day and subject.
    after: str
    commits: int
    remove: list[str]
    write: list[str]


class Move(Record):
    source: Path
    target: Path


class LineEdit(Record):
    file: Path
    before: str
    after: str


class RepairPlan(Record):
    """All that one step changes."""

    git: GitPlan | None = None
    packages: PackagePlan | None = None
    moves: list[Move] = []
    edit: LineEdit | None = None
