"""The faults that imported threads report most often."""

from collections import defaultdict
from dataclasses import dataclass

from fixbook_index.progress import Progress, no_progress
from fixbook_index.threads.notes import all_notes
from fixbook_index.threads.store import ThreadStore
from fixbook_kb.threads.model import Thread
from fixbook_kb.threads.signature import propose_signature

_MERGED = 5  # Threads whose fixes go into one draft.


@dataclass(frozen=True)
class Repeat:
    error: str
    threads: tuple[tuple[str, int], ...]  # Those with a confirmed fix first, then the newest.
    confirmed: int


def repeated_faults(store: ThreadStore, *, progress: Progress = no_progress) -> list[Repeat]:
    """The most repeated first. Errors too short to tell faults apart come last, however common."""
    groups: dict[str, list[tuple[bool, list[float], str, str, int]]] = defaultdict(list)
    for notes in all_notes(store, progress=progress):
        if notes.error:
            row = (notes.has_confirmed_fix, notes.times[:1], notes.error, notes.hit.repo, notes.hit.number)
            groups[propose_signature(notes.error).key].append(row)
    repeats = []
    for rows in groups.values():
        rows.sort(reverse=True)
        repeats.append(Repeat(rows[0][2], tuple(row[3:] for row in rows), sum(row[0] for row in rows)))
    return sorted(
        repeats, key=lambda each: (propose_signature(each.error).weak, -len(each.threads), -each.confirmed)
    )


def threads_of(store: ThreadStore, repeat: Repeat) -> list[Thread]:
    """The best few, less any that have been removed."""
    return [thread for repo, number in repeat.threads[:_MERGED] if (thread := store.get(repo, number))]
