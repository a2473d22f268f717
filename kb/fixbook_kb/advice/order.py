"""A case's fixes for one machine, in the order to try them."""

from collections.abc import Mapping

from fixbook_kb.advice.fit import Advice, Fitter
from fixbook_kb.cases.identity import fix_ids
from fixbook_kb.cases.model import Case

_OUTCOMES = ("confirmed", "suggested", "failed", "superseded")


def advise(case: Case, fitter: Fitter, votes: Mapping[str, int]) -> list[Advice]:
    """Those to try come first. `votes` are net votes by fix id."""
    keyed: list[tuple[tuple[int, bool, int], Advice]] = []
    for fix in case.fixes:
        if not (advice := fitter.fit(case, fix)):
            continue
        # From format 2 on the file gives the order, since an old confirmation says little about today.
        rank = 0 if case.format > 1 and fix.is_to_try else _OUTCOMES.index(fix.outcome)
        is_long_shot = fitter.error is not None and advice.is_long_shot
        key = (rank, is_long_shot, -sum(votes.get(id, 0) for id in fix_ids(case, fix)) if votes else 0)
        if fix.warning or fix.kind == "edit-code":
            # Neither its outcome nor votes lift a risky fix above the safer ones that the case puts first.
            safer = (earlier for earlier, each in keyed if each.fix.is_to_try and earlier[1] <= is_long_shot)
            key = max([key, *safer])
        keyed.append((key, advice))
    return [advice for _, advice in sorted(keyed, key=lambda pair: pair[0])]
