"""An issue or a discussion and its comments, as much of them as a reply needs."""

import re
from collections.abc import Mapping
from typing import Any, Literal

from pydantic import Field

from fixbook.github.api.discussions import nodes
from fixbook_kb.record import Record
from fixbook_kb.threads.model import Time

REPOSITORY = r"[A-Za-z0-9_-]+/\.*[A-Za-z0-9_-][A-Za-z0-9_.-]*"
_STAFF = ("OWNER", "MEMBER", "COLLABORATOR")
_COMMAND = re.compile(r"\s*/fixbook(?!\S)", re.IGNORECASE)
_LONGEST_BODY = 262_144


class Place(Record):
    kind: Literal["issue", "discussion"]
    repo: str = Field(pattern=f"^{REPOSITORY}$", max_length=200)
    number: int = Field(ge=0, lt=2**63)
    installation: int | None = None

    @property
    def key(self) -> str:
        return f"{self.kind} {self.repo.lower()}#{self.number}"

    def __str__(self) -> str:
        return f"{self.repo}#{self.number}"


class Post(Record):
    id: str = ""  # A number on an issue, and a GraphQL id in a discussion.
    author: str | None = None
    author_id: int | None = None  # Votes go by it, as a login can change.
    parent: str | None = None  # In a discussion, the comment that it stands under.
    is_bot: bool = False
    is_staff: bool = False
    body: str = ""

    @property
    def is_command(self) -> bool:
        return not self.is_bot and bool(_COMMAND.match(self.body))

    def is_by(self, login: str | None) -> bool:
        return bool(self.author and login and self.author.casefold() == login.casefold())


class Topic(Record):
    title: str
    opening: Post
    labels: list[str] = []
    is_closed: bool = False
    is_locked: bool = False
    created_at: Time | None = None
    updated_at: Time | None = None
    comments: list[Post] = []

    def is_newer_than(self, other: "Topic") -> bool:
        return bool(self.updated_at and other.updated_at and self.updated_at > other.updated_at)


def read_post(record: Mapping[str, Any], *, id_key: str = "id") -> Post:
    """From REST, a webhook or GraphQL."""
    user = record.get("user") or record.get("author") or {}
    login = user.get("login")
    # GraphQL leaves out the suffix that tells an App from a person of the same name.
    if login and user.get("__typename") == "Bot":
        login = login.removesuffix("[bot]") + "[bot]"
    return Post(
        id=str(record.get(id_key) or ""),
        author=None if login == "ghost" else login,
        author_id=user.get("id") or user.get("databaseId"),
        is_bot=user.get("type") == "Bot" or str(login).endswith("[bot]"),
        is_staff=(record.get("author_association") or record.get("authorAssociation")) in _STAFF,
        body=_text(record.get("body")),
    )


def read_topic(record: Mapping[str, Any], comments: list[Post], *, id_key: str = "id") -> Topic:
    labels = record.get("labels") or []
    return Topic(
        title=_text(record.get("title")),
        opening=read_post(record, id_key=id_key),
        labels=[_text(label["name"]) for label in (nodes(labels) if isinstance(labels, dict) else labels)],
        is_closed=record.get("state") == "closed" or bool(record.get("closed")),
        is_locked=bool(record.get("locked")),
        created_at=record.get("created_at") or record.get("createdAt"),
        updated_at=record.get("updated_at") or record.get("updatedAt"),
        comments=comments,
    )


def _text(value: str | None) -> str:
    # JSON can hold half of a surrogate pair, which nothing can store.
    return (value or "")[:_LONGEST_BODY].encode(errors="replace").decode().replace("\r\n", "\n")
