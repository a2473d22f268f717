"""What each kind of failure is in HTTP."""

import logging
from dataclasses import dataclass, field

from aiohttp import web

from fixbook.curation.approvals import ReplyChanged
from fixbook.curation.drafts import DraftChanged, UnknownDraft
from fixbook.curation.live import CaseChanged, UnknownCase
from fixbook.hosting.database import StoreUnavailable
from fixbook.hosting.lanes import Busy
from fixbook_kb.problems import BadInput, FixbookError, LimitExceeded

_log = logging.getLogger(__name__)


class NotFound(FixbookError):
    """No such case, fix or answer."""


class Forbidden(FixbookError):
    """A form that did not come from our own page."""


class NotWritten(FixbookError):
    """The disk is full or read-only. Only for maintainers, as it names a path."""


class TooSlow(FixbookError):
    """An upload stalled."""


class TooOften(FixbookError):
    def __init__(self, message: str, *, seconds: int) -> None:
        super().__init__(message)
        self.seconds = seconds


@dataclass(frozen=True)
class ErrorReply:
    status: int
    text: str
    headers: dict[str, str] = field(default_factory=dict)


_STATUSES = (
    (Forbidden, 403),
    (NotFound, 404),
    (UnknownDraft, 404),
    (UnknownCase, 404),
    (TooSlow, 408),
    (CaseChanged, 409),
    (DraftChanged, 409),
    (ReplyChanged, 409),
    (LimitExceeded, 413),
    (BadInput, 400),
    (NotWritten, 507),
)
_TEXTS = {404: "There is nothing at this address.", 405: "This address does not take that method."}
_SOON = {"Retry-After": "10"}


def problem_of(failure: Exception) -> ErrorReply:
    """What to tell the client. What it must not be told goes to the log."""
    for kind, status in _STATUSES:
        if isinstance(failure, kind):
            return ErrorReply(status, str(failure))
    match failure:
        case TooOften():
            return ErrorReply(429, str(failure), {"Retry-After": str(failure.seconds)})
        case Busy():
            return ErrorReply(503, str(failure), _SOON)
        case StoreUnavailable():
            _log.error("the store is unavailable: %s", failure)
            return ErrorReply(503, "The server cannot reach its database just now. Please try again.", _SOON)
        case web.HTTPError():
            kept = {
                name: failure.headers[name] for name in ("Allow", "Retry-After") if name in failure.headers
            }
            return ErrorReply(
                failure.status, _TEXTS.get(failure.status) or failure.text or failure.reason, kept
            )
    _log.error("a request failed", exc_info=failure)
    return ErrorReply(500, "Something broke inside fixbook. The server's log says where.")
