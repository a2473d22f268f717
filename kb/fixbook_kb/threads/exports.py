"""The JSON objects in an export, however it was packed, encoded and laid out."""

import gzip
import io
import json
import re
import zlib
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import Path
from typing import IO, Any

from fixbook_kb.limits import MAX_REPORT_BYTES
from fixbook_kb.logs.intake.decode import decode
from fixbook_kb.problems import BadInput, LimitExceeded

# JSON Lines is read a line at a time, and has no limit in all.
MAX_DOCUMENT_BYTES = 128 * 1024 * 1024

Placed = tuple[str, dict[str, Any] | BadInput]

_BETWEEN_RECORDS = re.compile(r"[\s,\[\]\ufeff]*")
_DECODER = json.JSONDecoder(strict=False)


def lines(path: Path) -> Iterator[str]:
    with path.open("rb") as file:
        packed = file.peek(2)[:2] == b"\x1f\x8b"
        try:
            yield from _decoded_lines(io.BufferedReader(gzip.GzipFile(fileobj=file)) if packed else file)
        except (EOFError, zlib.error, gzip.BadGzipFile):
            raise BadInput("the gzip file is damaged or cut short") from None


def join(parts: Iterable[str], *, limit: int) -> str:
    text = io.StringIO()
    for part in parts:
        text.write(part)
        if text.tell() > limit:
            raise _too_large(limit)
    return text.getvalue()


def records(text: Iterator[str], *, first_line: int) -> Iterator[Placed]:
    """Each object with its place in the file, or what is wrong there."""
    head = list(islice(text, 5))
    if not any(line.startswith("{") and line.rstrip().endswith("}") for line in head):
        document = join(chain(head, text), limit=MAX_DOCUMENT_BYTES)
        for count, record in enumerate(_objects(document, first_line=first_line), 1):
            yield f"record {count}", record
        return
    for number, line in enumerate(chain(head, text), first_line):
        for record in _objects(line.rstrip(), first_line=number):
            yield f"line {number}", record


def _objects(text: str, *, first_line: int) -> Iterator[dict[str, Any] | BadInput]:
    """Brackets are stepped over, so that pages written back to back and a cut-off array are read too."""
    at = 0
    while (gap := _BETWEEN_RECORDS.match(text, at)) and gap.end() < len(text):
        try:
            value, at = _DECODER.raw_decode(text, gap.end())
        except json.JSONDecodeError as broken:
            place = f"line {first_line + broken.lineno - 1}, column {broken.colno}"
            yield BadInput(f"not valid JSON from {place}: {broken.msg.removesuffix(' at')}")
            return
        except (RecursionError, ValueError):
            yield BadInput("the JSON is nested too deeply, or holds an endless number")
            return
        # The search API wraps its results.
        found = value.get("items") if isinstance(value, dict) and "title" not in value else None
        for item in found if isinstance(found, list) else [value]:
            yield item if isinstance(item, dict) else BadInput("the record is not a JSON object")


def _decoded_lines(file: io.BufferedReader) -> Iterator[str]:
    if b"\0" in file.peek(64)[:64]:
        # UTF-16, as PowerShell's `>` writes, cannot be split into lines before it is decoded.
        yield from io.StringIO(decode(_within_limit(file.read(MAX_DOCUMENT_BYTES + 1))), newline=None)
        return
    for raw in _raw_lines(file):
        try:  # Guessing for each of a million lines would take minutes.
            yield raw.decode("utf-8-sig")
        except UnicodeDecodeError:
            yield decode(raw)


def _raw_lines(file: IO[bytes]) -> Iterator[bytes]:
    while raw := file.readline(MAX_DOCUMENT_BYTES + 1):
        yield _within_limit(raw)


def _within_limit(raw: bytes) -> bytes:
    if len(raw) > MAX_DOCUMENT_BYTES:
        raise _too_large(MAX_DOCUMENT_BYTES)
    return raw


def _too_large(limit: int) -> LimitExceeded:
    what = "a transcript" if limit == MAX_REPORT_BYTES else "one JSON document"
    return LimitExceeded(f"past the limit of {limit >> 20} MB for {what}; JSON Lines may be of any length")
