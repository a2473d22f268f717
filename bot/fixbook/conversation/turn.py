"""What a user does next, and what is read from it."""

import re
import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from fixbook.answer.evidence import Evidence
from fixbook.answer.outline.model import Press
from fixbook.book import Fixbook
from fixbook_kb.environment.merge import merge
from fixbook_kb.environment.read import read_environment
from fixbook_kb.logs.intake.files import collect
from fixbook_kb.logs.model import Part, Report
from fixbook_kb.logs.redact import redact

_SPOKEN = 600  # Of a longer message, people's own words are at its ends.
_PRINTED = re.compile(r"""\s*(?:>|File "|Traceback|\[|[\w.]*(?:Error|Exception|Warning):)""")
_QUOTED = re.compile(r"(?:^|(?<=[\s`]))[\w.]{0,80}\w(?:Error|Exception):")


@dataclass(frozen=True, kw_only=True)
class Turn:
    """A button or plain words, with files or without."""

    text: str = ""
    files: Sequence[tuple[str, bytes]] = ()
    button: Press | None = None
    # The id or the key of the step that the user was looking at, so that a second press skips nothing.
    step: str | None = None
    facts: Mapping[str, str] = field(default_factory=dict)  # An empty value takes a reply back.
    notices: Sequence[str] = ()  # From the front end, such as an attachment that was left out.


@dataclass(frozen=True)
class Heard:
    """A turn that has been read: the slow half of taking it."""

    turn: Turn
    words: str = ""
    evidence: Evidence | None = None


def step_key(step_id: str) -> str:
    """Eight characters that stand for a step where its id is too long, as on a button."""
    return f"{zlib.crc32(step_id.encode()):08x}"


def examine(book: Fixbook, report: str | Report) -> Evidence:
    """Evidence whose notices are all about the report. The host's stay in `book.notices`."""
    hosts = book.notices
    evidence = book.examine(report)
    return without_notices(evidence, [*hosts, *book.notices])


def without_notices(evidence: Evidence, notices: Sequence[str]) -> Evidence:
    return evidence.model_copy(update={"notices": [each for each in evidence.notices if each not in notices]})


def hear(book: Fixbook, turn: Turn) -> Heard:
    if not turn.files and not turn.text.strip():
        return Heard(turn)
    report = collect(text=turn.text, files=turn.files, lenient=bool(turn.text.strip()) or len(turn.files) > 1)
    words = _own_words(report.parts[0]) if turn.text.strip() and not report.parts[0].name else ""
    evidence = examine(book, report)
    # A few words are too short for the log reader to know them as prose.
    environment = merge(evidence.environment, read_environment([], prose=words))
    return Heard(turn, words, evidence.model_copy(update={"environment": environment}))


def _own_words(part: Part) -> str:
    text = part.text.strip()
    if len(text) > _SPOKEN:
        text = "\n".join([text[:_SPOKEN].partition("\n")[0], text[-_SPOKEN:].rpartition("\n")[2]])
    lines = (line for piece in text.split("```")[::2] for line in piece.split("\n"))
    return redact("\n".join(_QUOTED.split(line)[0] for line in lines if not _PRINTED.match(line))).strip()
