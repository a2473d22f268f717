"""`fixbook.ask`, for programs that are content with the user's settings."""

from collections.abc import Mapping
from functools import cache

from fixbook.answer import Answer
from fixbook.book import Fixbook
from fixbook_kb.logs.model import Report

_shared_book = cache(Fixbook)


def ask(report: str | Report, *, env: str | None = None, facts: Mapping[str, object] | None = None) -> Answer:
    """Answer a report. The model is loaded on the first call, and kept."""
    return _shared_book().ask(report, env=env, facts=facts)
