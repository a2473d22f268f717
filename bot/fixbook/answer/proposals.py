"""What cases, findings, rules and the ladder each propose for a fault."""

import math
import textwrap
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace

from fixbook.answer.model import Step
from fixbook.answer.plan import Proposal
from fixbook.answer.rules import applying
from fixbook.answer.steps import step_of
from fixbook.answer.weights import Source
from fixbook_index.cases.rules import RuleIndex
from fixbook_index.ranking.weigh import Contender
from fixbook_kb.advice.fit import MAX_STEP_LENGTH, Advice, Fitter
from fixbook_kb.advice.machine import Machine
from fixbook_kb.advice.order import advise
from fixbook_kb.cases.kinds import StepKind
from fixbook_kb.cases.model import Case
from fixbook_kb.cases.signatures import Hit
from fixbook_kb.diagnosis.addons import addon_tracker
from fixbook_kb.diagnosis.facts import Circumstances
from fixbook_kb.diagnosis.model import Fault, Involved
from fixbook_kb.environment.model import Finding

_USUAL_CHANCE = 0.3  # Of a rule's fix that states none.


def from_case(
    contender: Contender,
    advice: Sequence[Advice],
    cause: str,
    fault: Fault,
    *,
    is_sure: bool,
    rank: int,
    odds: float,
) -> Iterator[Proposal]:
    """`odds` are log odds: how far the ranking's score is above that from which a case is shown at all."""
    case, hit = contender.case, contender.hit
    source: Source
    if is_sure:
        source, why = "general" if case.general else "sure", cause
    else:
        is_own_line = hit and not hit.weak and contender.standing in ("root", "error", "prose")
        source = "signature" if is_own_line else "weak" if hit and not contender.off_topic else "likeness"
        why = f"This may be the cause, though it is not certain: {cause}"
    has_no_addon = fault.raised_in is not None and not fault.addons
    to_try = [
        each for each in advice if each.fix.is_to_try and not (has_no_addon and _is_for_any_addon(each))
    ]
    for place, each in enumerate(to_try):
        yield Proposal(
            step_of(case, each, basis="case", why=why),
            source,
            1 if is_sure else 1 / (1 + math.exp(-odds)),
            place=place,
            rank=rank,
            advice=each,
        )


def _is_for_any_addon(advice: Advice) -> bool:
    """It speaks of "the add-on that the error names", and a traceback may show that there is none."""
    return (
        advice.target is None and "addon" in (advice.fix.do or "") and advice.fix.do != "start-without-addons"
    )


def from_finding(
    finding: Finding, case: Case | None, machine: Machine, votes: Mapping[str, int]
) -> Iterator[Proposal]:
    """A finding's own commands are exact for this machine. Without any, its case says what to do."""
    advice = [each for each in advise(case, Fitter(machine), votes) if each.fix.is_to_try] if case else []
    if finding.commands and not any(each.commands == finding.commands for each in advice):
        kind: StepKind = "change-package-version" if "pip " in finding.commands[-1] else "setting"
        step = Step(
            id=f"{kind}:{finding.case or 'finding'}",
            kind=kind,
            text=textwrap.shorten(finding.text, MAX_STEP_LENGTH, placeholder=" …"),
            commands=finding.commands,
            why="This shows in the facts about your machine, whatever the error.",
            basis="rule",
        )
        yield Proposal(step, "finding")
    elif case:
        advice.sort(key=lambda each: each.commands != finding.commands or not each.commands)
        for place, each in enumerate(advice):
            yield Proposal(
                step_of(case, each, basis="case", why=finding.text), "finding", place=place, advice=each
            )


def from_rules(
    rules: RuleIndex, circumstances: Circumstances, machine: Machine, *, without: Collection[str]
) -> Iterator[Proposal]:
    fault = circumstances.fault
    yield from _for_addon(fault.addon, rules, circumstances, machine, without)
    for addon in fault.addons[1:2]:
        for each in _for_addon(addon, rules, circumstances, machine, without):
            if each.step.target == addon.name and each.source != "ladder":
                yield replace(each, source="other-addon")


def _for_addon(
    addon: Involved | None,
    rules: RuleIndex,
    circumstances: Circumstances,
    machine: Machine,
    without: Collection[str],
) -> Iterator[Proposal]:
    fault, facts, captures = circumstances.fault, circumstances.facts(addon), circumstances.captures(addon)
    found = [pair for pair in applying(rules, fault, facts, machine.environment) if pair[0].id not in without]
    beaten = {id for rule, hit in found if not (hit and hit.weak) for id in rule.beats}
    for rule, hit in (pair for pair in found if pair[0].id not in beaten):
        error = "\n".join(filter(None, [fault.error, hit.text if hit else None]))
        fitter = Fitter(machine, {**captures, **(hit.captures if hit else {})}, error, fault=facts)
        cause = _sentence(fitter.text(rule.cause))
        if circumstances.skew and any(
            "fault.history" in each and "none" not in each for each in rule.conditions
        ):
            cause = f"{circumstances.skew.sentence} {cause}"
        for fix in rule.fixes:
            if fix.is_to_try and (advice := fitter.fit(rule, fix)):
                why = _sentence(fitter.text(fix.why)) if fix.why else cause
                step = step_of(rule, advice, basis=rule.basis, why=why)
                if step.kind == "report-upstream":
                    step = _with_tracker(step, addon, machine)
                yield Proposal(
                    step, _source(rule, hit, fault), fix.chance or _USUAL_CHANCE, advice=advice, rule=rule.id
                )


def _sentence(text: str) -> str:
    """It may begin with "the app", where it cannot begin with the app's name."""
    return f"T{text[1:]}" if text.startswith("the ") else text


def _source(rule: Case, hit: Hit | None, fault: Fault) -> Source:
    if rule.basis == "general":
        return "ladder"
    is_aside = hit is not None and hit.error is not None and hit.error not in fault.errors[:1]
    return "hint" if hit and (hit.weak or is_aside) else "rule"


def _with_tracker(step: Step, addon: Involved | None, machine: Machine) -> Step:
    """That of the add-on that the step is about, where its address is known. Otherwise the app's."""
    if addon and step.target == addon.name.partition("@")[0]:
        tracker = addon_tracker(addon.name, machine.environment.app)
    else:
        tracker = machine.profile.tracker
    return step.model_copy(update={"sources": [tracker]}) if tracker else step
