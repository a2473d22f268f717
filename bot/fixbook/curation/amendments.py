"""A draft that adds a thread's source or fix to a case that exists."""

import re

from fixbook.book import Fixbook
from fixbook.curation.draft_files import revision_of
from fixbook_kb.cases.model import Case
from fixbook_kb.logs.intake.decode import decode
from fixbook_kb.threads.drafting import Draft

SUFFIX = "-additions"
_HEADER = re.compile(r"# Additions to the case (\S+) as it was at (\w+)\. .*\n")


def case_answering(book: Fixbook, draft: Draft) -> Case | None:
    # The whole post, since a case may need more than the error line to be sure.
    answer = book.ask("\n".join([*draft.symptoms[:1], draft.report, draft.error or ""]), similar=0)
    return book.case(answer.matches[0].id) if answer.verdict == "match" else None


def amendment_id(case: Case) -> str:
    return f"{case.id[:54].rstrip('-')}{SUFFIX}"


def amendment_of(book: Fixbook, case_id: str) -> str | None:
    """The case's own text, under a line that lets it take the case's place."""
    if (text := live_text(book, case_id)) is None:
        return None
    return f"# Additions to the case {case_id} as it was at {revision_of(text)}. This replaces it.\n{text}"


def amends(text: str, case_id: str) -> bool:
    return bool((found := _HEADER.search(text)) and found[1] == case_id)


def is_outdated(book: Fixbook, text: str) -> bool:
    """Accepting it would undo a change that was made to the case meanwhile."""
    found = _HEADER.search(text)
    return bool(found and found[2] != revision_of(live_text(book, found[1]) or ""))


def without_header(text: str) -> str:
    return _HEADER.sub("", text, count=1)


def live_text(book: Fixbook, case_id: str) -> str | None:
    files = [file for layer in book.case_layers() for file in layer if file.path.stem == case_id]
    return decode(files[-1].data) if files else None


def amended_text(book: Fixbook, text: str) -> str | None:
    """The file of the case that this draft would replace."""
    return live_text(book, found[1]) if (found := _HEADER.search(text)) else None
