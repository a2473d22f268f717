"""Immutable folders, swapped in atomically.

Under a root, the file `CURRENT` names the live folder. Readers take no lock.
"""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

_POINTER = "CURRENT"
_PREFIX = "build-"


def current_folder(root: Path) -> Path | None:
    try:
        name = (root / _POINTER).read_text(encoding="ascii")
    except (OSError, UnicodeError):
        return None
    folder = root / name
    return folder if name.startswith(_PREFIX) and name[len(_PREFIX) :].isalnum() and folder.is_dir() else None


@contextmanager
def build_lock(root: Path) -> Iterator[None]:
    """Let one process build at a time. Look again once inside: another may just have finished."""
    from filelock import FileLock

    root.mkdir(parents=True, exist_ok=True)
    with FileLock(root / "lock"):
        yield


@contextmanager
def new_folder(root: Path) -> Iterator[Path]:
    """An empty folder that goes live when the block ends well. Hold `build_lock` around it."""
    previous = current_folder(root)
    folder = root / f"{_PREFIX}{os.urandom(8).hex()}"
    folder.mkdir()
    pointer = root / f"{_POINTER}.new"
    try:
        yield folder
        pointer.write_text(folder.name, encoding="ascii")
        for path in [*filter(Path.is_file, folder.rglob("*")), pointer]:
            with path.open("r+b") as file:
                os.fsync(file.fileno())
    except BaseException:
        shutil.rmtree(folder, ignore_errors=True)
        raise
    pointer.replace(root / _POINTER)
    # The previous folder stays for readers that are just opening it. Killed builds go too.
    for old in root.glob(f"{_PREFIX}*"):
        if old not in (folder, previous):
            shutil.rmtree(old, ignore_errors=True)


def remove_folders(root: Path) -> None:
    """Leave no folder live. Hold `build_lock` around it."""
    (root / _POINTER).unlink(missing_ok=True)
    for old in root.glob(f"{_PREFIX}*"):
        shutil.rmtree(old, ignore_errors=True)
