"""Numbered lines to clean rows: one message each, without colours, prefixes and progress bars."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from fixbook_kb.logs.clean.prefixes import prefixes
from fixbook_kb.logs.clean.splitting import embedded_messages, split_flattened
from fixbook_kb.logs.patterns import Pattern

# A paste often loses the escape character, or shows it as an arrow or as its code.
_TERMINAL = Pattern(
    r"(?:\x1b|←|␛|\ufffd|\\u001b|\\x1b|\\033|\^\[)\[[0-9;?]{0,30}[A-Za-z]|\x1b\][^\x07\x1b]{0,300}(?:\x07"
    r"|\x1b\\)"
    r"|\[\d{1,2}(?:;\d{1,3}){0,5}m(?!\])"
    r"|[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u2028\u2029\ufeff\ud800-\udfff"
    # Invisible ones, some of which turn the text after them round.
    r"\xad\u061c\u200b\u200e\u200f\u202a-\u202e\u2060-\u2069\U000e0000-\U000e007f]"
)
_BAR = Pattern(
    r"(?P<percent>\d{1,3}% ?(?:\|[^|]{0,300}+\|)? ?|\|(?:[^|A-Za-z]{0,300}+\|)? ?|(?<![\w/.]))"
    r"(?:[\d.]{1,12}[kMG]?/[\d.]{1,12}[kMG]?|\d{1,12}it) \[\d[\d:]{3,9}[<,][^\]]{0,200}+\]?"
    r"|\d{1,3}%\|[^|A-Za-z]{0,300}+\|?|[━╸╺]{5,}+ [\d./]+ [kMG]B(?: [\d.]+ [kMG]B/s)?(?: eta)?(?: [\d:-]+)?"
)
_SOURCE_COLUMN = Pattern(r" [\w-]{1,60}\.py:\d+$")
_MARKUP = Pattern(
    r"^(?:`{3,}(?:[a-z]{0,12}$)?|#{1,4} (?=\S))|(?<!`)`{3,}+$|</?(?:details|summary|pre|code|p|br) ?/?>"
    r"|<!--.{0,500}?-->"
)
# What a terminal's "Copy as HTML" leaves. Other markup may be part of the message.
_HTML = Pattern(r"<(?:span style|font color)=[^<>]{1,200}>|</(?:span|font)>")
_FENCE = Pattern(r"`{3,}")
_BORDER = "─━═╭╮╰╯┌┐└┘│┃ "
_LIST_MARKS = ("- ", "* ", "1. ", "2. ", "3. ", "4. ", "5. ", "6. ", "7. ", "8. ", "9. ")
_MAX_NESTING = 2


@dataclass(slots=True)
class Row:
    number: int
    text: str = ""
    indent: int = 0  # After the prefixes.
    column: int = 0  # With them.
    level: str | None = None
    is_logged: bool = False
    is_rich: bool = False
    is_boxed: bool = False
    is_bar: bool = False
    is_data: bool = False  # Its messages follow as rows of their own.
    is_fenced: bool = False  # It stands in a Markdown code block.
    is_heading: bool = False  # Or a comment, which has the same mark.
    is_string: bool = False  # It stood in double quotes.
    is_listed: bool = False  # It starts as an item of a Markdown list does.
    mark: str = ""  # Of a list, a table or a comment, where cleaning took it from the text.


def clean(lines: Iterable[tuple[int, str]]) -> Iterator[Row]:
    in_fence = False
    for number, line in lines:
        fences = len(_FENCE.compiled.findall(line)) if "```" in line else 0
        is_fenced = in_fence or (fences > 0 and line.lstrip("> ").startswith("```"))
        in_fence ^= fences % 2 == 1
        for overwritten in filter(None, line.split("\r")) if "\r" in line else (line,):
            for row in _rows(number, overwritten, 0):
                row.is_fenced = is_fenced
                yield row


def _rows(number: int, line: str, depth: int) -> Iterator[Row]:
    if not line.isprintable() or ("[" in line and "m" in line):
        line = _TERMINAL.sub("", line.replace("\t", "    ").replace("\xa0", " "))
    if "<" in line:
        line = _HTML.sub("", line)
    for piece, is_bar in _around_bars(line.rstrip()):
        row = _row(number, piece)
        row.is_bar = is_bar
        if is_bar or depth >= _MAX_NESTING:
            yield row
        elif messages := embedded_messages(row.text):
            row.is_data = True
            yield row
            yield from _embedded(number, messages, depth)
        elif len(pieces := split_flattened(row.text)) > 1:
            row.text = _unmarked(pieces[0].rstrip())
            yield row
            yield from (_row(number, later.rstrip()) for later in pieces[1:])
        else:
            yield row


def _embedded(number: int, messages: list[tuple[str, bool]], depth: int) -> Iterator[Row]:
    for message, is_error in messages:
        for index, line in enumerate(message.splitlines()):
            for row in _rows(number, line, depth + 1):
                row.is_logged = True
                if is_error and index == 0:
                    row.level = "error"
                yield row


def _around_bars(line: str) -> Iterator[tuple[str, bool]]:
    done = 0
    if "%|" in line or "it/s" in line or "s/it" in line or "B/s" in line or " [0" in line:
        for bar in _BAR.finditer(line):
            before = line[done : bar.start()].rstrip()
            is_title = (
                before.endswith(":") and "%" in bar[0] and "rror" not in before and "call last" not in before
            )
            if before and not is_title:
                yield before, False
            yield f"{before if is_title else ''} {' '.join(bar[0].split('|')[::2])}", True
            done = bar.end()
    if done == 0 or done < len(line):
        yield line[done:], False


def _row(number: int, line: str) -> Row:
    if line.startswith("`") and "`" not in line[1:-1]:
        line = line.strip("`")
    found = prefixes(line)
    rest = line[found.end :]
    text = rest.lstrip()
    indent = len(rest) - len(text)
    if found.level and ".py:" in text[-12:] and (source := _SOURCE_COLUMN.search(text[-80:])):
        text = text[: -len(source[0])].rstrip()
    is_boxed = bool(text) and (text[0] in _BORDER or text[-1] in _BORDER)
    mark, is_listed = text[:1], text.startswith(_LIST_MARKS)
    text = _undoubled(_unmarked(text.strip(_BORDER)))
    is_logged = found.is_logged or is_boxed
    row = Row(number, text, indent, found.end + indent, found.level, is_logged, found.is_rich, is_boxed)
    row.is_heading, row.is_string = mark == "#", mark == '"'
    row.is_listed = is_listed
    if line.endswith(("Z - ", "Z | "), 0, found.end):  # Docker and CI put only a space after their time.
        row.mark = line[found.end - 2 : found.end]
    elif is_listed and not text.startswith(_LIST_MARKS):
        row.mark = "- "
    elif rest.lstrip().startswith("# ") and not text.startswith("#"):
        row.mark = "# "
    return row


def _undoubled(text: str) -> str:
    """A program that copies its output into the same file writes each piece of an exception twice."""
    name, separator, message = text.partition(": : ")
    if not separator or name != name[: len(name) // 2] * 2:
        return text
    half = message[: len(message) // 2]
    return f"{name[: len(name) // 2]}: {half if message == half * 2 else message}"


def _unmarked(text: str) -> str:
    """Without the Markdown that people wrap around a paste."""
    if "```" in text or "<" in text or text.startswith("#"):
        text = _MARKUP.sub("", text).strip()
    if "**" in text and (text.startswith(("**", "- **")) or text.endswith("**") or "Error:**" in text):
        text = text.removeprefix("- ").replace("**", "").strip()
    if text.count("`") % 2:
        text = text[1:] if text.startswith("`") else text.removesuffix("`")
    elif len(text) > 2 and text[0] == text[-1] and text[0] in '`"' and text[0] not in text[1:-1]:
        text = text[1:-1].strip()
    return text
