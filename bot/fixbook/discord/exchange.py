"""Whose a conversation is, and where it is held."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Channel:
    server: int | None
    channel: int
    is_closed: bool = field(default=False, compare=False)  # Not everybody in the server can see it.


@dataclass(frozen=True)
class Exchange:
    id: str  # The conversation's.
    asker: str  # Both are tags. They differ when somebody asks about another person's message.
    author: str
    place: Channel
    private: bool

    @property
    def owners(self) -> str:
        return f"{self.asker}.{self.author}"
