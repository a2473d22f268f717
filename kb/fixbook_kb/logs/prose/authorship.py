"""Telling what a person wrote from what a program printed."""

import re

from fixbook_kb.logs import vocabulary
from fixbook_kb.logs.errors.recognise import Weight, is_alarming
from fixbook_kb.logs.patterns import Pattern
from fixbook_kb.logs.vocabulary import holds

_MACHINE = Pattern(
    r"(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun) \w{3} [ \d]\d|\S.{0,40}\S {4,}\S|[^\W_]*+_\w++, |\w+,\w"
    r"|- .{0,40} version\b|#\w|>>>|`--"
    r"|\w+:[\w~/\\]{1,80}[#$>]|"
    r"(?:\([\w.-]{1,40}\) )?(?:PS )?(?:[A-Za-z]:[\\/]|\.{0,3}[/\\]\w|~/|\$ |\[?<user>|\[?[\w.-]{1,40}@)"
    r"|[\[{}\]|+=*<:%]|-{2}|[\w.-]{1,60}(?:==| @ | {2,}\S| \d[\w.+]*$| ?= ?\S)|[\"'][\w.]+[\"']:|\w+\("
    r"|(?:python3?|pip3?|accelerate|git|sudo|bash|docker|conda|uv) (?:-|\S+\.(?:py|sh)|install|launch|clone"
    r"|run)"
    r"|(?:- )?[\w`()?/ .-]{1,40}: {1,40}\S+(?: \S+){0,3}$|\S+(?<![^\x00-\x7f])$|(?:ERROR|WARNING|FATAL|error"
    r"|warning|fatal)\b ?[:\[!]"
)
# How people list their machine.
_SPECIFICATION = Pattern(
    r"(?:[-*] )?(?:(?:gpu|cpu|os|v?ram|(?:graphics |video )?card|system) ?: ?\w|(?:windows|win|ubuntu|[rg]tx"
    r"|rx) ?\d)",
    re.IGNORECASE,
)
_ANNOUNCEMENT = Pattern(
    r"(?:\b(?:this error|error|error message|message) ?:|\b(?:says|gives(?: me)?|throws|fails with) ?:?"
    r"|\b(?:error|message)(?: i get)? (?:is|was|reads)(?: this| as follows| the following)? ?:?"
    r"|(?:报错|提示)(?:如下)?[:：])$"
)
# A sentence that ends in a colon, and speaks of what a program printed.
_LEAD_IN = Pattern(
    r"\b(?:(?P<error>errors?|exception|fail(?:s|ed|ing)?|crash(?:es|ed)?)|messages?|warning|console|terminal"
    r"|displays|shows|prints|appear(?:s|ed)|pops? up|i (?:get|got|see))\b[^.:]{0,70}:$"
)
_NOT_OUTPUT = Pattern(
    r"\b(?:command|script|code|config\w*|settings?|steps?|setup|system|specs|versions?|tried|expected|should"
    r"|no errors?|without)\b[^.:]{0,30}:$"
)
_LIST_ITEM = Pattern(r"(?:[-*]|\d\d?[.)]) \S")
_ACTIVITY = Pattern(
    r"(?:Load|Us|Install|Launch|Start|Check|Creat|Download|Collect|Build|Prepar|Apply|Runn|Sav|Fetch|Clon"
    r"|Activat"
    r"|Initializ|Sett|Verify|Clear|Look|Process|Attempt|Uninstall|Cach|Calculat|Serv|Read|Execut|Add"
    r"|Mov)ing\b",
    re.IGNORECASE,
)
MESSAGE_OPENING = Pattern(
    r"\W{0,6}(?:Failed to|Could not|Unable to|Cannot|No module named|(?:Win)?Error\b|Errno|Exception\b"
    r"|Warning:)"
    r"|[\w.()-]{1,40}(?: \w+)?:? (?:[Ee]rror|ERROR)(?::| #| \[| \()"
)
INTRODUCTION = Pattern(
    r"(?:\b(?:says?|saying|said|gives?(?: me)?|get|gets|getting|got|shows?|showing|throws?|prints?|reports?"
    r"|with"
    r"|error|message|ends in|because|fails|this|that|but)\b|报错|報錯|提示|显示|出现|报|выдает|ошибка"
    r"|ошибку)[:：,，]? ?|[:：，。] ?|[.?!] "
)
_WORD_BREAKS = str.maketrans(dict.fromkeys(",.!?;)", " ") | {"’": "'"})
_EXIT_STATUSES = ("exited with code", "non-zero exit", "error code: ")
_TELLTALES = vocabulary.NOISE + vocabulary.FATAL + vocabulary.MESSAGES + vocabulary.CRASHES + _EXIT_STATUSES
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
    "is not available",
    "does not exist",
    "cannot be ",
    "invalid ",
    "unsupported ",
)
_LABELS = ("ERROR:", "WARNING:", "WARNING[", "FATAL:", "{", "[", "|", "for i ")


def is_prose(text: str, *, after_prose: bool, after_gap: bool) -> bool:
    """Whether a person wrote this line, which has no logger's prefix. A report starts `after_prose`."""
    lowered = text.lower()
    words = _words(lowered)
    is_routine = lowered.startswith(vocabulary.ROUTINE) or _ACTIVITY.match(text)
    if is_personal(text):
        is_data = text.startswith(_LABELS) or (len(words) < 4 and any(mark in text for mark in "/\\=_"))
        return not is_data and not (is_routine and not (after_prose or after_gap or "i" in words))
    if not (after_prose or after_gap):
        return lowered.startswith(("and then", "tried ")) or (text[-1] in "?？" and not is_routine)
    if after_prose and len(text) < 60 and _SPECIFICATION.match(text):
        return True
    if _MACHINE.match(text) or MESSAGE_OPENING.match(text) or lowered.startswith(vocabulary.CUDA_ADVICE):
        return False
    narrates = not vocabulary.NARRATION.isdisjoint(words) or text[-1] in "?？"
    if _is_message(text, lowered, narrates=narrates):
        return False
    function_words = len(vocabulary.FUNCTION_WORDS.intersection(words))
    if is_routine:
        return after_prose and (narrates or function_words >= 4)
    if after_prose:
        return len(words) > 1 or not text.isascii()
    return narrates or function_words >= 3 or (len(words) > 3 and not text.isascii() and "/" not in text)


def announced_weight(text: str, sentence: str) -> Weight | None:
    """What the sentence above `text` announces it to be, whatever its own words."""
    ending, lowered = sentence[-120:].lower(), text.lower()
    if _ANNOUNCEMENT.search(ending):
        weight = Weight.HINT
    elif ending.endswith(":") and (lead_in := _LEAD_IN.search(ending)) and not _NOT_OUTPUT.search(ending):
        weight = Weight.HINT if lead_in["error"] else Weight.WARNING
    else:
        return None
    if " " not in text or _LIST_ITEM.match(text) or is_personal(text):
        return None
    is_routine = lowered.startswith(vocabulary.ROUTINE) or _ACTIVITY.match(text) or _MACHINE.match(text)
    return None if is_routine or vocabulary.NARRATION.intersection(_words(lowered)) else weight


def is_personal(text: str) -> bool:
    if " or anything" in text or not vocabulary.PERSONAL.isdisjoint(_words(text.lower())):
        return True
    return not text.isascii() and holds(text, vocabulary.PERSONAL_IN_CJK)


def _words(lowered: str) -> list[str]:
    return f" {lowered[:600]} ".replace(" (", " ").replace(": ", " ").translate(_WORD_BREAKS).split()


def _is_message(text: str, lowered: str, *, narrates: bool) -> bool:
    """Whether the whole line is a program's message, pasted with nothing around it."""
    if is_alarming(lowered):
        position = telltale(lowered)
        if position is not None:
            lead_in = text[:position]
            is_told = (
                INTRODUCTION.search(lead_in.replace(":", ""))
                or vocabulary.NARRATION.intersection(_words(lead_in))
                or (_LIST_ITEM.match(text) and lead_in.count('"') == 1)
            )
            return position < 80 and not is_told and not (narrates and holds(lowered, vocabulary.CRASHES))
    if lowered.startswith(vocabulary.WRAPPERS) and not narrates:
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
    return lowered.strip("_*#:?.() ") in vocabulary.BOILERPLATE or lowered.startswith(
        ("- [ ]", "- [x]", "* [ ]", "* [x]", "![", "<img ")
    )
