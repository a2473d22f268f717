"""Text in Discord's Markdown. Whatever goes in, no formatting, link or mention comes out unasked."""

import re
import unicodedata
from collections.abc import Callable, Iterable

_GAP = "\u200b"  # Invisible, and enough to part the characters of a fence, a mention or an address.
_BEFORE_A_MARK = re.compile(r"(?=[\\*_~|`\[\]<]|^[>#-])")
_MENTION = re.compile(r"(?<=@)(?=everyone|here|[!&]?\d)")
_ADDRESS = re.compile(r"(?<=:)(?=//)|(?<=\w)(?=\.[a-z]{2,12}/)", re.IGNORECASE)
_URL = r"https?://[\w.:-]+(?:[/?#][\w./?#&=%+~:,;@!-]*)?"
_CODE_OR_URL = re.compile(rf"(`[^`]+`|{_URL})", re.ASCII)
_LONGEST_URL = 700  # A search for an error in Chinese is long.


def length(text: str) -> int:
    """In UTF-16 units, the strictest way to count."""
    return len(text.encode("utf-16-le", "surrogatepass")) // 2


def clip(text: str, limit: int, render: Callable[[str], str] = str) -> str:
    """Render as much of the text as fits. It is cut first, so that no fence or escape is ever cut."""
    rendered, keep = render(text[: limit + 1]), min(len(text), limit)
    if len(text) <= limit and length(rendered) <= limit:
        return rendered
    while length(rendered := render(text[:keep].rstrip() + "…")) > limit and keep:
        keep = min(keep - 1, keep * limit // length(rendered))
    return rendered


def lines_within(lines: Iterable[str], limit: int) -> str:
    """As many whole lines as fit, from the first on."""
    kept: list[str] = []
    for line in lines:
        if length("\n".join([*kept, line])) > limit:
            break
        kept.append(line)
    return "\n".join(kept)


def block(text: str) -> str:
    return "```\n" + re.sub("`(?=`)", f"`{_GAP}", _visible(text).strip("\n")) + "\n```"


def code(text: str) -> str:
    return "`" + (one_line(text).replace("`", "'") or " ") + "`"


def plain(text: str) -> str:
    """For a stranger's words."""
    return _escaped(_ADDRESS.sub(_GAP, one_line(text)))


def prose(text: str, *, reported: str = "") -> str:
    """For fixbook's words, whose code spans and addresses are meant, save an address that was `reported`."""
    pieces = _CODE_OR_URL.split(one_line(text))
    return "".join(
        _kept(piece, reported) if number % 2 else _escaped(_ADDRESS.sub(_GAP, piece))
        for number, piece in enumerate(pieces)
    )


def _kept(piece: str, reported: str) -> str:
    is_theirs = not piece.startswith("`") and piece.rstrip(".,;:!?") in reported
    return plain(piece) if is_theirs else piece


def link(label: str, url: str | None) -> str:
    """Only the label, unless the address is a plain web address."""
    if url and is_url(url):
        return f"[{one_line(re.sub(r'[^A-Za-z0-9 .#/-]', ' ', label))}]({url})"
    return plain(label)


def is_url(text: str) -> bool:
    return len(text) <= _LONGEST_URL and re.fullmatch(_URL, text, re.ASCII) is not None


def one_line(text: str) -> str:
    return " ".join(_visible(text).split())


def _escaped(text: str) -> str:
    return _MENTION.sub(_GAP, _BEFORE_A_MARK.sub(r"\\", text))


def _visible(text: str) -> str:
    if text.isprintable():
        return text
    return "".join(c for c in text if c in "\n\t" or unicodedata.category(c) not in ("Cc", "Cf", "Cs"))
