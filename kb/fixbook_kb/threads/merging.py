"""One draft for one fault, however many threads tell of it."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from fixbook_kb.diagnosis.addons import stem
from fixbook_kb.threads.drafting import Draft, best_fixes
from fixbook_kb.threads.signature import propose_signature

_MOST_SOURCES = 10


def addon_needed(draft: Draft) -> str | None:
    """The add-on without which this error would be any program's."""
    if not draft.error or not draft.scene or not draft.scene.frame:
        return None
    is_its_own = "No module named" in draft.error or any(
        fix.step.target == draft.scene.addon for fix in draft.fixes
    )
    return draft.scene.addon if is_its_own or propose_signature(draft.error).is_generic else None


def names_its_fault(draft: Draft) -> bool:
    """Threads with an error that any program may print need not be about one fault."""
    proposed = propose_signature(draft.error or "")
    return bool(draft.error and (addon_needed(draft) or not (proposed.weak or proposed.is_generic)))


def merge_by_fault(drafts: Iterable[Draft]) -> list[Draft]:
    groups: dict[object, list[Draft]] = {}
    for draft in drafts:
        key = (propose_signature(draft.error or "").key, stem(addon_needed(draft) or ""))
        groups.setdefault(key if names_its_fault(draft) else draft.id, []).append(draft)
    return list(map(merged, groups.values()))


def merged(drafts: Sequence[Draft]) -> Draft:
    """The best one, with the sources of the others and what they confirm."""
    best = max(drafts, key=lambda draft: (bool(draft.confirmed), bool(draft.cause), bool(draft.fixes)))
    others = [draft for draft in drafts if draft is not best]
    return replace(
        best,
        fixes=best_fixes([*best.fixes, *(fix for draft in others for fix in draft.confirmed)]),
        sources=_distinct(draft.sources for draft in (best, *others)),
        symptoms=_distinct(draft.symptoms for draft in (best, *others)),
    )


def _distinct(lists: Iterable[Sequence[str]]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(item for each in lists for item in each))[:_MOST_SOURCES]
