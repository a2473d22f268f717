"""Telling the user which records of their thread files were skipped."""

import sys
from collections import Counter
from pathlib import Path

from fixbook_kb.problems import BadInput

_SHOWN_PER_FILE = 10


class SkipLog:
    def __init__(self) -> None:
        self._counts: Counter[Path] = Counter()
        self._reasons: list[str] = []

    @property
    def total(self) -> int:
        return self._counts.total()

    def add(self, path: Path, reason: str) -> None:
        self._counts[path] += 1
        if self._counts[path] <= _SHOWN_PER_FILE:
            self._reasons.append(f"{path}: {reason}")

    def report(self, *, threads_found: int) -> None:
        """Files that hold no thread at all are bad input."""
        if not threads_found:
            others = f" (and {self.total - 1:,} more)" if self.total > 1 else ""
            raise BadInput(
                f"no thread was found: {self._reasons[0]}{others}" if self.total else "no thread was found"
            )
        for reason in self._reasons:
            print(f"Skipped {reason}", file=sys.stderr)
        for path, count in self._counts.items():
            if count > _SHOWN_PER_FILE:
                print(f"Skipped {count - _SHOWN_PER_FILE:,} more in {path}", file=sys.stderr)
