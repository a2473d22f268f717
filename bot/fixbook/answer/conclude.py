"""Report in, evidence out; evidence in, answer out. No I/O."""

from collections.abc import Collection, Mapping

from fixbook.answer.consider import consider
from fixbook.answer.evidence import Evidence
from fixbook.answer.help import help_request, log_request
from fixbook.answer.model import Answer, ErrorLine, Suspect
from fixbook.answer.plan import plan
from fixbook.answer.rules import with_rule_hits
from fixbook.answer.search import search_for
from fixbook.answer.steps import question_about
from fixbook.answer.suspects import suspects_of
from fixbook.answer.weights import plan_weights
from fixbook_index.cases.index import CaseIndex
from fixbook_index.encoders import Encoder
from fixbook_index.ranking.decide import Decision
from fixbook_index.ranking.retrieve import Retrieval
from fixbook_index.ranking.situation import has_story, trouble_of
from fixbook_kb.apps.implications import with_profile
from fixbook_kb.apps.library import Apps
from fixbook_kb.cases.library import bundled_ids
from fixbook_kb.diagnosis.focus import focused
from fixbook_kb.diagnosis.read import diagnose
from fixbook_kb.environment.mentioned_files import mentioned_files
from fixbook_kb.environment.read import environment_of
from fixbook_kb.history import History
from fixbook_kb.logs.model import Reading, Report


def gather(
    report: Report, reading: Reading, index: CaseIndex, encoder: Encoder | None, apps: Apps
) -> Evidence:
    reading = focused(reading)
    root, retrieval = reading.root, Retrieval(reading, index, encoder)
    environment = environment_of(report, reading, apps)
    diagnosis = with_rule_hits(diagnose(reading, environment.app), reading, index.rules)
    candidates = retrieval.candidates()
    if diagnosis.subject == "foreign":
        # An operator's own cases may be about that very program.
        candidates = [each for each in candidates if each.id not in bundled_ids()]
    return Evidence(
        error=ErrorLine(text=root.text, file=root.file, line=root.line) if root else None,
        trouble=trouble_of(reading),
        has_story=has_story(reading),
        cut_short=reading.cut_short,
        environment=environment,
        candidates=candidates,
        diagnosis=diagnosis,
        model_files=mentioned_files(line.text for line in reading.lines),
        with_model=encoder is not None,
        notices=list(report.notices),
        secrets=list(reading.secrets),
    )


def conclude(
    evidence: Evidence,
    index: CaseIndex,
    *,
    apps: Apps,
    history: History,
    without: Collection[str],
    votes: Mapping[str, int],
    ruled_out: Collection[str] = (),
) -> Answer:
    evidence = evidence.model_copy(update={"environment": with_profile(evidence.environment, apps)})
    environment = evidence.environment
    considered = consider(evidence, index, apps=apps, history=history, without=without, votes=votes)
    decision, diagnosis = considered.decision, considered.diagnosis
    weights = plan_weights()
    steps = plan(considered.agendas, tried=diagnosis.tried, ruled_out=ruled_out, weights=weights)
    suspects: dict[str, Suspect] = {}
    examination, shown = considered.examination, [each.step for each in steps]
    for place, (circumstances, agenda) in enumerate(zip(considered.faults, considered.agendas, strict=True)):
        if agenda.proposals or agenda.measured:
            own = steps
            if len(considered.agendas) > 1:
                own = plan([agenda], tried=diagnosis.tried, ruled_out=ruled_out, weights=weights)
            measured = examination.suspects(place, shown)
            for suspect in (*measured, *suspects_of(circumstances, [] if measured else own)):
                suspects.setdefault(suspect.name, suspect)
    is_healthy = diagnosis.subject == "healthy" and not steps and not considered.findings and not ruled_out
    is_open = decision.verdict != "match" and not is_healthy and diagnosis.subject != "request"
    gap = _missing_from(evidence, error := None if is_healthy else _error_line(evidence, decision))
    first = [each.advice for each in steps[:1] if each.advice]
    return Answer(
        verdict=decision.verdict,
        error=error,
        environment=environment,
        healthy=is_healthy,
        matches=considered.matches,
        suspects=list(suspects.values()),
        steps=shown,
        findings=[*considered.findings, *examination.findings(shown)],
        question=considered.question or question_about(first, apps, app=environment.app),
        threads=[] if is_healthy else evidence.threads,
        search=search_for(error, list(suspects.values()), environment, apps) if is_open else None,
        notices=[*evidence.notices, *examination.notices],
        log_request=log_request(environment, reason=gap, apps=apps) if gap and is_open else None,
        help_request=help_request(error, environment, considered.findings) if is_open else None,
        secrets=evidence.secrets,
    )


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
