"""Telling what a person wrote from what a program printed."""

import re

from fixbook_kb.logs import phrases
from fixbook_kb.logs.patterns import Pattern
from fixbook_kb.logs.phrases import holds

_MACHINE = Pattern(
    r"(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun) \w{3} [ \d]\d|\S.{0,40}\S {4,}\S|\w+_\w+, |\w+,\w|- .{0,40} version\b|#\w|>>>|`--"
    r"|\w+:[\w~/\\]{1,80}[#$>]|"
    r"(?:\([\w.-]{1,40}\) )?(?:PS )?(?:[A-Za-z]:[\\/]|\.{0,3}[/\\]\w|~/|\$ |\[?<user>|\[?[\w.-]{1,40}@)"
    r"|[\[{}\]|+=*<:%]|-{2}|[\w.-]{1,60}(?:==| @ | {2,}\S| \d[\w.+]*$| ?= ?\S)|[\"'][\w.]+[\"']:|\w+\("
    r"|(?:python3?|pip3?|accelerate|git|sudo|bash|docker|conda|uv) (?:-|\S+\.(?:py|sh)|install|launch|clone|run)"
    r"|(?:- )?[\w`()?/ .-]{1,40}: {1,40}\S+(?: \S+){0,3}$|\S+(?<![^\x00-\x7f])$|(?:ERROR|WARNING|FATAL|error|warning|fatal)\b ?[:\[!]"
)
_ACTIVITY = Pattern(
    r"(?:Load|Us|Install|Launch|Start|Check|Creat|Download|Collect|Build|Prepar|Apply|Runn|Sav|Fetch|Clon|Activat"
    r"|Initializ|Sett|Verify|Clear|Look|Process|Attempt|Uninstall|Cach|Calculat|Serv|Read|Execut|Add|Mov)ing\b",
    re.IGNORECASE,
)
MESSAGE_OPENING = Pattern(
    r"\W{0,6}(?:Failed to|Could not|Unable to|Cannot|No module named|(?:Win)?Error\b|Errno|Exception\b|Warning:)"
    r"|[\w.()-]{1,40}(?: \w+)?:? (?:[Ee]rror|ERROR)(?::| #| \[| \()"
)
INTRODUCTION = Pattern(
    r"(?:\b(?:says?|saying|said|gives?(?: me)?|get|gets|getting|got|shows?|showing|throws?|prints?|reports?|with"
    r"|error|message|ends in|because|fails|this|that|but)\b|报错|報錯|提示|显示|出现|报|выдает|ошибка|ошибку)[:：,，]? ?|[:：，。] ?|[.?!] "
)
_WORD_BREAKS = str.maketrans(dict.fromkeys(",.!?;()", " ") | {"’": "'"})
_TELLTALES = (
    *phrases.NOISE, *phrases.FATAL, *phrases.MESSAGES, *phrases.CRASHES, "exited with code", "non-zero exit", "error code: "
)  # fmt: skip
# How programs word a failure. People say "fails" and "can't".
_FORMAL = (
    "failed",
    "could not",
    "unable to",
    "not found",
    "encountered",
    "due to",
    "is not supported",
    "aborted",
)
_PROGRAMS_TOO = frozenset({"got", "getting"})


def is_prose(text: str, *, after_prose: bool, after_gap: bool) -> bool:
    """Whether a person wrote this line, which has no logger's prefix. A report starts `after_prose`."""
    lowered = text.lower()
    words = _words(lowered)
    is_routine = lowered.startswith(phrases.ROUTINE) or _ACTIVITY.match(text)
    if is_personal(text):
        is_data = text.startswith(("{", "[", "|")) or (
            len(words) < 4 and text.isascii() and _MACHINE.match(text)
        )
        return not is_data and not (is_routine and not (after_prose or after_gap or "i" in words))
    if not (after_prose or after_gap):
        return lowered.startswith(("and then", "tried ")) or (text[-1] in "?？" and not is_routine)
    if _MACHINE.match(text) or MESSAGE_OPENING.match(text) or lowered.startswith(phrases.CUDA_ADVICE):
        return False
    narrates = not phrases.NARRATION.isdisjoint(words) or text[-1] in "?？"
    if _is_message(text, lowered, narrates=narrates):
        return False
    function_words = len(phrases.FUNCTION_WORDS.intersection(words))
    if is_routine:
        return after_prose and (narrates or function_words >= 4)
    if after_prose:
        return len(words) > 1 or not text.isascii()
    return narrates or function_words >= 3 or (len(words) > 3 and not text.isascii() and "/" not in text)


def is_personal(text: str) -> bool:
    if not phrases.PERSONAL.isdisjoint(set(_words(text.lower())) - _PROGRAMS_TOO):
        return True
    return not text.isascii() and holds(text, phrases.PERSONAL_IN_CJK)


def _words(lowered: str) -> list[str]:
    return lowered[:600].translate(_WORD_BREAKS).split()


def _is_message(text: str, lowered: str, *, narrates: bool) -> bool:
    """Whether the whole line is a program's message, pasted with nothing around it."""
    if not lowered.isascii() or holds(lowered, phrases.ALARMS):
        position = telltale(lowered)
        if position is not None:
            lead_in = text[:position]
            is_told = INTRODUCTION.search(lead_in.replace(":", "")) or phrases.NARRATION.intersection(
                _words(lead_in)
            )
            return position < 80 and not is_told and not (narrates and holds(lowered, phrases.CRASHES))
    if lowered.startswith(phrases.WRAPPERS) and not narrates:
        return True
    is_one_clause = len(text) < 140 and ", " not in text and ". " not in text
    is_formal = is_one_clause and (text[0].isupper() or ":" in text.partition(" ")[0])
    return is_formal and not narrates and text.isascii() and holds(lowered, _FORMAL)


def telltale(lowered: str) -> int | None:
    """Where the first phrase of a well-known message stands."""
    return min((at for phrase in _TELLTALES if (at := lowered.find(phrase)) >= 0), default=None)


def is_boilerplate(text: str) -> bool:
    """An issue form's own words, and attached pictures."""
    lowered = text.lower()
    return lowered.strip("_*#:?.() ") in phrases.BOILERPLATE or lowered.startswith(
        ("- [ ]", "- [x]", "* [ ]", "* [x]", "![", "<img ")
    )
