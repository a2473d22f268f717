"""The hidden first line of a reply. Anybody can copy it, so alone it proves nothing."""

import hashlib
import re
from dataclasses import dataclass

_MARKER = re.compile(r"<!-- fixbook reply ([0-9a-f]+) ([0-9a-f]+) -->")


@dataclass(frozen=True)
class Marker:
    attempt: str  # Random, and stored before posting: it finds a comment whose confirmation was lost.
    digest: str  # Of the text as fixbook wrote it, so that a maintainer's corrections are not undone.


def marked(text: str, *, attempt: str) -> str:
    return f"<!-- fixbook reply {attempt} {digest_of(text)} -->\n{text}"


def marker_of(body: str) -> Marker | None:
    found = _MARKER.match(body)
    return Marker(found[1], found[2]) if found else None


def digest_of(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:12]
