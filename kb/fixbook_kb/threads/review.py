"""What a person must have written before a draft goes live, beyond what lint asks of every case."""

import re
from collections.abc import Iterator

from fixbook_kb.cases.model import Case
from fixbook_kb.threads.safety import LINK_REMOVED

# What drafts of format 1 hold where they had nothing to say.
_OLD_CAUSE = "Others reported this as:"
_OLD_SOURCE = "Asked of fixbook, and not answered"
_PLEA = re.compile(
    r"\b(?:help|pls|plz|please|urgent|someone|anyone|me|i|my|need|an?|the|this|is|it|not|doesn'?t|does"
    r"|work(?:s|ing)?|errors?|issues?|problems?|bugs?|questions?|with|have|get|got|some|what|why|how|to"
    r"|fix)\b",
    re.IGNORECASE,
)


def review_problems(case: Case) -> Iterator[str]:
    """Each as `field: what is wrong`."""
    if not says_something(case.title) or case.title in case.messages:
        yield "title: name the fault in plain words"
    if case.cause.startswith(_OLD_CAUSE) or _length(case.cause) < 3 or case.cause in case.messages:
        yield "cause: say what happened, in a sentence"
    if _OLD_SOURCE in case.sources:
        yield "sources: say where the fault was reported, or who had it"
    for number, fix in enumerate(case.fixes):
        if not (fix.do or fix.commands) and _length(fix.text) < 2:
            yield f"fixes[{number}].text: say what to do, and where"
        if LINK_REMOVED in fix.text:
            yield f"fixes[{number}].text: put back the link if you trust it, or do without it"
    yield from (
        f"{name}: it lacks a link" for name in ("title", "cause") if LINK_REMOVED in getattr(case, name)
    )


def says_something(title: str) -> bool:
    """More than a cry for help."""
    return _length(_PLEA.sub("", title)) >= 2


def _length(text: str) -> int:
    """In words. Chinese and Japanese write one in about two characters."""
    return len(re.findall(r"[\u3040-\u9fff]{1,2}|[^\W\u3040-\u9fff]{2,}", text))
