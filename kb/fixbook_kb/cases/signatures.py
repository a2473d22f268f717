"""Finding signatures in a report."""

from bisect import bisect_right
from functools import cached_property
from itertools import accumulate
from typing import Literal, get_args

from fixbook_kb.cases.model import Signature
from fixbook_kb.cases.patterns import compile_pattern
from fixbook_kb.logs.model import Line, Reading, Role
from fixbook_kb.logs.prose.stance import is_disowned
from fixbook_kb.record import Record

# Where a line stands in the report, the most telling first.
LinePlace = Literal["root", "error", "wrapper", "prose", "warning", "output", "frame"]
_PLACES: tuple[LinePlace, ...] = get_args(LinePlace)
_PLACE_OF_ROLE: dict[Role, LinePlace] = {
    Role.ERROR: "error",
    Role.WRAPPER: "wrapper",
    Role.PROSE: "prose",
    Role.WARNING: "warning",
    Role.OUTPUT: "output",
    Role.FRAME: "frame",
}
_QUOTE_LENGTH = 300


class Hit(Record):
    """A signature's best line. Whether its `needs` hold is left open, as facts may come later."""

    text: str
    place: LinePlace
    file: str | None = None
    line: int = 1
    error: int | None = None
    length: int = 0  # Of the matched part: a longer match is more specific.
    in_context: bool = False  # The signature's `also` patterns were found too.
    weak: bool = False
    needs: list[str] = []
    captures: dict[str, str] = {}


def place_of(line: Line) -> LinePlace:
    is_root = line.error == 0 and line.role in (Role.ERROR, Role.WRAPPER, Role.WARNING)
    return "root" if is_root else _PLACE_OF_ROLE[line.role]


class SignatureFinder:
    def __init__(self, reading: Reading, *, of_symptoms: bool = False) -> None:
        """A message that is gone is no fault. With `of_symptoms`, a button that is gone is one."""
        self._of_symptoms = of_symptoms
        self._lines = sorted(reading.lines, key=lambda line: (_PLACES.index(place_of(line)), line.error or 0))
        self._encoded = [line.text.encode(errors="replace").replace(b"\n", b" ") for line in self._lines]
        self._starts = [0, *accumulate(len(text) + 1 for text in self._encoded)]
        self._text = b"\n".join(self._encoded)
        self._vetoes: dict[tuple[str, int], bool] = {}

    def find(self, signature: Signature) -> Hit | None:
        hit = self._best_line(signature)
        if hit and all(map(self.occurs, signature.also)) and not any(map(self.occurs, signature.unless)):
            return hit
        return None

    def occurs(self, pattern: str) -> bool:
        return compile_pattern(pattern).search(self._text) is not None

    def _in_error(self, patterns: list[str], index: int) -> bool:
        """Whether one occurs in a line's error, traceback included, or in the line if it has none."""
        error = self._lines[index].error
        if not patterns or error is None:
            return any(compile_pattern(pattern).search(self._encoded[index]) for pattern in patterns)
        for pattern in patterns:
            if (pattern, error) not in self._vetoes:
                found = compile_pattern(pattern).search(b"\n".join(self._by_error[error]))
                self._vetoes[pattern, error] = found is not None
        return any(self._vetoes[pattern, error] for pattern in patterns)

    @cached_property
    def _by_error(self) -> dict[int | None, list[bytes]]:
        errors: dict[int | None, list[bytes]] = {}
        for line, text in zip(self._lines, self._encoded, strict=True):
            errors.setdefault(line.error, []).append(text)
        return errors

    def _best_line(self, signature: Signature) -> Hit | None:
        pattern, position = compile_pattern(signature.pattern), 0
        while position < len(self._text) and (found := pattern.search(self._text, position)):
            index = bisect_right(self._starts, found.start()) - 1
            line, matched = self._lines[index], found.group().decode(errors="replace")
            vetoed = any(compile_pattern(veto).search(self._encoded[index]) for veto in signature.unless_line)
            vetoed = vetoed or self._in_error(signature.unless_error, index)
            may_be_disowned = line.role is Role.PROSE and not (self._of_symptoms and " gone" in line.text)
            if not vetoed and not (may_be_disowned and is_disowned(line.text, matched)):
                return Hit(
                    text=_around(matched, line.text),
                    place=place_of(line),
                    file=line.file,
                    line=line.number,
                    error=line.error,
                    length=len(matched),
                    in_context=bool(signature.also),
                    weak=signature.weak,
                    needs=signature.needs,
                    captures={
                        name.decode() if isinstance(name, bytes) else name: value.decode(errors="replace")
                        for name, value in found.groupdict().items()
                        if value
                    },
                )
            position = self._starts[index + 1]
        return None


def _around(matched: str, text: str) -> str:
    """Enough of a long line to show the match."""
    start = text.find(matched)
    start = 0 if start + min(len(matched), _QUOTE_LENGTH // 2) <= _QUOTE_LENGTH else start - 40
    end = start + _QUOTE_LENGTH
    return ("..." if start else "") + text[start:end] + ("..." if end < len(text) else "")
