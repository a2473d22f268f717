"""How surely a post says that the writer's fault is over."""

from collections.abc import Sequence

from fixbook_kb.threads import cues, phrases
from fixbook_kb.threads.cues import Success
from fixbook_kb.threads.model import OPENING_POST, Thread
from fixbook_kb.threads.speech import Utterance

ENOUGH = 2.0  # Clear words, or vague ones from somebody who leaves content.
_LONG = 700


def good_news(sentences: Sequence[str]) -> list[int]:
    return [at for at, said in enumerate(sentences) if cues.success(said) or cues.finds_own_cause(said)]


def best_news(sentences: Sequence[str], good: list[int]) -> int:
    return max(good, key=lambda at: (cues.success(sentences[at]), at))


def conviction(
    thread: Thread, turn: Utterance, sentences: Sequence[str], good: list[int], later: Sequence[Utterance]
) -> float:
    """`later` are the writer's own later posts."""
    best = best_news(sentences, good)
    news, is_clear = sentences[best], cues.success(sentences[best]) is Success.CLEAR
    tail = [cues.after_success(news), *sentences[best + 1 :]]
    rest, has_step = " ".join(tail), cues.tells_step(news)
    tells_change = bool(phrases.CHANGE.search(news))
    goes_on = [each for each in later if "?" in each.text or any(map(cues.failure, each.sentences))]
    signs = [
        (1.0, True),
        (1.0, is_clear),
        (0.5, phrases.GRATEFUL.search(turn.text)),
        (0.5, not goes_on and (not later or len(later[-1].text) < 200)),
        (0.25, len(good) > 1),
        (0.5, any(map(cues.tells_step, sentences[max(best - 1, 0) : best + 2]))),
        (0.5, not is_clear and has_step and (tells_change or cues.finds_own_cause(news))),
        (0.5, phrases.CREDITS_ADVICE.search(turn.text)),
        (0.5, thread.is_solved and not later),
        (-1.0, any(map(cues.failure, tail))),
        (-1.0, phrases.STILL_STUCK.search(rest)),
        # A "but" in the sentence itself, or at the start of the next.
        (-0.5, phrases.CONTRAST.search(rest[: len(tail[0]) + 20])),
        # Vague words in a long post, or before a question, mostly say what works around the fault.
        (-0.5, not is_clear and len(turn.text) > _LONG),
        (-0.5, not is_clear and "?" in rest),
        # News is told first or last. What is buried in a long post is an argument.
        (-0.75, 2 < best < len(sentences) - 3 and not has_step),
        (-0.5, not (is_clear or has_step or tells_change) and len(news) > 50),
        (-0.5, turn.index == OPENING_POST),
    ]
    return sum(weight for weight, holds in signs if holds)
