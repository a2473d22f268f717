"""What a reply in plain words means. A wrong "it worked" costs most, so bad news is looked for first."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from fixbook.answer.outline.model import Press
from fixbook_kb.environment.model import Question
from fixbook_kb.threads import cues

Intent = Press | Literal["done", "later"]

_SPELLINGS = {
    r"\b(did|does|do|is|was|has|have|wo|ca|could)(?:nt|n t|'nt)\b": r"\1n't",
    r"\b(?:dosen'?t|dosn'?t|doesen'?t)\b": "doesn't",
    r"\b(?:din'?t|dint|didin'?t)\b": "didn't",
    r"\b(?:wroked|workd|workt)\b": "worked",
    r"\bwrok(s|ing)?\b": r"work\1",
    r"\b(it|that|what|where)s\b": r"\1's",
    r"\b(?:wat|wut)\b": "what",
    r"\bidk\b": "i don't know",
    r"\b(?:thx|thnx|thanx|ty|tysm|tyvm|thank (?:you|u)|cheers)\b": "thanks",
    r"\bstil\b": "still",
    r"\b(step \d\d?|(?:first|second|third|last) one) did\W*$": r"\1 worked",
}
_FILLER = (
    r"(?:[\s.,!?:;()'-]|\b(?:ok(?:ay)?|oh|ah|hm+|well|sorry|sadly|unfortunately|so|and|but|lol|man"
    r"|please|pls)\b)*"
)
_DONE = r"done|did (?:it|that|this)|i did(?: it| that| this)?|finished"
_ALONE: dict[Intent, str] = {
    "failed": r"no+|n|nope|nah|negative|nothing|same|still|not yet|not really|fail(?:ed|s)?|broken|👎|❌",
    "worked": r"y|yes+|yep|yeah|yup|yay|works?|working|worked|fixed|solved|success|perfect|it did|👍|✅|🎉",
    "done": rf"{_DONE}|(?:(?:{_DONE})\W+)?(?:now what|what now|what(?:'s)? next)",
    "later": r"ok(?:ay)?|k|sure|alright|got it|hi|hello|hey",
    "why": r"why|how come|what for",
    "where": r"where|how|huh|what|what do (?:i|you) (?:do|mean)|(?:i )?don't (?:understand|get it)|i'?m lost",
    "skip": r"next(?: one| step)?|pass|another(?: one)?",
}
_ASKS: dict[Intent, str] = {
    "undo": r"\b(?:how (?:\w+ ){0,3}|can (?:i|this|that|it) (?:be )?|(?:want|need|like) to |^\W*)"
    r"(?:undo\w*|revert\w*|reverse|go back|get back|take (?:it|that|this) back|(?:put|change) (?:it"
    r"|that) back)"
    r"|\breversible\b",
    "where": r"\bwhere\b(?!.{0,20}\b(?:report|ask)\b)"
    r".{0,40}\b(?:type|put|paste|run|enter|write|go|goes|add|do|find|is|that|this)\b"
    r"|\b(?:which|what) (?:folder|window|terminal|directory|console)\b"
    r"|\bhow (?:\w+ ){1,3}(?:run|do|open|type|enter|use|execute) (?:that|this|it|these|those|a|the|cmd)\b"
    r"|\bwhat(?:'s| is) (?:a |the )?(?:terminal|cmd|command prompt|venv)\b"
    r"|\bdon't (?:know|understand) (?:how|where)\b|\bin (?:cmd|powershell|the terminal)\b.{0,20}\?",
    "why": r"(?:^|[.!?,] |\bbut )why\b(?! (?:is it|does it|do i|am i) still)|\bwhat (?:does|will"
    r"|would) (?:that|this|it) do"
    r"|\bis (?:that|this|it) safe\b|\bexplain\b|\bare you sure\b|\bhow do you know\b",
    "hand-over": r"\b(?:a|real|actual) (?:human|person)\b|^\W*human\W*$|\bgive up\b|\bask (?:people"
    r"|some\w+)\b"
    r"|\b(?:where|how) (?:\w+ ){1,3}(?:report|ask)\b|\b(?:open|file) (?:an issue|a bug)",
    "skip": r"\bskip\b|\b(?:can't|cannot|won't|don't want to|rather not) (?:do|try|update|reinstall|change)\b"
    r"|\b(?:something|anything) else\b|\b(?:an)?other (?:way|idea|option|suggestion)s?\b|\bwhat else\b"
    r"|\bdoesn't apply\b|\bdon't (?:have|see) (?:that|this|such)\b|\bnext step\b",
}
_LATER = (
    r"\b(?:i'?ll|will|let me|lemme|gonna|going to|about to) (?:\w+ )?(?:try|test|check|give|do|see|report)\b"
    r"|\b(?:trying|testing) (?:it |that |this )?now\b|\b(?:haven't|not|didn't) (?:\w+ )?(?:tried|tested"
    r"|try)\b"
    r"|\b(?:one|a) (?:sec|second|moment|minute)\b|\bhold on\b|\bbrb\b|\bin advance\b"
    r"|\bstill (?:downloading|installing|updating|trying|testing)\b"
)
_FAILED = (
    r"\bstep \d\d? failed\b"
    r"|\balready (?:\w+ )?(?:did|done|tried|have|had|on|updated|installed|reinstalled|up to date|set)\b"
    r"|\b(?:did|done|tried) (?:that|this|it) (?:already|before)\b|\b(?:exact(?:ly)? the|the|exact) same\W*$"
    r"|\bsame as before\b|\bno (?:good|joy|go|improvement)\b|\b(?:did|does|changed|changes) nothing\b"
    r"|\b(?:nothing|none|neither)\b.{0,24}\b(?:work|help|chang|happen)\w*|\bworse\b|\bkeeps? \w+ing\b"
    r"|\bstill (?:\w+ )?(?:black|stuck|slow|hangs?|freez\w+|won't|isn't|nothing|says|shows|gives|out of"
    r"|oom)\b"
    r"|\b(?:won't|doesn't|can't) (?:even )?(?:start|launch|open|load|run)\b|^\W*(?:nope|nah)\b|\bbut no\W*$"
    r"|\bthen (?:it )?(?:crash|froze|freez|fail|broke|stop|hung|hang|die)\w*"
)
_WORKED = (
    r"\b(?:step \d\d?|one) worked\b"
    r"|\bit's (?:\w+ )?(?:working|running|training|generating|fine|alive)\b|\b(?:did|fixed) it[!.]"
    r"|\bthat did it\b"
    r"|\b(?:no|without) (?:more )?errors? (?:now|any ?more)\b|\bup and running\b|\ball (?:set|sorted)\b"
    r"|\b(?:starts|runs|loads|launches|trains|generates) (?:\w+ )?(?:now|again)\b|\blife ?saver\b"
)
_FORMERLY = r"\b(?:yesterday|last (?:week|night|month)|until|was working|worked (?:only )?once\W*$)"
_THANKS = (
    r"(?:(?:yes|great|awesome|perfect|nice|cool|amazing|wow|many|omg)\W+)*"
    r"thanks(?: (?:a lot|so much|very much|for (?:the|your) help|man|mate|bro|again))?"
)
_ALL = (
    r"\b(?:none|neither|nothing (?:\w+ )?(?:work|help)\w*|all (?:of )?(?:them|these|those|the steps|\d"
    r"|three|five)|everything|both)\b"
)
_ORDINALS = ("first", "second", "third", "fourth", "fifth")


@dataclass(frozen=True)
class Meaning:
    intent: Intent | None = None
    failed: tuple[int, ...] = ()  # Steps by number, where the words name them.
    number: int | None = None  # The one that worked, or that is asked about.
    is_about_all: bool = False


def meaning_of(words: str) -> Meaning:
    text = words.lower().replace("’", "'")
    for pattern, spelling in _SPELLINGS.items():
        text = re.sub(pattern, spelling, text)
    # "Step 1 did nothing, but step 2 worked."
    named = [
        (numbers, _intent(clause))
        for clause in re.split(r"[.;\n]|, (?!\d)|\bbut\b", text)
        if (numbers := _numbers(clause))
    ]
    failed = tuple(number for numbers, intent in named if intent == "failed" for number in numbers)
    cures = [numbers[-1] for numbers, intent in named if intent == "worked"]
    intent = "worked" if cures and failed else _intent(text)
    numbers = cures or _numbers(text)
    if intent == "failed":
        return Meaning(intent, failed or tuple(numbers), is_about_all=bool(re.search(_ALL, text)))
    return Meaning(intent, failed, numbers[-1] if numbers else None)


def choice_in(words: str, question: Question) -> str | None:
    """The choice that these words name by its number, its value or its label."""
    typed = words.strip(" .!").lower()
    labels = question.labels or question.choices
    names = {str(number): choice for number, choice in enumerate(question.choices, 1)}
    names |= {label.lower(): choice for label, choice in zip(labels, question.choices, strict=True)}
    # "Yes" and "no" are about the step.
    names |= {choice.lower(): choice for choice in question.choices if not choice.isdigit()}
    return None if typed in ("yes", "no") else names.get(typed)


def edition_in(words: str, editions: Sequence[str]) -> str | None:
    """In a reply the app goes without saying, so "portable" alone names its edition."""
    lead_in = r"(?:(?:no|sorry|actually|it'?s|it is|i'?m|i am|i use|i have|on|using|the|a)\W+){0,6}"
    for edition in editions:
        name = edition.replace("-", "[- ]?")
        if re.fullmatch(
            rf"{lead_in}{name}(?: (?:version|edition|one|app|install))?\W*", words, re.IGNORECASE
        ):
            return edition
    return None


def _intent(text: str) -> Intent | None:
    for intent, pattern in _ALONE.items():
        if re.fullmatch(rf"{_FILLER}(?:{pattern}){_FILLER}", text[:80]) and len(text) <= 80:
            return None if intent == "worked" and "?" in text else intent
    asked = next((intent for intent, pattern in _ASKS.items() if re.search(pattern, text)), None)
    if asked and asked != "skip":
        return asked
    sentences = [each.strip() for each in re.split(r"(?<=[.!?])\s+|\n|, (?=what|any)", text) if each.strip()]
    verdicts = [verdict for sentence in sentences if (verdict := _verdict(sentence))]
    if re.search(_LATER, text) and not verdicts:
        return "later"
    if verdicts:
        # People end on how things stand: "It failed at first. After a restart it works."
        return verdicts[-1]
    if asked:
        return asked
    if re.fullmatch(rf"\W*{_THANKS}\W*", text):
        return "worked"
    return "later" if re.fullmatch(rf"{_FILLER}thanks(?: anyway)?{_FILLER}", text[:80]) else None


def _verdict(sentence: str) -> Intent | None:
    last = re.split(r"\b(?:but|however|then)\b", sentence)[-1].strip()
    if last != sentence and (verdict := _verdict(last)):
        return verdict
    if re.search(r"\b(?:not sure|don't know|no idea) (?:yet )?(?:if|whether)\b", sentence):
        return None
    if cues.failure(sentence) or re.search(_FAILED, sentence):
        return "failed"
    is_good = cues.success(sentence) or (
        re.search(_WORKED, sentence) and not re.search(r"\?|\b(?:if|hope)\b", sentence)
    )
    if is_good and re.search(_FORMERLY, sentence):
        return None
    # "It works, but the images are black" is no cure.
    return "worked" if is_good and not re.search(r"\b(?:but|however|except)\b", sentence) else None


def _numbers(text: str) -> list[int]:
    listed = re.findall(
        r"(?:\b(?:steps?|number|option|fix) #?|#)(\d\d?(?:(?:, | and | or | & )\d\d?)*)\b(?!\.\d)", text
    )
    ordinals = re.findall(rf"\b({'|'.join(_ORDINALS)}) (?:one|step|fix|option|suggestion)\b", text)
    return [int(each) for run in listed for each in re.findall(r"\d+", run)] + [
        _ORDINALS.index(each) + 1 for each in ordinals
    ]
