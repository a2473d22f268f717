"""Imported forum posts, and taking them out again. Each function that takes a book blocks."""

import math
from collections.abc import Callable, Mapping

from fixbook.book import Fixbook
from fixbook_index.threads.build import build_index
from fixbook_index.threads.layout import store_path
from fixbook_index.threads.store import ThreadStore
from fixbook_kb.threads.model import Comment, Thread

_SOURCE = "discord/"


def source_of(forum: int) -> str:
    return f"{_SOURCE}{forum}"


def without_forgotten(thread: Thread, forgotten: Mapping[str, float]) -> Thread | None:
    """`forgotten` has each person's time of asking. A post goes with the person who started it."""

    def stays(post: Thread | Comment) -> bool:
        until = forgotten.get(post.author or "")
        return until is None or (post.created_at is not None and post.created_at.timestamp() > until)

    comments = tuple(filter(stays, thread.comments))
    return thread.model_copy(update={"comments": comments}) if stays(thread) else None


def forget(book: Fixbook, person: str) -> int:
    """In how many posts they had written."""
    return _revise(book, person, lambda thread: without_forgotten(thread, {person: math.inf}))


def leave(book: Fixbook, server: int) -> None:
    place = f"discord.com/channels/{server}/"
    _revise(book, place, lambda thread: None if place in (thread.url or "") else thread)


def _revise(book: Fixbook, holding: str, change: Callable[[Thread], Thread | None]) -> int:
    if not store_path(book.settings.home).exists():
        return 0
    changed = 0
    with ThreadStore(book.settings.home) as store:
        for thread in store.holding(holding):
            if thread.repo.startswith(_SOURCE) and (kept := change(thread)) != thread:
                changed += store.upsert([kept]).changed if kept else store.remove(thread.repo, thread.number)
        if changed:
            build_index(store, book.encoder)
    return changed
