"""A case as it is shown to one user: their fixes, their commands, and why it fits."""

from collections.abc import Sequence

from fixbook.answer.model import ErrorLine, FittedFix, Match
from fixbook_index.ranking.weigh import Contender
from fixbook_kb.advice.fit import Advice, Fitter
from fixbook_kb.advice.machine import Machine
from fixbook_kb.cases.identity import fix_id
from fixbook_kb.cases.model import Case
from fixbook_kb.diagnosis.facts import Circumstances, addon_captures


def evidence_for(contender: Contender) -> list[str]:
    hit = contender.hit
    lines = [f"found: {hit.text}" if hit else "similar wording, but not this case's own error line"]
    for result in contender.checks:
        if result.state != "unknown":
            lines.append(f"{'fits' if result.state == 'holds' else 'does not fit'}: {result.explanation}")
    return list(dict.fromkeys(lines))


def fitter_for(
    contender: Contender, machine: Machine, error: ErrorLine | None, circumstances: Circumstances
) -> Fitter:
    hit = contender.hit
    lines = [hit.text] if hit else []
    if hit and hit.text.endswith(":"):  # What went wrong stands below it.
        lines += contender.lines
    if error and (not hit or hit.place == "root"):
        lines.append(error.text)
    addon = circumstances.fault.addon
    captures = (
        hit.captures
        if hit and "addon" in hit.captures
        else addon_captures(addon) | (hit.captures if hit else {})
    )
    return Fitter(
        machine, captures, "\n".join(lines), is_proven=contender.proven, fault=circumstances.facts(addon)
    )


def fit_case(case: Case, fitter: Fitter, advice: Sequence[Advice], *, evidence: list[str]) -> Match:
    fixes = [
        FittedFix(
            id=fix_id(case, each.fix),
            kind=each.fix.step_kind,
            step=each.step_id if each.fix.is_to_try else None,
            text=each.text,
            commands=each.commands,
            outcome=each.fix.outcome,
            sources=each.fix.sources,
            warning=each.warning,
        )
        for each in advice
    ]
    cause = fitter.text(case.cause)
    return Match(
        id=case.id, title=case.title, cause=cause, evidence=evidence, fixes=fixes, sources=case.sources
    )
