"""The way back from each repair of one install. `docs/repair.md` describes the format."""

import hashlib
import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import Literal

from filelock import FileLock, Timeout
from pydantic import ValidationError

from fixbook.doctor.repair.model import Move, Switch
from fixbook_kb.problems import FixbookError
from fixbook_kb.record import Record, describe_invalid

JOURNAL_FORMAT = 1
# The state is in the file's name, since renaming works on a full disk.
_UNFINISHED, _DONE = ".unfinished.json", ".json"


class NewFile(Move):
    digest: str


class JournalEntry(Record):
    format: Literal[1] = 1
    app: Path
    time: datetime
    step: str
    summary: list[str]
    stores: list[Path]  # fixbook's own folders, which hold the new files and then the old ones.
    aside: list[Move] = []  # Done first: files to a store, and renamed folders.
    placed: list[NewFile] = []  # Done second: files from a store.
    made: list[Path] = []  # Folders that did not exist.
    switch: Switch | None = None


class Journal:
    def __init__(self, home: Path, code: Path) -> None:
        name = hashlib.sha256(os.fsencode(os.path.normcase(code.resolve()))).hexdigest()[:16]
        self.folder = home / "repairs" / name

    @contextmanager
    def locked(self) -> Iterator[None]:
        self.folder.mkdir(parents=True, exist_ok=True)
        try:
            with FileLock(self.folder / "lock", timeout=0):
                yield
        except Timeout:
            raise FixbookError("another fixbook fix is at work on this app; wait until it ends") from None

    def latest(self) -> "JournalPage | None":
        paths = sorted(self.folder.glob("[0-9]" * 6 + "*.json"))
        return JournalPage(paths[-1]) if paths else None

    def new_page(self) -> "JournalPage":
        latest = self.latest()
        return JournalPage(self.folder / f"{int(latest.number) + 1 if latest else 1:06}{_UNFINISHED}")


class JournalPage:
    """The file of one repair."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.number = path.name[:6]

    @property
    def is_done(self) -> bool:
        return not self.path.name.endswith(_UNFINISHED)

    def mark(self, *, done: bool) -> None:
        self.path = self.path.replace(self.path.with_name(self.number + (_DONE if done else _UNFINISHED)))

    def write(self, entry: JournalEntry) -> None:
        """Whole or not at all, and on the disk before anything is moved."""
        partial = self.path.with_name("partial")
        with partial.open("w", encoding="ascii") as file:
            json.dump(entry.model_dump(), file, default=str)
            file.flush()
            os.fsync(file.fileno())
        partial.replace(self.path)

    def read(self) -> JournalEntry:
        try:
            values = json.loads(self.path.read_bytes())
            version = values.get("format") if isinstance(values, dict) else None
            if isinstance(version, int) and version > JOURNAL_FORMAT:
                raise FixbookError(f"{self.path} was written by a newer fixbook; use that one")
            return JournalEntry.model_validate(values)
        except (ValueError, RecursionError) as problem:
            reason = describe_invalid(problem) if isinstance(problem, ValidationError) else problem
            raise FixbookError(
                f"the journal {self.path} is damaged ({str(reason)[:200]}), so that repair cannot be undone; "
                "move the file away to go on without it"
            ) from None
