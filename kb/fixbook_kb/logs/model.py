"""A report as the user brought it, and what reading it found."""

from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property

from fixbook_kb.logs.documents import Document


@dataclass(frozen=True)
class Part:
    """The decoded text of one file, or of the paste itself when it has no name."""

    text: str
    name: str | None = None
    documents: tuple[Document, ...] = ()  # The workflows and configs that were found in it.


@dataclass(frozen=True)
class Report:
    """What a user brings. It is not redacted yet, so it is never shown or stored."""

    parts: tuple[Part, ...]
    notices: tuple[str, ...] = ()


class Role(StrEnum):
    ERROR = "error"  # An error's message, continuation lines included.
    WRAPPER = "wrapper"  # Says only that something else failed.
    WARNING = "warning"  # Includes exceptions that the program says it caught and survived.
    FRAME = "frame"  # A traceback's header, frames and echoed source.
    PROSE = "prose"
    OUTPUT = "output"


@dataclass(frozen=True)
class Line:
    """A cleaned, rejoined and redacted line. `number` counts from 1 in the input as given."""

    text: str
    role: Role
    file: str | None = None
    number: int = 1
    error: int | None = None  # The index in `Reading.errors` of the error that it belongs to.


@dataclass(frozen=True)
class Error:
    text: str
    role: Role
    file: str | None = None
    line: int = 1
    survived: bool = False  # The program went on after it.


@dataclass(frozen=True)
class Reading:
    """What a report says. Its size is bounded, however long the log."""

    lines: tuple[Line, ...]
    errors: tuple[Error, ...]  # Distinct ones: the root first, other errors, then wrappers, then warnings.
    prose: str
    cut_short: bool = False  # A traceback starts, and the paste ends before its error line.
    secrets: tuple[str, ...] = ()  # The kinds that were redacted, such as "Hugging Face token".
    # For the environment: the cleaned lines with their indents and repeats. A path must be whole to give a
    # fact, so this alone is not redacted, and like the report it is never shown or stored.
    page: str = field(default="", repr=False)

    @property
    def root(self) -> Error | None:
        return self.errors[0] if self.errors else None

    @cached_property
    def text(self) -> str:
        return "\n".join(line.text for line in self.lines)
