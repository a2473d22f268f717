"""Lines that hold several: a flattened paste, a JSON record, a string with escaped newlines."""

import re
from itertools import pairwise

from fixbook_kb.logs.errors.recognise import EXCEPTION
from fixbook_kb.logs.patterns import Pattern

_LITERAL_STARTS = (
    "Traceback (most recent call",
    "During handling of the above",
    "The above exception was",
    "CUDA kernel errors might",
    "HIP kernel errors might",
    "Press any key to",
    "Prompt executed in",
    "!!! Exception during",
    "[rank",
    "[notice]",
    "- **Exception ",
    "## Stack Trace",
)
_LINE_START = Pattern(
    "|".join(map(re.escape, _LITERAL_STARTS)) + r"|(?<=see its traceback\): )"
    r"|File \"[^\"]{1,400}+\", line \d|For debugging consider|Compile with `|size mismatch for"
    r"|\[?20\d\d-\d\d-\d\d[T ]\d\d:\d\d:\d\d(?=[.,]\d+(?:\]|:? [-\[A-Z])|\]| [A-Z]{4})"
    r"|\d\d:\d\d:\d\d-\d{6} [A-Z]{4}|\[?[IWE]\d{3,4} \d\d:\d\d:\d\d"
)
# These are common inside a line too, so they count only where a line is known to be flattened.
_LIKELY_START = Pattern(
    r"(?<= )(?:ERROR: |WARNING: |Command: |Error code: |stderr: |\S{1,300}\.py:\d+: \w+Warning)"
)
_CLOCK = Pattern(r":\d\d:\d\d")
_PADDING = Pattern(r" {24,}")
_GAP = Pattern(r"(?<=\S\S)(?<![:,])  +(?=\S)")
_FIELD = Pattern(
    r"[\"'](?P<key>error|details?|message|msg|reason|exception_message|exception|traceback|exc_info|stack"
    r"|log|stderr|output|evalue)[\"']: ?\[?(?:\"(?P<double>(?:[^\"\\]|\\.)*+)\"|'(?P<single>(?:[^'\\]"
    r"|\\.)*+)')"
)
_ESCAPE = Pattern(r"\\(?:u[0-9a-fA-F]{4}|[nrt\"'\\/])")
_ESCAPES = {"n": "\n", "r": "", "t": "\t"}
_ERROR_KEYS = ("error", "detail", "details", "exception_message", "exception", "evalue")


def split_flattened(text: str) -> list[str]:
    """The lines that `text` was before it lost its line breaks."""
    if len(text) > 240 and " " * 24 in text and text[0] not in "|+":
        # A console pads each line to its width.
        return [piece for line in _PADDING.compiled.split(text) for piece in split_flattened(line)]
    if len(text) < 50 or not _may_be_flattened(text):
        return [text]
    starts = {0, *(found.start() for found in _LINE_START.finditer(text))}
    if len(starts) == 2 and _is_in_quotation(text, max(starts)):
        return [text]
    if len(starts) > 2 or text.count("ERROR: ") > 1:
        starts.update(found.start() for found in _LIKELY_START.finditer(text))
    pieces = []
    for start, end in pairwise([*sorted(starts), len(text)]):
        pieces += _split_frame(text[start:end])
    return pieces


def _is_in_quotation(text: str, position: int) -> bool:
    return "Traceback" not in text and text.count('"', 0, position) == text.count('"', position) == 1


def _may_be_flattened(text: str) -> bool:
    tail = text[1:]
    # A notebook's header names the exception, and PowerShell repeats the first line of a failure.
    if text.startswith("+ ") or ("  Traceback (" in text and text.endswith("call last)")):
        return False
    if text.startswith('File "'):
        return "Error" in tail or "Exception" in tail or 'File "' in tail
    return (
        'File "' in tail
        or any(start in tail for start in _LITERAL_STARTS)
        or text.startswith("Traceback (")
        or text.count("ERROR: ") > 1
        or "see its traceback): " in text
        or _CLOCK.search(tail) is not None
    )


def _split_frame(piece: str) -> list[str]:
    """A traceback's last frame, its exception, and what a blank line once set apart from that."""
    exception = EXCEPTION.search(piece) if piece.startswith(('File "', "Traceback (")) else None
    if exception is None or not exception[0].endswith(":"):
        return [piece]
    return [piece[: exception.start()], *_GAP.compiled.split(piece[exception.start() :], maxsplit=1)]


def embedded_messages(text: str) -> list[tuple[str, bool]]:
    """The messages quoted in a line of data, each with whether its field names it an error."""
    if len(text) > 30 and ('":' in text or "':" in text):
        # An exception that carries a response's body is one message.
        fields = [] if EXCEPTION.match(text) else _FIELD.finditer(text)
        messages = [
            (_unescape(value), field["key"] in _ERROR_KEYS)
            for field in fields
            # ComfyUI's detail for a missing node only numbers it.
            if " " in (value := field["double"] or field["single"] or "") and not value.startswith("Node ID")
        ]
        if messages:
            return messages
    if "\\n  File " in text or "call last):\\n" in text:
        return [(_unescape(text).rstrip("\"'}]),"), False)]
    return []


def _unescape(text: str) -> str:
    return _ESCAPE.compiled.sub(
        lambda found: (
            chr(int(found[0][2:], 16)) if len(found[0]) > 2 else _ESCAPES.get(found[0][1], found[0][1])
        ),
        text,
    )
