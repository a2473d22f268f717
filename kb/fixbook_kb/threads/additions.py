"""What a thread adds to a case or a draft that exists. The file keeps its comments and its layout."""

from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError

from fixbook_kb.threads.casefile import fix_table, fixes_to_keep
from fixbook_kb.threads.drafting import Draft

_SAME_STEP = ("do", "target", "flag", "variable")


def with_additions(text: str, draft: Draft) -> str:
    """The text itself if it cites these threads already, or is too broken to add to."""
    try:
        case: Any = tomlkit.parse(text)
    except TOMLKitError:
        return text
    sources, fixes = case.get("sources"), case.get("fixes")
    if (
        not isinstance(sources, list)
        or not isinstance(fixes, list)
        or not all(isinstance(f, dict) for f in fixes)
    ):
        return text
    if not (new := [source for source in draft.sources if source not in sources]):
        return text
    sources.extend(new)
    # What the reviewer took out of a thread that is cited stays out.
    seen = tuple(f"{source}#" for source in draft.sources if source not in new)
    for fix in fixes_to_keep(draft):
        if fix.outcome == "confirmed" and not all(f"{each}#".startswith(seen) for each in fix.sources):
            _add(fixes, fix_table(fix, draft, taken={str(each.get("id")) for each in fixes}))
    return tomlkit.dumps(case)


def _add(fixes: list[dict[str, Any]], new: dict[str, Any]) -> None:
    for old in fixes:
        if old.get("outcome") in ("confirmed", "suggested") and _is_same(old, new):
            known = old.get("sources")
            old["sources"] = list(
                dict.fromkeys([*(known if isinstance(known, list) else []), *new["sources"]])
            )
            old["outcome"] = "confirmed"
            return
    fixes.append(new)
    if not (fixes[0].get("text") or fixes[0].get("do")):
        del fixes[0]  # The blank one of a draft that had no fix.


def _is_same(old: dict[str, Any], new: dict[str, Any]) -> bool:
    if "do" in new:
        return all(
            old.get(key) in (new.get(key), None if key == "target" else new.get(key)) for key in _SAME_STEP
        )
    return bool(
        old.get("commands") == new["commands"] if "commands" in new else old.get("text") == new["text"]
    )
