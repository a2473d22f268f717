"""A draft's title: the thread's, or else made of the error and whoever raised it."""

import re

from fixbook_kb.logs.patterns import Pattern
from fixbook_kb.threads.faults import same_error
from fixbook_kb.threads.forms import plain_title
from fixbook_kb.threads.review import says_something
from fixbook_kb.threads.safety import LINK_REMOVED, safe_title
from fixbook_kb.threads.scene import ThreadScene
from fixbook_kb.threads.signature import without_stamps
from fixbook_kb.threads.steps import ThreadStep

_MAX_MESSAGE = 90
_MODULE = Pattern(r"No module named '?([\w.]*\w)")
_IMPORT = Pattern(r"cannot import name '?(\w+)'?(?: from '?([\w.]*\w))?")
_COURTESY = Pattern(
    r"(?i)^(?:(?:please )?help(?: me)?[,:!.]+ |(?:is )?anyone (?:else )?(?:getting|having) |i (?:get|got"
    r"|have) "
    r"(?=an? |the )|i (?=can'?t|cannot))|(?: for me)?[\s,]*(?:please )?(?:\bhelp(?: me)?)?[\s.!]*$"
)
_LIKE_A_LOG = Pattern(
    r"(?i)\w(?:Error|Exception)\b|traceback|\.py\b|[\\?？]|\b(?:help|pls|please|i|my|me)\b|error:"
)


def title_of(thread_title: str, error: str | None, scene: ThreadScene, cure: ThreadStep | None) -> str:
    own = safe_title(plain_title(thread_title))
    subject = scene.subject
    if not error:
        own = _COURTESY.sub("", own)
        # A title in an add-on's tracker takes the add-on for granted.
        is_unnamed = says_something(own) and scene.addon and scene.addon.casefold() not in own.casefold()
        return f"{scene.addon}: {own}" if is_unnamed else _capital(own)
    if module := _MODULE.search(error):
        title = f"{subject} cannot find the Python module {module[1]}"
    elif name := _IMPORT.search(error):
        title = f"{subject} cannot import {name[1]}{f' from {name[2]}' if name[2] else ''}"
    elif len(own.split()) >= 4 and _is_plain(own) and not same_error(own, error):
        return _capital(own.rstrip(".!"))
    else:
        title = f'{subject} stops with "{_message(error)}"'
    is_skew = cure and cure.do == "update-app" and scene.addon and scene.app
    return f"{title} on an old {scene.app.name}" if is_skew and scene.app else title


def _capital(title: str) -> str:
    """A title may start with a program's name, which keeps its spelling."""
    is_word = re.match(r"(?:[a-z]+(?:ing|ed|tion)|can\w*|unable|no|not|the|a|after|error|black|out)\b", title)
    return title[:1].upper() + title[1:] if is_word else title


def _is_plain(title: str) -> bool:
    is_vague = (
        re.search(r"(?i)\berrors?\b|not work|n't work|\bissues?\b|\bproblems?\b", title) and len(title) < 45
    )
    return says_something(title) and not (is_vague or _LIKE_A_LOG.search(title) or LINK_REMOVED in title)


def _message(error: str) -> str:
    text = re.sub(r"(?i)^(?:[\w.]*(?:Error|Exception)|fatal): (?=\S+ \S+ )", "", without_stamps(error))
    text = re.sub(r"(?:\b[A-Za-z]:\\|(?<![\w/])/)[^'\"\n]{12,}[\\/]", "", text).replace('"', "'")
    text = re.sub(
        r"^(?:\[[^\]]*\] ?|(?:\w+ )?\S*\d[:.]\d\S*: (?:\w+: )?)(?=\S+ \S+ )", "", text
    )  # Who printed it.
    text = re.split(r"(?<=.{25})(?:[.!] [A-Z]|: )", text)[0]
    text = re.sub(r" ?[(\[][^)\]]*$", "", text).rstrip(" .:")
    return text if len(text) <= _MAX_MESSAGE else text[:_MAX_MESSAGE].rsplit(" ", 1)[0] + " …"
