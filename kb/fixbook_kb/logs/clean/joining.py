"""Rejoining what a console, `rich` or an error dialog spread over several lines."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

from fixbook_kb.logs import vocabulary
from fixbook_kb.logs.clean.rows import Row
from fixbook_kb.logs.patterns import NO_DIGITS, Pattern
from fixbook_kb.logs.prose.authorship import is_personal
from fixbook_kb.logs.redact import looks_random

_CONSOLE_WIDTHS = range(60, 241)
_DEFAULT_WIDTHS = (80, 120)
_RICH_COLUMNS = (25, 29)
_MAX_WRAPS = 12
_OPEN_ENDS = frozenset(
    {"the", "a", "an", "and", "or", "but", "of", "to", "for", "is", "be", "not", "from", "at", "in", "on"}
)
_NEW_LINE = Pattern(
    r"\s{2}|Traceback|File \"|\[|\d\d[:\d]|[\w.]+(?:Error|Exception|Warning)\b|[A-Z]{4,}\b|[│╭╰>|]"
    r"|\S{0,80}@https?://"  # A frame, as Firefox prints it.
)
_COLUMNS = Pattern(r"\S {3,}+\S++ {3,}+\S")
_SOURCE_COLUMN = Pattern(r" {2}[\w-]{1,60}\.py:\d+$")


def join_console_wraps(lines: list[tuple[int, str]]) -> list[tuple[int, str]]:
    """A console cuts at its width, even inside a word. It shows in lines of just that length."""
    width = max((len(line) for _, line in lines), default=0)
    if width not in _CONSOLE_WIDTHS:
        return lines
    cuts = {
        index: (line, following)
        for index, ((_, line), (_, following)) in enumerate(pairwise(lines), 1)
        if len(line) == width and is_cut(line, following)
    }
    # Logs also repeat one format, at one length. Lines that a console cut are all different.
    shapes = {
        line[:12].translate(NO_DIGITS) for line, following in cuts.values() if not following[0].isupper()
    }
    if len(shapes) < (1 if width in _DEFAULT_WIDTHS else 2):
        return lines
    joined: list[tuple[int, list[str]]] = []
    for index, (number, line) in enumerate(lines):
        if index in cuts:
            joined[-1][1].append(line)
        else:
            joined.append((number, [line]))
    return [(number, "".join(pieces)) for number, pieces in joined]


def is_cut(line: str, following: str) -> bool:
    """Whether a line that fills the console goes on in the next."""
    if not following or following[:4] == line[:4] or _NEW_LINE.match(following) or is_personal(following):
        return False
    is_filled = line.endswith(("  ", "s]", "it]", "│", "╮", "╯", "|", "+", "==", "--", "**"))
    is_complete = (line.endswith(".") and following[0].isupper()) or is_personal(line)
    is_filled = is_filled or all(_COLUMNS.search(each) for each in (line, following))
    is_routine = following.lower().startswith(vocabulary.ROUTINE)
    return not (is_filled or is_complete or is_routine or _SOURCE_COLUMN.search(line[-70:]))


def join_rows(rows: list[Row]) -> Iterator[Row]:
    index, width = 0, _wrap_width(rows)
    while index < len(rows):
        row, end = rows[index], index + 1
        if row.is_rich:
            while end < len(rows) and _is_under(row, rows[end]):
                end += 1
            yield from _join_rich(rows[index:end])
        elif row.text.startswith("Exception Type:") and end < len(rows):
            below = end + 1 if not rows[end].text and end + 1 < len(rows) else end
            _, label, message = rows[below].text.partition("Exception Message:")
            end = below + 1 if label else end
            kind = row.text.partition(":")[2].strip()
            # The browser's own errors have a title where others have the name of an exception.
            is_named = not message or (kind.isascii() and " " not in kind)
            yield replace(row, text=f"{kind if is_named else label.rstrip(':')}:{message}")
        else:
            while end < min(len(rows), index + _MAX_WRAPS) and _runs_on(row, rows[end - 1], rows[end], width):
                end += 1
            yield (
                row
                if end == index + 1
                else replace(row, text=" ".join(each.text for each in rows[index:end]))
            )
        index = end


def _wrap_width(rows: list[Row]) -> int | None:
    """The width at which a mail program or an editor wrapped the text, if several lines come close to it."""
    ends = sorted(row.column + len(row.text) for row in rows)[-3:]
    return ends[-1] if len(ends) == 3 and 50 <= ends[-1] <= 132 and ends[0] >= ends[-1] - 12 else None


def _runs_on(first: Row, above: Row, row: Row, width: int | None) -> bool:
    """Whether an error's sentence goes on in `row`."""
    if len(above.text) < 40 or ("rror" not in first.text and "xception" not in first.text) or not row.text:
        return False
    if (
        row.column > first.column
        or row.is_bar
        or first.is_data
        or first.text.startswith(("raise ", 'File "'))
    ):
        return False
    if _NEW_LINE.match(row.text) or row.text.lower().startswith(vocabulary.ROUTINE) or is_personal(row.text):
        return False
    if looks_random(
        row.text.partition(" ")[0]
    ):  # The rest of a token, which a space would hide from redaction.
        return False
    if above.text.endswith(",") or above.text.rpartition(" ")[2] in _OPEN_ENDS:
        return not row.text.startswith('"') and not is_personal(above.text)
    is_full = width is not None and above.column + len(above.text) + len(row.text.split()[0]) >= width
    return is_full and not row.text[0].isupper() and not above.text.endswith((".", ":", "!"))


def _is_under(first: Row, row: Row) -> bool:
    return bool(row.text) and not row.is_rich and not row.is_bar and row.indent >= 9


def _join_rich(block: list[Row]) -> Iterator[Row]:
    """`rich` wraps a message in its own column. A line that ends early ended there in the message too."""
    first = block[0]
    width = max(len(row.text) for row in block)
    current, pieces = first, [first.text]
    for row in block[1:]:
        above = pieces[-1]
        is_aligned = row.column == first.column or (
            first.column < _RICH_COLUMNS[0] and row.column in _RICH_COLUMNS
        )
        is_full = _cells(above) + 1 + _cells(row.text.partition(" ")[0]) >= width
        if is_aligned and is_full and not row.is_logged and not _starts_a_line(row.text):
            is_folded = (" " not in above and len(above) == width >= 40) or above[-1:] > "\u2e7f" < row.text[
                0
            ]
            pieces += ["" if is_folded else " ", row.text]
        else:
            yield replace(current, text="".join(pieces))
            current, pieces = replace(row, is_logged=True), [row.text]
    yield replace(current, text="".join(pieces))


def _cells(text: str) -> int:
    return len(text) if text.isascii() else len(text) + sum(char > "\u2e7f" for char in text)


def _starts_a_line(text: str) -> bool:
    return text.startswith(("Traceback (", 'File "'))
