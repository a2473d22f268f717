"""Similar threads. With nothing imported, this module loads nothing heavy."""

from datetime import datetime
from pathlib import Path

from fixbook_index.encoders import Encoder
from fixbook_index.folders import current_folder
from fixbook_index.progress import Progress, no_progress
from fixbook_index.threads.hit import ThreadHit
from fixbook_index.threads.layout import Manifest, index_root, read_manifest, store_path
from fixbook_kb.logs.model import Reading
from fixbook_kb.problems import FixbookError

__all__ = ["ThreadHit", "ThreadIndex"]


class ThreadIndex:
    def __init__(self, folder: Path, manifest: Manifest, encoder: Encoder | None) -> None:
        from fixbook_index.threads.likeness import Ranker

        self._folder = folder
        has_its_vectors = encoder is not None and encoder.stamp == manifest.stamp
        self._ranker = Ranker(folder, manifest.threads, encoder if has_its_vectors else None)

    @classmethod
    def open(
        cls, home: Path, encoder: Encoder | None, *, progress: Progress = no_progress
    ) -> "ThreadIndex | None":
        """None if nothing is imported. An index that is damaged, or is another model's, is built again.

        Raises FixbookError if there are threads, and no index can be had.
        """
        folder = current_folder(index_root(home))
        manifest = read_manifest(folder)
        if (
            not (manifest and manifest.suits(encoder.stamp if encoder else None))
            and store_path(home).exists()
        ):
            try:
                _rebuild(home, encoder, progress)
            except FixbookError:
                # Another model's index still serves a search by words.
                if not manifest:
                    raise
            folder = current_folder(index_root(home))
            manifest = read_manifest(folder)
        return cls(folder, manifest, encoder) if folder and manifest and manifest.threads else None

    def is_current(self) -> bool:
        """False once an import or a removal has replaced this index."""
        return current_folder(self._folder.parent) == self._folder

    def similar(
        self, text: str, reading: Reading, *, limit: int | None = None, as_of: datetime | None = None
    ) -> list[ThreadHit]:
        """The best `limit` threads that were opened before `as_of`; with no limit, a few strong ones."""
        from fixbook_index.threads.gist import gist_of_report

        if limit is not None and limit <= 0:
            return []
        return self._ranker.rank(gist_of_report(text, reading), limit=limit, as_of=as_of)


def _rebuild(home: Path, encoder: Encoder | None, progress: Progress) -> None:
    from fixbook_index.threads.build import build_index
    from fixbook_index.threads.store import ThreadStore

    try:
        with ThreadStore(home) as store:
            build_index(store, encoder, progress=progress)
    except OSError as failure:
        raise FixbookError(f"Cannot build the index of threads in {home}: {failure}") from None
