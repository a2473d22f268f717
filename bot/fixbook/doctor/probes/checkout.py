"""The state of a git checkout."""

from __future__ import annotations

import re
from pathlib import Path

from fixbook.doctor.probes.files import find, read


def git_commit(folder: Path) -> str | None:
    """Read from the files: git itself is often not installed."""
    git = folder / (find(r"^gitdir: (.+)", read(folder / ".git")) or ".git")
    head = read(git / "HEAD")
    branch = find(r"^ref: (.+)", head)
    if branch:
        head = read(git / branch) or find(rf"^(\w+) {re.escape(branch)}\s*$", read(git / "packed-refs")) or ""
    return find(r"^([0-9a-f]{12})", head)
