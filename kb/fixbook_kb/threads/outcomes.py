"""What was proposed for a fault, and what the people who had it say came of that."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace

from fixbook_kb.cases.model import Outcome
from fixbook_kb.threads import cues, phrases
from fixbook_kb.threads.advice import advice_for, advice_in, command_leads, mentions
from fixbook_kb.threads.commands import for_a_case
from fixbook_kb.threads.conviction import Testimony, conviction, good_news, signs_of
from fixbook_kb.threads.cues import Success
from fixbook_kb.threads.faults import ThreadFault
from fixbook_kb.threads.model import OPENING_POST, Thread
from fixbook_kb.threads.sifting import keywords, stands_alone
from fixbook_kb.threads.speech import Utterance
from fixbook_kb.threads.wording import instruction_in

_LOOK_BACK = 6  # Turns between advice and the reply that judges it.
_LOOK_AHEAD = 100  # Later turns, in which a success may be taken back.
_RANK = {"confirmed": 0, "suggested": 1, "failed": 2}

Weigh = Callable[[Utterance, Mapping[str, bool]], float]


@dataclass(frozen=True)
class Attempt:
    turn: Utterance  # The post that states the step.
    sentences: tuple[str, ...]
    outcome: Outcome
    weight: float = 0
    proof: str | None = None  # The sentence that confirms it.
    witness: Utterance | None = None  # The post that holds that sentence.


def find_attempts(
    thread: Thread,
    turns: list[Utterance],
    fault: ThreadFault,
    faults: list[ThreadFault],
    *,
    weigh: Weigh = lambda _, signs: conviction(signs),
) -> list[Attempt]:
    """One for each post that holds a step, the best first. `weigh` gets a step's post and its signs."""
    attempts = {
        turn.index: Attempt(turn, said, "suggested") for turn, said in advice_for(turns, fault, faults)
    }
    advice, advisers, is_solved = set(attempts), set(), thread.is_solved
    reporter = next(iter(fault.people))
    last_word = next((turn.sentences for turn in reversed(turns[1:]) if turn.person == reporter), ())
    elsewhere = {person for each in faults if each is not fault for person in each.people}
    helpers = {turn.person for turn in turns if turn.staff or phrases.SPEAKS_AS_STAFF.search(turn.text)}
    for at, turn in enumerate(turns):
        has_fault = turn.index >= fault.people.get(turn.person, len(thread.comments))
        has_fault &= turn.person == reporter or turn.person not in helpers
        is_onlooker = fault is faults[0] and turn.person not in helpers and turn.person not in elsewhere
        if (has_fault or is_onlooker) and not _announces(turn, turns[0]):
            recent = [attempts[t.index] for t in turns[max(at - _LOOK_BACK, 0) : at] if t.index in advice]
            recent += [attempts[index] for index in turn.quoted & advice]
            offers = [offer for offer in recent if offer.turn.person != turn.person]
            remarks = [each for each in turns[max(at - 2, 1) : at] if each.person != turn.person]
            sentences = _own_findings(turn)
            told = Testimony(
                turn,
                sentences,
                good_news(sentences),
                turns[at + 1 : at + 1 + _LOOK_AHEAD],
                last_of_reporter=last_word,
                is_reporter=turn.person == reporter,
                has_fault=has_fault,
                has_advised=turn.person in advisers,
                is_solved=is_solved,
            )
            judged = _success(thread, told, offers, remarks, fault, weigh) or _failure(told, offers, fault)
            if judged:
                attempts[judged.turn.index] = _together(attempts.get(judged.turn.index), judged)
        if turn.index in advice:
            advisers.add(turn.person)
    for turn in turns:
        if turn.accepted and fault is faults[0]:
            attempts[turn.index] = Attempt(turn, _answer_in(turn), "confirmed", 100)
    return sorted(attempts.values(), key=lambda each: (_RANK[each.outcome], -each.weight, -each.turn.index))


def _together(earlier: Attempt | None, judged: Attempt) -> Attempt:
    """A step that cured one person stays confirmed, though it failed another."""
    if not earlier or earlier.outcome != "confirmed":
        return judged
    return replace(
        earlier, weight=earlier.weight + (judged.weight if judged.outcome == "confirmed" else -0.5)
    )


def _answer_in(turn: Utterance) -> tuple[str, ...]:
    return (*(advice_in(turn) or turn.sentences[:3]), *(lead for lead, _ in turn.commands))


def _announces(turn: Utterance, opening: Utterance) -> bool:
    """Maintainers open threads too, to list a known fault and later the release that fixes it."""
    return bool(phrases.ANNOUNCES.search(turn.text)) and not phrases.FIRST_PERSON.search(
        f"{turn.text} {opening.text}"
    )


def _success(
    thread: Thread,
    told: Testimony,
    offers: list[Attempt],
    remarks: list[Utterance],
    fault: ThreadFault,
    weigh: Weigh,
) -> Attempt | None:
    if not told.good:
        return None
    turn, news = told.turn, told.sentences[told.best]
    step = _step_that_worked(turn, tuple(told.sentences), told.good, offers)
    if not step and told.is_reporter and cues.success(news) is Success.CLEAR:
        step = _remark_meant(thread, turn, remarks)
    if not step and told.has_fault and _may_hold_step(news):
        step = turn, (news,)
    # What an onlooker says of their own doing is mostly a maintainer's word that it is fixed.
    if step and step[0] is turn and not told.has_fault:
        return None
    if not step or (weight := weigh(step[0], signs_of(told, step[0]))) <= 0:
        return None
    if _is_taken_back(thread, [each for each in told.after if each.person == turn.person], fault):
        return Attempt(*step, "failed")
    return Attempt(*step, "confirmed", weight, news, turn)


def _may_hold_step(news: str) -> bool:
    return cues.tells_step(news) or bool(re.search(r"(?i)\b(?:by|via|with|after|is to|was to) \S+ \S", news))


def _failure(told: Testimony, offers: list[Attempt], fault: ThreadFault) -> Attempt | None:
    bad = [at for at, sentence in enumerate(told.sentences) if told.has_fault and cues.failure(sentence)]
    tried = bad and _step_that_failed(told.turn, tuple(told.sentences[: bad[-1] + 1]), offers, fault)
    return Attempt(*tried, "failed") if tried else None


def _remark_meant(
    thread: Thread, turn: Utterance, remarks: list[Utterance]
) -> tuple[Utterance, tuple[str, ...]] | None:
    """With no advice in sight, a success is owed to the closing change, or to what was said last."""
    if thread.resolution and thread.resolution.kind != "solved":
        return turn, ()
    if not remarks or not (phrases.GRATEFUL.search(turn.text) or phrases.CREDITS_ADVICE.search(turn.text)):
        return None
    said = remarks[-1].sentences
    told = tuple(each for each in said if not each.endswith("?") and not phrases.HOUSEKEEPING.search(each))
    if phrases.ASKS_FOR_FACTS.search(remarks[-1].text) or not (
        remarks[-1].commands or remarks[-1].blocks or len(" ".join(told)) > 20
    ):
        return None
    return remarks[-1], (*told[:3], *command_leads(remarks[-1]), *remarks[-1].blocks)


def _own_findings(turn: Utterance) -> tuple[str, ...]:
    """An opening post lists what works in order to describe the fault. Only what was added later is news."""
    if turn.index != OPENING_POST:
        return turn.sentences
    added = next((at for at, said in enumerate(turn.sentences) if phrases.AFTERTHOUGHT.match(said)), None)
    return () if added is None else turn.sentences[added:]


def _step_that_worked(
    turn: Utterance, sentences: tuple[str, ...], good: list[int], offers: list[Attempt]
) -> tuple[Utterance, tuple[str, ...]] | None:
    near = dict.fromkeys(said for at in good for said in sentences[max(at - 3, 0) : at + 5])
    steps = [said for said in near if cues.tells_step(said) and not cues.failure(said)]
    # One sentence that holds both the step and its success says it all.
    complete = [said for said in steps if cues.success(said) is Success.CLEAR and not said.endswith(":")]
    offer = _offer_meant(turn, offers)
    # "Works now" at the top of a reply answers the post above it, whatever else the reply goes on to.
    opens_reply = (
        good[0] == 0 and len(sentences[0]) < 50 and len(turn.text) > 400 and sentences[0] not in steps
    )
    is_answer = offer and opens_reply and offer.turn.index == turn.index - 1 and offer.outcome != "failed"
    if offer and (is_answer or _follows(turn, offer, complete or steps)):
        return offer.turn, offer.sentences
    marked = {
        *steps,
        *command_leads(turn),
        *(sentences[at] for at in good if phrases.POINTS_AT_STEP.search(sentences[at])),
    }
    marked.update(
        sentences[at] for at in good if cues.finds_own_cause(sentences[at]) and len(sentences[at]) > 30
    )
    told = [said for said in near if said in marked or cues.advises(said)]
    leads = [lead for lead in command_leads(turn) if lead in near or lead in sentences[good[0] :] or not lead]
    if leads or any(instruction_in(said) or _names_release(said) for said in told):
        return turn, (*(complete if any(map(instruction_in, complete)) else told), *leads)
    # The writer did something, in words that name no step: it is the advice that they answer.
    answers = offer and offer.outcome != "failed" and phrases.GRATEFUL.search(turn.text)
    return (offer.turn, offer.sentences) if offer and answers and not _takes_credit(turn, offer) else None


def _takes_credit(turn: Utterance, offer: Attempt) -> bool:
    """It says "I solved it", and neither follows the advice, nor quotes it, nor names its writer."""
    is_answer = offer.turn.index in (turn.index - 1, *turn.quoted) or offer.turn.person in mentions(turn)
    return not is_answer and bool(phrases.SOLVED_IT_ALONE.search(turn.text))


def _names_release(sentence: str) -> bool:
    return bool(re.search(r"(?i)\d\.\d|latest|\bnew (?:release|version)|\bupdate|:$", sentence))


def _follows(turn: Utterance, offer: Attempt, steps: list[str]) -> bool:
    """Whether a success is owed to this advice, and not to something of the writer's own."""
    if phrases.CREDITS_ADVICE.search(turn.text) and not turn.commands:
        return offer.outcome != "failed" or not steps
    own_commands = {command for _, command in turn.commands} - {command for _, command in offer.turn.commands}
    if offer.outcome == "failed" or for_a_case([*own_commands]) or _takes_credit(turn, offer):
        return False
    worded = [text for each in steps if (text := instruction_in(each))]
    if worded and not any(stands_alone(text) and " " in text for text in worded):
        return True  # "I downloaded that file" and "updating helped" point back at the advice.
    repeats_it = len(turn.text) < 200 and keywords(" ".join(steps)) & keywords(offer.turn.text)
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
    names, words = mentions(turn), keywords(turn.text)

    def fit(offer: Attempt) -> float:
        shared = len(
            words & keywords(" ".join([*offer.sentences, *(line for _, line in offer.turn.commands)]))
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
