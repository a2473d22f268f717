"""What one sentence says: that something worked, failed, was done, or is worth a try."""

import re
from enum import IntEnum
from functools import lru_cache

from fixbook_kb.threads import phrases


class Success(IntEnum):
    NONE = 0
    SOME = 1  # Something works, which may be beside the point.
    CLEAR = 2


@lru_cache(maxsize=4096)
def success(sentence: str) -> Success:
    if sentence.rstrip(" )").endswith(("?", "？")):
        # News may lead up to a question: "it works, but why?"
        news = re.match(
            r"(?i)(?!(?:is|does|did|has|have|can|do|are)\b)([^?]+), (?:but )?(?:what|why|how)\b", sentence
        )
        return success(news[1]) if news else Success.NONE
    if not sentence.isascii() and phrases.SUCCESS_ELSEWHERE.search(sentence):
        return Success.CLEAR
    return max(map(_success_of_clause, phrases.CLAUSE.split(_regular(sentence))))


def _regular(sentence: str) -> str:
    """In the grammar that the phrases expect. Many write in a hurry, or are not at home in English."""
    text = re.sub(r"(?i)\b(it|that|everything)'?s (?=working|running|fixed|solved|ok)", r"\1 is ", sentence)
    text = re.sub(r"(?i)\b(did|does) (work|fix|solve)(?:s|es|ed|d)\b", r"\1 \2", text.replace('"', ""))
    text = re.sub(
        r"(?i)\b(?<!does )(?<!did )(it|this|that) (fix|solv|resolv)e? (?=it|my|the)", r"\1 \2ed ", text
    )
    return re.sub(r"(?i)\b(?:all|got) (fixed|solved)(?: itself)?", r"is \1", text)


def _success_of_clause(clause: str) -> Success:
    clause = clause.strip()
    no_more = phrases.NO_MORE.search(clause)
    clear = no_more or phrases.CLEAR_SUCCESS.search(clause)
    found = clear or phrases.SOME_SUCCESS.search(clause)
    if not found or phrases.BESIDE_THE_POINT.search(clause):
        return Success.NONE
    lead_in = clause[: found.end()].rpartition(", ")[2]
    if phrases.UNREAL.search(clause[: found.end()]) or (not no_more and _is_negated(lead_in)):
        return Success.NONE
    return Success.CLEAR if clear else Success.SOME


def after_success(sentence: str) -> str:
    """What follows the last clause that has good news. What goes before it is history."""
    good = [clause for clause in phrases.CLAUSE.split(sentence) if _success_of_clause(clause)]
    return sentence.rpartition(good[-1])[2] if good else sentence


def _is_negated(words: str) -> bool:
    return bool(phrases.NEGATION.search(re.sub(r"(?:does not|doesn't) exist$", "", words)))


def casts_doubt(sentence: str) -> bool:
    """It is a question, a hope or a failure, whatever words of success it holds."""
    return sentence.endswith(("?", "？")) or (
        not success(sentence) and bool(failure(sentence) or phrases.UNREAL.search(sentence))
    )


def finds_own_cause(sentence: str) -> bool:
    found = phrases.OWN_FINDING.search(sentence)
    return bool(found and not sentence.endswith("?") and not phrases.UNREAL.search(sentence[: found.start()]))


@lru_cache(maxsize=4096)
def failure(sentence: str) -> bool:
    found = phrases.FAILURE.search(sentence) or phrases.TAKEN_BACK.search(sentence)
    if not found or sentence.endswith("?") or phrases.NO_MORE.search(sentence):
        return False
    return not phrases.UNREAL.search(phrases.CLAUSE.split(sentence[: found.start()])[-1])


def takes_back(sentence: str) -> bool:
    return failure(sentence) and bool(
        phrases.TAKEN_BACK.search(sentence) or re.search(r"\b(?:still|same)\b", sentence, re.I)
    )


def tells_step(sentence: str) -> bool:
    """The writer says what they did."""
    return not sentence.endswith("?") and bool(phrases.DONE.search(sentence))


def tells_trial(sentence: str) -> bool:
    return not sentence.endswith("?") and bool(phrases.TRIED.search(sentence))


@lru_cache(maxsize=4096)
def advises(sentence: str) -> bool:
    if sentence.endswith("?") and not re.search(
        r"\b(?:try|tried|(?:can|could) you|have you \w+ed)\b", sentence, re.IGNORECASE
    ):
        return False
    found = phrases.ADVICE.search(sentence)
    return bool(found and not phrases.HOUSEKEEPING.search(sentence[: found.end() + 16]))
