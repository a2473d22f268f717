"""Every version of a case that was changed at the desk, in `FIXBOOK_HOME/case-history`."""

import difflib
from datetime import datetime
from pathlib import Path
from typing import Literal

from pydantic import ValidationError

from fixbook.curation.draft_files import write_whole
from fixbook_kb.problems import BadInput
from fixbook_kb.record import Record, describe_invalid

# `found`: as the desk met it, whether it came with fixbook, from a draft or from an editor.
CaseEvent = Literal["found", "edited", "withdrawn", "restored"]


class CaseVersion(Record):
    format: Literal[1] = 1
    number: int
    time: datetime
    event: CaseEvent
    text: str


class CaseHistory:
    """One case's. Whoever adds to it holds the lock on the cases."""

    def __init__(self, home: Path, case_id: str) -> None:
        self._folder = home / "case-history" / case_id

    def versions(self) -> list[CaseVersion]:
        """The oldest first."""
        return sorted(map(_read, self._folder.glob("[0-9]*.json")), key=lambda version: version.number)

    def add(self, event: CaseEvent, text: str) -> None:
        """Unless it is the latest already."""
        last = next(reversed(self.versions()), None)
        if not last or last.text != text:
            number, now = last.number + 1 if last else 1, datetime.now().astimezone()
            version = CaseVersion(number=number, time=now, event=event, text=text)
            write_whole(self._folder / f"{number}.json", version.model_dump_json())


def difference(old: str, new: str) -> list[str]:
    """The lines of a unified diff, without its heading."""
    lines = list(difflib.unified_diff(old.splitlines(), new.splitlines(), n=1, lineterm=""))[3:]
    return ["…" if line.startswith("@@") else line for line in lines]


def _read(path: Path) -> CaseVersion:
    try:
        return CaseVersion.model_validate_json(path.read_bytes())
    except ValidationError as invalid:
        raise BadInput(f"{path} is damaged, or needs a newer fixbook: {describe_invalid(invalid)}") from None
