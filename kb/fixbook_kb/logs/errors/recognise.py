"""Whether one line of a program's output reports a failure, and how surely."""

import re
from enum import IntEnum
from typing import NamedTuple

from fixbook_kb.logs import vocabulary
from fixbook_kb.logs.errors.source import is_source
from fixbook_kb.logs.patterns import Pattern
from fixbook_kb.logs.vocabulary import holds


class Weight(IntEnum):
    """How likely a message is to be what stopped the program."""

    NOTICE = -1  # A warning that names no failure.
    NOISE = 0  # Healthy installations print it too.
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
    rf"(?<![A-Za-z0-9_.])(?:{_NAME}[A-Z]\w{{0,60}}(?:Error|Exception|Interrupt|NotFound|Failed|Timeout"
    rf"|ExceptionGroup)"
    rf"|{_NAME}Exception|(?:[A-Za-z_]\w{{0,40}}+\.){{1,8}}(?:gaierror|error|Error|timeout|Unsupported))"
    r"(?: ?[:：](?!:)| \((?=\w+\):)|$)",
    re.ASCII,  # An exception's name may follow Chinese text directly.
)
_LABEL = Pattern(
    r"(?:^|[\s:\[])(?:error|fatal|critical|panic|exception)(?: [a-z]{0,3}\d+| #\d+)?\]?[:：!]"
    r"|^(?:\W{0,6}(?:error|exception|fatal)\b(?![_=.|-]| (?:rate|code|message|report|correction)))|^npm err"
)
_WARNING = Pattern(r"warning(?:\]|\[|:|!| \[)|^\W{0,6}warn(?:ing)?\b")
_NOTHING_FOUND = Pattern(r"\bno [\w .-]{1,40} (?:found|available|detected)\b")
_KILLED = Pattern(
    r"(?:^|\d +)(?:killed|aborted|已杀死|getötet|убито)(?:[.!]?$| {2}| \S*python| accelerate)|^\^c$"
)
_ANNOUNCEMENT = Pattern(r"^\W{0,6}Exception during processing ?!!!\s*|^Exception Message:\W*\s")
# A label with nothing after it, or with only the start of something else.
_EMPTY = Pattern(
    r"[\w \"']{0,30}:? ?[\w ]{0,30}(?:error|exception)s?[\"']?(?::? ?[{\[]|: ?undefined|:)$|\W*error\W*$"
)
# Launchers print these between steps that go well, so whatever else fails is the likelier cause.
_ASIDES = (
    "the system cannot find the path specified",
    "fatal: not a git repository",
    "error: the source specified",
)
_INVENTORY = Pattern(
    r"(?:version[^:]{0,30}: |^|\] )(?:could not collect|not installed|not found)\b(?: \(na\))?$"
    r"|^no lsb modules|^capabilities: <access denied>|^dev(?:cap|ctl)2?: "  # From lsb_release and lspci.
)
_COMPILER = Pattern(r"\berror [a-z]{1,3}\d{3,4}:")
_SHELL = Pattern(r"\S{1,200}\.sh: (?:line )?\d+: ")
_COMMAND = Pattern(
    r"(?:\([\w.-]{1,40}\) )*(?:(?:ps )?[a-z]:\\.{0,200}?>(?<!<user>)(?=[ .]?[\w.\\])|(?:<user>\S*)?\$ )"
)
_NAMED_ERROR = Pattern(r"[a-z]Error(?![A-Za-z])")
_SENTENCE_END = Pattern(r"[.!] (?!skip|ignor|falling|using|proceeding|continuing)")
# Prompts ask for no "missing fingers", and dumps of settings hold every word.
_SETTINGS = Pattern(r"(?<!invalid )prompt\W{0,3}[:=]|^arguments: |^namespace\(|^\[?\{.{200}")
_LONGEST_LEAD_IN = 200
_COUNT = Pattern(
    r"\b(?:0|no|without) (?:errors?|fail|missing)|(?:errors?|failed|failures?)['\"]?[=:] ?(?:0|\[\]|none"
    r"|null|false)"
)


def recognise(text: str, level: str | None = None) -> Failure | None:
    """The failure in a line without its prefixes. `level` is the logger's, as in `Prefixes`."""
    lowered = text.lower()
    if level not in ("error", "warning") and not is_alarming(lowered):
        return None
    if announced := _ANNOUNCEMENT.match(text):
        message = text[announced.end() :]
        return Failure(message if " " in message else text, Weight.FATAL if message else Weight.WRAPPER)
    if is_source(text, after_source=False):
        return None
    exception = EXCEPTION.search(text) if ":" in text or "：" in text or " " not in text else None
    if exception and exception.start() and exception.end() == len(text):
        exception = None
    if exception and _is_raised(text[: exception.start()].lower()):
        text, lowered = text[exception.start() :], lowered[exception.start() :]
        return Failure(text, exception_weight(lowered))
    weight = _weight(lowered, level, has_exception=exception is not None)
    if weight is None and "Error" in text and _NAMED_ERROR.search(text):
        weight = Weight.HINT
    if weight is None or (Weight.HINT <= weight <= Weight.COMPLAINT and _COMMAND.match(lowered)):
        return None
    if weight is Weight.HINT and level == "debug":
        weight = Weight.NOTICE
    return Failure(text.removeprefix("- ").removeprefix("=> "), weight)


def is_alarming(lowered: str) -> bool:
    """A quick test that most lines of a log fail."""
    return not lowered.isascii() or holds(lowered, vocabulary.ALARMS)


def exception_weight(lowered: str) -> Weight:
    if holds(lowered, vocabulary.WRAPPERS) or lowered.endswith("raised:"):
        if holds(lowered[-120:], vocabulary.CRASHES):
            return Weight.CRASH
        if "command '" in lowered or not (
            holds(lowered, vocabulary.FATAL) or holds(lowered, vocabulary.MESSAGES)
        ):
            return Weight.WRAPPER
    return Weight.SURVIVED if holds(lowered, vocabulary.NOISE) else Weight.FATAL


def _is_raised(lead_in: str) -> bool:
    """Whether what stands before an exception is litter, and not a message that mentions it."""
    if holds(lead_in, vocabulary.NOISE) and len(lead_in) < _LONGEST_LEAD_IN:
        return False
    # So much before it is a flattened log.
    if len(lead_in) > _LONGEST_LEAD_IN:
        lead_in = lead_in[-30:]
    return not lead_in or not (
        "warn" in lead_in or lead_in.endswith(("(", " an ", " a ")) or holds(lead_in, vocabulary.FAILURES)
    )


def _weight(lowered: str, level: str | None, *, has_exception: bool) -> Weight | None:
    if holds(lowered, vocabulary.NOISE):
        return Weight.NOISE
    if lowered.startswith(vocabulary.CUDA_ADVICE):
        return Weight.NOTICE
    warned = "warn" in lowered and _WARNING.search(lowered[:300])
    if warned and not holds(lowered[: warned.start()], vocabulary.FATAL) and ": fatal error: " not in lowered:
        return warning_weight(lowered)
    if holds(lowered, vocabulary.BUILD_FAILED):
        return Weight.COMPLAINT
    if holds(lowered, vocabulary.FATAL):
        return Weight.WARNING if level == "warning" else Weight.FATAL
    if holds(lowered, vocabulary.CRASHES) or _KILLED.search(lowered[:200]):
        return Weight.CRASH
    if level == "warning":
        return warning_weight(lowered)
    return _complaint_weight(lowered, level, has_exception=has_exception)


def warning_weight(lowered: str) -> Weight:
    fails = holds(lowered, vocabulary.FAILURES) or holds(lowered, vocabulary.MESSAGES) or "error" in lowered
    return Weight.WARNING if fails and "deprecat" not in lowered else Weight.NOTICE


def _complaint_weight(lowered: str, level: str | None, *, has_exception: bool) -> Weight | None:
    if lowered.startswith(_ASIDES):
        return Weight.HINT
    is_from_tool = _COMPILER.search(lowered[:400]) or (".sh: " in lowered and _SHELL.match(lowered))
    is_known = has_exception or is_from_tool or holds(lowered, vocabulary.MESSAGES)
    if not is_known and (holds(lowered, vocabulary.WRAPPERS) or _EMPTY.match(lowered[:100])):
        return Weight.WRAPPER
    if _COUNT.search(lowered[:300]) or (level != "error" and _INVENTORY.search(lowered[:200])):
        return None
    if not is_known and level != "error" and _SETTINGS.search(lowered[:300]):
        return None
    is_labelled = _LABEL.search(lowered[:200]) is not None
    fails = holds(lowered, vocabulary.FAILURES) or _NOTHING_FOUND.search(lowered[:200])
    if not (is_known or is_labelled or fails):
        return Weight.HINT if level == "error" else None
    if holds(lowered, vocabulary.CAUGHT_BEFORE):
        return Weight.SURVIVED
    # The advice that follows an error is full of "if you" and "instead".
    claim = _SENTENCE_END.compiled.split(lowered, maxsplit=1)[0] if is_labelled else lowered[:160]
    if level != "error" and holds(claim, vocabulary.CARRYING_ON) and not (is_known and is_labelled):
        return Weight.WARNING
    if is_known:
        return Weight.MESSAGE
    return Weight.COMPLAINT if is_labelled or level == "error" else Weight.HINT
