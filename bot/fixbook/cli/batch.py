"""`fixbook ask --batch`: JSON Lines in and out, in order."""

import codecs
import io
import json
import sys
from collections.abc import Iterator
from pathlib import Path

from fixbook.answer.request import parse_request
from fixbook.book import Fixbook
from fixbook_kb.limits import MAX_REPORT_BYTES
from fixbook_kb.logs.intake.decode import decode
from fixbook_kb.problems import BadInput, LimitExceeded

_MAX_LINE = 2 * MAX_REPORT_BYTES  # JSON's escapes take room.


def answer_batch(book: Fixbook, source: str, *, similar: int | None) -> None:
    book.refresh()  # A broken case is the command's problem, not each line's.
    for line in json_lines(source):
        try:
            if isinstance(line, BadInput):
                raise line
            request = parse_request(line)
            answer = book.ask(
                request.text,
                env=request.env,
                facts=request.facts,
                as_of=request.as_of,
                similar=similar,
                ruled_out=request.ruled_out or (),
                generate=True,
                search=True,
            )
            print(answer.to_json(), flush=True)
        except BadInput as problem:
            print(json.dumps({"problem": str(problem)}), flush=True)


def json_lines(source: str) -> Iterator[str | BadInput]:
    """The lines of a file or of `-` that are not blank, each as it arrives, or what is wrong with it."""
    try:
        stream = sys.stdin.buffer if source == "-" else Path(source).open("rb")  # noqa: SIM115
    except OSError as failure:
        raise BadInput(f"cannot read {source}: {failure.strerror}") from None
    assert isinstance(stream, io.BufferedReader)
    start = stream.peek(2)[:2]
    utf16 = {
        codecs.BOM_UTF16_LE: "utf-16",
        codecs.BOM_UTF16_BE: "utf-16",
        b"{\0": "utf-16-le",
        b"\0{": "utf-16-be",
    }
    encoding = utf16.get(start, "utf-8-sig")
    with io.TextIOWrapper(
        stream, encoding, errors="replace" if start in utf16 else "surrogateescape"
    ) as text:
        while line := text.readline(_MAX_LINE):
            if len(line) == _MAX_LINE and not line.endswith("\n"):
                while (rest := text.readline(_MAX_LINE)) and not rest.endswith("\n"):
                    pass
                yield LimitExceeded(f"the line is larger than the limit of {MAX_REPORT_BYTES >> 20} MB")
            elif line.strip() == "[" or line.startswith("[{"):
                yield BadInput("this is a JSON array; a batch is JSON Lines, with one whole object a line")
            elif line.strip():
                yield _recoded(line)


def _recoded(line: str) -> str | BadInput:
    """A line in a Windows code page is decoded by itself, so it cannot spoil the others."""
    try:
        return line.lstrip("\ufeff") if line.isascii() else decode(line.encode(errors="surrogateescape"))
    except BadInput as problem:
        return problem
