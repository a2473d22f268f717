"""The review folder, `FIXBOOK_HOME/drafts`. A draft answers nobody until it is accepted."""

import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING

from fixbook.curation import amendments
from fixbook.curation.draft_files import (
    DRAFT_ID,
    DraftSummary,
    case_id_of,
    fault_in,
    lock_on_cases,
    revision_of,
    summary_of,
    write_whole,
)
from fixbook.curation.drafter import Drafter
from fixbook.curation.history import CaseHistory
from fixbook.library.sources import own_layers
from fixbook_kb.cases.library import CaseFile, load_library, read_case
from fixbook_kb.cases.model import Case
from fixbook_kb.logs.intake.decode import decode
from fixbook_kb.problems import BadInput, BrokenCase, LimitExceeded
from fixbook_kb.threads.casefile import HEADER, case_text, proof_of
from fixbook_kb.threads.drafting import Draft, draft_error
from fixbook_kb.threads.merging import names_its_fault
from fixbook_kb.threads.model import Thread
from fixbook_kb.threads.review import review_problems
from fixbook_kb.threads.signature import propose_signature

if TYPE_CHECKING:
    from fixbook.book import Fixbook

MAX_DRAFT_BYTES = 200_000
_REJECTED = "# Rejected.\n"


class UnknownDraft(BadInput):
    """No draft waits under this id."""


class DraftChanged(BadInput):
    """Somebody else saved the draft first. `text` is theirs."""

    def __init__(self, text: str) -> None:
        super().__init__("The draft was changed after you opened it, so your text is not saved.")
        self.text = text


class AlreadyACase(BadInput):
    def __init__(self, case_id: str) -> None:
        super().__init__(f"A draft of this fault was accepted, and is now the case {case_id}.")
        self.case_id = case_id


class DraftNotReady(BrokenCase):
    """The draft fails lint, and stays a draft."""

    def __init__(self, draft_id: str, problems: list[str]) -> None:
        super().__init__(f"{draft_id} is not ready: {'; '.join(problems)}")
        self.problems = problems


class Drafts:
    def __init__(self, book: "Fixbook") -> None:
        self._book = book
        self._home = book.settings.home
        self.folder = self._home / "drafts"
        self._cases = self._home / "cases"

    def add(self, draft: Draft) -> str:
        """The id of the one draft of this fault, which keeps its edits even if it had been rejected."""
        with lock_on_cases(self._home):
            draft_id = self.find(draft) or draft.id
            if case_id := self.accepted_as(draft_id):
                raise AlreadyACase(case_id)
            stored = self._stored(draft_id)
            earlier = stored.exists() and _text(stored).removeprefix(_REJECTED)
            write_whole(self._file(draft_id), _added(earlier, draft) if earlier else case_text(draft))
            if stored != self._file(draft_id):
                stored.unlink(missing_ok=True)
        return draft_id

    def propose(self, draft: Draft) -> str | None:
        """A draft of a new case, or additions to the one that exists. None if the thread adds nothing."""
        case = amendments.case_answering(self._book, draft)
        # Beside a case for a whole kind of fault, a confirmed cure deserves one of its own.
        if not case or (case.general and draft.confirmed):
            try:
                return self.add(draft)
            except AlreadyACase as known:
                case = self._book.case(known.case_id)
        return self._amend(case, draft) if case and draft.confirmed else None

    def add_thread(self, thread: Thread) -> list[str]:
        proposed = map(self.propose, Drafter(self._book.settings.llm).drafts_of(thread))
        return list(dict.fromkeys(filter(None, proposed)))

    def add_error(self, text: str) -> str:
        """Start a draft from an error or a log. Its fix is left for the reviewer to write."""
        draft = draft_error(text)
        if not draft.error:
            raise BadInput("There is no text to make a draft from.")
        return self.add(draft)

    def find(self, draft: Draft) -> str | None:
        """The id of a waiting or reviewed draft of the same fault."""
        proposed = propose_signature(draft.error or "").key
        also = (proof_of(draft)[0] or {}).get("also", [])
        is_telling = names_its_fault(draft) or not draft.scene
        for path in (*self._paths(), *self._paths("reviewed")):
            key, wanted = fault_in(path.read_bytes())
            is_alike = is_telling and key == proposed and (also == wanted or not draft.scene)
            if path.stem == draft.id or (is_alike and not path.stem.endswith(amendments.SUFFIX)):
                return path.stem
        return None

    def was_reviewed(self, draft: Draft) -> bool:
        return bool((draft_id := self.find(draft)) and not self._file(draft_id).exists())

    def was_rejected(self, draft: Draft) -> bool:
        return self.was_reviewed(draft) and not self.accepted_as(self.find(draft) or draft.id)

    def accepted_as(self, draft_id: str) -> str | None:
        """The live case that this draft has become."""
        reviewed = self._file(draft_id, "reviewed")
        if self._file(draft_id).exists() or not reviewed.exists() or _text(reviewed).startswith(_REJECTED):
            return None
        case = self._book.case(case_id_of(reviewed))
        return case.id if case else None

    def path(self, draft_id: str) -> Path:
        if self._file(draft_id).is_file():
            return self._file(draft_id)
        if case_id := self.accepted_as(draft_id):
            raise UnknownDraft(f"The draft {draft_id} was accepted, and is now the case {case_id}.")
        raise UnknownDraft(f"There is no draft {draft_id!r}. `fixbook draft --list` shows them.")

    def read(self, draft_id: str) -> str:
        return _text(self.path(draft_id))

    def save(self, draft_id: str, text: str, *, revision: str | None = None) -> None:
        """Keep an edit even if it is unfinished: `problems` says what is still wrong.

        `revision` is `revision_of` the text that the edit began with. Saving one text twice is harmless.
        """
        if len(text.encode(errors="replace")) > MAX_DRAFT_BYTES:
            raise LimitExceeded(f"The draft is past the limit of {MAX_DRAFT_BYTES // 1000} kB.")
        with lock_on_cases(self._home):
            stored = self._stored(draft_id)
            if stored.exists() and revision_of(_text(stored).removeprefix(_REJECTED)) == revision_of(text):
                return
            if revision is not None and revision != revision_of(theirs := self.read(draft_id)):
                raise DraftChanged(theirs)
            write_whole(self.path(draft_id), text.replace("\r\n", "\n"))

    def library_problem(self) -> str | None:
        """A broken case file or a missing folder, named. While there is one, no change to cases goes live."""
        try:
            load_library(own_layers(self._book.settings), self._book.apps)
        except BadInput as problem:
            return str(problem)
        return None

    def problems(self, draft_id: str) -> list[str]:
        """What stands in the way of accepting it."""
        with self.as_case(draft_id) as file:
            if problem := self.library_problem():
                return [f"mend the other cases first: {problem}"]
            try:
                case = read_case(CaseFile(file, file.read_bytes()), self._book.apps)
                if not isinstance(case, Case):
                    return ["disabled: a draft adds a case, and cannot turn one off"]
                found = [*self._clashes(case, file)] or [*self._book.lint(file), *review_problems(case)]
            except BrokenCase as broken:
                found = [str(broken)]
            return [problem.replace(f"{file}: ", "") for problem in found]

    @contextmanager
    def as_case(self, draft_id: str) -> Iterator[Path]:
        """A copy that is named after the id inside it, which the reviewer may have changed."""
        path = self.path(draft_id)
        with tempfile.TemporaryDirectory() as folder:
            copy = Path(folder, f"{case_id_of(path)}.toml")
            copy.write_bytes(path.read_bytes())
            yield copy

    def accept(self, draft_id: str) -> str:
        """Make it a live case, or change nothing. Returns the case's id, also when asked again."""
        with lock_on_cases(self._home), ExitStack() as undo:
            if case_id := self.accepted_as(draft_id):
                return case_id
            if problems := self.problems(draft_id):
                raise DraftNotReady(draft_id, problems)
            path = self.path(draft_id)
            case = read_case(CaseFile(path, path.read_bytes()), self._book.apps)
            assert isinstance(case, Case)
            history = CaseHistory(self._home, case.id)
            if replaced := amendments.live_text(self._book, case.id):
                history.add("found", replaced)
            for old in self._own_files([case.id, *case.aliases])[0]:
                undo.callback(self._keep(old, self.folder / "replaced").replace, old)
            write_whole(live := self._cases / f"{case.id}.toml", published(_text(path)))
            undo.callback(live.unlink)
            self._book.refresh()
            self._retire(draft_id)
            undo.pop_all()
            if replaced:
                history.add("edited", _text(live))
        return case.id

    def reject(self, draft_id: str) -> None:
        with lock_on_cases(self._home):
            reviewed = self._file(draft_id, "reviewed")
            if self._file(draft_id).exists() or not (
                reviewed.exists() and _text(reviewed).startswith(_REJECTED)
            ):
                text = self.read(draft_id)
                self._retire(draft_id)
                write_whole(reviewed, _REJECTED + text)

    def _amend(self, case: Case, draft: Draft) -> str | None:
        draft_id = amendments.amendment_id(case)
        waiting, reviewed = self._file(draft_id), self._file(draft_id, "reviewed")
        with lock_on_cases(self._home):
            if reviewed.exists() and all(f'"{source}"' in _text(reviewed) for source in draft.sources):
                return None
            is_current = waiting.exists() and not amendments.is_outdated(self._book, _text(waiting))
            before = _text(waiting) if is_current else amendments.amendment_of(self._book, case.id)
            if not before or (after := _added(before, draft)) == before:
                return draft_id if is_current else None
            if waiting.exists() and not is_current:
                self._keep(waiting, self.folder / "replaced")
            write_whole(waiting, after)
        return draft_id

    def _clashes(self, case: Case, file: Path) -> Iterator[str]:
        live = self._cases / file.name
        # The same text is what an accept leaves that was killed half way.
        is_own = live.exists() and _text(live) == published(_text(file))
        if amendments.amends(_text(file), case.id):
            if not is_own and amendments.is_outdated(self._book, _text(file)):
                yield f"id: the case {case.id} has changed since; draft the threads again"
        elif not is_own and (self._book.case(case.id) or live.exists()):
            yield f"id: there is already a case {case.id}; give the draft another id"
        for path in (path for layer in self._own_files([case.id, *case.aliases])[1:] for path in layer):
            yield f"id: {path} would win over this case; make the change in that file"

    def _own_files(self, ids: list[str]) -> list[list[Path]]:
        """Those with one of these ids: in the home, then in each of `case_folders`."""
        layers = own_layers(self._book.settings)
        return [
            [file.path for file in layer if read_case(file, self._book.apps).id in ids] for layer in layers
        ]

    def _retire(self, draft_id: str) -> None:
        """The file is kept, so that edits are never lost and the fault is not proposed again."""
        reviewed = self._file(draft_id, "reviewed")
        reviewed.parent.mkdir(exist_ok=True)
        if reviewed.exists():
            self._keep(reviewed, self.folder / "replaced")
        self._file(draft_id).replace(reviewed)

    def _keep(self, path: Path, folder: Path) -> Path:
        folder.mkdir(exist_ok=True)
        names = (folder / f"{path.stem}.{number}.toml" for number in count(1))
        return path.replace(next(name for name in names if not name.exists()))

    def _file(self, draft_id: str, subfolder: str = "") -> Path:
        if not DRAFT_ID.fullmatch(draft_id):
            raise UnknownDraft(f"{draft_id[:70]!r} is not a draft's id: those are lower case and hyphens.")
        return self.folder / subfolder / f"{draft_id}.toml"

    def _stored(self, draft_id: str) -> Path:
        return self._file(draft_id, "" if self._file(draft_id).exists() else "reviewed")

    def _paths(self, subfolder: str = "") -> Iterator[Path]:
        return (
            path for path in sorted((self.folder / subfolder).glob("*.toml")) if DRAFT_ID.fullmatch(path.stem)
        )

    def list(self) -> list[DraftSummary]:
        """The waiting drafts, those with a confirmed fix first."""
        return sorted(map(summary_of, self._paths()), key=lambda draft: (not draft.confirmed, draft.id))


def _added(text: str, draft: Draft) -> str:
    from fixbook_kb.threads.additions import with_additions  # tomlkit is slow to load.

    return with_additions(text, draft)


def published(text: str) -> str:
    """A draft as it goes live, without its notes to the reviewer."""
    return amendments.without_header(text.removeprefix(HEADER))


def _text(path: Path) -> str:
    return decode(path.read_bytes())
