"""A comment that is ready to be posted, now or once it is approved."""

from fixbook.curation.triage import TriageKind
from fixbook_kb.record import Record


class Saying(Record):
    text: str
    cases: list[str] = []
    # Of the step in view: its key, its words as they stand in the text, and what a thumb is a vote on.
    step: str | None = None
    step_text: str = ""
    case: str | None = None
    fix: str | None = None
    triage: TriageKind | None = None
    label: str = ""
    turn: str | None = None  # The id of the reporter's comment that it answers. None in the first reply.
    under: str | None = None  # In a discussion, the comment that it goes under.
