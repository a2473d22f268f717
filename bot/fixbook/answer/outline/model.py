"""An answer in words, without markup."""

from dataclasses import dataclass
from typing import Literal

from fixbook.answer.model import Step
from fixbook_kb.environment.model import Question

# Any text may hold names from the report, so none of it is markup, save that in the first four kinds
# `backticks` stand around code.
PassageKind = Literal[
    "text",
    "item",  # One of a list.
    "aside",  # Of less weight.
    "warning",
    "command",  # To be copied whole.
    "theirs",  # One line from the user's report, or a stranger's: nothing in it has a meaning.
    "quote",  # The same, as a block with its line breaks.
    "post",  # Markdown for the user to copy, shown as its source.
    "link",  # `text` is a stranger's or the address itself.
    "case",  # `target` is the id of a case that has more to say.
]
SectionTopic = Literal[
    "remark",
    "lead",
    "step",
    "where",
    "hand-over",
    "question",
    "request",
    "secrets",
    "error",
    "machine",
    "findings",
    "others",
    "tried",
    "evidence",
    "in-vain",
    "sources",
    "threads",
    "search",
    "post",
    "notes",
]
State = Literal[
    "known",  # A reviewed case fits.
    "likely",  # One may fit.
    "reasoned",  # None does, and there are steps all the same.
    "unknown",
    "needs-log",
    "healthy",
    "machine",  # A machine's report, and no fault.
    "no-fault",
    "cured",
    "handed-over",
]
Press = Literal["worked", "failed", "skip", "where", "why", "undo", "hand-over", "report"]

_DETAILS = ("others", "tried", "evidence", "in-vain", "sources", "threads", "search", "post")


@dataclass(frozen=True)
class Passage:
    kind: PassageKind
    text: str
    target: str | None = None  # A link's address, always http or https, or a case's id.


@dataclass(frozen=True)
class Section:
    topic: SectionTopic
    title: str  # May be empty. Escape it as a passage of kind `text`.
    passages: list[Passage]
    step: Step | None = None

    @property
    def is_detail(self) -> bool:
        """It may be folded away where room is short."""
        return self.topic in _DETAILS


@dataclass(frozen=True)
class Outline:
    state: State
    sections: list[Section]  # In the order to show them.
    step: Step | None  # The one that "It worked" and "Didn't work" are about.
    question: Question | None  # Its section has the words, and the front end offers the choices.
    buttons: dict[Press, str]  # Each with its label.

    def about(self, *topics: SectionTopic) -> list[Section]:
        return [section for section in self.sections if section.topic in topics]


def link(address: str, text: str | None = None) -> Passage:
    """A source may be a title, and a stranger's address may have any scheme."""
    if address.startswith(("https://", "http://")) and address.isprintable() and " " not in address:
        return Passage("link", text or address, address)
    return Passage("theirs", text or address)
