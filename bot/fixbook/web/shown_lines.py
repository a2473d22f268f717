"""The lines around the error in a user's own log."""

from fixbook_kb.logs.model import Line, Report, Role
from fixbook_kb.logs.read import read
from fixbook_kb.record import Record

_BEFORE, _AFTER = 5, 2
_WIDTH, _ERROR_WIDTH = 200, 600


class ShownLine(Record):
    number: int
    text: str
    is_error: bool = False


def around_error(report: Report) -> list[ShownLine]:
    """Cleaned and redacted, as everything that is shown or stored."""
    reading = read(report)
    if not (root := reading.root):
        return []
    lines = [line for line in reading.lines if line.file == root.file]
    own = [position for position, line in enumerate(lines) if line.error == 0 and line.role is root.role]
    if not own:
        return []
    at = next((position for position in own if lines[position].number == root.line), own[0])
    return [
        _shown(line, is_error=line is lines[at]) for line in lines[max(at - _BEFORE, 0) : at + _AFTER + 1]
    ]


def _shown(line: Line, *, is_error: bool) -> ShownLine:
    width = _ERROR_WIDTH if is_error else _WIDTH
    text = line.text if len(line.text) <= width else f"{line.text[:width]}…"
    indent = "  " if line.role is Role.FRAME and not text.startswith("Traceback") else ""
    return ShownLine(number=line.number, text=indent + text, is_error=is_error)
