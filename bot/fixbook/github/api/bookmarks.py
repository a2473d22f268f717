"""Where an import has got to, so that it resumes, and a later one asks only for what changed."""

from datetime import datetime
from typing import Literal

from pydantic import BaseModel, ValidationError

from fixbook_index.threads.store import ThreadStore
from fixbook_kb.threads.model import Thread, ThreadFilter


class Bookmark(BaseModel):
    """Listings put the last changed first: a thread that changes meanwhile then pushes none out of sight."""

    format: Literal[1] = 1
    done_until: datetime | None = None  # All that changed before this has been listed.
    newest: datetime | None = None  # In the listing under way.
    next: str | None = None  # Its next page.
    # The threads that changed at just those two times, which the next listing shows again.
    done_last: set[int] = set()
    newest_last: set[int] = set()
    # Issues whose comments are still to come, each with their count if the sweep may supply them.
    pending: dict[int, int | None] = {}
    sweep: str | None = None  # The next page of the listing of all comments.

    def saw(self, thread: Thread) -> None:
        if thread.updated_at and (not self.newest or thread.updated_at > self.newest):
            self.newest, self.newest_last = thread.updated_at, set()
        if thread.updated_at == self.newest:
            self.newest_last.add(thread.number)

    def has_covered(self, thread: Thread) -> bool:
        return thread.updated_at == self.done_until and thread.number in self.done_last

    def turn(self, following: str | None) -> None:
        self.next = following
        if not following:
            self.done_until, self.done_last = self.newest, set(self.newest_last)


class Bookmarked:
    """One kind of thread of one repository. Each filter has its own bookmark."""

    def __init__(self, store: ThreadStore, repo: str, wanted: ThreadFilter, *, kind: str) -> None:
        self.store = store
        self.repo = repo
        self.wanted = wanted
        self._key = f"{kind} {wanted.model_dump_json()}"
        try:
            self.mark = Bookmark.model_validate_json(store.cursor(repo, self._key) or "{}")
        except ValidationError:
            self.mark = Bookmark()

    @property
    def since(self) -> datetime | None:
        return self.mark.done_until or self.wanted.since

    def is_due(self, thread: Thread) -> bool:
        """A thread that was removed from the store stays out until it changes."""
        is_removed = self.mark.has_covered(thread) and not self.store.get(self.repo, thread.number)
        return self.wanted.admits(thread) and not is_removed

    def save(self) -> None:
        self.store.set_cursor(self.repo, self._key, self.mark.model_dump_json())
