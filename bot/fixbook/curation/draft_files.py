"""A draft's file, which a reviewer may have left in any state."""

import hashlib
import os
import re
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

from filelock import FileLock

from fixbook_kb.problems import BadInput
from fixbook_kb.threads.signature import propose_signature
from fixbook_kb.tomlfile import parse_toml

# Windows keeps a few names for its devices.
DRAFT_ID = re.compile(r"(?!(?:con|prn|aux|nul|com\d|lpt\d)$)(?=.{1,64}$)[a-z0-9]+(?:-[a-z0-9]+)*", re.ASCII)


@dataclass(frozen=True)
class DraftSummary:
    id: str
    title: str
    error: str | None
    fixes: int
    confirmed: int


def revision_of(text: str) -> str:
    """It changes when the text does. Browsers send line breaks of their own."""
    return hashlib.sha256(text.replace("\r\n", "\n").encode(errors="replace")).hexdigest()[:16]


def values_of(path: Path) -> dict[str, Any]:
    try:
        return parse_toml(path.read_bytes(), name=path.name)
    except (BadInput, OSError):
        return {}


def case_id_of(path: Path) -> str:
    named = values_of(path).get("id")
    return named if isinstance(named, str) and DRAFT_ID.fullmatch(named) else path.stem


def summary_of(path: Path) -> DraftSummary:
    values = values_of(path)
    lists = {key: value for key, value in values.items() if isinstance(value, list)}
    messages, fixes = lists.get("messages", []), lists.get("fixes", [])
    written = [fix for fix in fixes if isinstance(fix, dict) and (fix.get("text") or fix.get("do"))]
    return DraftSummary(
        id=path.stem,
        title=str(values.get("title", "(not valid TOML)")),
        error=str(messages[0]) if messages else None,
        fixes=len(written),
        confirmed=sum(fix.get("outcome") == "confirmed" for fix in written),
    )


@lru_cache(maxsize=4096)
def fault_in(data: bytes) -> tuple[str | None, list[str]]:
    """The key of a draft's error, and what its signature asks for besides."""
    with suppress(BadInput):
        match parse_toml(data, name="draft"):
            case {"messages": [str(error), *_], "signatures": [{"also": list(also)}, *_]}:
                return propose_signature(error).key, also
            case {"messages": [str(error), *_]}:
                return propose_signature(error).key, []
    return None, []


def lock_on_cases(home: Path) -> FileLock:
    """One for drafts and live cases, as accepting a draft writes among the cases."""
    (home / "drafts").mkdir(parents=True, exist_ok=True)
    return FileLock(home / "drafts" / ".lock")


def write_whole(path: Path, text: str) -> None:
    """Whole or not at all, whenever the process is killed or the disk fills."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.stem}.partial")
    with partial.open("wb") as file:
        file.write(text.encode(errors="replace"))
        file.flush()
        os.fsync(file.fileno())
    partial.replace(path)
