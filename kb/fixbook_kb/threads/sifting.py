"""Which of a post's instructions belong in the step, and whether they stand without the thread."""

import re

from fixbook_kb.logs.patterns import Pattern

_MAX_INSTRUCTIONS = 3
_GATHERS_FACTS = Pattern(
    r"(?i)\b(?:share|send|post|attach|provide|paste|collect|upload)\b.{0,40}\b(?:output|logs?|results?"
    r"|workflow"
    r"|screenshots?|details)\b|^check (?:with|if|whether|out)\b|\b(?:an?|new) (?:\w+ )?(?:issue|ticket"
    r"|pull request)\b"
)
_NAMES_SOMETHING = Pattern(r"[`\"“=/\\_\d]|\w[.-]\w| --?\w| [A-Z]|[a-z][A-Z]")
_POINTS_AWAY = Pattern(
    r"(?i)^\w+(?: (?:on|off|up|to|with))? (?:it|them|one|this|that|these|those)\b|\b(?:above|below"
    r"|following|here"
    r"|you posted|as shown|the (?:environment variable|commands?|script|steps|instructions|patch|change)\b)"
)


def sifted(instructions: list[str], confirmation: str) -> list[str]:
    """Without requests for facts, repeats and afterthoughts. Of many, those that the confirmation echoes."""
    kept: list[str] = []
    for each in instructions:
        is_repeat = any(each.split()[:2] == [earlier.split()[0], "it"] for earlier in kept)
        is_afterthought = kept and each.startswith("If ")
        if not (_GATHERS_FACTS.search(each) or is_repeat or is_afterthought):
            kept.append(each)
    if len(kept) <= _MAX_INSTRUCTIONS:
        return kept
    return [each for each in kept if keywords(each) & keywords(confirmation)] or kept


def stands_alone(text: str) -> bool:
    """It does not point at something that only the thread shows."""
    away = _POINTS_AWAY.search(text)
    return not away or bool(_NAMES_SOMETHING.search(text[away.end() :]))


def is_specific(text: str) -> bool:
    return stands_alone(text) and bool(_NAMES_SOMETHING.search(text))


def keywords(text: str) -> set[str]:
    return {word[:7] for word in re.findall(r"[a-z_]{6,}|\d+\.\d+", text.casefold())}
