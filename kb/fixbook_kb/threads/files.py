"""Threads from files and folders. A bad record is reported and skipped, and the rest are kept."""

import re
from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from pathlib import Path

from fixbook_kb.limits import MAX_REPORT_BYTES
from fixbook_kb.problems import BadInput
from fixbook_kb.threads import exports
from fixbook_kb.threads.model import Thread
from fixbook_kb.threads.readers import is_pull_request, thread_from_github
from fixbook_kb.threads.transcript import thread_from_transcript

OnSkipped = Callable[[Path, str], None]

_SUFFIXES = {".txt", ".md", ".json", ".jsonl", ".ndjson", ".gz"}
_JSON_START = re.compile(r'\s*(?:\{\s*(?:["}]|$)|\[\s*(?:[{\]]|$)|\[\s*\[\s*(?:[{\[\]]|$))')
_NUMBERED_NAME = re.compile(r"(?:issue|thread|discussion)?[-_ #]?(\d{1,15})", re.IGNORECASE)


def read_threads(paths: Iterable[Path], *, repo: str | None = None, skipped: OnSkipped) -> Iterator[Thread]:
    """Threads that name no repository get `repo`, or else the name of their folder."""
    for path in thread_files(paths):
        try:
            yield from _read_file(path, repo or path.resolve().parent.name or "threads", skipped)
        except BadInput as problem:
            skipped(path, str(problem))
        except OSError as problem:
            skipped(path, problem.strerror or str(problem))


def thread_files(paths: Iterable[Path]) -> list[Path]:
    files: list[Path] = []
    for path in paths:
        if not path.exists():
            raise BadInput(f"{path} does not exist.")
        if not path.is_dir():
            files.append(path)
            continue
        files += [
            file
            for file in sorted(path.rglob("*"))
            if file.suffix.lower() in _SUFFIXES
            and not any(part.startswith(".") for part in file.relative_to(path).parts)
            and file.is_file()
        ]
    return files


def _read_file(path: Path, repo: str, skipped: OnSkipped) -> Iterator[Thread]:
    rest = exports.lines(path)
    number, first = next(((at, line) for at, line in enumerate(rest, 1) if line.strip()), (0, ""))
    if not first:
        raise BadInput("the file is empty")
    lines = chain([first], rest)
    named_json = {".json", ".jsonl", ".ndjson"} & {suffix.lower() for suffix in path.suffixes[-2:]}
    if not named_json and not _JSON_START.match(first):
        numbered = _NUMBERED_NAME.fullmatch(path.name.partition(".")[0])
        text = exports.join(lines, limit=MAX_REPORT_BYTES)
        yield thread_from_transcript(text, repo=repo, number=int(numbered[1]) if numbered else None)
        return
    for where, record in exports.records(lines, first_line=number):
        try:
            if isinstance(record, BadInput):
                raise record
            if not is_pull_request(record):
                yield thread_from_github(record, repo=repo)
        except BadInput as problem:
            skipped(path, f"{where}: {problem}")
