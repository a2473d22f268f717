"""A plain transcript: a title line, then `[name]` above each turn."""

import re
import zlib

from fixbook_kb.problems import BadInput
from fixbook_kb.threads.model import Comment, Thread

_SPEAKER = re.compile(r"\[([^\W_][\w .@-]{0,38}(?:\[bot\])?)\]")
# Logs and settings files print these alone on a line too.
_NOT_A_SPEAKER = re.compile(
    r"\d{1,3}|(?:rank|dataset|subset|gpu|thread) ?\d+|[\d .-]{8,}|\w+\.\w+(?:\.\w+)*"
    r"|info|warn|warning|error|debug|notice|zluda|ok|done|general|datasets|default|global|unit|service"
    r"|install|main|settings|model|training",
    re.IGNORECASE,
)
_SETTING = re.compile(r"\s*[\w.-]+ ?= ?\S")


def thread_from_transcript(text: str, *, repo: str, number: int | None = None) -> Thread:
    """Without a `number`, the thread gets one that stays the same when turns are added."""
    lines = text.replace("\r\n", "\n").replace("\r", "\n").lstrip("\ufeff").strip().split("\n")
    starts = [(at, name) for at in range(len(lines)) if (name := _speaker(lines, at))]
    # Speakers stand at the margin. What is indented further is a log's.
    margin = min((lines[at].index("[") for at, _ in starts), default=0)
    starts = [(at, name) for at, name in starts if lines[at].index("[") == margin]
    if not starts:
        raise BadInput("no `[name]` line starts a turn, so this is not a transcript")
    if starts[0][0] == 0:
        raise BadInput("a transcript starts with a title line, above the first `[name]`")
    ends = [at for at, _ in starts[1:]] + [len(lines)]
    opening, *comments = (
        Comment(author=name, body="\n".join(line.rstrip() for line in lines[at + 1 : end]).strip())
        for (at, name), end in zip(starts, ends, strict=True)
    )
    title = " ".join(lines[0].lstrip("# ").split())
    if number is None:
        number = zlib.crc32(" ".join([title, *opening.body.split()[:40]]).encode(errors="replace"))
    return Thread(
        repo=repo,
        number=number,
        title=title,
        body="\n".join([*lines[1 : starts[0][0]], opening.body]).strip(),
        author=opening.author,
        comments=tuple(comments),
    )


def _speaker(lines: list[str], at: int) -> str | None:
    found = _SPEAKER.fullmatch(lines[at].strip())
    if not found or _NOT_A_SPEAKER.fullmatch(found[1]):
        return None
    heads_settings = at + 1 < len(lines) and _SETTING.match(lines[at + 1])
    return None if heads_settings else found[1]
