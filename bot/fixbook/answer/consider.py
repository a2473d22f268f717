"""The verdict on some evidence, and all that is proposed for each of its faults."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace

from fixbook.answer.evidence import Evidence
from fixbook.answer.examination import Examination
from fixbook.answer.matches import evidence_for, fit_case, fitter_for
from fixbook.answer.model import Match
from fixbook.answer.plan import Agenda, Proposal
from fixbook.answer.proposals import from_case, from_finding, from_rules
from fixbook.answer.rules import with_rule_hits
from fixbook.answer.workflow import with_workflow
from fixbook_index.cases.index import CaseIndex
from fixbook_index.ranking.decide import Decision, contenders_of, decide
from fixbook_index.ranking.question import best_question
from fixbook_index.ranking.situation import Situation
from fixbook_index.ranking.weigh import Contender
from fixbook_index.ranking.weights import fitted_weights
from fixbook_kb.advice.machine import Machine
from fixbook_kb.advice.order import advise
from fixbook_kb.apps.library import Apps
from fixbook_kb.diagnosis.facts import Circumstances
from fixbook_kb.diagnosis.model import Diagnosis
from fixbook_kb.diagnosis.read import diagnose
from fixbook_kb.environment.findings import findings
from fixbook_kb.environment.model import Finding, Question
from fixbook_kb.environment.questions import with_replies
from fixbook_kb.history import History
from fixbook_kb.logs.model import Part, Report
from fixbook_kb.logs.patterns import Pattern
from fixbook_kb.logs.read import read

_OF_THE_CARD = Pattern(r"(?i)cuda|gpu|torch|hip|rocm|zluda|xformers|device|driver|dll|Half")


@dataclass(frozen=True)
class Considered:
    """All that is known and proposed, before the plan puts it in order."""

    diagnosis: Diagnosis
    decision: Decision
    question: Question | None
    findings: list[Finding]
    matches: list[Match]
    faults: list[Circumstances]
    agendas: list[Agenda]  # One for each fault.
    examination: Examination


def consider(
    evidence: Evidence,
    index: CaseIndex,
    *,
    apps: Apps,
    history: History,
    without: Collection[str],
    votes: Mapping[str, int],
) -> Considered:
    environment = evidence.environment
    diagnosis = with_workflow(evidence.diagnosis or _diagnosis_of_error(evidence, index), environment)
    off = {case.id for name in without if (case := index.get(name))}
    found = [
        finding if finding.case and index.get(finding.case) else finding.model_copy(update={"case": None})
        for finding in findings(environment, apps)
        if finding.case not in off
    ]
    examination = Examination.of(evidence, diagnosis, Machine(environment, apps), index, off)
    causes = [each.finding() for each in examination.flaws if each.is_cause]
    decision, question = _decide(evidence, index, apps, [*found, *causes], off)
    if decision.verdict == "possible" and (routine_until := _end_of_routine(evidence, diagnosis)):
        decision = Decision(
            "possible", [each for each in decision.shown if not _is_routine(each, routine_until)]
        )
    if not decision.shown or (
        diagnosis.subject in ("healthy", "request") and not _speaks_anyway(decision, diagnosis)
    ):
        decision, question = Decision("none", []), None
    app = environment.app or diagnosis.app
    faults = [
        Circumstances(fault, app, environment, apps, history, diagnosis.is_training)
        for fault in diagnosis.faults
    ]
    machine = Machine(environment, apps)
    # Words such as "extension" fit several apps, but only ComfyUI has nodes and workflows.
    if faults[0].facts(None)["fault.app"] == "comfyui":
        machine = machine.assuming(["app == comfyui"])
    proposals: list[list[Proposal]] = [[] for _ in faults]
    ranking = fitted_weights(with_model=evidence.with_model)
    matches, is_sure = [], decision.verdict == "match"
    for rank, each in enumerate(decision.shown):
        own = next((n for n, one in enumerate(faults) if each.hit and each.hit.error in one.fault.errors), 0)
        fitter = fitter_for(each, machine, evidence.error, faults[own])
        advice = advise(each.case, fitter, votes)
        matches.append(match := fit_case(each.case, fitter, advice, evidence=evidence_for(each)))
        proposals[own] += from_case(
            each,
            advice,
            match.cause,
            faults[own].fault,
            is_sure=is_sure,
            rank=rank,
            odds=ranking.score(each.features) - ranking.possible,
        )
    if diagnosis.subject not in ("foreign", "request"):
        for finding in found:
            if finding.case not in [match.id for match in matches[:1] if is_sure]:
                proposals[0] += from_finding(finding, index.get(finding.case or ""), machine, votes)
    is_harmless = is_sure and decision.shown[0].case.harmless
    for place, circumstances in enumerate(faults):
        if diagnosis.subject == "fault" and (
            place or not is_harmless or circumstances.fault.stage == "start"
        ):
            proposals[place] += from_rules(index.rules, circumstances, machine, without=without)
    agendas = [
        Agenda(
            [*each, *examination.later_steps(place)],
            one.fault.fatal or not one.fault.stage,
            examination.first_steps(place),
            minor=one.fault.is_partial,
        )
        for place, (each, one) in enumerate(zip(proposals, faults, strict=True))
    ]
    if evidence.generated and not is_sure:
        from fixbook.answer.generated.steps import from_generated  # It loads the lint.

        agendas[0] = replace(agendas[0], generated=list(from_generated(evidence.generated, machine)))
    return Considered(diagnosis, decision, question, found, matches, faults, agendas, examination)


def _diagnosis_of_error(evidence: Evidence, index: CaseIndex) -> Diagnosis:
    """For evidence that was stored without one, its error line is all that is left of the report."""
    reading = read(Report((Part(evidence.error.text if evidence.error else ""),)))
    return with_rule_hits(diagnose(reading, evidence.environment.app), reading, index.rules)


def _decide(
    evidence: Evidence, index: CaseIndex, apps: Apps, found: list[Finding], off: Collection[str]
) -> tuple[Decision, Question | None]:
    environment = evidence.environment
    situation = Situation(
        environment, evidence.trouble, evidence.has_story, {finding.case for finding in found}
    )
    weights = fitted_weights(with_model=evidence.with_model)
    candidates = [
        (case, candidate)
        for candidate in evidence.candidates
        if (case := index.get(candidate.id)) and case.id not in off
    ]
    decision = decide(contenders_of(candidates, situation), situation, weights)

    def decide_if(fact: str, choice: str) -> Decision:
        supposed = replace(situation, environment=with_replies(environment, {fact: choice}, apps))
        return decide(
            contenders_of([pair for pair in candidates if pair[1].hits], supposed), supposed, weights
        )

    if decision.verdict != "possible":
        return decision, None
    return decision, best_question(decision.shown, decide_if, apps, app=environment.app)


def _end_of_routine(evidence: Evidence, diagnosis: Diagnosis) -> int | None:
    """The line before which a start-up's output says nothing about the fault."""
    error = diagnosis.faults[0].error
    if diagnosis.started_at:
        return diagnosis.started_at if error or not evidence.has_story else None
    # The banner's lines are about the card and torch, so they may explain an error that is.
    is_unrelated = error and not evidence.has_story and not _OF_THE_CARD.search(error)
    return evidence.error.line if is_unrelated and evidence.error else None


def _is_routine(each: Contender, started_at: int) -> bool:
    """A line of the start-up that only hints at a case, such as torch's version, is in healthy logs too."""
    hit = each.hit
    return (
        hit is not None and hit.place in ("output", "warning") and hit.line < started_at and not each.proven
    )


def _speaks_anyway(decision: Decision, diagnosis: Diagnosis) -> bool:
    """A case may know that a line is a fault though the app started, or though it is quoted in a wish."""
    best = decision.shown[0]
    if diagnosis.subject == "request":
        return best.proven
    is_of_a_run = best.hit is not None and best.hit.line > (diagnosis.started_at or best.hit.line)
    return (best.proven or is_of_a_run) and not best.case.harmless
