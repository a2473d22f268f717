"""How surely a post says that a step ended the writer's fault. `benchmarks/drafts.py` fits the weights."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from fixbook_kb.threads import cues, phrases
from fixbook_kb.threads.cues import Success
from fixbook_kb.threads.sifting import is_specific
from fixbook_kb.threads.speech import Utterance
from fixbook_kb.threads.wording import instruction_in

WEIGHTS_FILE = Path(__file__).with_name("conviction.json")


@dataclass(frozen=True)
class Testimony:
    """A post with good news, in its place in the thread."""

    turn: Utterance
    sentences: Sequence[str]
    good: list[int]  # The sentences with the news.
    after: Sequence[Utterance]  # Everybody's next posts.
    last_of_reporter: Sequence[str]  # The sentences of their last comment.
    is_reporter: bool
    has_fault: bool  # They said so, here or earlier.
    has_advised: bool
    is_solved: bool  # By the tracker's own mark.

    @property
    def best(self) -> int:
        return max(self.good, key=lambda at: (_strength(self.sentences[at]), at))


def good_news(sentences: Sequence[str]) -> list[int]:
    strengths = list(map(_strength, sentences))
    least = 2 if max(strengths, default=0) > 1 else 1
    return [at for at, strength in enumerate(strengths) if strength >= least]


def conviction(signs: Mapping[str, bool]) -> float:
    """Above 0, it is a confirmation."""
    return _weights()["bias"] + sum(_weights().get(name, 0) for name, holds in signs.items() if holds)


def signs_of(told: Testimony, step: Utterance) -> dict[str, bool]:
    """`step` is the post that states the step."""
    turn, sentences, best = told.turn, told.sentences, told.best
    news, strength = sentences[best], _strength(sentences[best])
    tail = [cues.after_success(news), *sentences[best + 1 :]]
    rest = " ".join(tail)
    later = [each for each in told.after if each.person == turn.person]
    reply = next((each.text for each in told.after[:1] if each.person != turn.person), "")
    signs = {
        "clear words": strength == 4,
        "vague words": strength == 3,
        "own finding": any(map(cues.finds_own_cause, sentences)),
        "step in the sentence": cues.tells_step(news),
        "short sentence": len(news) < 60,
        "long post": len(turn.text) > 700,
        "said first": best < 2,
        "buried": 2 < best < len(sentences) - 3,
        "thanks": phrases.GRATEFUL.search(turn.text),
        "credits advice": phrases.CREDITS_ADVICE.search(turn.text),
        "yet to try": phrases.YET_TO_TRY.search(turn.text),
        "but": phrases.CONTRAST.search(rest[: len(tail[0]) + 20]),
        "failure before": any(map(cues.failure, sentences[:best])),
        "failure after": any(map(cues.failure, tail)) or phrases.STILL_STUCK.search(rest),
        "question after": "?" in rest,
        "reporter": told.is_reporter,
        "stranger to the fault": not told.has_fault,
        "reporter is plain": told.is_reporter and strength > 2 and best < 3 and len(news) < 120,
        "announces a fix": phrases.IS_FIXED.search(news) and not phrases.FIRST_PERSON.search(turn.text),
        "advised before": told.has_advised,
        "last word": not later,
        "goes on asking": any("?" in each.text or any(map(cues.failure, each.sentences)) for each in later),
        "congratulated": phrases.CONGRATULATES.search(reply),
        "answers at once": step.index == turn.index - 1,
        "step is far back": step.index < turn.index - 3,
        "step is specific": any(is_specific(instruction_in(said) or "") for said in step.sentences),
        "reporter ends well": any(map(cues.success, told.last_of_reporter)),
        "more success follows": any(
            cues.success(said) is Success.CLEAR for each in told.after for said in each.sentences
        ),
        "marked solved": told.is_solved and not later,
    }
    return {name: bool(holds) for name, holds in signs.items()}


def _strength(sentence: str) -> int:
    """From 4 for clear words down to 1 for a mere hint."""
    if success := cues.success(sentence):
        return 4 if success is Success.CLEAR else 3
    if cues.finds_own_cause(sentence):
        return 2
    return int(bool(phrases.HINT.search(sentence)) and not cues.casts_doubt(sentence))


@cache
def _weights() -> dict[str, float]:
    weights: dict[str, float] = json.loads(WEIGHTS_FILE.read_text(encoding="utf-8"))
    return weights
