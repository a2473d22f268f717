"""What is worked out once for each stored thread, and kept beside it."""

import json
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from itertools import islice

from fixbook_index.progress import Progress, no_progress
from fixbook_index.threads.gist import Gist, gist_of
from fixbook_index.threads.hit import ThreadHit
from fixbook_index.threads.layout import READING
from fixbook_index.threads.store import ThreadStore
from fixbook_kb.threads.drafting import error_and_cure
from fixbook_kb.threads.model import Thread
from fixbook_kb.threads.safety import safe_title

_KIND = f"notes-{READING}"
_BATCH = 200


@dataclass(frozen=True)
class ThreadNotes:
    hit: ThreadHit
    gist: Gist
    error: str | None
    has_confirmed_fix: bool
    times: list[float]  # Of the opening post, then of the comments. Empty for an undated thread.


def all_notes(store: ThreadStore, *, progress: Progress = no_progress) -> Iterator[ThreadNotes]:
    digests = store.digests()
    known = store.derived_keys(_KIND)
    unread = [row for row in digests if row[2] not in known]
    if unread:
        with progress(f"Reading threads ({len(unread):,})", len(unread)) as advance:
            rest = iter(unread)
            while batch := list(islice(rest, _BATCH)):
                threads = {key: store.get(repo, number) for repo, number, key in batch}
                store.keep_derived(_KIND, {key: _pack(_notes(each)) for key, each in threads.items() if each})
                advance(len(batch))
    return (_unpack(packed) for *_, key in digests if (packed := store.derived(_KIND, key)))


def _notes(thread: Thread) -> ThreadNotes:
    error, cure = error_and_cure(thread)
    fix_url = None if cure is None else thread.link(cure)
    hit = ThreadHit(thread.repo, thread.number, thread.url, safe_title(thread.title), thread.state, fix_url)
    posts = [thread.created_at, *(post.created_at for post in thread.comments)] if thread.created_at else []
    times = [time.timestamp() for time in posts if time]
    return ThreadNotes(hit, gist_of(thread.title, thread.body, error), error, cure is not None, times)


def _pack(notes: ThreadNotes) -> bytes:
    return json.dumps({**vars(notes), "hit": asdict(notes.hit), "gist": vars(notes.gist)}).encode()


def _unpack(packed: bytes) -> ThreadNotes:
    values = json.loads(packed)
    terms = {int(term): count for term, count in values["gist"]["terms"].items()}
    return ThreadNotes(
        **{**values, "hit": ThreadHit(**values["hit"]), "gist": Gist(**{**values["gist"], "terms": terms})}
    )
