"""The hidden first lines of a reply. Anybody can copy them, so alone they prove nothing."""

import hashlib
import re
from dataclasses import dataclass

from fixbook.github.saying import Saying

_MARKER = re.compile(
    r"<!-- fixbook (?:reply (?P<attempt>[0-9a-f]+)|turn (?P<turn>[\w=+/-]+)) (?P<digest>[0-9a-f]+) -->"
    r"(?:\s<!-- fixbook step (?P<step>[0-9a-f]+) -->)?(?:\s<!-- fixbook triage (?P<triage>\w+) -->)?"
)
_ASIDE = "\n\n<!-- fixbook aside -->\n\n"


@dataclass(frozen=True)
class Marker:
    attempt: str | None  # Random, and stored before posting: it finds a comment whose confirmation was lost.
    turn: str | None  # In a later reply, in its place: the id of the comment that it answers.
    digest: str  # Of the text as fixbook wrote it, so that a maintainer's corrections are not undone.
    step: str | None  # The key of the step in view, which the reporter's answer is about.
    triage: str | None


def marked(saying: Saying, *, attempt: str, edited: str | None = None) -> str:
    name = f"turn {saying.turn}" if saying.turn else f"reply {attempt}"
    lines = [
        f"{name} {digest_of(saying.text)}",
        saying.step and f"step {saying.step}",
        saying.triage and f"triage {saying.triage}",
    ]
    return "".join(f"<!-- fixbook {line} -->\n" for line in lines if line) + (edited or saying.text)


def marker_of(body: str) -> Marker | None:
    found = _MARKER.match(body)
    return Marker(**found.groupdict()) if found else None


def with_aside(body: str, aside: str) -> str:
    """A line at the end of a comment, in place of the last such line."""
    return body.partition(_ASIDE)[0] + _ASIDE + aside


def digest_of(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:12]
