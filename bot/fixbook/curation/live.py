"""Editing, withdrawing and restoring the cases that answer people.

Only `FIXBOOK_HOME/cases` is written. A case that came with fixbook or a pack is changed by a copy there.
"""

import re
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from fixbook.book import Fixbook
from fixbook.curation.draft_files import (
    DRAFT_ID,
    case_id_of,
    lock_on_cases,
    revision_of,
    values_of,
    write_whole,
)
from fixbook.curation.drafts import MAX_DRAFT_BYTES
from fixbook.curation.history import CaseEvent, CaseHistory, CaseVersion
from fixbook.library.sources import own_layers
from fixbook_kb.cases.library import CaseFile, load_library, read_case
from fixbook_kb.cases.model import Case
from fixbook_kb.logs.intake.decode import decode
from fixbook_kb.problems import BadInput, BrokenCase, LimitExceeded

_Place = Literal["original", "own", "elsewhere"]
_SWITCH = re.compile(r"^[ \t]*disabled[ \t]*=[ \t]*(?:true|false)\b.*\n?", re.MULTILINE)


class UnknownCase(BadInput):
    """No case file has this id."""


class CaseChanged(BadInput):
    """Somebody else changed the case first. `text` is theirs."""

    def __init__(self, text: str) -> None:
        super().__init__("The case was changed after you opened it, so your text is not published.")
        self.text = text


class CaseNotReady(BrokenCase):
    """The edit fails lint, and the case stays as it is."""

    def __init__(self, case_id: str, problems: list[str]) -> None:
        super().__init__(f"{case_id} is not changed: {'; '.join(problems)}")
        self.problems = problems


@dataclass(frozen=True)
class KeptCase:
    id: str
    title: str
    text: str  # Of the file that counts.
    is_withdrawn: bool
    own: Path | None  # Its file in the home.
    original: str | None  # Its text in fixbook or the pack.
    elsewhere: Path | None  # Its file in one of `case_folders`, which wins over the home.


class LiveCases:
    """Each method blocks. A change that is asked for twice is made once."""

    def __init__(self, book: Fixbook) -> None:
        self._book = book
        self._home = book.settings.home

    def get(self, case_id: str) -> KeptCase:
        """Also one that is withdrawn, or whose file is broken. An old id leads to the new one."""
        if live := self._book.case(case_id):
            case_id = live.id
        if not (places := self._places().get(case_id)):
            raise UnknownCase(f"There is no case {case_id[:70]!r}.")
        return _kept(case_id, places)

    def own(self) -> list[KeptCase]:
        """Those that were accepted, edited or withdrawn here."""
        return [_kept(id, places) for id, places in sorted(self._places().items()) if "own" in places]

    def history(self, case_id: str) -> list[CaseVersion]:
        return CaseHistory(self._home, self.get(case_id).id).versions()

    def problems(self, case_id: str, text: str) -> list[str]:
        """What stands in the way of publishing this text."""
        kept = self.get(case_id)
        with self.as_file(kept.id, text) as file:
            try:
                case = read_case(CaseFile(file, file.read_bytes()), self._book.apps)
                if not isinstance(case, Case):
                    return ["disabled: remove this line; to turn the case off, withdraw it"]
                found = [*self._clashes(kept, case)] or self._book.lint(file)
            except BrokenCase as broken:
                found = [str(broken)]
            return [problem.replace(f"{file}: ", "") for problem in found]

    @contextmanager
    def as_file(self, case_id: str, text: str) -> Iterator[Path]:
        """For lint and trials, which read files."""
        data = text.encode(errors="replace")
        if len(data) > MAX_DRAFT_BYTES:
            raise LimitExceeded(f"The case is past the limit of {MAX_DRAFT_BYTES // 1000} kB.")
        with tempfile.TemporaryDirectory() as folder:
            file = Path(folder, f"{self.get(case_id).id}.toml")
            file.write_bytes(data)
            yield file

    def publish(self, case_id: str, text: str, *, revision: str | None = None) -> None:
        """`revision` is `revision_of` the text that the edit began with."""
        with self._changing(case_id) as kept:
            if revision_of(text) == revision_of(kept.text):
                return
            _check_revision(kept, revision)
            if problems := self.problems(kept.id, text):
                raise CaseNotReady(kept.id, problems)
            self._put(kept, text.replace("\r\n", "\n"), "edited")

    def withdraw(self, case_id: str) -> None:
        with self._changing(case_id) as kept:
            if not kept.is_withdrawn:
                # No copy is made of a case that came with fixbook, so that updates reach it once restored.
                rest = _SWITCH.sub("", kept.text, count=1) if kept.own else f'id = "{kept.id}"\n'
                self._put(kept, f"disabled = true\n{rest}", "withdrawn")

    def restore(self, case_id: str, version: int | None = None, *, revision: str | None = None) -> None:
        """Undo a withdrawal, or go back to a version of the history. 0 is the one that came with fixbook.

        An old version need not pass today's lint.
        """
        with self._changing(case_id) as kept:
            text = _switched_on(kept) if version is None else self._text_of(kept, version)
            if text != kept.text:
                _check_revision(kept, revision)
                self._put(kept, text, "restored")

    def _text_of(self, kept: KeptCase, version: int) -> str:
        texts = {0: kept.original} | {each.number: each.text for each in self.history(kept.id)}
        if (text := texts.get(version)) is None:
            raise BadInput(f"{kept.id} has no version {version}.")
        return text

    @contextmanager
    def _changing(self, case_id: str) -> Iterator[KeptCase]:
        with lock_on_cases(self._home):
            kept = self.get(case_id)
            if kept.elsewhere:
                raise BadInput(f"This case is kept in {kept.elsewhere}. Change it there.")
            yield kept

    def _put(self, kept: KeptCase, text: str, event: CaseEvent) -> None:
        path = kept.own or self._home / "cases" / f"{kept.id}.toml"
        home, *folders = own_layers(self._book.settings)
        if not kept.own and path.exists():
            raise BadInput(f"Nothing was changed: {path} holds another case.")
        new = [*(file for file in home if file.path != path), CaseFile(path, text.encode(errors="replace"))]
        try:
            load_library([new, *folders], self._book.apps)
        except BrokenCase as problem:
            raise BadInput(f"Nothing was changed, as a case file is broken: {problem}") from None
        history = CaseHistory(self._home, kept.id)
        history.add("found", kept.text)
        if text == kept.original:
            path.unlink(missing_ok=True)
        else:
            write_whole(path, text)
        history.add(event, text)
        self._book.refresh()

    def _clashes(self, kept: KeptCase, case: Case) -> Iterator[str]:
        if case.id != kept.id:
            yield f"id: it stays {kept.id}; to rename a case, accept a draft that has this id in `aliases`"
        for alias in case.aliases:
            if (other := self._book.case(alias)) and other.id != kept.id:
                yield f"aliases: {alias} is another case's; withdraw that one first"

    def _places(self) -> dict[str, dict[_Place, CaseFile]]:
        """Each id's files, the one that counts last."""
        layers = self._book.case_layers()
        home = len(layers) - 1 - len(self._book.settings.case_folders)
        places: dict[str, dict[_Place, CaseFile]] = {}
        for number, layer in enumerate(layers):
            place: _Place = "original" if number < home else "own" if number == home else "elsewhere"
            for file in layer:
                # Lint has seen to it that the originals are named after their ids.
                id = file.path.stem if place == "original" else case_id_of(file.path)
                if DRAFT_ID.fullmatch(id):
                    places.setdefault(id, {})[place] = file
        return places


def _kept(case_id: str, places: dict[_Place, CaseFile]) -> KeptCase:
    files = list(reversed(places.values()))
    values = [values_of(file.path) for file in files]
    return KeptCase(
        id=case_id,
        title=str(next((each["title"] for each in values if "title" in each), case_id)),
        text=decode(files[0].data),
        is_withdrawn=values[0].get("disabled") is True,
        own=places["own"].path if "own" in places else None,
        original=decode(places["original"].data) if "original" in places else None,
        elsewhere=places["elsewhere"].path if "elsewhere" in places else None,
    )


def _switched_on(kept: KeptCase) -> str:
    if not kept.is_withdrawn:
        return kept.text
    if kept.own and values_of(kept.own).keys() - {"id", "disabled", "format"}:
        return _SWITCH.sub("", kept.text, count=1)
    if kept.original in (None, kept.text):
        raise BadInput(f"The file of {kept.id} only turns it off, and there is no case to restore.")
    return str(kept.original)


def _check_revision(kept: KeptCase, revision: str | None) -> None:
    if revision not in (None, revision_of(kept.text)):
        raise CaseChanged(kept.text)
