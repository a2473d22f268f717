"""From the store to a new index folder. The old one answers until the new one is whole."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np

from fixbook_index.encoders import Encoder
from fixbook_index.folders import build_lock, current_folder, new_folder
from fixbook_index.progress import Progress, no_progress
from fixbook_index.threads.arrays import Array, save_arrays, starts_of
from fixbook_index.threads.layout import READING, Manifest, index_root, read_manifest, write_manifest
from fixbook_index.threads.neighbours import write_neighbours
from fixbook_index.threads.notes import ThreadNotes, all_notes
from fixbook_index.threads.store import ThreadStore, digest
from fixbook_index.threads.words import as_array, write_words

_BATCH = 128  # The most embeddings that a kill can lose.


@dataclass(frozen=True)
class _Row:
    hit: bytes
    title: str
    passage: str
    terms: Array
    fault: int
    times: list[float]


def build_index(store: ThreadStore, encoder: Encoder | None, *, progress: Progress = no_progress) -> int:
    """Bring the index up to date with the store. Returns the number of texts that had to be embedded."""
    root = index_root(store.home)
    with build_lock(root):
        revision, stamp = store.revision(), encoder.stamp if encoder else None
        live = read_manifest(current_folder(root))
        if live and live.revision == revision and live.suits(stamp):
            return 0
        # Oldest first, so that the threads before any moment are the first rows.
        rows = sorted(map(_row, all_notes(store, progress=progress)), key=lambda row: row.times[0])
        texts = {digest(text): text for row in rows for text in (row.title, row.passage)}
        embedded = _embed_missing(store, encoder, texts, progress) if encoder else 0
        with new_folder(root) as folder:
            if rows:
                _write_rows(folder, rows)
            if rows and encoder:
                _write_vectors(folder, rows, store, encoder)
            write_manifest(folder, Manifest(len(rows), stamp, revision, READING))
        store.drop_derived(keep={*texts, *(key for *_, key in store.digests())})
    return embedded


def _row(notes: ThreadNotes) -> _Row:
    gist, hit = notes.gist, json.dumps(asdict(notes.hit)).encode()
    return _Row(hit, gist.title, gist.passage, as_array(gist.terms), gist.fault, notes.times or [-np.inf])


def _embed_missing(store: ThreadStore, encoder: Encoder, texts: dict[bytes, str], progress: Progress) -> int:
    known = store.derived_keys(encoder.stamp)
    missing = [key for key in texts if key not in known]
    if missing:
        with progress(f"Embedding titles and opening posts ({len(missing):,})", len(missing)) as advance:
            for start in range(0, len(missing), _BATCH):
                keys = missing[start : start + _BATCH]
                vectors = encoder.encode([texts[key] for key in keys]).astype("<f4")
                store.keep_derived(
                    encoder.stamp, dict(zip(keys, map(np.ndarray.tobytes, vectors), strict=True))
                )
                advance(len(keys))
    return len(missing)


def _write_rows(folder: Path, rows: list[_Row]) -> None:
    write_words(folder, [row.terms for row in rows])
    save_arrays(
        folder,
        hits=np.frombuffer(b"".join(row.hit for row in rows), dtype=np.uint8),
        hit_starts=starts_of([len(row.hit) for row in rows]),
        faults=np.array([row.fault for row in rows], dtype=np.uint32),
        opened=np.array([row.times[0] for row in rows]),
        last_active=np.array([max(row.times) for row in rows]),
        times=np.array([time for row in rows for time in row.times]),
        time_starts=starts_of([len(row.times) for row in rows]),
    )


def _write_vectors(folder: Path, rows: list[_Row], store: ThreadStore, encoder: Encoder) -> None:
    def vectors(texts: list[str]) -> Array:
        packed = b"".join(store.derived(encoder.stamp, digest(text)) or b"" for text in texts)
        return np.frombuffer(packed, dtype="<f4").reshape(len(texts), encoder.dimension)

    save_arrays(folder, titles=vectors([row.title for row in rows]))
    passages = vectors([row.passage for row in rows])
    save_arrays(folder, passages=passages)
    write_neighbours(folder, passages)
