"""Undoing what a forum or a web page does to a paste: backslashes, entities and doubled line breaks."""

import re
from itertools import pairwise

from fixbook_kb.logs.patterns import Pattern

Lines = list[tuple[int, str]]

_ENTITY = Pattern(r"&(?:amp;){0,2}(#\d{2,7}|#[xX][0-9a-fA-F]{2,6}|[a-zA-Z]{2,8});")
# A Windows path has `\_`, `\.` and `\[` too, so it takes an escape that no path would hold.
_SURELY_ESCAPED = Pattern(
    r"site\\-packages|\\_\\_|(?<![^\s'\"(=/])\\[(\[<*#_-]|(?<=\s)\\[>=|+]|\\[)\]]|\d\\[.+]\d|:\d\d\\-\d|\w\\\.py\b"
    r"|(?<![^\s'\"(=/])[A-Za-z0-9]{1,40}(?:\\[_.-][A-Za-z0-9]{1,40}+)++(?!\\[A-Za-z0-9])"
    r"|[a-z]\\_[a-z]{1,40}\\[_.]|\\\\\w{1,40}\\[_.-]|[a-z]\\[.!](?!\S)"
)
_ESCAPE = Pattern(r"\\([!-/:-@\[-`{-~])")
_MARK = Pattern(r"\\([!-/:-@\[\]-`{-~])")
_SEPARATOR = Pattern(r"(?<!\\)\\[A-Za-z0-9]")
_IN_LOG = Pattern(r"\s*(?:Traceback \(|File \")|\s{2}")


def unescaped(lines: Lines) -> Lines:
    lines = [
        (number, _ENTITY.compiled.sub(_character, line) if "&" in line else line) for number, line in lines
    ]
    if any("\\" in line and _SURELY_ESCAPED.search(line) for _, line in lines):
        lines = [(number, _without_backslashes(line) if "\\" in line else line) for number, line in lines]
    return _single_spaced(lines)


def _character(entity: re.Match[str]) -> str:
    from html import unescape

    character = unescape(f"&{entity[1]};").replace("\xa0", " ")
    return character if len(character) == 1 and character.isprintable() else entity[0]


def _without_backslashes(line: str) -> str:
    if not _SEPARATOR.search(line):
        return _ESCAPE.sub(r"\1", line)
    # Backslashes were left as they are. A mark that also stands bare is not one that was escaped.
    bare = set(_MARK.sub("", line))
    if not _SURELY_ESCAPED.search(line):
        bare.add(".")
    return _MARK.compiled.sub(lambda found: found[0] if found[1] in bare else found[1], line)


def _single_spaced(lines: Lines) -> Lines:
    """Without the blank line after each line, in a whole text or in a log. Paragraphs beside that stay."""
    filled = [index for index, (_, line) in enumerate(lines) if line.strip()]
    stretches: list[list[int]] = [filled[:1]]
    for above, index in pairwise(filled):
        if (index - above) % 2:
            stretches.append([])
        stretches[-1].append(index)
    dropped: set[int] = set()
    for stretch in stretches:
        if len(stretch) > 2 and (
            len(stretch) == len(filled) or sum(bool(_IN_LOG.match(lines[at][1])) for at in stretch) > 1
        ):
            dropped.update(range(stretch[0] + 1, stretch[-1], 2))
    return [line for index, line in enumerate(lines) if index not in dropped]
