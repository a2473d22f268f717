"""A case as it is shown to one user: their fixes, their commands, and why it fits."""

import zlib
from collections.abc import Mapping

from fixbook.answer.model import FittedFix, Match
from fixbook_index.ranking.weigh import Contender
from fixbook_kb.cases.conditions import check
from fixbook_kb.cases.fitting import fit_commands, fit_text
from fixbook_kb.cases.model import Case, Fix
from fixbook_kb.environment.model import Environment

_OUTCOMES = ("confirmed", "suggested", "failed", "superseded")


def fix_id(case: Case, fix: Fix) -> str:
    return f"{zlib.crc32(f'{case.id} {fix.text}'.encode()):08x}"


def evidence_for(contender: Contender) -> list[str]:
    hit = contender.hit
    lines = [f"found: {hit.text}" if hit else "similar wording, but not this case's own error line"]
    for result in contender.checks:
        if result.state != "unknown":
            lines.append(f"{'fits' if result.state == 'holds' else 'does not fit'}: {result.explanation}")
    return list(dict.fromkeys(lines))


def fit_case(
    case: Case,
    environment: Environment,
    *,
    captures: Mapping[str, str],
    evidence: list[str],
    votes: Mapping[str, int],
) -> Match:
    fixes = [
        FittedFix(
            id=fix_id(case, fix),
            text=fit_text(fix.text, environment, captures),
            commands=fit_commands(fix.commands, environment, captures),
            outcome=fix.outcome,
            sources=fix.sources,
            warning=fix.warning,
        )
        for fix in _in_order(case, environment, votes)
    ]
    cause = fit_text(case.cause, environment, captures)
    return Match(
        id=case.id, title=case.title, cause=cause, evidence=evidence, fixes=fixes, sources=case.sources
    )


def _in_order(case: Case, environment: Environment, votes: Mapping[str, int]) -> list[Fix]:
    keyed: list[tuple[tuple[int, int], Fix]] = []
    for fix in case.fixes:
        if any(check(condition, environment).state == "contradicted" for condition in fix.conditions):
            continue
        key = (_OUTCOMES.index(fix.outcome), -votes.get(fix_id(case, fix), 0))
        if fix.warning:
            # Neither its outcome nor votes lift a risky fix above the safer ones that the case puts first.
            key = max([key, *(earlier for earlier, _ in keyed if _OUTCOMES[earlier[0]] in _OUTCOMES[:2])])
        keyed.append((key, fix))
    return [fix for _, fix in sorted(keyed, key=lambda pair: pair[0])]
