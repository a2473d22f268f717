"""Text as GitHub Markdown that stays text: no markup, no mention and no backlink comes out of it."""

import re

_BREAK = "\u200b"  # Invisible, and enough to stop a mention or a reference.
_ADDRESS = r"https?://[^\s<>`\"]*[^\s<>`\".,;:!?')\]]"
_CODE_OR_ADDRESS = re.compile(rf"((?<!`)`[^`]+`(?!`)|{_ADDRESS})")
_THREAD_PATH = re.compile(r"/(issues|pulls?|discussions)/\d", re.IGNORECASE)
_GITHUB = re.compile(r"^https?://(www\.)?github\.com/", re.IGNORECASE)


def prose(text: str) -> str:
    """One paragraph. Code between backticks stays code, and addresses become links."""
    pieces = _CODE_OR_ADDRESS.split(" ".join(text.split()))
    return "".join(
        plain(piece) if index % 2 == 0 else piece if piece[0] == "`" else link(piece)
        for index, piece in enumerate(pieces)
    )


def code(text: str) -> str:
    return "`" + (" ".join(text.replace("`", "'").split()) or " ") + "`"


def block(text: str) -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return "\n".join([f"{fence}text", *text.splitlines(), fence])


def link(target: str, *, label: str | None = None) -> str:
    """`target` may also be the title of a source that has no address."""
    if not re.fullmatch(r"https?://[^\s<>`]+", target):
        return code(target)
    if _THREAD_PATH.search(target):
        # A link to a thread leaves a backlink on it. Only github.com has a way around that.
        if not _GITHUB.match(target):
            return f" {code(target)} "
        target = _GITHUB.sub("https://redirect.github.com/", target)
    if label is None:
        return f"<{target}>"
    return f"[{plain(' '.join(label.split()))}]({target.translate({40: '%28', 41: '%29', 92: '%5C'})})"


def plain(text: str) -> str:
    text = re.sub(r"(@|#(?=\d)|\bGH-(?=\d)|\bwww(?=\.)|:(?=//))", rf"\1{_BREAK}", text, flags=re.IGNORECASE)
    # An underscore inside a word is no markup, and option names read better without backslashes.
    return re.sub(r"[\\`*\[\]<>&~|$]|(?<![^\W_])_|_(?![^\W_])|^[#+-]", r"\\\g<0>", text)
