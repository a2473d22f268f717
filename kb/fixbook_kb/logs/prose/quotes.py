"""Finding the error that a person quotes inside a sentence."""

import re
from collections.abc import Iterator

from fixbook_kb.logs import vocabulary
from fixbook_kb.logs.errors.recognise import (
    EXCEPTION,
    Failure,
    Weight,
    exception_weight,
    is_alarming,
    recognise,
)
from fixbook_kb.logs.patterns import Pattern
from fixbook_kb.logs.prose.authorship import INTRODUCTION, MESSAGE_OPENING, is_personal, telltale

_QUOTATION = Pattern(
    r"\"([^\"]{4,600})\"|“([^”]{4,600})”|`([^`]{4,600})`|「([^」]{4,600})」|«([^»]{4,600})»"
    r"|(?<!\w)'([^']{12,600})'(?!\w)"
)
_BACK_TO_PROSE = Pattern(
    r"(?<=code: \d) | (?:that |which )?I[ ']|[.,?!]? (?:when(?:ever)?|and|but|so|after|although|while"
    r"|as soon as) (?:I|i|my|then|now|also|trying)\b"
    r"|[.,?!] (?:I|i|My|my|Any|any|How|how|What|what|Why|why|Tried(?! to)|Help|help|Thanks|even|although"
    r"|but)\b|[，。、？]|\? |, and "
)
_POINTER = Pattern(
    r"(?:\b(?:error|message|says?|saying|said|shows?|showing|gives?(?: me)?|throws?|get(?: is)?|getting"
    r"|fails with)"
    r"|报错|提示)[:：,]? ?$"
)
_WARNING = Pattern(r"\b[A-Z]\w{2,30}Warning: ")
_DENIAL = Pattern(r"\b(?:no|not|without|never|isn't|nor)(?: an?| any| the)? $")
_MENTION = Pattern(r"\w+ errors?(?!:| \(| ?[\d#])(?:\W|$)")
_INLINE_CODE = Pattern(
    r"\b(?:(?:raise|throw) [\w.:]{1,80}|print|printf)\((?:\"[^\"]{0,400}+\"|'[^']{0,400}+'|[^)\"']){0,80}+\)"
    r"|\bif ?\([^()]{1,80}[=!]=[^()]{1,80}\)"
)
_KILLED = Pattern(r"(?:(?<=\w[:,] )|(?<=[a-z] ))Killed\b(?! process)|(?<=[\"'`“])[Kk]illed(?=\.?[\"'`”])")
_MAX_TRIES = 12


def quoted_failure(sentence: str) -> Failure | None:
    """The gravest error message in a sentence, without the words around it."""
    if "(" in sentence:
        sentence = _INLINE_CODE.sub("", sentence)
    quotations = list(_QUOTATION.finditer(sentence))[:_MAX_TRIES]
    found = [*_exceptions(sentence, quotations), *_in_quotes(sentence, quotations)]
    if "illed" in sentence and _KILLED.search(sentence):
        found.append(Failure("Killed", Weight.CRASH))
    if not any(failure.weight >= Weight.MESSAGE for failure in found):
        found += _well_known(sentence) or _introduced(sentence)
    return max(found, key=lambda failure: failure.weight, default=None)


def clause(text: str) -> str:
    """A message up to where its author takes over again."""
    end = _BACK_TO_PROSE.search(text)
    # A localised message has the punctuation of its language.
    if end and (end[0].isascii() or text[: end.start()].isascii()):
        text = text[: end.start()]
    return text.strip()


def _exceptions(sentence: str, quotations: list[re.Match[str]]) -> Iterator[Failure]:
    names = [name for name in EXCEPTION.finditer(sentence) if name[0][-1] in ":："][:_MAX_TRIES]
    for name in names or _WARNING.finditer(sentence):
        inside = next((each for each in quotations if each.start() < name.start() < each.end()), None)
        text = (
            sentence[name.start() : inside.end() - 1].strip() if inside else clause(sentence[name.start() :])
        )
        yield Failure(text, exception_weight(text.lower()) if names else Weight.WARNING)


def _in_quotes(sentence: str, quotations: list[re.Match[str]]) -> Iterator[Failure]:
    for quotation in quotations:
        text = quotation[0][1:-1].strip()
        before, after = (
            sentence[max(quotation.start() - 20, 0) : quotation.start()],
            sentence[quotation.end() :],
        )
        if before.endswith(("e.g. ", "e.g., ", "such as ")):
            continue
        if failure := recognise(text):
            is_plain = Weight.HINT <= failure.weight <= Weight.COMPLAINT
            yield failure._replace(weight=Weight.MESSAGE) if is_plain else failure
        elif " " in text and (_POINTER.search(before.lower()) or after.startswith(" error")):
            yield Failure(text, Weight.HINT if "error" in (before + after[:6]).lower() else Weight.WARNING)


def _well_known(sentence: str) -> list[Failure]:
    """A message that the sentence runs into: from the last introducing word before its telltale phrase."""
    lowered = sentence.lower()
    position = telltale(lowered) if len(lowered) == len(sentence) and is_alarming(lowered) else None
    if position is None or _DENIAL.search(lowered[:position]):
        return []
    start = max((found.end() for found in INTRODUCTION.finditer(sentence[:position])), default=0)
    lead_in = lowered[start:position]
    words = set(lead_in.split())
    if len(lead_in) > 60 or is_personal(lead_in) or "getting" in words or words <= vocabulary.FUNCTION_WORDS:
        start = max(sentence.rfind(" ", 0, position) + 1, start)
    text = clause(sentence[start:])
    # "CUDA errors" and "a rocBLAS error" name a kind of message, and quote none.
    if _MENTION.match(lowered[position:]):
        return []
    if (stop := text.find(". ", position - start)) >= 0:
        text = text[: stop + 1]
    failure = recognise(text) or Failure(text, Weight.HINT)
    return [failure._replace(weight=min(failure.weight, Weight.MESSAGE))] if text else []


def _introduced(sentence: str) -> list[Failure]:
    """Any message after "says:" or a colon."""
    for found in list(INTRODUCTION.finditer(sentence))[: 2 * _MAX_TRIES]:
        text = clause(sentence[found.end() : found.end() + 400]).partition(". ")[0]
        has_colon = found[0].rstrip().endswith((":", "："))
        is_pointed_to = _POINTER.search(sentence[max(found.start() - 12, 0) : found.end()].lower())
        is_worded_so = text[:1].isupper() and (is_pointed_to or MESSAGE_OPENING.match(text))
        if not text or not (has_colon or is_worded_so) or is_personal(text):
            continue
        failure = recognise(text)
        if failure and (is_worded_so or (has_colon and (is_pointed_to or text[0].isupper()))):
            return [failure]
        if is_pointed_to and has_colon and text[0].isupper() and " " in text:
            return [Failure(text, Weight.HINT)]
    return []
