"""An outline's sections in Discord's Markdown."""

import re
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import groupby
from urllib.parse import urlsplit

from fixbook.answer.outline.model import Passage, Section
from fixbook.discord.wording.markup import block, clip, code, is_url, length, link, plain, prose
from fixbook.doctor.handouts import SCRIPT_NAME

# What is copied is shown whole or not at all: half a command can do harm.
_ELSEWHERE = "*This is too long to show here. Press **More**.*"
_FRAMES = {"item": "- {}", "aside": "*{}*", "warning": "⚠️ {}", "text": "{}"}
# People in Discord have not installed fixbook. They get the diagnostic script from the bot.
_WITHOUT_AN_INSTALL = {
    "`fixbook doctor`": "`/doctor`",
    ", or run `fixbook doctor APP_DIR --workflow FILE`": ", from `/doctor`",
    "`fixbook doctor APP_DIR --training": f"get it with `/doctor`, and run `python {SCRIPT_NAME} --training",
    ", or start the app with `fixbook run -- COMMAND`": ", which `/doctor` hands you",
}


def reported_in(sections: Sequence[Section]) -> str:
    """What is known to come from the user, whose addresses are never made clickable."""
    return "\n".join(
        passage.text
        for section in sections
        for passage in section.passages
        if passage.kind in ("quote", "theirs") or section.topic == "findings"
    )


def heading(section: Section, reported: str) -> str:
    title = clip(section.title, 240, partial(prose, reported=reported))
    return title and (f"### {title}" if section.topic == "lead" else f"**{title}**")


def lines_of(
    section: Section, reported: str, *, words: int, copied: int, instead: str = _ELSEWHERE
) -> Iterator[str]:
    """A passage is cut at `words` characters. What is to be copied gives way past `copied`."""
    for kind, run in groupby(section.passages, lambda passage: passage.kind):
        if kind in ("command", "post"):
            text = "\n".join(passage.text for passage in run)
            shown = block(copyable(text) if kind == "post" else text)
            yield shown if length(shown) <= copied else instead
        else:
            yield from (_line(passage, reported, words) for passage in run if passage.text.strip())


def copyable(post: str) -> str:
    """Inside a block, fences of backticks could only be shown with invisible gaps, which spoil the copy."""
    return re.sub(r"(?m)^`{3,}(?=\w*$)", lambda fence: "~" * len(fence[0]), post)


def _line(passage: Passage, reported: str, limit: int) -> str:
    match passage.kind:
        case "quote":
            return clip(passage.text, limit, block)
        case "theirs":
            return clip(passage.text, limit, plain)
        case "link":
            return f"- {_link(passage)}"
        case "case":
            return f"{plain(passage.text)}: `/case` {code(passage.target or '')}"
        case kind:
            text = passage.text
            for command, here in _WITHOUT_AN_INSTALL.items():
                text = text.replace(command, here)
            return _FRAMES[kind].format(clip(text, limit, partial(prose, reported=reported)))


def _link(passage: Passage) -> str:
    url = passage.target or ""
    if not is_url(url):
        return clip(passage.text, 300, plain)
    address = urlsplit(url)
    path = address.path.strip("/").split("/")
    if address.hostname == "github.com" and len(path) >= 4 and path[3].isdigit():
        masked = link(f"{path[1]} #{path[3]}", url)
    elif address.hostname == "discord.com" and path[0] == "channels":
        masked = link("read it", url)
    else:
        # Discord refuses to mask a link with a label that is itself an address.
        masked = link(f"{address.hostname} {' '.join(path[-2:])[:50]}", url)
    # A stranger's words never stand for an address.
    return masked if passage.text == url else f"{clip(passage.text, 200, plain)} · {masked}"
