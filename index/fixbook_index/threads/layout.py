"""Where imported threads are kept, and the manifest that vouches for an index folder."""

import json
import zlib
from dataclasses import dataclass
from pathlib import Path

INDEX_FORMAT = 1
# Raise it when gists or drafts change: stored threads are then read again, where they are at hand.
READING = 2

_MANIFEST = "manifest.json"


@dataclass(frozen=True)
class Manifest:
    threads: int
    stamp: str | None  # The encoder's, or None for an index of words alone.
    revision: str  # The store's.
    reading: int = 1

    def suits(self, stamp: str | None) -> bool:
        """Without a model, an index that has vectors is better kept than built again."""
        return stamp is None or (stamp, READING) == (self.stamp, self.reading)


def store_path(home: Path) -> Path:
    return home / "threads.sqlite3"


def index_root(home: Path) -> Path:
    return home / "index" / "threads"


def write_manifest(folder: Path, manifest: Manifest) -> None:
    files = {path.name: [*_size_and_time(path), _checksum(path)] for path in folder.iterdir()}
    (folder / _MANIFEST).write_text(json.dumps({"format": INDEX_FORMAT, "files": files, **vars(manifest)}))


def read_manifest(folder: Path | None) -> Manifest | None:
    """None unless the folder is whole and of this format."""
    if folder is None:
        return None
    try:
        values = json.loads((folder / _MANIFEST).read_bytes())
        if values.pop("format") != INDEX_FORMAT:
            return None
        for name, (size, time, checksum) in values.pop("files").items():
            # A file is read through only if something has touched it, so that opening stays cheap.
            if _size_and_time(folder / name) != (size, time) and _checksum(folder / name) != checksum:
                return None
        return Manifest(**values)
    except (OSError, ValueError, KeyError, TypeError, AttributeError):
        return None


def _size_and_time(path: Path) -> tuple[int, int]:
    status = path.stat()
    return status.st_size, status.st_mtime_ns


def _checksum(path: Path) -> int:
    checksum = 0
    with path.open("rb") as file:
        while block := file.read(1 << 20):
            checksum = zlib.crc32(block, checksum)
    return checksum
