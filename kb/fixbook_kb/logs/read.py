"""Reading a report: its lines, its errors with the root first, and what its author wrote."""

from collections.abc import Collection, Iterator
from dataclasses import replace

from fixbook_kb.logs.clean.escapes import unescaped
from fixbook_kb.logs.clean.joining import join_console_wraps, join_rows
from fixbook_kb.logs.clean.rows import Row, clean
from fixbook_kb.logs.clean.selection import excerpt, worst_failures
from fixbook_kb.logs.errors.found import Event, FoundRow
from fixbook_kb.logs.errors.recognise import EXCEPTION
from fixbook_kb.logs.errors.root import rank, role_of
from fixbook_kb.logs.errors.scan import Scanner
from fixbook_kb.logs.model import Error, Line, Reading, Report, Role
from fixbook_kb.logs.patterns import NO_DIGITS
from fixbook_kb.logs.redact import redact_and_tell

_BUDGET = 200_000
_MAX_LINE = 2000
_LINE_END = 300
_MAX_PROSE = 8000


def read(report: Report, markers: Collection[str] = ()) -> Reading:
    """What the report says, redacted. Time is linear in its size, and the result is bounded.

    Of a log that is too long to read whole, the passage around the last of each marker is read too.
    """
    parts = [
        list(clean(join_console_wraps(unescaped(list(excerpt(part.text, budget, markers))))))
        for part, budget in zip(report.parts, _budgets(report), strict=True)
    ]
    page = "\n".join(row.mark + " " * row.indent + row.text for rows in parts for row in rows)
    parts = [list(join_rows(rows)) for rows in parts]
    names = [Row(0, (part.name or "").replace("\n", " ")) for part in report.parts]
    secrets = _redact([row for name, rows in zip(names, parts, strict=True) for row in (*rows, name)])
    scanners: list[Scanner] = []
    for name, rows in zip(names, parts, strict=True):
        scanner = Scanner(name.text or None)
        for row in rows:
            for piece in _clipped(row) if len(row.text) > _MAX_LINE else (row,):
                scanner.feed(piece)
        scanner.finish()
        scanners.append(scanner)
    errors, indexes = rank([event for scanner in scanners for event in scanner.events])
    lines = _lines([entry for scanner in scanners for entry in scanner.entries], errors, indexes)
    return Reading(
        lines=lines,
        errors=errors,
        prose="\n".join(line.text for line in lines if line.role is Role.PROSE)[:_MAX_PROSE],
        cut_short=any(scanner.cut_short for scanner in scanners),
        secrets=secrets,
        page=page,
    )


def _redact(rows: list[Row]) -> tuple[str, ...]:
    """All at once, so that a name which one file gives away is hidden in the others."""
    redacted, kinds = redact_and_tell("\n".join(row.text for row in rows))
    for row, text in zip(rows, redacted.split("\n"), strict=False):
        row.text = text
    return kinds


def _budgets(report: Report) -> list[int]:
    """Equal shares, with what the short parts leave over going to the long ones."""
    sizes = [len(part.text) for part in report.parts]
    budgets, left = [0] * len(sizes), _BUDGET
    for done, index in enumerate(sorted(range(len(sizes)), key=sizes.__getitem__)):
        budgets[index] = min(sizes[index], left // (len(sizes) - done))
        left -= budgets[index]
    return budgets


def _clipped(row: Row) -> Iterator[Row]:
    """Both ends of a long line, since a command's exit status comes last, and the failures between."""
    text = row.text
    head = _MAX_LINE - _LINE_END - 3
    middle = text[head - 200 :]
    starts = [] if EXCEPTION.match(text) or row.is_data else sorted(worst_failures(middle, 3))
    ending = "" if starts else f" … {text[-_LINE_END:]}"
    yield replace(row, text=text[: head - 200 if starts else head] + ending)
    for start in starts:
        yield Row(row.number, middle[start : start + _MAX_LINE].strip(), is_logged=True)


def _lines(entries: list[FoundRow], errors: tuple[Error, ...], indexes: dict[Event, int]) -> tuple[Line, ...]:
    lines: dict[tuple[str, Role, int | None], Line] = {}
    for entry in entries:
        row, index = entry.row, indexes.get(entry.event) if entry.event else None
        if entry.role is not None:
            role = entry.role
        elif index is not None:
            role = errors[index].role
        else:
            role = role_of(entry.event.weight) if entry.event else Role.OUTPUT
        key = row.text.translate(NO_DIGITS) if row.is_bar else row.text, role, index
        if key not in lines:
            lines[key] = Line(row.text, role, entry.file, row.number, index)
    return tuple(lines.values())
