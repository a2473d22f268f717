"""The review folder, `FIXBOOK_HOME/drafts`. A draft answers nobody until it is accepted."""

import os
import re
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from filelock import FileLock

from fixbook_kb.logs.intake.decode import decode
from fixbook_kb.problems import BadInput, BrokenCase, LimitExceeded
from fixbook_kb.threads.casefile import HEADER, case_text
from fixbook_kb.threads.drafting import Draft, draft_error, draft_thread
from fixbook_kb.threads.model import Thread
from fixbook_kb.tomlfile import parse_toml

if TYPE_CHECKING:
    from fixbook.book import Fixbook

MAX_DRAFT_BYTES = 200_000

# Windows keeps a few names for its devices.
_ID = re.compile(r"(?!(?:con|prn|aux|nul|com\d|lpt\d)$)(?=.{1,64}$)[a-z0-9]+(?:-[a-z0-9]+)*", re.ASCII)


class UnknownDraft(BadInput):
    """No draft has this id."""


class DraftNotReady(BrokenCase):
    """The draft fails lint, and stays a draft."""

    def __init__(self, draft_id: str, problems: list[str]) -> None:
        super().__init__(f"{draft_id} is not ready: {'; '.join(problems)}")
        self.problems = problems


@dataclass(frozen=True)
class DraftSummary:
    id: str
    title: str
    error: str | None
    fixes: int
    confirmed: int


class Drafts:
    def __init__(self, book: "Fixbook") -> None:
        self._book = book
        self.folder = book.settings.home / "drafts"
        self._cases = book.settings.home / "cases"

    def add(self, draft: Draft) -> str:
        """Returns its id. A draft that is already waiting keeps its edits."""
        with self._locked():
            if not self._file(draft.id).exists():
                _write(self._file(draft.id), case_text(draft))
        return draft.id

    def add_thread(self, thread: Thread) -> list[str]:
        return [self.add(draft) for draft in draft_thread(thread)]

    def add_error(self, text: str) -> str:
        """Start a draft from an error or a log. Its fix is left for the reviewer to write."""
        draft = draft_error(text)
        if not draft.error:
            raise BadInput("There is no text to make a draft from.")
        return self.add(draft)

    def was_reviewed(self, draft_id: str) -> bool:
        return self._file(draft_id, "reviewed").exists()

    def path(self, draft_id: str) -> Path:
        if not self._file(draft_id).is_file():
            raise UnknownDraft(f"There is no draft {draft_id!r}. `fixbook draft --list` shows them.")
        return self._file(draft_id)

    def read(self, draft_id: str) -> str:
        return decode(self.path(draft_id).read_bytes())

    def save(self, draft_id: str, text: str) -> None:
        """Keep an edit even if it is unfinished: `problems` says what is still wrong."""
        if len(text.encode(errors="replace")) > MAX_DRAFT_BYTES:
            raise LimitExceeded(f"The draft is past the limit of {MAX_DRAFT_BYTES // 1000} kB.")
        with self._locked():
            _write(self.path(draft_id), text.replace("\r\n", "\n"))

    def problems(self, draft_id: str) -> list[str]:
        """What stands in the way of accepting it."""
        with self.as_case(draft_id) as file:
            taken = file.stem in self._book.case_ids() or (self._cases / file.name).exists()
            if taken:
                return [f"id: there is already a case {file.stem}; give the draft another id"]
            return [problem.replace(f"{file}: ", "") for problem in self._book.lint(file)]

    @contextmanager
    def as_case(self, draft_id: str) -> Iterator[Path]:
        """A copy that is named after the id inside it, which the reviewer may have changed."""
        path = self.path(draft_id)
        with tempfile.TemporaryDirectory() as folder:
            copy = Path(folder, f"{_case_id(path)}.toml")
            copy.write_bytes(path.read_bytes())
            yield copy

    def accept(self, draft_id: str) -> str:
        """Lint the draft and make it a live case. Returns the case's id."""
        with self._locked():
            if problems := self.problems(draft_id):
                raise DraftNotReady(draft_id, problems)
            case_id = _case_id(self.path(draft_id))
            _write(self._cases / f"{case_id}.toml", self.read(draft_id).removeprefix(HEADER))
            self._retire(draft_id)
        self._book.refresh()
        return case_id

    def reject(self, draft_id: str) -> None:
        with self._locked():
            self._retire(draft_id)

    def _retire(self, draft_id: str) -> None:
        """The file is kept, so that edits are never lost and the fault is not proposed again."""
        waiting = self.path(draft_id)
        (self.folder / "reviewed").mkdir(exist_ok=True)
        waiting.replace(self._file(draft_id, "reviewed"))

    def _file(self, draft_id: str, subfolder: str = "") -> Path:
        if not _ID.fullmatch(draft_id):
            raise UnknownDraft(f"{draft_id[:70]!r} is not a draft's id: those are lower case and hyphens.")
        return self.folder / subfolder / f"{draft_id}.toml"

    def _locked(self) -> FileLock:
        self.folder.mkdir(parents=True, exist_ok=True)
        return FileLock(self.folder / ".lock")

    def list(self) -> list[DraftSummary]:
        """The waiting drafts, those with a confirmed fix first."""
        found = [_summary(path) for path in self.folder.glob("*.toml") if _ID.fullmatch(path.stem)]
        return sorted(found, key=lambda draft: (not draft.confirmed, draft.id))


def _values(path: Path) -> dict[str, Any]:
    try:
        return parse_toml(path.read_bytes(), name=path.name)
    except (BadInput, OSError):
        return {}


def _case_id(path: Path) -> str:
    named = _values(path).get("id")
    return named if isinstance(named, str) and _ID.fullmatch(named) else path.stem


def _summary(path: Path) -> DraftSummary:
    values = _values(path)
    lists = {key: value for key, value in values.items() if isinstance(value, list)}
    messages, fixes = lists.get("messages", []), lists.get("fixes", [])
    outcomes = [fix.get("outcome") for fix in fixes if isinstance(fix, dict) and fix.get("text")]
    return DraftSummary(
        id=path.stem,
        title=str(values.get("title", "(not valid TOML)")),
        error=str(messages[0]) if messages else None,
        fixes=len(outcomes),
        confirmed=outcomes.count("confirmed"),
    )


def _write(path: Path, text: str) -> None:
    """Whole or not at all, whenever the process is killed or the disk fills."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.stem}.partial")
    with partial.open("wb") as file:
        file.write(text.encode(errors="replace"))
        file.flush()
        os.fsync(file.fileno())
    partial.replace(path)
