"""A similar thread, as an answer lists it."""

from dataclasses import dataclass


@dataclass(frozen=True)
class ThreadHit:
    repo: str
    number: int
    url: str | None
    title: str  # With no link in it.
    state: str | None
    fix_url: str | None  # The comment that somebody confirmed to work.
