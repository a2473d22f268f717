"""What each person says in their own words: not their quotes, their logs or what they struck out."""

import re
from dataclasses import dataclass

from fixbook_kb.threads.model import OPENING_POST, Thread

_MAX_POST = 40_000
_MAX_SENTENCE = 600
_ECHO = 30  # Characters that a sentence shares with an earlier post before it counts as a quote.

_FENCE = re.compile(r"```(?:\w{1,12}\n)?(.*?)(?:```|\Z)", re.DOTALL)
_NOT_SAID = re.compile(
    r"~~[^~]{1,2000}~~|<!--[^<>]{0,2000}-->|<(?:s|del)>[^<]{1,2000}</(?:s|del)>"
    r"|!\[[^\]\n]{0,100}\]\([^)\s]{0,500}\)|</?(?:img|details|summary|br|p)\b[^<>]{0,500}>|\*\*"
)
_MARKDOWN_LINK = re.compile(r"\[([^\][\n]{0,200})\]\((\S{1,500}?)\)")
_MAIL_TAIL = re.compile(
    r"^(?:On .{10,150} wrote:|-{2,20} ?Original.{0,20}-{2,20}|From: .{3,200})", re.MULTILINE
)
_SENTENCE_END = re.compile(r"(?<=[.!?])(?<!\be\.g\.)(?<!\bi\.e\.)(?<!\d\.)\s+|(?<=\d\.\d\.)\s+(?=[A-Z])")
_COMMAND = re.compile(
    r"(?:\$ )?((?:sudo|export|set(?= \w+=)|pip3?|python3?|conda|uv|apt|apt-get|dnf|yum|pacman|brew|git|docker"
    r"|npm|yarn|cargo|mvn|cmake|usermod|modprobe|systemctl|ln|chmod) [^\n]{2,300})"
)
_PRINTED = re.compile(
    r"\s{4}|\t|[\[|$#{}=]|\d[\d:.-]{7}|\w:\\|/\w|File \"|Traceback|[\w.]*(?:Error|Exception|Warning):"
    r"|(?:E|W|error|warning|INFO|WARNING|ERROR):"
)


@dataclass(frozen=True)
class Turn:
    index: int
    person: str
    staff: bool
    accepted: bool
    sentences: tuple[str, ...]
    commands: tuple[str, ...]
    quoted: frozenset[int]  # The earlier turns that it repeats.
    has_code: bool

    @property
    def text(self) -> str:
        return " ".join(self.sentences)


def turns(thread: Thread) -> list[Turn]:
    """The opening post first. Bots have no problems and fix none, so they are left out."""
    said: dict[str, int] = {}
    return [
        _turn(thread, index, said)
        for index in range(OPENING_POST, len(thread.comments))
        if index == OPENING_POST or not (thread.post(index).author or "").endswith("[bot]")
    ]


def _turn(thread: Thread, index: int, said: dict[str, int]) -> Turn:
    post = thread.post(index)
    body = post.body.replace("’", "'")
    if len(body) > _MAX_POST:
        body = f"{body[: _MAX_POST // 2]}\n{body[-_MAX_POST // 2 :]}"
    if index != OPENING_POST:
        body = _MAIL_TAIL.split(body, maxsplit=1)[0]
    unquoted = "\n".join(line for line in body.split("\n") if not line.lstrip().startswith(">"))
    commands = [found[1].strip() for line in unquoted.split("\n") if (found := _command(line))]
    prose = _MARKDOWN_LINK.sub(r"\1 (\2)", _NOT_SAID.sub("", _FENCE.sub("\n", body)))
    own, quoted = [], set()
    for line in prose.split("\n"):
        if _command(line) or _PRINTED.match(re.sub(r"^#{1,4} (?=[A-Z])", "", line) if index >= 0 else line):
            continue
        for sentence in _SENTENCE_END.split(line.strip().lstrip("#>*- ")):
            # Transcripts lose their quote marks, so a repeated sentence is a quote too.
            key = " ".join(sentence.split())[:100]
            source = said.get(key) if len(key) >= _ECHO else None
            if source is not None:
                quoted.add(source)
            elif key and not line.lstrip().startswith(">"):
                own.append(sentence[:_MAX_SENTENCE])
    for sentence in own:
        said.setdefault(" ".join(sentence.split())[:100], index)
    person = (post.author or ("" if index == OPENING_POST else f"deleted {index}")).casefold()
    has_code = "```" in unquoted or bool(commands)
    return Turn(
        index, person, post.staff, post.accepted, tuple(own), tuple(commands), frozenset(quoted), has_code
    )


def _command(line: str) -> re.Match[str] | None:
    return _COMMAND.fullmatch(line.strip().strip("`"))
