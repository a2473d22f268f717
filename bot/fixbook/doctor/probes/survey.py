"""Going through folders that may be huge, unreadable or linked in a circle."""

from __future__ import annotations

import errno
import os
from pathlib import Path
from typing import Callable, Iterator

from fixbook.doctor.probes.files import Facts

MAX_ENTRIES = 200_000

Announce = Callable[[str], None]


class Survey:
    """Notes each place that it could not look into, and goes on."""

    def __init__(self, base: Path, progress: Announce | None = None) -> None:
        self.base = base
        self.progress: Announce = progress or (lambda _: None)
        self.skipped: list[Facts] = []

    def shown(self, path: Path) -> str:
        return path.relative_to(self.base).as_posix() if self.base in path.parents else str(path)

    def skip(self, path: Path, why: str) -> None:
        note = {"path": self.shown(path), "why": why}
        if note not in self.skipped[:100]:
            self.skipped.append(note)

    def failed(self, path: Path, error: OSError) -> None:
        self.skip(path, "loop" if error.errno == errno.ELOOP else "unreadable")

    def entries(self, folder: Path) -> list[os.DirEntry[str]]:
        try:
            with os.scandir(folder) as entries:
                return sorted(entries, key=lambda entry: entry.name)
        except (FileNotFoundError, NotADirectoryError):
            return []
        except OSError as error:
            self.failed(folder, error)
            return []

    def is_folder(self, entry: os.DirEntry[str]) -> bool:
        try:
            return entry.is_dir()
        except OSError as error:
            self.failed(Path(entry.path), error)
            return False

    def files(self, root: Path, seen: set[str] | None = None) -> Iterator[Path]:
        """Every file below `root` that is not hidden. Links are followed, to each folder once."""
        seen = set() if seen is None else seen
        waiting: list[tuple[Path, tuple[str, ...]]] = [(root, (os.path.realpath(root.parent),))]
        count = 0
        while waiting:
            folder, above = waiting.pop()
            real = os.path.realpath(folder)
            if folder != root and any(Path(real) in (Path(each), *Path(each).parents) for each in above):
                self.skip(folder, "loop")
            elif real not in seen:
                seen.add(real)
                for entry in self.entries(folder):
                    count += 1
                    if count > MAX_ENTRIES:
                        self.skip(root, "too-large")
                        return
                    if entry.name.startswith("."):
                        continue
                    if self.is_folder(entry):
                        waiting.append((folder / entry.name, (*above, real)))
                    else:
                        yield folder / entry.name
