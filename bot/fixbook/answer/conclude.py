"""Report in, evidence out; evidence in, answer out. No I/O."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from functools import cache

from fixbook.answer.evidence import Evidence
from fixbook.answer.help import help_request, log_request
from fixbook.answer.matches import evidence_for, fit_case, fitter_for
from fixbook.answer.model import Answer, ErrorLine, Match, Suspect
from fixbook.answer.plan import Agenda, Proposal, plan
from fixbook.answer.proposals import from_case, from_finding, from_rules
from fixbook.answer.rules import with_rule_hits
from fixbook.answer.steps import question_about
from fixbook.answer.suspects import suspects_of
from fixbook.answer.weights import plan_weights
from fixbook_index.cases.index import CaseIndex
from fixbook_index.encoders import Encoder
from fixbook_index.ranking.decide import Decision, contenders_of, decide
from fixbook_index.ranking.question import best_question
from fixbook_index.ranking.retrieve import retrieve
from fixbook_index.ranking.situation import Situation, has_story, trouble_of
from fixbook_index.ranking.weights import fitted_weights
from fixbook_kb.advice.machine import Machine
from fixbook_kb.advice.order import advise
from fixbook_kb.apps.library import bundled_apps
from fixbook_kb.diagnosis.facts import Circumstances
from fixbook_kb.diagnosis.model import Diagnosis
from fixbook_kb.diagnosis.read import diagnose
from fixbook_kb.environment.findings import findings
from fixbook_kb.environment.model import Finding, Question
from fixbook_kb.environment.questions import with_replies
from fixbook_kb.environment.read import environment_of
from fixbook_kb.history import History
from fixbook_kb.logs.model import Part, Reading, Report
from fixbook_kb.logs.read import read

_bundled_history = cache(History)


def gather(report: Report, reading: Reading, index: CaseIndex, encoder: Encoder | None) -> Evidence:
    root = reading.root
    environment = environment_of(report, reading)
    diagnosis = with_rule_hits(diagnose(reading, environment.app), reading, index.rules)
    return Evidence(
        error=ErrorLine(text=root.text, file=root.file, line=root.line) if root else None,
        trouble=trouble_of(reading),
        has_story=has_story(reading),
        cut_short=reading.cut_short,
        environment=environment,
        candidates=[] if diagnosis.subject == "foreign" else retrieve(reading, index, encoder),
        diagnosis=diagnosis,
        with_model=encoder is not None,
        notices=list(report.notices),
        secrets=list(reading.secrets),
    )


def conclude(
    evidence: Evidence,
    index: CaseIndex,
    *,
    without: Collection[str],
    votes: Mapping[str, int],
    ruled_out: Collection[str] = (),
) -> Answer:
    environment = evidence.environment
    weighed = weigh(evidence, index, without=without, votes=votes)
    decision, diagnosis = weighed.decision, weighed.diagnosis
    weights = plan_weights()
    steps = plan(weighed.agendas, tried=diagnosis.tried, ruled_out=ruled_out, weights=weights)
    suspects: dict[str, Suspect] = {}
    for circumstances, agenda in zip(weighed.faults, weighed.agendas, strict=True):
        if agenda.proposals:
            own = plan([agenda], tried=diagnosis.tried, ruled_out=ruled_out, weights=weights)
            for suspect in suspects_of(circumstances, own):
                suspects.setdefault(suspect.name, suspect)
    is_healthy = diagnosis.subject == "healthy" and not steps and not weighed.findings and not ruled_out
    is_open = decision.verdict != "match" and not is_healthy and diagnosis.subject != "request"
    gap = _missing_from(evidence, error := None if is_healthy else _error_line(evidence, decision))
    return Answer(
        verdict=decision.verdict,
        error=error,
        environment=environment,
        healthy=is_healthy,
        matches=weighed.matches,
        suspects=list(suspects.values()),
        steps=[each.step for each in steps],
        findings=weighed.findings,
        question=weighed.question or question_about(each.advice for each in steps[:1] if each.advice),
        threads=[] if is_healthy else evidence.threads,
        notices=evidence.notices,
        log_request=log_request(environment, reason=gap) if gap and is_open else None,
        help_request=help_request(error, environment, weighed.findings) if is_open else None,
        secrets=evidence.secrets,
    )


@dataclass(frozen=True)
class Weighed:
    """All that is known and proposed, before the plan puts it in order."""

    diagnosis: Diagnosis
    decision: Decision
    question: Question | None
    findings: list[Finding]
    matches: list[Match]
    faults: list[Circumstances]
    agendas: list[Agenda]  # One for each fault.


def weigh(
    evidence: Evidence, index: CaseIndex, *, without: Collection[str], votes: Mapping[str, int]
) -> Weighed:
    environment = evidence.environment
    diagnosis = evidence.diagnosis or _diagnosis_of_error(evidence, index)
    off = {case.id for name in without if (case := index.get(name))}
    found = [
        finding if finding.case and index.get(finding.case) else finding.model_copy(update={"case": None})
        for finding in findings(environment)
        if finding.case not in off
    ]
    decision, question = _decide(evidence, index, found, off)
    if diagnosis.subject in ("healthy", "request") and not _speaks_anyway(decision, diagnosis):
        decision, question = Decision("none", []), None
    apps, app = bundled_apps(), environment.app or diagnosis.app
    faults = [Circumstances(fault, app, environment, apps, _bundled_history()) for fault in diagnosis.faults]
    machine = Machine(environment, apps)
    # Words such as "extension" fit several apps, but only ComfyUI has nodes and workflows.
    if faults[0].facts(None)["fault.app"] == "comfyui":
        machine = machine.assuming(["app == comfyui"])
    proposals: list[list[Proposal]] = [[] for _ in faults]
    matches, is_sure = [], decision.verdict == "match"
    for rank, each in enumerate(decision.shown):
        own = next((n for n, one in enumerate(faults) if each.hit and each.hit.error in one.fault.errors), 0)
        fitter = fitter_for(each, machine, evidence.error, faults[own])
        advice = advise(each.case, fitter, votes)
        matches.append(match := fit_case(each.case, fitter, advice, evidence=evidence_for(each)))
        proposals[own] += from_case(each, advice, match.cause, faults[own].fault, is_sure=is_sure, rank=rank)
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
        Agenda(each, one.fault.fatal or not one.fault.stage)
        for each, one in zip(proposals, faults, strict=True)
    ]
    return Weighed(diagnosis, decision, question, found, matches, faults, agendas)


def _diagnosis_of_error(evidence: Evidence, index: CaseIndex) -> Diagnosis:
    """For evidence that was stored without one, its error line is all that is left of the report."""
    reading = read(Report((Part(evidence.error.text if evidence.error else ""),)))
    return with_rule_hits(diagnose(reading, evidence.environment.app), reading, index.rules)


def _decide(
    evidence: Evidence, index: CaseIndex, found: list[Finding], off: Collection[str]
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
        supposed = replace(situation, environment=with_replies(environment, {fact: choice}))
        return decide(
            contenders_of([pair for pair in candidates if pair[1].hits], supposed), supposed, weights
        )

    return decision, best_question(decision.shown, decide_if) if decision.verdict == "possible" else None


def _speaks_anyway(decision: Decision, diagnosis: Diagnosis) -> bool:
    """A case may know that a line is a fault though the app started, or though it is quoted in a wish."""
    if not decision.shown or not (best := decision.shown[0]).proven:
        return False
    return not (diagnosis.subject == "healthy" and best.case.harmless)


def _error_line(evidence: Evidence, decision: Decision) -> ErrorLine | None:
    """A case can know a message that the log reader took for routine output or for prose."""
    hit = decision.shown[0].hit if decision.shown else None
    if evidence.trouble == "error" or not hit or hit.weak or hit.in_context or hit.place in ("root", "frame"):
        return evidence.error
    is_quoted_whole = hit.place != "prose" or 3 * hit.length >= len(hit.text)
    return ErrorLine(text=hit.text, file=hit.file, line=hit.line) if is_quoted_whole else evidence.error


def _missing_from(evidence: Evidence, error: ErrorLine | None) -> str | None:
    if evidence.trouble == "error" or (evidence.trouble == "survived" and not evidence.cut_short):
        return None
    if evidence.cut_short:
        return "The log stops before its error line."
    if evidence.trouble == "wrapper":
        return "This line only says that something failed; the real error is printed above it."
    if error:
        return "This line is a warning or a remark, and may not be what went wrong."
    return "There is no error line in this report."
