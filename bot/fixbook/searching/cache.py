"""What searches found, and how long GitHub asked to be left alone: `FIXBOOK_HOME/searches`."""

import hashlib
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from typing import Literal

from pydantic import ValidationError

from fixbook.answer.model import SimilarThread
from fixbook_kb.record import Record

KEEP_SECONDS = 24 * 3600


class CachedSearch(Record):
    format: Literal[1] = 1
    until: float
    threads: list[SimilarThread] = []


class SearchCache:
    """A file for each key, named by its hash. One that cannot be read or written is only a miss."""

    def __init__(self, home: Path) -> None:
        self._folder = home / "searches"

    def get(self, key: str) -> CachedSearch | None:
        with suppress(OSError, ValidationError):
            entry = CachedSearch.model_validate_json(self._file(key).read_bytes())
            return entry if 0 < entry.until - time.time() <= KEEP_SECONDS else None
        return None

    def put(self, key: str, threads: list[SimilarThread], *, seconds: float = KEEP_SECONDS) -> None:
        entry = CachedSearch(until=time.time() + seconds, threads=threads)
        with suppress(OSError):
            self._folder.mkdir(parents=True, exist_ok=True)
            with tempfile.NamedTemporaryFile(dir=self._folder, delete=False) as partial:
                partial.write(entry.model_dump_json().encode())
            Path(partial.name).replace(self._file(key))
            for path in self._folder.iterdir():
                if time.time() - path.stat().st_mtime > KEEP_SECONDS:
                    path.unlink()

    def _file(self, key: str) -> Path:
        return self._folder / f"{hashlib.sha256(key.encode()).hexdigest()[:32]}.json"
