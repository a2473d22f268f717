"""The part of a raw text that readers look at, without the noise that terminals and forums add."""

import re
from collections.abc import Iterable

_END = 100_000
_BEFORE_MARKER = 6_000
_AFTER_MARKER = 20_000

_COLOUR = r"(?:\x1b|←|␛)\[[0-9;?]{0,30}[A-Za-z]"
_COMFYUI_TIME = r"20\d\d-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{6} - "
_PREFIXES = (
    r"(?m)^(?:> ?"
    r"|\[?(?:\d{4}[-/]\d\d[-/]\d\d[T ])?\d\d:\d\d:\d\d(?:[.,-]\d{1,9})?Z?\]?(?: -)? ?"
    r"|\[(?:rank\d+|INFO|info|stdout|stderr)\]:? ?"
    r"|[\w.-]{1,40}[-_]\d {1,9}\| ){1,6}"
)


def excerpt(text: str, markers: Iterable[str]) -> str:
    """A long log's two ends, and what surrounds the last of each marker in between."""
    if len(text) <= 3 * _END:
        return text
    spans = [(0, _END), (len(text) - _END, len(text))]
    for marker in markers:
        if (place := text.rfind(marker, _END - _AFTER_MARKER, len(text) - _END + _BEFORE_MARKER)) >= 0:
            spans.append((place - _BEFORE_MARKER, place + _AFTER_MARKER))
    joined = [[0, 0]]
    for start, end in sorted(spans):
        if start <= joined[-1][1]:
            joined[-1][1] = max(end, joined[-1][1])
        else:
            joined.append([start, end])
    return "\n\n".join(_whole_words(text, start, end) for start, end in joined)


def _whole_words(text: str, start: int, end: int) -> str:
    """A cut must not turn 3.10 into 3.1."""
    if end < len(text):
        end = max(text.rfind(space, end - 2000, end) for space in "\n ")
    return text[start : max(start, end)] if end > 0 else ""


def plain(text: str) -> str:
    text = text.replace("\r\n", "\n").replace("\r", "\n").replace("\xa0", " ").replace("\ufeff", "")
    if "\x1b" in text or "←[" in text or "␛" in text:
        text = re.sub(_COLOUR, "", text)
    if " - " in text:
        text = re.sub(_COMFYUI_TIME, " ", text)
    return re.sub(_PREFIXES, "", text).replace("**", "").replace("`", "").replace("\\\\", "\\")
