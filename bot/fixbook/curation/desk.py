"""The maintainers' desk, behind both the web page and the command line: what to write or check next."""

from dataclasses import dataclass
from datetime import date, timedelta

from fixbook.book import Fixbook
from fixbook.curation.activity import Activity
from fixbook.curation.drafts import Drafts
from fixbook.curation.unanswered import ErrorGroup, group_errors
from fixbook_kb.cases.identity import fix_ids
from fixbook_kb.problems import BadInput
from fixbook_kb.threads.drafting import draft_error

DEFAULT_ERRORS = 50
DEFAULT_DAYS, MAX_DAYS = 30, 366
_LEAST_FAILURES = 3
_STALE = timedelta(days=365)
_EPOCH = date(1970, 1, 1)


@dataclass(frozen=True)
class Unanswered:
    id: str  # Also the id of the draft that it becomes.
    error: str
    count: int
    others: list[str]  # Other wordings, which `count` includes.
    has_draft: bool
    case: str | None  # A case that answers it by now.
    nearest: str | None  # Else one that may be it, and may only need a better signature.


@dataclass(frozen=True)
class FailingFix:
    case: str
    title: str
    fix: str
    text: str
    worked: int
    failed: int


@dataclass(frozen=True)
class StaleCase:
    case: str
    title: str
    checked: date


@dataclass(frozen=True)
class Day:
    date: date  # In UTC.
    match: int
    possible: int
    none: int
    worked: int
    failed: int

    @property
    def questions(self) -> int:
        return self.match + self.possible + self.none


class Desk:
    """Its methods block."""

    def __init__(self, book: Fixbook, activity: Activity) -> None:
        self._book = book
        self._activity = activity
        self.drafts = Drafts(book)

    def unanswered(self, limit: int = DEFAULT_ERRORS) -> list[Unanswered]:
        """The commonest groups that still lack a case, then those of them that have got one since."""
        waiting = {draft.id for draft in self.drafts.list()}
        still_open: list[Unanswered] = []
        answered: list[Unanswered] = []
        for group in self._groups():
            if len(still_open) == limit:
                break
            id, answer = draft_error(group.error).id, self._book.ask(group.error, similar=0)
            first = answer.matches[0].id if answer.matches else None
            case, nearest = (first, None) if answer.verdict == "match" else (None, first)
            entry = Unanswered(id, group.error, group.count, group.others, id in waiting, case, nearest)
            (answered if case else still_open).append(entry)
        return still_open + answered

    def start_draft(self, id: str) -> str:
        """Make a draft from the unanswered error with this id."""
        for group in self._groups():
            if (draft := draft_error(group.error)).id == id:
                return self.drafts.add(draft)
        raise BadInput(f"No unanswered error has the id {id[:70]!r}. List them again: it may have expired.")

    def failing_fixes(self) -> list[FailingFix]:
        """Fixes that failed more people than they helped, the worst first."""
        failing = []
        for votes in self._activity.votes():
            if votes.failed < _LEAST_FAILURES or votes.failed <= votes.worked:
                continue
            # Votes on a fix that has been removed since no longer count.
            if case := self._book.case(votes.case):
                failing += [
                    FailingFix(
                        case.id, case.title, votes.fix, fix.text or str(fix.do), votes.worked, votes.failed
                    )
                    for fix in case.fixes
                    if votes.fix in fix_ids(case, fix) and fix.is_to_try
                ]
        return sorted(failing, key=lambda fix: fix.worked - fix.failed)

    def stale_cases(self) -> list[StaleCase]:
        """Cases that nobody has checked for a year, the oldest first."""
        stale = [case for case in self._book.cases() if date.today() - case.checked > _STALE]
        return [
            StaleCase(case.id, case.title, case.checked) for case in sorted(stale, key=lambda c: c.checked)
        ]

    def days(self, count: int = DEFAULT_DAYS) -> list[Day]:
        """The oldest first."""
        if not 1 <= count <= MAX_DAYS:
            raise BadInput(f"The number of days is from 1 to {MAX_DAYS}.")
        return [
            Day(_EPOCH + timedelta(each.day), each.match, each.possible, each.none, each.worked, each.failed)
            for each in self._activity.days(count)
        ]

    def _groups(self) -> list[ErrorGroup]:
        return group_errors(self._activity.unanswered(), self._book.encoder)
