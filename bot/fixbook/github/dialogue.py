"""Who said what to whom in a thread. The thread is all the memory that a conversation needs."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from fixbook.github.marker import marker_of
from fixbook.github.posts import Post, Topic

_MENTION = re.compile(r"(?<![\w/`])@([\w-]+)(?:\[bot\])?[,:]?")
_SHORTEST_QUOTE = 12


@dataclass(frozen=True)
class Response:
    """A comment of the reporter's that is meant for fixbook."""

    post: Post
    words: str
    seen: Post  # fixbook's last comment before it.

    @property
    def step(self) -> str | None:
        marker = marker_of(self.seen.body)
        return marker.step if marker else None


@dataclass(frozen=True)
class Dialogue:
    follow_ups: list[str] = field(default_factory=list)  # What the reporter added before fixbook spoke.
    later: list[str] = field(default_factory=list)  # And after, to whomever.
    responses: list[Response] = field(default_factory=list)
    replies: dict[str, list[Post]] = field(default_factory=dict)  # fixbook's, by the response's id.


def dialogue_in(topic: Topic, first: Post | None) -> Dialogue:
    """`first` is fixbook's first comment."""
    dialogue, said_by_others = Dialogue(), set[str]()
    own: list[Post] = []
    for place, post in enumerate(topic.comments):
        marker = marker_of(post.body)
        if first and post.id == first.id:
            own.append(post)
        elif first and own and marker and marker.turn and post.is_by(first.author):
            own.append(post)
            dialogue.replies.setdefault(marker.turn, []).append(post)
        if marker or not post.is_by(topic.opening.author):
            said_by_others.update(map(_unquoted, post.body.splitlines()))
            continue
        # Less what they quote from others: a reply must not match itself.
        lines = post.body.splitlines()
        words = "\n".join(each for each in lines if each[:1] != ">" or _unquoted(each) not in said_by_others)
        if post.is_command or not words.strip():
            continue
        (dialogue.later if own else dialogue.follow_ups).append(words)
        if own and _is_for_fixbook(post, topic.comments[:place], own):
            words = re.sub(r"^\s*" + _MENTION.pattern, "", words).strip()
            dialogue.responses.append(Response(post, words, own[-1]))
    return dialogue


def _is_for_fixbook(post: Post, earlier: list[Post], own: list[Post]) -> bool:
    """It names or quotes fixbook, or else it names nobody, and nobody else has spoken since fixbook."""
    names = {"fixbook", (own[0].author or "").lower().removesuffix("[bot]")}
    mentioned = {name.lower() for name in _MENTION.findall(post.body)}
    written = {_unquoted(line) for each in own for line in each.body.splitlines()}
    if mentioned & names or written.intersection(_quotes(post)):
        return True
    ids = {each.id for each in own}
    others = [each for each in earlier if not each.is_by(post.author) and (each.id in ids or not each.is_bot)]
    if mentioned & {(each.author or "").lower() for each in others}:
        return False
    beside = [each for each in others if not post.parent or post.parent in (each.id, each.parent)]
    return bool(beside) and beside[-1].id in ids


def _quotes(post: Post) -> Iterator[str]:
    quoted = (_unquoted(line) for line in post.body.splitlines() if line[:1] == ">")
    return (line for line in quoted if len(line) >= _SHORTEST_QUOTE)


def _unquoted(line: str) -> str:
    return line.lstrip("> ").strip()
