"""Rejoining what a console, `rich` or an error dialog spread over several lines."""

from collections.abc import Iterator
from dataclasses import replace

from fixbook_kb.logs.patterns import Pattern
from fixbook_kb.logs.rows import Row

_CONSOLE_WIDTHS = range(60, 241)
_DEFAULT_WIDTHS = (80, 120)
_RICH_COLUMNS = (25, 29)
_NEW_LINE = Pattern(
    r"\s{2}|Traceback|File \"|\[|\d\d[:\d]|[\w.]+(?:Error|Exception|Warning)\b|[A-Z]{4,}\b|[│╭╰>|]"
)
_SOURCE_COLUMN = Pattern(r" {2}[\w-]{1,60}\.py:\d+$")


def join_console_wraps(lines: list[tuple[int, str]]) -> list[tuple[int, str]]:
    """A console cuts at its width, even inside a word. It shows in many lines of just that length."""
    width = max((len(line) for _, line in lines), default=0)
    if width not in _CONSOLE_WIDTHS:
        return lines
    cuts = {
        index + 1
        for index, (_, line) in enumerate(lines[:-1])
        if len(line) == width and _is_cut(line, lines[index + 1][1])
    }
    in_words = sum(lines[index][1][0].islower() for index in cuts)
    if in_words < (1 if width in _DEFAULT_WIDTHS else 2) or (
        width not in _DEFAULT_WIDTHS and len({lines[index - 1][1][-8:] for index in cuts}) < 3
    ):
        return lines
    joined: list[tuple[int, list[str]]] = []
    for index, (number, line) in enumerate(lines):
        if index in cuts:
            joined[-1][1].append(line)
        else:
            joined.append((number, [line]))
    return [(number, "".join(pieces)) for number, pieces in joined]


def _is_cut(line: str, following: str) -> bool:
    is_filled = line.endswith(("  ", "s]", "it]", "│", "╮", "╯", "|", "+", "==", "--", "**"))
    return bool(following) and not (
        is_filled or _NEW_LINE.match(following) or _SOURCE_COLUMN.search(line[-70:])
    )


def join_rows(rows: list[Row]) -> Iterator[Row]:
    index = 0
    while index < len(rows):
        row, end = rows[index], index + 1
        if row.is_rich:
            while end < len(rows) and _is_under(row, rows[end]):
                end += 1
            yield from _join_rich(rows[index:end])
        elif row.text.startswith("Exception Type:") and end < len(rows):
            message = rows[end].text.partition("Exception Message:")[2]
            end += bool(message)
            yield replace(row, text=f"{row.text.partition(':')[2].strip()}:{message}")
        else:
            yield row
        index = end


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
