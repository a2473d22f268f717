"""An imported discussion. It is unreviewed, so it is shown as a similar thread and never as a case."""

from datetime import UTC, datetime
from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from fixbook_kb.record import Record
from fixbook_kb.threads.phrases import SOLVED_TAG

OPENING_POST = -1  # Where a comment's index is expected.

Time = Annotated[datetime, AfterValidator(lambda time: time if time.tzinfo else time.replace(tzinfo=UTC))]


class Comment(Record):
    author: str | None = None
    body: str = ""
    created_at: Time | None = None
    url: str | None = None
    staff: bool = False  # An owner, member or collaborator of the project.
    accepted: bool = False  # A discussion's accepted answer, or the message marked as the solution.


class Resolution(Record):
    """What the tracker itself says of the outcome. A post that is marked as the solution is `accepted`."""

    kind: Literal["solved", "commit", "pull-request"]  # Tagged as solved, or closed by a change to the code.
    url: str | None = None
    title: str = ""  # Of the commit or the pull request.


class Thread(Record):
    repo: str = Field(min_length=1, max_length=200)
    number: int = Field(ge=0, lt=2**63)
    title: str
    body: str = ""
    author: str | None = None
    kind: Literal["issue", "discussion"] = "issue"
    state: str | None = None
    labels: tuple[str, ...] = ()
    created_at: Time | None = None
    updated_at: Time | None = None
    url: str | None = None
    comments: tuple[Comment, ...] = ()
    resolution: Resolution | None = None

    @property
    def name(self) -> str:
        return f"{self.repo}#{self.number}"

    @property
    def is_solved(self) -> bool:
        """The tracker says so, by a mark, a label or a tag in the title."""
        tags = [self.title, *(f"[{label}]" for label in self.labels)]
        return self.resolution is not None or any(map(SOLVED_TAG.search, tags))

    def post(self, index: int) -> Comment:
        """A comment, or the opening post in the same shape."""
        if index == OPENING_POST:
            return Comment(author=self.author, body=self.body, created_at=self.created_at, url=self.url)
        return self.comments[index]

    def link(self, index: int) -> str | None:
        """The closest address of a post: some exports give none for comments."""
        return self.post(index).url or self.url


class ThreadFilter(Record):
    """Which threads to import. As on GitHub, a thread must have every label."""

    labels: tuple[str, ...] = ()
    state: str = "all"
    since: Time | None = None

    def admits(self, thread: Thread) -> bool:
        changed = thread.updated_at or thread.created_at
        return (
            {label.casefold() for label in self.labels} <= {label.casefold() for label in thread.labels}
            and self.state in ("all", thread.state)
            and not (self.since and changed and changed < self.since)
        )
