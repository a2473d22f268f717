"""The part of a text that is worth reading: all of a short one, and the ends and errors of a long one."""

import re
from collections.abc import Iterable, Iterator

from fixbook_kb.logs.errors.recognise import recognise

_DOCTOR_START = "--- fixbook doctor report"
_DOCTOR_END = "--- end of fixbook doctor report ---"
_CUES = (
    b"Error: ", b"rror", b"RROR", b"xception", b"ailed", b"atal", b"ATAL", b"fault", b"Killed", b"panicked",
    b"of memory", b"not ", b"No ", b"nable to", b"denied", b"core dumped", b"mismatch",
)  # fmt: skip
_CHUNK = 1 << 20
_SHAPES_PER_CUE = 600
_CONTEXT = 1500
_MAX_LINES = 10_000
# Around a marker, in characters and in lines. A list of packages is the longest thing that follows one.
_BEFORE_MARKER = 6_000, 100
_AFTER_MARKER = 20_000, 500
_SAME_DIGITS = bytes.maketrans(b"123456789", b"000000000")

Span = tuple[int, int]


def excerpt(text: str, budget: int, markers: Iterable[str] = ()) -> Iterator[tuple[int, str]]:
    """Numbered lines of about `budget` characters in all, and those around the last of each marker.

    A blank line stands for what is left out.
    """
    newline = "\n" if "\n" in text else "\r"
    number, counted = 1, 0
    for start, end in _without_doctor(text, _spans(text, budget, markers)):
        number += text.count(newline, counted, start)
        counted = start
        yield from enumerate(text[start:end].split(newline), number)
        yield number, ""


def _spans(text: str, budget: int, markers: Iterable[str]) -> list[Span]:
    # Each line costs time, however short it is.
    lines = max(
        end.count("\n") + end.count("\r") - end.count("\r\n") for end in (text[:budget], text[-budget:])
    )
    if lines > _MAX_LINES:
        budget = budget * _MAX_LINES // lines
    if len(text) <= budget:
        return [(0, len(text))]
    wanted = [(0, budget // 6), (len(text) - budget // 3, len(text))]
    for position in worst_failures(text, max(budget // (4 * _CONTEXT), 2)):
        wanted.append((position - _CONTEXT, position + _CONTEXT))
    wanted += (_around(text, place) for marker in markers if (place := text.rfind(marker)) >= 0)
    spans: list[Span] = []
    for start, end in sorted((_boundary(text, start), _boundary(text, end)) for start, end in wanted):
        if spans and start <= spans[-1][1]:
            spans[-1] = spans[-1][0], max(end, spans[-1][1])
        else:
            spans.append((start, end))
    return spans


def _around(text: str, place: int) -> Span:
    before = text[max(place - _BEFORE_MARKER[0], 0) : place].splitlines(keepends=True)[-_BEFORE_MARKER[1] :]
    after = text[place : place + _AFTER_MARKER[0]].splitlines(keepends=True)[: _AFTER_MARKER[1]]
    return place - sum(map(len, before)), place + sum(map(len, after))


def _boundary(text: str, position: int) -> int:
    """A place nearby where a cut splits no line, or else no word: half a secret would not be redacted."""
    if not 0 < position < len(text):
        return max(0, min(position, len(text)))
    for separator in "\n\r ":
        if (found := text.find(separator, position, position + _CONTEXT // 2)) >= 0:
            return found + 1
    return position


def worst_failures(text: str, count: int) -> list[int]:
    """Where the lines with the gravest failures start."""
    weights = {}
    for position in _alarms(text):
        line = text[max(position - 200, 0) : position + 200]
        middle = min(position, 200)
        start = max(line.rfind("\n", 0, middle), line.rfind("\r", 0, middle)) + 1
        if failure := recognise(line[start:].partition("\n")[0].strip()):
            weights[position - middle + start] = failure.weight
    # Among equals, the first and the last are likelier to matter than those between.
    order = sorted(weights)
    from_an_end = {position: min(index, len(order) - index) for index, position in enumerate(order)}
    return sorted(order, key=lambda position: (-weights[position], from_an_end[position]))[:count]


def _alarms(text: str) -> set[int]:
    """Where each differently worded alarm last occurs. Lines that differ only in their digits are one."""
    shapes: dict[bytes, dict[bytes, int]] = {cue: {} for cue in _CUES}
    for offset in range(0, len(text), _CHUNK):
        # One byte for each character, so that positions hold.
        chunk = text[offset : offset + _CHUNK + 100].encode("ascii", "replace").translate(_SAME_DIGITS)
        for cue, seen in shapes.items():
            seen.update({hit[0]: offset + hit.start() for hit in re.finditer(cue + rb"[^\n\r]{0,60}", chunk)})
            for shape in list(seen)[_SHAPES_PER_CUE // 2 : -_SHAPES_PER_CUE // 2]:
                del seen[shape]
    return {position for seen in shapes.values() for position in seen.values()}


def _without_doctor(text: str, spans: list[Span]) -> Iterator[Span]:
    for start, end in spans:
        while (opening := text.find(_DOCTOR_START, start, end)) >= 0:
            closing = text.find(_DOCTOR_END, opening, end)
            if closing < 0:
                break
            yield start, opening
            start = closing + len(_DOCTOR_END)
        # A report that lost its end runs to the next blank line.
        if opening >= 0:
            yield start, opening
            blank = text.find("\n\n", opening, end)
            start = end if blank < 0 else blank
        yield start, end
