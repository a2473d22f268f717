"""The part of a report that a language model reads."""

from fixbook.answer.evidence import ReportDigest
from fixbook_kb.logs.model import Reading, Role

_WORDS, _LOG, _LINE = 1000, 2400, 400


def digest_of(reading: Reading) -> ReportDigest:
    """The root error with what led up to it, or else the end of the log."""
    lines = [line for line in reading.lines if line.role is not Role.PROSE]
    end = max((place + 1 for place, line in enumerate(lines) if line.error == 0), default=len(lines))
    before = [line for line in lines[:end] if line.error is None or line.error == 0][-12:]
    own = [line for line in lines[:end] if line.error == 0]
    # Routine output may hold prompts, so it is sent only where no traceback tells more.
    shown = own if len(own) > 2 else before
    log = "\n".join(line.text[:_LINE] for line in shown)
    return ReportDigest(words=reading.prose[:_WORDS], log=log[-_LOG:])
