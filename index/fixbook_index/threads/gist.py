"""The few words by which a thread, or a report, is compared with others."""

import re
import zlib
from collections import Counter
from dataclasses import dataclass

from fixbook_kb.logs.model import Reading, Role
from fixbook_kb.logs.redact import redact
from fixbook_kb.threads.forms import plain_title, without_form
from fixbook_kb.threads.signature import propose_signature

_MAX_TITLE = 300
_MAX_BODY = 8000
# People say what is wrong first. What follows is mostly system listings, which are alike in every report.
_COUNTED = 2000
_EMBEDDED = 360  # The model's time grows with the text, and more of it finds no more duplicates.
_TITLE_WEIGHT = 3
_FAR_DOWN = 50  # Lines.


@dataclass(frozen=True)
class Gist:
    title: str
    passage: str
    terms: dict[int, int]  # Counts, by a hash of the term.
    fault: int  # A hash of the root error less its variable parts; 0 if there is none that says much.


def gist_of(title: str, body: str, error: str | None) -> Gist:
    title = plain_title(title[:_MAX_TITLE])
    body = " ".join(re.sub(r"https?://\S+", "", without_form(body[:_MAX_BODY])).split())[:_COUNTED]
    signature = propose_signature(error) if error else None
    terms = _terms(title) * _TITLE_WEIGHT + _terms(body) + _terms((error or "")[:_MAX_TITLE])
    fault = _hash(signature.key) if signature and not signature.weak else 0
    return Gist(title, f"{title}\n{body}"[:_EMBEDDED], dict(Counter(map(_hash, terms))), fault)


def gist_of_report(text: str, reading: Reading) -> Gist:
    """A post starts with its title. A log starts with anything, so its error stands in."""
    root = reading.root
    error = root.text if root and root.role is not Role.WARNING else None
    title, _, body = redact(text[: 2 * _MAX_BODY].strip()[:_MAX_BODY]).partition("\n")
    if error and _is_log(title, reading):
        near = [line.text for line in reading.lines if line.error == 0]
        return gist_of(error, "\n".join([reading.prose[:_COUNTED], *near[-6:]]), error)
    return gist_of(title, f"{title[_MAX_TITLE:]}\n{body}", error)


def _is_log(first_line: str, reading: Reading) -> bool:
    """A terse title is hard to tell from a line of output, but then the error is not far below it."""
    if reading.lines[0].role is Role.PROSE or plain_title(first_line) != first_line.strip():
        return False
    is_printed = re.match(r"Traceback|File \"|\[?\d[\d:/.-]{5}|[$(/]|(?:PS )?\w:\\", first_line)
    return bool(is_printed) or reading.errors[0].line > _FAR_DOWN


def _terms(text: str) -> list[str]:
    """Words, and whole names such as `libhsa-runtime64.so` and `6.2.4`."""
    words = re.findall(r"[^\W_]+(?:[._-]+[^\W_]+)*", text.casefold())
    parts = [part for word in words if not word.isalnum() for part in re.split(r"[._-]+", word)]
    # Chinese and Japanese put no spaces between words.
    pairs = [
        run[at : at + 2] for run in re.findall(r"[\u3040-\u9fff]{3,}", text) for at in range(len(run) - 1)
    ]
    return [term for term in words + parts + pairs if len(term) > 1]


def _hash(text: str) -> int:
    return zlib.crc32(text.encode(errors="replace"))
