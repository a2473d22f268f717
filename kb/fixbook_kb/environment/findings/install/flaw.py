"""One thing that is wrong with an install, and the check that says what to do about it."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Any, Literal

from fixbook_kb.environment.tables import table
from fixbook_kb.record import Record

_MOST_NAMED = 4


class InstallCheck(Record):
    case: str | None = None
    case_apps: list[str] = []
    suspect: Literal["addon", "package", "app", "model-file", "input", "setting", "machine"]
    minor: bool = False
    text: str
    cue: str = ""
    explains: str | None = None
    fixes: list[dict[str, Any]]

    def case_for(self, app: str | None) -> str | None:
        return self.case if not self.case_apps or app in self.case_apps else None


@cache
def install_checks() -> dict[str, InstallCheck]:
    """The gravest first."""
    written = sorted((table("install") | table("documents")).items(), key=lambda each: "minor" in each[1])
    return {name: InstallCheck.model_validate(values) for name, values in written}


@dataclass(frozen=True)
class Flaw:
    name: str  # Of its check.
    subject: str  # The add-on, package, file or setting at fault.
    values: Mapping[str, str] = field(default_factory=dict)  # For the check's words.
    safe: Mapping[str, str] = field(default_factory=dict)  # Those that may stand in a command.
    addons: Sequence[str] = ()  # An error in one of these involves it,
    packages: Sequence[str] = ()  # as does one that names, or is raised in, one of these,
    words: Sequence[str] = ()  # or holds one of these.
    misfits: Sequence[str] = ()  # Packages in another version than `packages` need.

    @property
    def check(self) -> InstallCheck:
        return install_checks()[self.name]


def filled(text: str, values: Mapping[str, str]) -> str:
    return re.sub(r"\{(\w+)\}", lambda found: values.get(found[1], found[0]), text)


def some_of(names: Sequence[str]) -> str:
    shown = [*names[:_MOST_NAMED], *([f"{len(names) - _MOST_NAMED} more"] if names[_MOST_NAMED:] else [])]
    return " and ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))


def last_part(path: str) -> str:
    return path.rstrip("/").rpartition("/")[2]
