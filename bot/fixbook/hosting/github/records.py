"""Records from the API as threads. A bad one is reported and skipped."""

import logging
from collections.abc import Mapping
from typing import Any

from fixbook_kb.problems import BadInput
from fixbook_kb.threads.model import Comment, Thread
from fixbook_kb.threads.readers import thread_from_github

_log = logging.getLogger(__name__)


def as_thread(record: Mapping[str, Any], repo: str) -> Thread | None:
    try:
        thread = thread_from_github(record, repo=repo)
    except BadInput as problem:
        report_skipped(f"{repo}#{record.get('number')!r:.20}", problem)
        return None
    # A repository that was renamed keeps the name that it is imported under, as its bookmarks do.
    return thread if thread.repo.casefold() == repo.casefold() else thread.model_copy(update={"repo": repo})


def as_comments(records: list[dict[str, Any]], thread: Thread) -> list[Comment]:
    shells = (
        as_thread({"number": thread.number, "title": "", "comments": [record]}, thread.repo)
        for record in records
    )
    return [shell.comments[0] for shell in shells if shell]


def report_skipped(what: object, reason: object) -> None:
    _log.warning("Skipped %s: %s", what, reason)
