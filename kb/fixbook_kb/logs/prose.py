"""Telling what a person wrote from what a program printed, and finding the errors that people quote."""

import re

from fixbook_kb.logs import phrases
from fixbook_kb.logs.patterns import Pattern
from fixbook_kb.logs.phrases import holds
from fixbook_kb.logs.recognise import EXCEPTION, Failure, Weight, exception_weight, recognise

_MACHINE = Pattern(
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
_MESSAGE_OPENING = Pattern(
    r"\W{0,6}(?:Failed to|Could not|Unable to|Cannot|No module named|(?:Win)?Error\b|Errno|Exception\b|Warning:)"
    r"|[\w.()-]{1,40}(?: \w+)?:? (?:[Ee]rror|ERROR)(?::| #| \[| \()"
)
_QUOTATION = Pattern(
    r"\"([^\"]{4,600})\"|“([^”]{4,600})”|`([^`]{4,600})`|「([^」]{4,600})」|«([^»]{4,600})»|(?<!\w)'([^']{12,600})'(?!\w)"
)
_INTRODUCTION = Pattern(
    r"(?:\b(?:says?|saying|said|gives?(?: me)?|get|gets|getting|got|shows?|showing|throws?|prints?|reports?|with"
    r"|error|message|ends in|because|fails|this|that|but)\b|报错|報錯|提示|显示|出现|报|выдает|ошибка|ошибку)[:：,，]? ?|[:：，。] ?|[.?!] "
)
_BACK_TO_PROSE = Pattern(
    r"[.,?!]? (?:when(?:ever)?|and|but|so|after|although|while|if|as soon as) (?:I|i|it|my|then|the|now|also|trying)\b"
    r"|[.,?!] (?:I|i|My|my|Any|any|How|how|What|what|Why|why|Tried|Help|help|Thanks|even|although|but)\b|[，。、？]"
)
_WORD_BREAKS = str.maketrans(dict.fromkeys(",.!?;()", " ") | {"’": "'"})
_PROGRAMS_TOO = frozenset({"got", "getting"})


def is_prose(text: str, *, after_prose: bool, after_gap: bool) -> bool:
    """Whether a person wrote this line, which has no logger's prefix. A report starts `after_prose`."""
    lowered = text.lower()
    words = lowered[:600].translate(_WORD_BREAKS).split()
    personal = phrases.PERSONAL.intersection(words)
    if personal - _PROGRAMS_TOO or text.endswith(("?", "？")) or _is_personal_cjk(text):
        return not (
            text.startswith(("{", "[", "|")) or (_MACHINE.match(text) and len(words) < 4 and text.isascii())
        )
    function_words = len(phrases.FUNCTION_WORDS.intersection(words))
    if _MACHINE.match(text) or _MESSAGE_OPENING.match(text) or lowered.startswith(phrases.CUDA_ADVICE):
        return False
    if lowered.startswith(phrases.ROUTINE) or _ACTIVITY.match(text):
        return after_prose and function_words >= 4
    if after_prose:
        return function_words > 0 or len(words) > 4 or not text.isascii() or text.count(" ") > 0
    if after_gap:
        return function_words >= 3 or (len(words) > 3 and not text.isascii() and "/" not in text)
    return lowered.startswith(("and ", "but ", "then ", "tried ")) and not holds(lowered, phrases.FAILURES)


def _is_personal_cjk(text: str) -> bool:
    return not text.isascii() and holds(text, phrases.PERSONAL_IN_CJK)


def is_boilerplate(text: str) -> bool:
    """An issue form's own words, and attached pictures."""
    lowered = text.lower()
    return lowered.strip("_*#:?.() ") in phrases.BOILERPLATE or lowered.startswith(
        ("- [ ]", "- [x]", "* [ ]", "* [x]", "![", "<img ")
    )


def quoted_failure(sentence: str) -> Failure | None:
    """The error message that a sentence quotes."""
    quotations = list(_QUOTATION.finditer(sentence))
    found = []
    if exception := next((hit for hit in EXCEPTION.finditer(sentence) if hit[0][-1] in ":："), None):
        inside = next((each for each in quotations if each.start() < exception.start() < each.end()), None)
        text = (
            sentence[exception.start() : inside.end() - 1]
            if inside
            else _clause(sentence[exception.start() :])
        )
        found.append(Failure(text.strip(), exception_weight(text.lower())))
    for quotation in quotations[:20]:
        text = quotation[0][1:-1].strip()
        if failure := recognise(text):
            found.append(_pointed_to(failure))
        elif (
            " " in text and "error" in sentence[max(quotation.start() - 12, 0) : quotation.end() + 7].lower()
        ):
            found.append(Failure(text, Weight.HINT))
    if not any(failure.weight >= Weight.MESSAGE for failure in found) and (failure := _unquoted(sentence)):
        found.append(failure)
    return max(found, key=lambda failure: failure.weight, default=None)


def _pointed_to(failure: Failure) -> Failure:
    is_plain = Weight.HINT <= failure.weight <= Weight.COMPLAINT
    return failure._replace(weight=Weight.MESSAGE) if is_plain else failure


def _unquoted(sentence: str) -> Failure | None:
    """A message that the sentence runs into: from the last introducing word before its telltale phrase."""
    lowered = sentence.lower()
    known = (
        *phrases.NOISE,
        *phrases.FATAL,
        *phrases.MESSAGES,
        *phrases.CRASHES,
        "exited with code",
        "non-zero exit",
    )
    position = min((at for phrase in known if (at := lowered.find(phrase)) >= 0), default=None)
    if position is None:
        return _after_colon(sentence)
    starts = [found.end() for found in _INTRODUCTION.finditer(sentence[:position])]
    start = starts[-1] if starts else 0
    if position - start > 60 or phrases.PERSONAL.intersection(lowered[start:position].split()):
        start = sentence.rfind(" ", 0, position) + 1
    text = _clause(sentence[start:])
    return recognise(text) or Failure(text, Weight.HINT)


def _after_colon(sentence: str) -> Failure | None:
    for found in _INTRODUCTION.finditer(sentence[:1000]):
        text = _clause(sentence[found.end() : found.end() + 600])
        is_introduced = found[0].rstrip().endswith((":", "：")) or (
            found[0][0].isalpha() and _MESSAGE_OPENING.match(text)
        )
        if (
            is_introduced
            and not phrases.PERSONAL.intersection(text.lower().split())
            and (failure := recognise(text))
        ):
            return failure
    return None


def _clause(text: str) -> str:
    end = _BACK_TO_PROSE.search(text)
    # A localised message has the punctuation of its language.
    if end and (end[0].isascii() or text[: end.start()].isascii()):
        text = text[: end.start()]
    return text.strip()
