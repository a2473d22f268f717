"""Turning the command line's sources into a report."""

import os
import re
import sys
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from fixbook_kb.limits import MAX_FILES, MAX_REPORT_BYTES
from fixbook_kb.logs.intake.decode import decode
from fixbook_kb.logs.intake.files import collect
from fixbook_kb.logs.model import Report
from fixbook_kb.problems import BadInput, LimitExceeded

_STDIN = "standard input"
_EXTENSION = r"\.(log|txt|json|jsonl|toml|ya?ml|md|out|err|gz|tgz|zip|png|jpe?g|webp|bmp|gif)(\.\d+)?"
# An error may end in a file's name too, but then it has a colon, a quote or many words before it.
_FILE_NAME = re.compile(
    rf"([a-z]:|\.{{0,2}}|~)[\\/][^:'\"\n]*{_EXTENSION}|([^\s:'\"]+ ){{0,2}}[^\s:'\"]+{_EXTENSION}"
    r"|([a-z]:)?[^\s:'\"]*[\\/][^\s:'\"]*",
    re.IGNORECASE,
)
_ERROR_WORD = re.compile(r"\b(cannot|can't|could|failed|missing|no|not|unable) ", re.IGNORECASE)


def read_sources(sources: Sequence[str]) -> Report:
    """Each source is a file, `-` for standard input, or the error itself."""
    names = [source for source in sources if source == "-" or is_file_name(source, alone=len(sources) == 1)]
    words = [source for source in sources if source not in names]
    if len(names) > MAX_FILES:
        raise LimitExceeded(f"a report may have at most {MAX_FILES} files")
    files = [
        (_STDIN, _read_stdin()) if name == "-" else (Path(name).name, read_file(Path(name))) for name in names
    ]
    report = collect(text=" ".join(words) if words else None, files=files)
    parts = tuple(replace(part, name=None) if part.name == _STDIN else part for part in report.parts)
    return Report(parts, report.notices)


def read_file(path: Path) -> bytes:
    """At most one byte more than a report may hold, which is enough to refuse it."""
    try:
        with path.open("rb") as file:
            return file.read(MAX_REPORT_BYTES + 1)
    except FileNotFoundError:
        raise BadInput(f"there is no file {path}") from None
    except OSError as failure:
        reason = "it is a folder; name the log in it" if path.is_dir() else failure.strerror
        raise BadInput(f"cannot read {path}: {reason}") from None


def read_file_or_stdin(name: str) -> str:
    try:
        return decode(sys.stdin.buffer.read() if name == "-" else Path(name).read_bytes())
    except OSError as failure:
        raise BadInput(f"cannot read {name}: {failure.strerror}") from None


def is_file_name(source: str, *, alone: bool) -> bool:
    # os.path, because pathlib raises on a "name" that is too long.
    if os.path.isfile(source) or (os.path.exists(source) and (alone or os.sep in source)):  # noqa: PTH110, PTH113
        return True
    return len(source) < 1024 and bool(_FILE_NAME.fullmatch(source)) and not _ERROR_WORD.search(source)


def _read_stdin() -> bytes:
    if sys.stdin.isatty():
        keys = "Ctrl+Z and Enter" if os.name == "nt" else "Ctrl+D"
        print(f"Paste the error or the log, then press {keys} on a new line.", file=sys.stderr)
    return sys.stdin.buffer.read(MAX_REPORT_BYTES + 1)
