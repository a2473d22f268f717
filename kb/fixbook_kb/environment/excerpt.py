"""The part of a raw text that readers look at, without the noise that terminals and forums add."""

import re
from collections.abc import Iterable

_END = 100_000
_BEFORE_MARKER = 6_000
_AFTER_MARKER = 20_000

_COLOUR = r"(?:\x1b|←|␛)\[[0-9;?]{0,30}[A-Za-z]"
_COMFYUI_TIME = r"20\d\d-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{6} -(?: |(?=\n))"
_PREFIXES = (
    r"(?m)^(?:> ?"
    r"|\[?(?:\d{4}[-/]\d\d[-/]\d\d[T ])?\d\d:\d\d:\d\d(?:,\d{3} -|[.,-]\d{1,9})?Z?\]? ?"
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
    return "\n\n".join(_whole_lines(text, start, end) for start, end in joined)


def _whole_lines(text: str, start: int, end: int) -> str:
    """A cut must not turn 3.10 into 3.1. Where there are no lines, words are kept whole."""
    part = text[start:end]
    gap = "\n" if "\n" in part[:2000] and "\n" in part[-2000:] else " "
    part = part.partition(gap)[2] if start else part
    return part.rpartition(gap)[0] if end < len(text) else part


def plain(text: str) -> str:
    text = text.replace("\r\n", "\n").replace("\r", "\n").replace("\xa0", " ").replace("\ufeff", "")
    if "\x1b" in text or "←[" in text or "␛" in text:
        text = re.sub(_COLOUR, "", text)
    if " \n" in text:  # rich pads every line to the console's width.
        text = "\n".join(line.rstrip() for line in text.split("\n"))
    if " - " in text or " -\n" in text:
        text = re.sub(_COMFYUI_TIME, " ", text)
    return re.sub(_PREFIXES, "", text).replace("**", "").replace("`", "").replace("\\\\", "\\")
