"""The steps to try, in order: the likeliest cure for the least effort first."""

import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from itertools import takewhile, zip_longest

from fixbook.answer.model import Step
from fixbook.answer.weights import PlanWeights, Source
from fixbook_kb.advice.fit import Advice

MOST_STEPS = 5
_MOST_FOR_A_SIDE_FAULT = 2
_VARIED = 3
_ABOVE_GENERATED = 2
# A rule this sure has read the cause off the report, and outranks a case that knows only the message.
_EXACT = 0.85
_SPECIFIC = 0.8
# While a step this likely is untried, "reinstall everything" beside it would only distract.
_NO_NEED_TO_GUESS = 0.7
_A_GUESS = 0.1
_LONG_SHOT = 0.5  # For a step that supposes WSL, a Mac or one app, where the report does not say.
_SAME_WORDS = 0.45


@dataclass(frozen=True)
class Proposal:
    step: Step
    source: Source
    chance: float = 1  # A rule's own estimate, or how likely a possible case is.
    place: int = 0  # Of the fix in its case.
    rank: int = 0  # Of the case among the matches.
    advice: Advice | None = None
    rule: str | None = None


@dataclass(frozen=True)
class Agenda:
    """All that is proposed for one fault."""

    proposals: Sequence[Proposal]
    fatal: bool = False
    measured: Sequence[Proposal] = ()  # For causes that the doctor saw on the machine. They come first.
    minor: bool = False
    generated: Sequence[Proposal] = ()


def ordered(proposals: Sequence[Proposal], tried: Collection[str], weights: PlanWeights) -> list[Proposal]:
    """Each step once, with its chance in all. Ruling a step out does not change the order of the rest."""
    covered = {each.step.kind for each in proposals if each.source == "sure"}
    has_sure = bool(covered)
    spelt_out = {each.step.kind for each in proposals if _is_worded_by_rule(each, _SPECIFIC)}
    proposals = [each for each in proposals if not _is_outline(each, spelt_out)]
    outlined = {each.step.kind for each in proposals if each.source == "general"}
    proposals = [each for each in proposals if not _is_hollow(each, outlined)]
    weighed = [
        replace(each, chance=_chance(each, weights, has_sure=has_sure))
        for each in proposals
        if not any(fnmatchcase(each.step.id, pattern) for pattern in tried) and not _is_vaguer(each, covered)
    ]
    # The ladder's chances are for a report that says nothing, and shrink as others explain more of it.
    unexplained = 1 - max((each.chance for each in weighed if each.source != "ladder"), default=0)
    weighed = [
        replace(each, chance=each.chance * unexplained) if each.source == "ladder" else each
        for each in weighed
    ]
    waiting = _merged(weighed, weights)
    last = [each for each in waiting if each.step.kind == "report-upstream" and each.source != "sure"]
    waiting = [each for each in waiting if each not in last]
    steps: list[Proposal] = []
    while waiting:
        steps.append(max(_next_in_line(waiting), key=lambda each: _worth(each, steps, weights)))
        waiting.remove(steps[-1])
    return steps + last


def _is_vaguer(proposal: Proposal, covered: Collection[str]) -> bool:
    """A rule's general words for what a sure case says exactly."""
    is_general = proposal.rule and proposal.chance < _EXACT and proposal.advice and not proposal.advice.fix.do
    return bool(is_general) and proposal.step.kind in covered


def _is_worded_by_rule(proposal: Proposal, chance: float) -> bool:
    is_own_words = proposal.advice is not None and not proposal.advice.fix.do
    return proposal.source == "rule" and proposal.chance >= chance and is_own_words


def _is_outline(proposal: Proposal, spelt_out: Collection[str]) -> bool:
    """A general case's first words for what a rule says of this very error."""
    is_first = proposal.source == "general" and not proposal.place
    return is_first and not proposal.step.commands and proposal.step.kind in spelt_out


def _is_hollow(proposal: Proposal, outlined: Collection[str]) -> bool:
    """A rule's words that name nothing, for what a general case says too."""
    step = proposal.step
    is_vague = _is_worded_by_rule(proposal, 0) and proposal.chance < _SPECIFIC
    return is_vague and not (step.target or step.commands) and step.kind in outlined


def _chance(proposal: Proposal, weights: PlanWeights, *, has_sure: bool) -> float:
    chance = proposal.chance * weights.trust[proposal.source]
    if proposal.source == "sure":
        # Its fixes were written for this very fault, so the last of them still beats a guess.
        return chance * max(weights.later_fix**proposal.place, weights.beside_sure)
    chance *= weights.later_fix**proposal.place * weights.later_case**proposal.rank
    chance *= _LONG_SHOT if proposal.advice and proposal.advice.is_long_shot else 1
    return (
        chance * weights.beside_sure
        if has_sure and proposal.chance * (proposal.source == "rule") < _EXACT
        else chance
    )


def _merged(proposals: list[Proposal], weights: PlanWeights) -> list[Proposal]:
    """The same step from several sources keeps the words of a sure case, or else of the likeliest."""
    groups: list[list[Proposal]] = []
    for each in sorted(proposals, key=lambda each: -each.chance):
        by_id = (group for group in groups if any(other.step.id == each.step.id for other in group))
        by_words = (group for group in groups if _says_the_same(group[0].step, each.step))
        if group := next(by_id, None) or next(by_words, None):
            group.append(each)
        else:
            groups.append([each])
    merged = []
    for best, *others in groups:
        shown = min([best, *others], key=lambda each: (each.source != "sure", each.source == "ladder"))
        if best.source == "rule" and best.chance >= _EXACT:
            # A case allows for several causes, and the rule has read which one it is.
            reasoned = replace(shown, step=shown.step.model_copy(update={"why": best.step.why}))
            shown = best if best.step.target and not shown.step.target else reasoned
        # Rules overlap, and the ladder always says the same: only a case and a rule are two opinions.
        seconds = (each.chance for each in others if {each.step.basis, best.step.basis} == {"case", "rule"})
        support = weights.agreement * (1 - best.chance) * next(seconds, 0)
        merged.append(replace(shown, chance=best.chance + support))
    return merged


def _says_the_same(one: Step, other: Step) -> bool:
    """Two authors may have put one action into different words."""
    if one.kind != other.kind or (one.case and one.case == other.case) or not (one.case or other.case):
        return False
    if one.commands or other.commands:
        return one.commands == other.commands
    if (one.case and other.case) or (one.target and other.target and one.target != other.target):
        return False
    return _is_worded_alike(one, other)


def _is_worded_alike(one: Step, other: Step) -> bool:
    words, others = (set(re.findall(r"\w{4,}", step.text.lower())) for step in (one, other))
    return len(words & others) > _SAME_WORDS * min(len(words), len(others))


def _next_in_line(waiting: list[Proposal]) -> Iterable[Proposal]:
    """A sure case's own order stands: its author and the votes put safer and better fixes first."""
    for each in waiting:
        is_behind = (
            each.source == "sure"
            and each.chance < _EXACT
            and any(
                other.source == "sure" and (other.rank, other.place) < (each.rank, each.place)
                for other in waiting
            )
        )
        if not is_behind:
            yield each


def _worth(proposal: Proposal, above: list[Proposal], weights: PlanWeights) -> float:
    if proposal.source == "sure":
        return proposal.chance
    is_repeat = len(above) < _VARIED and any(each.step.kind == proposal.step.kind for each in above)
    return proposal.chance * weights.ease.get(proposal.step.kind, 1) * (weights.same_kind if is_repeat else 1)


def plan(
    agendas: Sequence[Agenda], *, tried: Collection[str], ruled_out: Collection[str], weights: PlanWeights
) -> list[Proposal]:
    """A fatal fault's steps come first. Faults that the app survived take turns, and minor ones wait."""
    ahead: list[Proposal] = []
    turns: list[list[Proposal]] = []
    behind: list[Proposal] = []
    for place, agenda in enumerate(agendas):
        steps = _shown([each for each in _all_of(agenda, tried, weights) if each.step.id not in ruled_out])
        if not place and agenda.fatal:
            ahead = steps
        elif place and agenda.minor:
            behind += steps[:1]
        else:
            turns.append(steps[:_MOST_FOR_A_SIDE_FAULT] if place else steps)
    distinct: dict[str, Proposal] = {}
    for each in (*ahead, *(each for turn in zip_longest(*turns) for each in turn if each), *behind):
        distinct.setdefault(each.step.id, each)
    return list(distinct.values())


def _all_of(agenda: Agenda, tried: Collection[str], weights: PlanWeights) -> list[Proposal]:
    """A measured step stays even if it was tried: the flaw is still there."""
    measured = {each.step.id: each for each in agenda.measured}
    commands = [each.step.commands for each in agenda.measured if each.step.commands]

    def is_new(other: Proposal) -> bool:
        step, is_own_words = other.step, other.advice and not other.advice.fix.do
        is_reworded = is_own_words and any(
            each.step.kind == step.kind
            and (each.step.target == step.target or (not step.target and _is_worded_alike(each.step, step)))
            for each in agenda.measured
        )
        return not (step.id in measured or step.commands in commands or is_reworded)

    others = ordered(agenda.proposals, tried, weights)
    # The doctor sees that a flag is unknown, where the log shows which one was meant.
    sharper = [each for each in others[:1] if _is_worded_by_rule(each, _EXACT) and not is_new(each)]
    own = [*sharper, *measured.values(), *filter(is_new, others)]
    return _with_generated(own, agenda.generated, tried)


def _with_generated(
    own: list[Proposal], generated: Sequence[Proposal], tried: Collection[str]
) -> list[Proposal]:
    """A language model's steps follow the best that rest on the report, and precede general advice."""
    best = own[:_ABOVE_GENERATED]
    above = list(
        takewhile(lambda each: each.source != "ladder" and each.step.kind != "report-upstream", best)
    )
    distinct = {each.step.id: each for each in above}
    for each in generated:
        if not any(fnmatchcase(each.step.id, pattern) for pattern in tried):
            distinct.setdefault(each.step.id, each)
    return [*distinct.values(), *(each for each in own if each.step.id not in distinct)]


def _shown(steps: list[Proposal]) -> list[Proposal]:
    if steps and steps[0].source == "rule" and steps[0].chance >= _EXACT:
        steps = [each for each in steps if each.source not in ("weak", "likeness")]
    if steps and (steps[0].source == "sure" or steps[0].chance >= _NO_NEED_TO_GUESS):
        steps = [steps[0], *takewhile(lambda each: each.chance >= _A_GUESS, steps[1:])]
    # A step for an app or a system that the user may not have waits until few others are left.
    later = (each for each in steps[_VARIED:] if not (each.advice and each.advice.is_long_shot))
    return [*steps[:_VARIED], *later][:MOST_STEPS]
