"""Report in, evidence out; evidence in, answer out. No I/O."""

from collections.abc import Collection, Mapping
from dataclasses import replace

from fixbook.answer.evidence import Evidence
from fixbook.answer.help import help_request, log_request
from fixbook.answer.matches import evidence_for, fit_case, fitter_for
from fixbook.answer.model import Answer, ErrorLine
from fixbook.answer.plan import plan
from fixbook.answer.steps import question_about, step_of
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
from fixbook_kb.environment.findings import findings
from fixbook_kb.environment.questions import with_replies
from fixbook_kb.environment.read import environment_of
from fixbook_kb.logs.model import Reading, Report


def gather(report: Report, reading: Reading, index: CaseIndex, encoder: Encoder | None) -> Evidence:
    root = reading.root
    return Evidence(
        error=ErrorLine(text=root.text, file=root.file, line=root.line) if root else None,
        trouble=trouble_of(reading),
        has_story=has_story(reading),
        cut_short=reading.cut_short,
        environment=environment_of(report, reading),
        candidates=retrieve(reading, index, encoder),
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
    off = {case.id for name in without if (case := index.get(name))}
    found = [
        finding if finding.case and index.get(finding.case) else finding.model_copy(update={"case": None})
        for finding in findings(environment)
        if finding.case not in off
    ]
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

    machine = Machine(environment, bundled_apps())
    matches, proposed = [], []
    for each in decision.shown:
        fitter = fitter_for(each, machine, evidence.error)
        advice = advise(each.case, fitter, votes)
        matches.append(match := fit_case(each.case, fitter, advice, evidence=evidence_for(each)))
        proposed += [
            (step_of(each.case, one, basis="case", why=match.cause), one)
            for one in advice
            if one.fix.is_to_try
        ]
    steps = plan([step for step, _ in proposed], ruled_out=ruled_out)
    question = best_question(decision.shown, decide_if) if decision.verdict == "possible" else None
    gap = None if decision.verdict == "match" else _missing_from(evidence)
    return Answer(
        verdict=decision.verdict,
        error=_error_line(evidence, decision),
        environment=environment,
        matches=matches,
        steps=steps,
        findings=found,
        question=question or question_about(advice for step, advice in proposed if step in steps[:1]),
        threads=evidence.threads,
        notices=evidence.notices,
        log_request=log_request(environment, reason=gap) if gap else None,
        help_request=help_request(evidence.error, environment, found) if decision.verdict == "none" else None,
        secrets=evidence.secrets,
    )


def _error_line(evidence: Evidence, decision: Decision) -> ErrorLine | None:
    """A case can know a message that the log reader took for routine output or for prose."""
    hit = decision.shown[0].hit if decision.shown else None
    if evidence.trouble == "error" or not hit or hit.weak or hit.in_context or hit.place in ("root", "frame"):
        return evidence.error
    is_quoted_whole = hit.place != "prose" or 3 * hit.length >= len(hit.text)
    return ErrorLine(text=hit.text, file=hit.file, line=hit.line) if is_quoted_whole else evidence.error


def _missing_from(evidence: Evidence) -> str | None:
    if evidence.trouble == "error" or (evidence.trouble == "survived" and not evidence.cut_short):
        return None
    if evidence.cut_short:
        return "The log stops before its error line."
    if evidence.trouble == "wrapper":
        return "This line only says that something failed; the real error is printed above it."
    return "There is no error line in this report."
