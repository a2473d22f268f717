"""Removing user names, credentials and private addresses from text.

The doctor's script bundles this, so it needs only Python 3.8 and its standard library.
"""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator
from pathlib import PurePath

from fixbook_kb.logs.masks import COMMON_NAMES, CREDENTIALS, KEY_BLOCK, PEOPLE, SECRET, USER, Mask
from fixbook_kb.logs.patterns import Pattern

_BLOCK = 1 << 18
_MAX_NAMES = 20
_MAX_WRAPS = 4
_MARGIN = " \t\r│"
_COLOUR = Pattern(r"\x1b\[[\d;]{0,40}m")
_SECRET_VARIABLE = Pattern(r"(?:TOKEN|KEY|SECRET|PASSWORD)$", re.I)
_RUN = Pattern(r"[a-z]+|[A-Z]+|\d+")
_REST = Pattern(r"[ \t>│]{0,60}(?P<rest>[A-Za-z0-9_-]{1,400})(?![\w(\\/=-]|[.:]\w)")
_LONG_WORD = Pattern(r"[\w-]{12}")
_WORD = Pattern(r"(?:[A-Z]?[a-z]+|[A-Z]{1,8}|[\d-]+|\w*(?:Error|Exception|Warning)|[a-z_-]+)$")
_HASH = Pattern(r"[0-9a-f]+$")


def redact(text: str) -> str:
    """`text` with each user name, credential and private address masked. Lines stay where they are."""
    return redact_and_tell(text)[0]


def secrets_in(text: str) -> tuple[str, ...]:
    """The kinds of credential in `text`, so that their owner can be told to revoke them."""
    return redact_and_tell(text)[1]


def redact_here(text: str) -> str:
    """For text from this very machine, whose account and secret variables are known and need no pattern."""
    text = _COLOUR.sub("", text)
    for name, value in os.environ.items():
        if len(value) >= 12 and _SECRET_VARIABLE.search(name):
            text = text.replace(value, SECRET)
    home = PurePath(os.path.expanduser("~"))  # noqa: PTH111  (Path.home raises where there is none.)
    if len(home.parts) <= 2:
        return redact(text)
    if USER not in redact(str(home)):  # A home folder in an unusual place.
        text = re.sub(re.escape(str(home)) + r"(?![\w-])", "~", text)
    return redact_and_tell(text, [home.name])[0]


def redact_and_tell(text: str, names: Iterable[str] = ()) -> tuple[str, tuple[str, ...]]:
    """Both `redact(text)` and `secrets_in(text)`, for the price of one. `names` are users known already."""
    kinds: dict[str, None] = {}
    users = dict.fromkeys(names)
    if "PRIVATE KEY" in text and KEY_BLOCK.search(text):
        text = KEY_BLOCK.compiled.sub(_blank_key, text)
        kinds["private key"] = None
    text = "".join(_redact_block(block, kinds, users) for block in _blocks(text))
    return _without_names(text, users), tuple(kinds)


def looks_random(word: str) -> bool:
    """Random text changes between capitals, small letters and digits far more often than a name does."""
    return len(word) >= 8 and len(_RUN.compiled.findall(word)) > 0.45 * len(word)


def _blocks(text: str) -> Iterator[str]:
    start = 0
    while start < len(text):
        end = text.find("\n", start + _BLOCK) + 1 or len(text)
        yield text[start:end]
        start = end


def _redact_block(text: str, kinds: dict[str, None], users: dict[str, None]) -> str:
    lowered = text.lower()
    lines, lowered_lines = text.split("\n"), lowered.split("\n")
    for index in range(len(lines) - 1):
        kind = _hide_wrapped(lines, index)
        if kind:
            kinds[kind] = None
    for mask in (*CREDENTIALS, *PEOPLE):
        cues = [cue for cue in mask.cues if cue in lowered]
        for index in {index for cue in cues for index, line in enumerate(lowered_lines) if cue in line}:
            line, pieces, done = lines[index], [], 0
            for start, end in _hidden(mask, line):
                pieces.append(line[done:start])
                done = end
                if mask.kind:
                    kinds[mask.kind] = None
                elif mask.shown == USER and len(users) < _MAX_NAMES:
                    users[line[start:end].partition("@")[0]] = None
            if pieces:
                lines[index] = mask.shown.join([*pieces, line[done:]])
    return "\n".join(lines)


def _hidden(mask: Mask, line: str) -> list[tuple[int, int]]:
    return [
        found.span("hide")
        for found in mask.pattern.finditer(line)
        if "random" not in found.re.groupindex or looks_random(found["random"])
    ]


def _hide_wrapped(lines: list[str], index: int) -> str | None:
    """Hides a credential that starts on this line and goes on below, and gives its kind."""
    rests: list[re.Match[str]] = []
    for line in lines[index + 1 : index + 1 + _MAX_WRAPS]:
        below = _REST.match(line)
        if not below or (rests and not looks_random(below["rest"])):
            break
        rests.append(below)
        if line[below.end() :].strip(_MARGIN):
            break
    head = lines[index].rstrip(_MARGIN)
    if not rests or (_WORD.match(rests[0]["rest"]) and not _LONG_WORD.match(head[-12:])):
        return None
    joined = head + "".join(rest["rest"] for rest in rests)
    lowered = joined[-2000:].lower()
    for mask in CREDENTIALS:
        for start, end in _hidden(mask, joined) if any(cue in lowered for cue in mask.cues) else ():
            if start < len(head) < end and _goes_on(mask, head[start:], rests[0]["rest"]):
                lines[index] = head[:start] + SECRET + lines[index][len(head) :]
                for number, rest in enumerate(rests, index + 1):
                    lines[number] = rest.string[: rest.start("rest")] + SECRET + rest.string[rest.end() :]
                return mask.kind
    return None


def _goes_on(mask: Mask, first: str, rest: str) -> bool:
    if mask.size:
        fits = len(first + rest) == mask.size and not rest.endswith(("Error", "Exception", "Warning"))
        return fits or (len(first) < mask.size and not _WORD.match(rest))
    if _HASH.match(rest):  # Below anything but half a hexadecimal key, it is a commit.
        return bool(_HASH.match(first)) and len(first + rest) in (32, 40, 64)
    return looks_random(rest)


def _without_names(text: str, users: Iterable[str]) -> str:
    """A name that a home folder or a prompt gave away is hidden wherever else it stands as a word."""
    lowered = text.lower() if users else ""
    names = [
        name
        for name in users
        if (len(name) > 2 or not name.isascii())
        and any(map(str.isalpha, name))
        and name.lower() not in COMMON_NAMES
        and name.lower() in lowered
    ]
    if not names:
        return text
    # A short name is too often a part of some identifier.
    words = (
        rf"(?<![^\W_]){re.escape(name)}(?![^\W_])"
        if len(name) > 4
        else rf"(?<![\w.]){re.escape(name)}(?![\w(])"
        for name in sorted(names, key=len, reverse=True)
    )
    # What somebody else named stays, even if this user is called the same.
    kept = r"(?:(?:-packages|custom_nodes|extensions)[\\/]{1,4}|No module named ')[\w.-]+|<[a-z]{4,7}>"
    return re.sub(f"({kept})|{'|'.join(words)}", lambda found: found[1] or USER, text, flags=re.I)


def _blank_key(block: re.Match[str]) -> str:
    return block.string[block.start() : block.start("hide")] + re.sub(r"[^\r\n]+", SECRET, block["hide"])
