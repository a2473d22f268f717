"""Every change to files is a rename, written down first. So it can stop anywhere, and needs no free space."""

import contextlib
import glob
import hashlib
import os
import shutil
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from fixbook.doctor.probes.files import exists
from fixbook.doctor.repair.journal import JournalEntry, NewFile
from fixbook.doctor.repair.model import Move, RepairRefused

STORE = ".fixbook"


@dataclass(frozen=True)
class Staged:
    """The files under `new_files(store)` go to the same places under `root`."""

    root: Path
    store: Path
    remove: list[Path] = field(default_factory=list)


def new_files(store: Path) -> Path:
    return store / "new"


def make_store(store: Path) -> None:
    new_files(store).mkdir(parents=True)
    (store / ".gitignore").write_text("*\n")


def discard_store(store: Path) -> None:
    if store.parent.name == STORE:
        shutil.rmtree(store, ignore_errors=True)
        with contextlib.suppress(OSError):
            store.parent.rmdir()


def with_moves(entry: JournalEntry, stages: Iterable[Staged]) -> JournalEntry:
    aside, placed = list(entry.aside), list[NewFile]()
    for stage in stages:
        new = new_files(stage.store)
        own = [
            NewFile(source=path, target=stage.root / path.relative_to(new), digest=_digest(path))
            for path in sorted(new.rglob("*"))
            if _is_file(path)
        ]
        # A file can have two paths, as under lib and lib64, and is moved once.
        olds = {
            path.parent.resolve() / path.name: path
            for path in (*stage.remove, *(each.target for each in own))
            if _is_file(path)
        }
        aside += [
            Move(source=path, target=stage.store / "old" / str(n)) for n, path in enumerate(olds.values())
        ]
        placed += own
    folders = {folder for move in (*aside, *placed) for folder in move.target.parents}
    made = sorted(folder for folder in folders if not folder.is_dir() and folder.parent not in entry.stores)
    return entry.model_copy(update={"aside": aside, "placed": placed, "made": made})


def swap_in(entry: JournalEntry) -> None:
    for move in entry.aside:
        _rename(move.source, move.target)
    # Python would take an empty folder for a package.
    kept = [move.source for move in entry.aside if move.target.parent.parent in entry.stores]
    _remove_empty({each for path in kept for each in path.parents if not each.name.endswith("-packages")})
    for move in entry.placed:
        _rename(move.source, move.target)


def check_way_back(entry: JournalEntry) -> None:
    """Raises `RepairRefused` if going back would lose something that came later."""
    for store in entry.stores:
        if (entry.aside or entry.placed) and not store.is_dir():
            raise RepairRefused(f"{store}, which held the earlier files, is gone")
    leaving = [move for move in entry.placed if _is_in_place(move)]
    for move in leaving:
        if not _is_file(move.target) or _digest(move.target) != move.digest:
            raise RepairRefused(f"{move.target} was changed after the repair, and undoing would lose that")
    free = {move.target.parent.resolve() / move.target.name for move in leaving} | set(entry.made)
    for each in entry.aside:
        source = each.source
        if (
            exists(each.target)
            and exists(source)
            and not {source, source.parent.resolve() / source.name} & free
        ):
            raise RepairRefused(f"{source} was made after the repair, and undoing would overwrite it")


def swap_out(entry: JournalEntry) -> None:
    for placed in filter(_is_in_place, entry.placed):
        _rename(placed.target, placed.source)
        if not placed.source.is_symlink():
            # It is fixbook's own copy. Its name records the move, and its space may be needed for the rest.
            with contextlib.suppress(OSError):
                os.truncate(placed.source, 0)
    _remove_empty(entry.made)
    for move in reversed(entry.aside):
        if exists(move.target):
            _rename(move.target, move.source)
    _remove_empty(entry.made)


def _is_in_place(move: NewFile) -> bool:
    return not exists(move.source) and exists(move.target)


def _is_file(path: Path) -> bool:
    return path.is_symlink() or path.is_file()


def _digest(path: Path) -> str:
    if path.is_symlink():
        return str(path.readlink())
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _rename(source: Path, target: Path) -> None:
    if exists(target):
        raise FileExistsError(0, "something else is in that place", str(target))
    target.parent.mkdir(parents=True, exist_ok=True)
    source.rename(target)
    if source.suffix == ".py":
        cache = source.with_name("__pycache__")
        with contextlib.suppress(OSError):
            for compiled in cache.glob(f"{glob.escape(source.stem)}.*.pyc"):
                compiled.unlink()
            cache.rmdir()


def _remove_empty(folders: Iterable[Path]) -> None:
    for folder in sorted(folders, reverse=True):
        with contextlib.suppress(OSError):
            folder.rmdir()
