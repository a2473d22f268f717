"""A comment as a reply that waits on the desk, and back."""

from typing import Literal

from fixbook.curation.approvals import ProposedReply
from fixbook.github.markup import LONGEST
from fixbook.github.posts import Place, Post, Topic
from fixbook.github.saying import Saying
from fixbook_kb.logs.redact import redact
from fixbook_kb.record import Record
from fixbook_kb.threads.safety import safe_title

FRONT_END = "github"


class HeldComment(Record):
    format: Literal[1] = 1
    place: Place
    reporter: str | None
    saying: Saying

    @property
    def topic(self) -> Topic:
        """For a server that shows only the comments."""
        return Topic(title="", opening=Post(author=self.reporter))


def held_place(place: Place, turn: str | None = None) -> str:
    return f"{place.key} {turn}" if turn else place.key


def proposal(place: Place, topic: Topic, saying: Saying, *, api_url: str) -> ProposedReply:
    site = api_url.removesuffix("/api/v3").replace("://api.", "://", 1)
    label = f" (with the label {saying.label})" if saying.label else ""
    return ProposedReply(
        front_end=FRONT_END,
        scope=place.repo,
        place=held_place(place, saying.turn),
        title=safe_title(redact(topic.title)) + label,
        url=f"{site}/{place.repo}/{place.kind}s/{place.number}",
        cases=saying.cases,
        text=saying.text,
        longest=LONGEST,
        delivery=HeldComment(place=place, reporter=topic.opening.author, saying=saying).model_dump(),
    )
