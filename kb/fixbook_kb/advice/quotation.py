"""The words by which an error calls an option or an input, made fit to stand in a step."""

import re

_MOST_WORDS = 7
_MOST_CHARACTERS = 56
# No slash, colon, bracket or @: what a report says must not become a link, a mention or markup.
_WORD = r"(?:--)?[A-Za-z0-9_][A-Za-z0-9_.=+-]*|[<>]=?|="
_FILLER = (
    r"(?i)^(?:(?:the|an?|both|either|all|option|using|use|setting|valid|your) )+"
    r"|(?: (?:is enabled|option|field|currently))+$"
)


def quotable(captured: str | None) -> str | None:
    """None for anything but a flag or a few plain words."""
    english = (captured or "").partition(" / ")[0]  # Some trainers add a translation.
    text = re.sub(_FILLER, "", re.sub(r"['\"`]", "", english).strip(" .,"))
    words = text.split(" ")
    is_short = len(words) <= _MOST_WORDS and len(text) <= _MOST_CHARACTERS
    is_plain = all(re.fullmatch(_WORD, word) for word in words) and not re.search(r"(?i)\.\.|www\.", text)
    return text if is_short and is_plain else None
