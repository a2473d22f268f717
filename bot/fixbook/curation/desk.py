"""The maintainers' desk, behind both the web page and the command line: what to write or check next."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date, timedelta
from typing import Self

from fixbook.book import Fixbook
from fixbook.curation.activity import Activity, EndingCount
from fixbook.curation.drafts import Drafts
from fixbook.curation.live import LiveCases
from fixbook.curation.unanswered import ErrorGroup, group_errors, shape_of
from fixbook_kb.cases.identity import fix_ids
from fixbook_kb.cases.model import Case
from fixbook_kb.cases.patterns import compile_pattern
from fixbook_kb.problems import BadInput
from fixbook_kb.threads.drafting import draft_error
from fixbook_kb.threads.signature import propose_signature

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
    case: str  # Empty for a step that no case gave, whose `text` is its id.
    title: str
    fix: str
    text: str
    worked: int
    failed: int


@dataclass(frozen=True)
class Cures:
    """Of the conversations that came to an end. Those that were only left are not counted."""

    cured: int
    ended: int

    @classmethod
    def of(cls, endings: Sequence[EndingCount]) -> Self:
        cured = sum(each.conversations for each in endings if each.cured)
        return cls(cured, sum(each.conversations for each in endings))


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
        self.cases = LiveCases(book)

    def unanswered(self, limit: int = DEFAULT_ERRORS) -> list[Unanswered]:
        """The commonest groups that still lack a case, then those of them that have got one since."""
        counts = dict(self._activity.unanswered())
        groups = group_errors(list(counts.items()), self._book.encoder)
        drafts = self.drafts.list()
        waiting = {propose_signature(each.error).key: each.id for each in drafts if each.error}
        own = self._own_cases()
        still_open: list[Unanswered] = []
        answered: list[Unanswered] = []
        while groups and len(still_open) < limit:
            group = groups.pop(0)
            keys = (propose_signature(error).key for error in (group.error, *group.others))
            id = next((waiting[key] for key in keys if key in waiting), None) or draft_error(group.error).id
            case, nearest = self._cases_for(group.error, id, own)
            # Wordings that the case misses stay open.
            if case and (left := [error for error in group.others if not _finds(case, error)]):
                rest = ErrorGroup(left[0], sum(counts[error] for error in left), left[1:])
                groups = sorted([*groups, rest], key=lambda each: -each.count)
                others = [error for error in group.others if error not in left]
                group = ErrorGroup(group.error, group.count - rest.count, others)
            has_draft = any(each.id == id for each in drafts)
            entry = Unanswered(
                id, group.error, group.count, group.others, has_draft, case.id if case else None, nearest
            )
            (answered if case else still_open).append(entry)
        return still_open + answered

    def _own_cases(self) -> list[Case]:
        try:
            kept = self.cases.own()
        except BadInput:  # A folder is missing, which `library_problem` tells.
            return []
        return [case for each in kept if not each.original and (case := self._book.case(each.id))]

    def _cases_for(self, error: str, draft_id: str, own: list[Case]) -> tuple[Case | None, str | None]:
        """The case that answers it, or else the id of one that may.

        Only the line was kept, so a case that was written for it counts even if it needs the whole log.
        """
        answer = self._book.ask(error, similar=0)
        first = answer.matches[0].id if answer.matches else None
        if first and answer.verdict == "match":
            return self._book.case(first), None
        accepted, shape = self.drafts.accepted_as(draft_id), shape_of(error)
        written = [
            case
            for case in own
            if _finds(case, error) and (case.id == accepted or shape in map(shape_of, case.messages))
        ]
        return (written[0], None) if len(written) == 1 else (None, first)

    def start_draft(self, id: str) -> str:
        """Make a draft from the unanswered error with this id."""
        if any(each.id == id for each in self.drafts.list()):
            return id
        for error, _ in self._activity.unanswered():
            if (draft := draft_error(error)).id == id:
                return self.drafts.add(draft)
        raise BadInput(f"No unanswered error has the id {id[:70]!r}. List them again: it may have expired.")

    def failing_fixes(self) -> list[FailingFix]:
        """Cases' fixes that failed more people than they helped, the worst first."""
        failing = [
            fix
            for fix in self.failing_steps()
            if fix.case and fix.failed >= _LEAST_FAILURES and fix.failed > fix.worked
        ]
        return sorted(failing, key=lambda fix: fix.worked - fix.failed)

    def failing_steps(self, days: int | None = None) -> list[FailingFix]:
        """Every step that failed somebody, the most failures first."""
        steps: dict[str, FailingFix] = {}
        for votes in self._activity.votes(days):
            if step := self._step_of(votes.case, votes.fix):
                old = steps.get(step.fix, step)
                steps[step.fix] = replace(
                    old, worked=old.worked + votes.worked, failed=old.failed + votes.failed
                )
        failing = (step for step in steps.values() if step.failed)
        return sorted(failing, key=lambda step: (-step.failed, step.worked))

    def _step_of(self, case_id: str, vote_id: str) -> FailingFix | None:
        """Under its id of today. Votes on a fix that has been removed since no longer count."""
        if not case_id:
            return FailingFix("", "", vote_id, vote_id, 0, 0)
        if case := self._book.case(case_id):
            for fix in case.fixes:
                if fix.is_to_try and vote_id in (ids := fix_ids(case, fix)):
                    text = fix.text or " ".join(filter(None, [fix.do, fix.flag, fix.variable]))
                    return FailingFix(case.id, case.title, ids[0], text, 0, 0)
        return None

    def cures(self, days: int | None = None) -> Cures:
        return Cures.of(self._activity.endings(days))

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


def _finds(case: Case, error: str) -> bool:
    line = error.encode(errors="replace")
    return any(compile_pattern(signature.pattern).search(line) for signature in case.signatures)
