"""Keeping the index of cases on disk, in step with the cases and the model.

It is a cache: when it is stale, damaged or of another format, it is built again.
"""

import hashlib
import json
import zlib
from collections.abc import Callable, Iterable, Sequence
from contextlib import ExitStack
from pathlib import Path

from fixbook_index.cases.index import CaseIndex, build_index, embed_portion
from fixbook_index.encoders.base import Encoder
from fixbook_index.folders import build_lock, current_folder, new_folder
from fixbook_index.progress import Progress
from fixbook_kb.apps.library import Apps
from fixbook_kb.cases.library import CaseFile, load_library

INDEX_FORMAT = 2
_ROOT = "index/cases"
_MANIFEST = "manifest.json"


def fingerprint_of(layers: Sequence[Sequence[CaseFile]]) -> str:
    # By content: a fresh checkout, a restored cache or an image layer changes times and paths.
    digest = hashlib.sha256()
    for layer in layers:
        for file in layer:
            digest.update(b"%d:%b" % (len(file.data), file.data))
        digest.update(b"|" if layer else b"")
    return digest.hexdigest()


def open_index(
    home: Path,
    layers: Sequence[Sequence[CaseFile]],
    encoder: Encoder | None,
    *,
    apps: Apps,
    at_once: bool,
    progress: Progress,
    on_unsaved: Callable[[OSError], None],
) -> CaseIndex:
    """The index of these cases, built if need be. Without `at_once`, it may lack vectors."""
    fingerprint = fingerprint_of(layers)

    def fits(index: CaseIndex) -> bool:
        has_vectors = encoder is None or (
            index.stamp == encoder.stamp and not (at_once and index.lacks_vectors)
        )
        return index.fingerprint == fingerprint and has_vectors

    if (stored := stored_index(home)) and fits(stored):
        return stored
    cases = load_library(layers, apps)

    def build(previous: CaseIndex | None) -> CaseIndex:
        return build_index(
            cases, encoder, fingerprint=fingerprint, previous=previous, progress=progress, at_once=at_once
        )

    return _replace(home, fits, build, on_unsaved)


def extend_index(
    home: Path,
    index: CaseIndex,
    encoder: Encoder,
    *,
    first: Iterable[int],
    on_unsaved: Callable[[OSError], None],
) -> CaseIndex:
    """The index with one more portion of vectors, or with all if another process has made them."""

    def is_twin(other: CaseIndex) -> bool:
        return (other.fingerprint, other.stamp) == (index.fingerprint, index.stamp)

    def build(stored: CaseIndex | None) -> CaseIndex:
        is_ahead = stored and is_twin(stored) and len(stored.embedded) > len(index.embedded)
        return embed_portion(stored if stored and is_ahead else index, encoder, first=first)

    return _replace(home, lambda stored: is_twin(stored) and not stored.lacks_vectors, build, on_unsaved)


def _replace(
    home: Path,
    fits: Callable[[CaseIndex], bool],
    build: Callable[[CaseIndex | None], CaseIndex],
    on_unsaved: Callable[[OSError], None],
) -> CaseIndex:
    """One process builds at a time. An index that cannot be saved still answers."""
    with ExitStack() as locked:
        try:
            locked.enter_context(build_lock(home / _ROOT))
        except OSError as failure:
            on_unsaved(failure)
            return build(stored_index(home))
        if (stored := stored_index(home)) and fits(stored):
            return stored
        index = build(stored)
        try:
            _save(home / _ROOT, index)
        except OSError as failure:
            on_unsaved(failure)
        return index


def _save(root: Path, index: CaseIndex) -> None:
    with new_folder(root) as folder:
        for name, data in index.files.items():
            (folder / name).write_bytes(data)
        checksums = {name: zlib.crc32(data) for name, data in index.files.items()}
        (folder / _MANIFEST).write_text(json.dumps({"format": INDEX_FORMAT, "crc32": checksums}))


def stored_index(home: Path) -> CaseIndex | None:
    if not (folder := current_folder(home / _ROOT)):
        return None
    try:
        manifest = json.loads((folder / _MANIFEST).read_bytes())
        if manifest["format"] != INDEX_FORMAT:
            return None
        files = {name: (folder / name).read_bytes() for name in manifest["crc32"]}
        intact = all(zlib.crc32(data) == manifest["crc32"][name] for name, data in files.items())
        return CaseIndex(files) if intact else None
    except (OSError, ValueError, KeyError, TypeError):
        return None
