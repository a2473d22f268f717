"""What each person says in their own words: not their quotes, their logs or what they struck out."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from fixbook_kb.threads.commands import command_of, commands_within
from fixbook_kb.threads.model import OPENING_POST, Thread

_MAX_POST = 40_000
_MAX_SENTENCE = 600
_ECHO = 30  # Characters that a sentence shares with an earlier post before it counts as a quote.

_NOT_SAID = re.compile(
    r"~~[^~]{1,2000}~~|<!--[^<>]{0,2000}-->|<(?:s|del)>[^<]{1,2000}</(?:s|del)>"
    r"|!\[[^\]\n]{0,100}\]\([^)\s]{0,500}\)|</?(?:img|details|summary|br|p)\b[^<>]{0,500}>|\*\*"
    r"|(?i: ?\((?:btw|by the way|fyi)\b[^()]{0,400}\))"  # An aside is about something else.
)
_MARKDOWN_LINK = re.compile(r"\[([^\][\n]{0,200})\]\((\S{1,500}?)\)")
_MAIL_TAIL = re.compile(
    r"On \w{3,9},? .{10,150} wrote:|-{2,20} ?Original.{0,20}-{2,20}|^From: .{3,200}", re.MULTILINE
)
_SENTENCE_END = re.compile(
    r"(?<=[.!?])(?<!\be\.g\.)(?<!\bi\.e\.)(?<!\d\.)\s+|(?<=\d\.)(?<!^\d\.)\s+(?=[A-Z])|(?<=[。！？])"
)
_PRINTED = re.compile(
    r"\s{4}|\t|[\[|${}=]|# |\d[\d:.-]{7}|\w:\\|/\w|File \"|Traceback|[\w.]*(?:Error|Exception|Warning):"
    r"|(?:E|W|error|warning|INFO|WARNING|ERROR):"
    r"|Successfully (?:installed|uninstalled|built)|Installing collected|Requirement already|Collecting \w"
)


@dataclass(frozen=True)
class Utterance:
    index: int
    person: str
    staff: bool
    accepted: bool
    sentences: tuple[str, ...]
    commands: tuple[tuple[str, str], ...]  # Each with the sentence that leads up to it.
    quoted: frozenset[int]  # The earlier turns that it repeats.
    blocks: Mapping[str, list[str]]  # Code and output, by the sentence that leads up to it.

    @property
    def text(self) -> str:
        return " ".join(self.sentences)


def turns(thread: Thread) -> list[Utterance]:
    """The opening post first. Bots have no problems and fix none, so they are left out."""
    said: dict[str, int] = {}
    return [
        _turn(thread, index, said)
        for index in range(OPENING_POST, len(thread.comments))
        if index == OPENING_POST or not (thread.post(index).author or "").endswith("[bot]")
    ]


def _turn(thread: Thread, index: int, said: dict[str, int]) -> Utterance:
    post = thread.post(index)
    own: list[str] = []
    blocks: dict[str, list[str]] = {}
    commands, quoted = [], set()
    for line, in_code in _lines(post.body, is_reply=index != OPENING_POST):
        is_quote = line.lstrip().startswith(">")
        if command := command_of(line, in_code=in_code):
            commands.append((own[-1] if own else "", command))
        elif in_code or _PRINTED.match(line):
            if line.strip():
                blocks.setdefault(own[-1] if own else "", []).append(line.rstrip())
        else:
            for sentence in _sentences(line):
                # Transcripts lose their quote marks, so a repeated sentence is a quote too.
                if len(sentence) >= _ECHO and sentence[:100] in said:
                    quoted.add(said[sentence[:100]])
                elif not is_quote:
                    own.append(sentence)
                    commands += [(sentence, command) for command in commands_within(sentence)]
    for sentence in own:
        said.setdefault(sentence[:100], index)
    person = (post.author or ("" if index == OPENING_POST else f"deleted {index}")).casefold()
    is_staff = post.staff or (index != OPENING_POST and thread.repo.casefold().startswith(f"{person}/"))
    return Utterance(
        index, person, is_staff, post.accepted, tuple(own), tuple(commands), frozenset(quoted), blocks
    )


def _lines(body: str, *, is_reply: bool) -> Iterator[tuple[str, bool]]:
    """Each line, and whether it is fenced as code."""
    if len(body) > _MAX_POST:
        body = f"{body[: _MAX_POST // 2]}\n{body[-_MAX_POST // 2 :]}"
    if is_reply:
        body = _MAIL_TAIL.split(body, maxsplit=1)[0]
    for at, piece in enumerate(body.replace("’", "'").split("```")):
        in_code = at % 2 == 1
        if in_code:
            piece = re.sub(r"^[\w+-]{1,12}\n", "", piece)  # The name of the language.
        piece = re.sub(r" [\\^] ?\n\s{0,40}", " ", piece)  # A command that goes on in the next line.
        text = piece if in_code else _MARKDOWN_LINK.sub(r"\1 (\2)", _NOT_SAID.sub("", piece))
        yield from ((line, in_code) for line in text.split("\n"))


def _sentences(line: str) -> list[str]:
    words = " ".join(line.split()).lstrip("#>*- ")
    return [sentence[:_MAX_SENTENCE] for sentence in _SENTENCE_END.split(words) if sentence]
