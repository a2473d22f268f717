"""Whether one line of a program's output reports a failure, and how surely."""

import re
from enum import IntEnum
from typing import NamedTuple

from fixbook_kb.logs import phrases
from fixbook_kb.logs.patterns import Pattern
from fixbook_kb.logs.phrases import holds


class Weight(IntEnum):
    """How likely a message is to be what stopped the program."""

    NOISE = 0
    WARNING = 1
    WRAPPER = 2
    HINT = 3  # Holds a word of failure.
    SURVIVED = 4  # An exception after which the program went on.
    COMPLAINT = 5  # The program calls it an error.
    CRASH = 6
    MESSAGE = 7  # A well-known message, or one that the user points to.
    FATAL = 8


class Failure(NamedTuple):
    text: str
    weight: Weight


_NAME = r"(?:[A-Za-z_]\w{0,40}+\.){0,8}"
EXCEPTION = Pattern(
    rf"(?<![A-Za-z0-9_.])(?:{_NAME}[A-Z]\w{{0,60}}(?:Error|Exception|Interrupt|NotFound|Failed|Timeout|ExceptionGroup)"
    rf"|{_NAME}Exception|(?:[A-Za-z_]\w{{0,40}}+\.){{1,8}}(?:gaierror|error|Error|timeout|Unsupported))"
    r"(?: ?[:：](?!:)| \((?=\w+\):)|$)",
    re.ASCII,  # An exception's name may follow Chinese text directly.
)
_LABEL = Pattern(
    r"(?:^|[\s:\[])(?:error|fatal|critical|panic|exception)(?: [a-z]{0,3}\d+| #\d+)?\]?[:：!]"
    r"|^(?:\W{0,6}(?:error|exception|fatal)\b(?![_=.-]| (?:rate|code|message|report)))|^npm err"
)
_WARNING = Pattern(r"warning(?:\]|\[|:|!| \[)|^\W{0,6}warn(?:ing)?\b")
_NOTHING_FOUND = Pattern(r"\bno [\w .-]{1,40} (?:found|available|detected)\b")
_KILLED = Pattern(r"(?:^|\d +)(?:killed|aborted|已杀死|getötet|убито)(?:$| {2}| \S*python)|^\^c$")
_ANNOUNCEMENT = Pattern(r"^\W{0,6}Exception during processing ?!!!\s*|^Exception Message:\W*\s")
_COUNT = Pattern(
    r"\b(?:0|no|without) (?:errors?|fail|missing)|(?:errors?|failed|failures?)['\"]?[=:] ?(?:0|\[\]|none|false)"
)


def recognise(text: str, level: str | None = None) -> Failure | None:
    """The failure in a line without its prefixes. `level` is the logger's: "error", "warning" or "info"."""
    lowered = text.lower()
    if level in (None, "info") and lowered.isascii() and not holds(lowered, phrases.ALARMS):
        return Failure(text, Weight.WRAPPER) if "interrupt" in lowered and EXCEPTION.match(text) else None
    if announced := _ANNOUNCEMENT.match(text):
        message = text[announced.end() :]
        return Failure(message, Weight.FATAL) if message else Failure(text, Weight.WRAPPER)
    exception = EXCEPTION.search(text) if ":" in text or "：" in text or " " not in text else None
    if exception and _is_raised(text[: exception.start()].lower()):
        text, lowered = text[exception.start() :], lowered[exception.start() :]
        return Failure(text, exception_weight(lowered))
    weight = _weight(lowered, level, has_exception=exception is not None)
    return None if weight is None else Failure(text, weight)


def exception_weight(lowered: str) -> Weight:
    if holds(lowered, phrases.WRAPPERS):
        return Weight.CRASH if holds(lowered[-120:], phrases.CRASHES) else Weight.WRAPPER
    return Weight.SURVIVED if holds(lowered, phrases.NOISE) else Weight.FATAL


def _is_raised(lead_in: str) -> bool:
    """Whether what stands before an exception is litter, and not a message that mentions it."""
    lead_in = lead_in[-200:]
    return not lead_in or not (
        "warn" in lead_in or lead_in.endswith(("(", " an ", " a ")) or holds(lead_in, phrases.FAILURES)
    )


def _weight(lowered: str, level: str | None, *, has_exception: bool) -> Weight | None:
    if holds(lowered, phrases.NOISE):
        return Weight.NOISE
    if "warn" in lowered and _WARNING.search(lowered[:300]):
        return Weight.WARNING
    if holds(lowered, phrases.FATAL) and not lowered.startswith(phrases.CUDA_ADVICE):
        return Weight.WARNING if level == "warning" else Weight.FATAL
    if holds(lowered, phrases.CRASHES) or _KILLED.search(lowered[:200]):
        return Weight.CRASH
    if level == "warning":
        return Weight.WARNING
    is_known = has_exception or holds(lowered, phrases.MESSAGES)
    if not is_known and holds(lowered, phrases.WRAPPERS):
        return Weight.WRAPPER
    if _COUNT.search(lowered[:300]):
        return None
    is_labelled = _LABEL.search(lowered[:200]) is not None
    fails = holds(lowered, phrases.FAILURES) or _NOTHING_FOUND.search(lowered[:200])
    if not (is_known or is_labelled or fails):
        return Weight.HINT if level == "error" else None
    if holds(lowered, phrases.CAUGHT_BEFORE):
        return Weight.SURVIVED
    if level != "error" and holds(lowered, phrases.CARRYING_ON) and not (is_known and is_labelled):
        return Weight.WARNING
    if is_known:
        return Weight.MESSAGE
    return Weight.COMPLAINT if is_labelled or level == "error" else Weight.HINT
