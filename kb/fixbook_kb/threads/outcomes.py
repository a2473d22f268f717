"""What was proposed for a fault, and what the people who had it say came of that."""

import re
from collections import defaultdict, deque
from dataclasses import dataclass
from itertools import islice

from fixbook_kb.cases.model import Outcome
from fixbook_kb.threads import cues, phrases
from fixbook_kb.threads.advice import advice_for, advice_in, command_leads, mentions
from fixbook_kb.threads.cues import Success
from fixbook_kb.threads.faults import ThreadFault
from fixbook_kb.threads.model import OPENING_POST, Thread
from fixbook_kb.threads.speech import Utterance

_LOOK_BACK = 6  # Turns between advice and the reply that judges it.
_LOOK_AHEAD = 30  # A person's later turns, in which they may take a success back.
_RANK = {"confirmed": 0, "suggested": 1, "failed": 2}


@dataclass(frozen=True)
class Attempt:
    turn: Utterance  # The post that states the step.
    sentences: tuple[str, ...]
    outcome: Outcome
    weight: float = 0


def find_attempts(
    thread: Thread, turns: list[Utterance], fault: ThreadFault, faults: list[ThreadFault]
) -> list[Attempt]:
    """One for each post that holds a step, the best first."""
    attempts = {
        turn.index: Attempt(turn, said, "suggested") for turn, said in advice_for(turns, fault, faults)
    }
    advice = set(attempts)
    to_come: dict[str, deque[Utterance]] = defaultdict(deque)
    for turn in turns:
        to_come[turn.person].append(turn)
    for at, turn in enumerate(turns):
        to_come[turn.person].popleft()
        if turn.index < fault.people.get(turn.person, len(thread.comments)) or _announces(turn, turns[0]):
            continue
        recent = [attempts[t.index] for t in turns[max(at - _LOOK_BACK, 0) : at] if t.index in advice]
        recent += [attempts[index] for index in turn.quoted & advice]
        offers = [offer for offer in recent if offer.turn.person != turn.person]
        later = list(islice(to_come[turn.person], _LOOK_AHEAD))
        for judged in _judge(thread, turn, offers, later, fault):
            earlier = attempts.get(judged.turn.index)
            if earlier and earlier.outcome == "confirmed":
                extra = judged.weight / 2 if judged.outcome == "confirmed" else -0.5
                judged = Attempt(earlier.turn, earlier.sentences, "confirmed", earlier.weight + extra)
            attempts[judged.turn.index] = judged
    for turn in turns:
        if turn.accepted and fault is faults[0]:
            attempts[turn.index] = Attempt(turn, advice_in(turn) or turn.sentences[:3], "confirmed", 100)
    return sorted(attempts.values(), key=lambda each: (_RANK[each.outcome], -each.weight, -each.turn.index))


def _announces(turn: Utterance, opening: Utterance) -> bool:
    """Maintainers open threads too, to list a known fault and later the release that fixes it."""
    return bool(phrases.ANNOUNCES.search(turn.text)) and not phrases.FIRST_PERSON.search(
        f"{turn.text} {opening.text}"
    )


def _judge(
    thread: Thread, turn: Utterance, offers: list[Attempt], later: list[Utterance], fault: ThreadFault
) -> list[Attempt]:
    sentences = _own_findings(turn)
    good = [at for at, sentence in enumerate(sentences) if cues.success(sentence)]
    bad = [at for at, sentence in enumerate(sentences) if cues.failure(sentence)]
    weight = _conviction(turn, sentences, good, bad, later) if good else 0
    is_reporter = turn.person == next(iter(fault.people))
    # A bystander's problem may be another one, so they must be plainer, and count for less.
    if weight >= 2 and (is_reporter or any(cues.success(said) is Success.CLEAR for said in sentences)):
        step = _step_that_worked(turn, sentences, good, offers)
        if not step:
            return []
        taken_back = _is_taken_back(thread, later, fault)
        return [Attempt(*step, "failed") if taken_back else Attempt(*step, "confirmed", weight + is_reporter)]
    if not bad:
        return []
    tried = _step_that_failed(turn, sentences[: bad[-1] + 1], offers, fault)
    return [Attempt(*tried, "failed")] if tried else []


def _own_findings(turn: Utterance) -> tuple[str, ...]:
    """An opening post lists what works in order to describe the fault. Only what was added later is news."""
    if turn.index != OPENING_POST:
        return turn.sentences
    added = next((at for at, said in enumerate(turn.sentences) if phrases.AFTERTHOUGHT.match(said)), None)
    return () if added is None else turn.sentences[added:]


def _conviction(
    turn: Utterance, sentences: tuple[str, ...], good: list[int], bad: list[int], later: list[Utterance]
) -> float:
    """Two points make a confirmation: clear words, or vague ones from somebody who leaves content."""
    best = max(good, key=lambda at: (cues.success(sentences[at]), at))
    weight = 2.0 if cues.success(sentences[best]) is Success.CLEAR else 1.0
    weight += 0.5 * bool(phrases.GRATEFUL.search(turn.text))
    weight += 0.5 * (not later)
    weight += 0.25 * (len(good) > 1)
    weight += 0.5 * any(map(cues.tells_step, sentences[max(best - 1, 0) : best + 1]))
    weight += 0.5 * bool(phrases.CREDITS_ADVICE.search(turn.text))
    weight -= 1.0 * any(at >= best for at in bad)
    weight -= 1.0 * bool(phrases.STILL_STUCK.search(" ".join(sentences[best:])))
    # A "but" in the sentence itself, or at the start of the next.
    weight -= 0.5 * bool(phrases.CONTRAST.search(" ".join(sentences[best:])[: len(sentences[best]) + 20]))
    return weight - 0.5 * (turn.index == OPENING_POST)


def _step_that_worked(
    turn: Utterance, sentences: tuple[str, ...], good: list[int], offers: list[Attempt]
) -> tuple[Utterance, tuple[str, ...]] | None:
    near = dict.fromkeys(said for at in good for said in sentences[max(at - 3, 0) : at + 5])
    steps = [said for said in near if cues.tells_step(said) and not cues.failure(said)]
    offer = _offer_meant(turn, offers)
    if offer and _follows(turn, offer, steps):
        return offer.turn, offer.sentences
    # One sentence that holds both the step and its success says it all.
    complete = [said for said in steps if cues.success(said) is Success.CLEAR and not said.endswith(":")]
    marked = {
        *steps,
        *command_leads(turn),
        *(sentences[at] for at in good if phrases.POINTS_AT_STEP.search(sentences[at])),
    }
    told = [said for said in near if said in marked or cues.advises(said)]
    return (turn, tuple(complete or told)) if told else None


def _follows(turn: Utterance, offer: Attempt, steps: list[str]) -> bool:
    """Whether a success is owed to this advice, and not to something of the writer's own."""
    if phrases.CREDITS_ADVICE.search(turn.text) and not turn.commands:
        return offer.outcome != "failed" or not steps
    if offer.outcome == "failed" or turn.commands:
        return False
    repeats_it = len(turn.text) < 200 and _keywords(" ".join(steps)) & _keywords(offer.turn.text)
    return not steps or bool(repeats_it)


def _step_that_failed(
    turn: Utterance, sentences: tuple[str, ...], offers: list[Attempt], fault: ThreadFault
) -> tuple[Utterance, tuple[str, ...]] | None:
    tried = any(map(cues.tells_trial, sentences))
    # A newcomer's "same error" says nothing about the advice above it.
    if not tried and turn.index == fault.people[turn.person]:
        return None
    if offer := _offer_meant(turn, offers):
        return offer.turn, offer.sentences
    own = tuple(
        said for said in sentences if cues.tells_trial(said) or cues.tells_step(said) or cues.advises(said)
    )
    return (turn, own) if tried else None


def _offer_meant(turn: Utterance, offers: list[Attempt]) -> Attempt | None:
    """The advice that a reply quotes, or whose author it names, or whose words it uses, or the latest."""
    names, words = mentions(turn), _keywords(turn.text)

    def fit(offer: Attempt) -> float:
        shared = len(
            words & _keywords(" ".join([*offer.sentences, *(line for _, line in offer.turn.commands)]))
        )
        return (
            3 * (offer.turn.index in turn.quoted)
            + 2 * (offer.turn.person in names)
            + 0.4 * min(shared, 5)
            - 1.5 * (offer.outcome == "failed")
            - 0.6 * min(turn.index - offer.turn.index, _LOOK_BACK)
        )

    return max(offers, key=fit, default=None)


def _is_taken_back(thread: Thread, later: list[Utterance], fault: ThreadFault) -> bool:
    for turn in later:
        if any(cues.success(said) is Success.CLEAR for said in turn.sentences):
            return False
        if any(map(cues.takes_back, turn.sentences)) and not phrases.OTHER_PROBLEM.search(turn.text):
            return True
        lines = thread.post(turn.index).body.split("\n")
        if fault.error and any(fault.error[:80] in line and not line.startswith(">") for line in lines):
            return True
    return False


def _keywords(text: str) -> set[str]:
    return {word[:7] for word in re.findall(r"[a-z_]{6,}|\d+\.\d+", text.casefold())}
