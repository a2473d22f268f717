"""Whether somebody who names a message in a sentence has it now."""

from fixbook_kb.logs.patterns import Pattern

# Up to the message: an article, quotes, and the part of it that a pattern left out, such as "RuntimeError: ".
_THEN_THE_MESSAGE = r"(?: (?:an?|any|the|this|that|usual|error))* \W{0,2}(?:\w+error: )?(?:(?:cuda|hip) )?$"
_HAVE = r"(?:get|getting|got|have|having|see|seeing|hit|run into)"
_DENIED = Pattern(
    rf"(?:(?:n['’]t|\bdont|\bnot|\bnever|\bno longer)(?: even)? {_HAVE}"
    r"|\bit['’]?s not|\bit is(?: not|n['’]t))" + _THEN_THE_MESSAGE
)
_SUPPOSED = Pattern(
    rf"\b(?:(?:if|when|whenever|in case) (?:you|someone|somebody|people|a user)|(?:will|would) i) {_HAVE}s?"
    + _THEN_THE_MESSAGE
)
_AFTER_NO = Pattern(r"\b(?:no|without)" + _THEN_THE_MESSAGE)
_NOR_OTHERS = Pattern(r"^[^.,:]{0,40} or (?:anything|any other)\b")
_WISH = Pattern(r"^\W*feature request\b|\bwould be (?:nice|great|good|helpful) (?:if|to)\b")
_OVER = Pattern(
    r"^[^.?!]{0,90}?(?:\b(?:went away|has gone|is gone)"
    r"|\b(?:that|which|error|it)(?:['’]s| is| was) (?:now )?(?:sorted|solved|fixed|resolved))\b"
)
_BACK_AGAIN = Pattern(r"\b(?:again|back|still|until|returns?|returned|thought|supposed|says?|said|claim)")
_REACH = 120


def is_disowned(sentence: str, message: str) -> bool:
    """The writer says that they don't get the message, no longer do, or only might."""
    start = max(sentence.find(message), 0)
    before = sentence[max(start - _REACH, 0) : start].lower()
    after = sentence[start : start + 3 * _REACH].lower()
    if _DENIED.search(before) or _SUPPOSED.search(before) or _WISH.search(sentence[:_REACH].lower()):
        return True
    if _AFTER_NO.search(before) and _NOR_OTHERS.match(after):
        return True
    return bool(_OVER.match(after)) and not _BACK_AGAIN.search(before + after)
