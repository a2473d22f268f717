"""The words by which an error calls an option or an input, made fit to stand in a step."""

import re

_NAME_LIMITS = (7, 56)  # Words and characters.
_ADVICE_LIMITS = (18, 110)
# No slash, colon, bracket or @: what a report says must not become a link, a mention or markup.
_WORD = r"(?:--)?[A-Za-z0-9_][A-Za-z0-9_.=+-]*,?|[<>]=?|="
_FILLER = (
    r"(?i)^(?:(?:the|an?|both|either|all|of|or|option|field|using|use|setting|selecting|valid|your"
    r"|passed.in) )+|(?: (?:(?:is|are) (?:also )?(?:enabled|set|provided|specified|used|connected|not none)"
    r"|is|are|option|field|input|currently|in the same run))+$"
)
# A piece of a sentence, or a word that names nothing on its own.
_NO_NAME = (
    r"(?i)\b(?:but|which|there|is not|was|were|if|can|will)\b|^(?:and|so|when) "
    r"|^(?:type|name|value|it|this|is|an?|node|inputs?)$"
)


def quotable(captured: str | None) -> str | None:
    """None for anything but a flag or a few plain words."""
    text = re.sub(_FILLER, "", _unquoted(captured))
    return text if _is_plain(text, *_NAME_LIMITS) and not re.search(_NO_NAME, text) else None


def quotable_advice(captured: str | None) -> str | None:
    """None for anything but a short sentence of plain words."""
    text = _unquoted(captured)
    return text if _is_plain(text, *_ADVICE_LIMITS) else None


def _unquoted(captured: str | None) -> str:
    english = (captured or "").partition(" / ")[0]  # Some trainers add a translation.
    return re.sub(r"['\"`]", "", english).strip(" .,")


def _is_plain(text: str, most_words: int, most_characters: int) -> bool:
    words = text.split(" ")
    is_short = len(words) <= most_words and len(text) <= most_characters
    return (
        is_short
        and all(re.fullmatch(_WORD, word) for word in words)
        and not re.search(r"(?i)\.\.|www\.", text)
    )
