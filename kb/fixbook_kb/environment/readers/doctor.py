"""Find the doctor's report in a text, however a chat or an editor has treated it."""

import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from fixbook_kb.environment.model import Environment
from fixbook_kb.problems import BadInput, LimitExceeded

FORMAT = 1
MAX_CHARACTERS = 100_000
MAX_DEPTH = 8
MAX_REPORTS = 20

_KEY = '"fixbook_doctor"'
_START = "fixbook doctor report ---"
# What quoting and fencing put between the parts.
_GAP = r"(?:[\s>`~]|json|text){0,200}"
_OPENING = rf"--- fixbook doctor report ---{_GAP}\{{|\{{[\s>]{{0,200}}{_KEY}\s{{0,9}}:\s{{0,9}}\d"
_CLOSING = rf"{_GAP}--- end of fixbook doctor report ---"
_STRING = r'"[^"\\]*+(?:\\.[^"\\]*+)*+"?'
_AGAIN = "attach the doctor's file as it is, or run the doctor again"


class _Place(NamedTuple):
    start: int
    body: slice | None  # None: the braces never close.
    end: int


def read_doctor(text: str) -> Environment | None:
    """The facts in the last doctor's report in `text`, or None if it has none."""
    places = list(_places(text))
    if not places:
        return None
    if places[-1].body is None:
        raise BadInput(f"the doctor's report is cut short or damaged: {_AGAIN}")
    report = _parse(text[places[-1].body])
    version = report.get("fixbook_doctor")
    if type(version) is not int or version < 1:
        raise BadInput(f"the doctor's report does not say which format it has: {_AGAIN}")
    if version > FORMAT:
        raise BadInput(
            f"the doctor's report has a newer format than {FORMAT}, which this fixbook reads: update fixbook"
        )
    from fixbook_kb.environment.readers.doctor_facts import environment_from

    return environment_from(report)


def without_doctor(text: str) -> str:
    """`text` with each doctor's report blanked out. Other lines keep their numbers."""
    parts, done = [], 0
    for place in _places(text):
        parts += [text[done : place.start], re.sub(r"[^\r\n]+", "", text[place.start : place.end])]
        done = place.end
    return "".join([*parts, text[done:]])


def _places(text: str) -> Iterator[_Place]:
    if _KEY not in text and _START not in text:
        return
    opening, position, count = re.compile(_OPENING), 0, 0
    while found := opening.search(text, position):
        count += 1
        if count > MAX_REPORTS:
            raise LimitExceeded(f"the text holds more than {MAX_REPORTS} doctor's reports: send the last one")
        place = _place(text, found.start(), text.index("{", found.start()))
        yield place
        position = place.end
    # A JSON tool may have sorted the keys.
    if not count and len(text) < MAX_CHARACTERS and re.match(r'\s*\{\s*"(accelerate|all_gpus_listed)"', text):
        yield _place(text, 0, text.index("{"))


def _place(text: str, start: int, brace: int) -> _Place:
    window = text[brace : brace + MAX_CHARACTERS]
    window = re.split(r"--- (?:end of )?fixbook doctor report ---", window, maxsplit=1)[0]
    length = _length(window)
    # Of a report that was cut short, nothing tells where the rest of the text begins.
    marked = re.compile(_CLOSING).match(text, brace + len(window))
    end = brace + (length or (len(window) if marked else 1))
    closing = re.compile(_CLOSING).match(text, end)
    return _Place(start, slice(brace, end) if length else None, closing.end() if closing else end)


def _length(window: str) -> int | None:
    depth = 0
    for token in re.finditer(rf"{_STRING}|[{{}}]", window, re.DOTALL):
        depth += {"{": 1, "}": -1}.get(token[0], 0)
        if depth == 0:
            return token.end()
    return None


def _parse(body: str) -> dict[str, Any]:
    # A console may wrap a line anywhere, even in a word.
    line = "".join(re.sub(r"^(?: *> ?)+", "", line) for line in body.replace("\xa0", " ").splitlines())
    line = re.sub(rf"({_STRING})|>", lambda token: token[1] or "", line)
    depth = 0
    for bracket in re.findall(r"[][{}]", re.sub(_STRING, "", line)):
        depth += 1 if bracket in "[{" else -1
        if depth > MAX_DEPTH:
            raise BadInput(f"the doctor's report is nested more than {MAX_DEPTH} deep: {_AGAIN}")
    try:
        return dict(json.loads(line, strict=False))
    except ValueError as error:
        raise BadInput(f"the doctor's report is damaged (it is not valid JSON): {_AGAIN}") from error
