"""An app's message that was copied out of its dialog, and so has no exception's name and no traceback."""

from typing import NamedTuple

from fixbook_kb.logs.model import Reading
from fixbook_kb.logs.patterns import Pattern
from fixbook_kb.logs.prose.authorship import is_personal

_MOST_LINES = 5
_LABEL_WORDS = 3

_INTRODUCTION = Pattern(
    r"(?i)\b(?:error|message|says|shows|gives(?: me)?|throws|get|got|getting|(?:stops|fails) with)"
    r"(?: this)?(?: error| message)?:$"
)
_LEAD_IN = Pattern(r"(?i)^[\w-]+(?: [\w-]+)?(?: says:?|:) ")
# People seldom write so. A bare "is not supported" or "is missing" may well be their own verdict.
_PROGRAMS_WORDING = Pattern(
    r"(?i)\b(?:must|(?:is|are) required|at (?:least|most) (?:\d|one|two)|(?:max|min)imum (?:of|number)"
    r"|only .{1,60} (?:is|are) (?:supported|allowed)|(?:is|are) only (?:supported|allowed|available)"
    r"|cannot be (?:used|combined|enabled|empty))\b"
    r"|^(?:invalid|unsupported|unknown|unrecognized) [\w ]{1,40}[:']"
    r"|(?:\w_\w|(?:^|\s)--\w).{0,80}\b(?:requires|should be|is not supported|is missing|not found)\b"
)
_NODE_TITLE = Pattern(r"[A-Z]\w*[a-z][A-Z]\w{2,60}|KSampler\w*")


class Pasted(NamedTuple):
    message: str
    node: str | None = None  # ComfyUI's dialog puts the node's type above the message.


def pasted_message(reading: Reading) -> Pasted | None:
    """A line that the writer introduces as a message, or one that stands alone and is worded like one."""
    lines = [line.text for line in reading.lines]
    if reading.root or len(lines) > _MOST_LINES:
        return None
    sentences = [text for text in lines if len(text.split()) > _LABEL_WORDS]
    for above, text in zip(["", *lines], lines, strict=False):
        message = _LEAD_IN.sub("", text)
        if "?" in message or is_personal(message.partition(" / ")[0]):  # Some trainers add a translation.
            continue
        if _INTRODUCTION.search(above) and " " in text:
            return Pasted(text)
        if sentences in ([], [text]) and _PROGRAMS_WORDING.search(message):
            return Pasted(message, above if _NODE_TITLE.compiled.fullmatch(above) else None)
    return None
