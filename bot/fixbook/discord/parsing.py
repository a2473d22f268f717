"""What somebody sent, checked against the limits before a byte of it is fetched."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from fixbook.hosting.lanes import SMALL_BYTES
from fixbook_kb.limits import MAX_FILES, MAX_REPORT_BYTES
from fixbook_kb.logs.redact import redact
from fixbook_kb.problems import BadInput, LimitExceeded

_MEGABYTE = 1024 * 1024


class Upload(Protocol):
    @property
    def filename(self) -> str: ...
    @property
    def size(self) -> int: ...
    @property
    def content_type(self) -> str | None: ...
    async def read(self) -> bytes: ...


@dataclass(frozen=True)
class Submission:
    text: str = ""
    files: tuple[Upload, ...] = ()
    lenient: bool = False  # Whether a file that cannot be read is only left out.
    notices: tuple[str, ...] = ()

    @property
    def size(self) -> int:
        return len(self.text) + sum(upload.size for upload in self.files)

    @property
    def is_large(self) -> bool:
        return self.size > SMALL_BYTES


def from_form(text: str | None, files: Sequence[Upload] = ()) -> Submission:
    """Everything here was meant for the bot, so it is taken whole or refused."""
    submission = Submission(text if text and not text.isspace() else "", tuple(files))
    if not submission.text and not files:
        raise BadInput("There is nothing to read. Paste the error, or attach the log.")
    if len(files) > MAX_FILES:
        raise LimitExceeded(f"That is more than the limit of {MAX_FILES} files.")
    if submission.size > MAX_REPORT_BYTES:
        raise LimitExceeded(_too_large("The report"))
    return submission


def from_message(text: str, uploads: Sequence[Upload]) -> Submission:
    """A message was written for people, and may carry files that are no part of the report."""
    room = MAX_REPORT_BYTES - len(text.encode(errors="replace"))
    files: list[Upload] = []
    notices = []
    for upload in uploads[:MAX_FILES]:
        if not may_be_a_log(upload):
            continue
        if upload.size > room:
            notices.append(_too_large(f"With {redact(upload.filename)}, the report"))
        else:
            files.append(upload)
            room -= upload.size
    if not text and not files:
        if notices:
            raise LimitExceeded(notices[0])
        raise BadInput("That message has no text, log or screenshot to read.")
    return Submission(text, tuple(files), lenient=True, notices=tuple(notices))


def may_be_a_log(upload: Upload) -> bool:
    return not (upload.content_type or "").startswith(("video/", "audio/"))


def _too_large(subject: str) -> str:
    return (
        f"{subject} is larger than the limit of {MAX_REPORT_BYTES // _MEGABYTE} MB. "
        "Send only the end of the log."
    )
