"""Cases proposed from a thread, for a person to review."""

import re
import zlib
from dataclasses import dataclass

from fixbook_kb.cases.model import Outcome
from fixbook_kb.threads import phrases
from fixbook_kb.threads.faults import ThreadFault, find_faults, read_text, root_error
from fixbook_kb.threads.forms import plain_title
from fixbook_kb.threads.model import OPENING_POST, Thread
from fixbook_kb.threads.outcomes import Attempt, find_attempts
from fixbook_kb.threads.safety import LINK_REMOVED, redacted, safe_title, without_links
from fixbook_kb.threads.signature import propose_signature
from fixbook_kb.threads.speech import Utterance, turns

MAX_FIXES = 8
_MAX_FIX_TEXT = 700


@dataclass(frozen=True)
class DraftFix:
    text: str
    outcome: Outcome
    comment: int
    source: str
    commands: tuple[str, ...] = ()


@dataclass(frozen=True)
class Draft:
    id: str  # The same each time that its thread is drafted.
    title: str
    error: str | None
    cause: str | None
    fixes: tuple[DraftFix, ...]  # The best first.
    sources: tuple[str, ...]
    report: str  # The post that reports the fault, redacted.

    @property
    def confirmed(self) -> tuple[DraftFix, ...]:
        return tuple(fix for fix in self.fixes if fix.outcome == "confirmed")


def draft_thread(thread: Thread) -> list[Draft]:
    """One draft for each fault, the reporter's first."""
    return draft_redacted_thread(redacted(thread))


def draft_redacted_thread(thread: Thread) -> list[Draft]:
    said = turns(thread)
    faults = find_faults(thread, said)
    return [_draft(thread, said, fault, faults) for fault in faults]


def draft_error(text: str) -> Draft:
    """A draft with no fix yet, from a report that nobody has discussed."""
    reading = read_text(text)
    error = _shown(root_error(reading) or next((line.text for line in reading.lines), ""))
    title = safe_title(error)
    return Draft(id_of_error(error), title, error or None, None, (), (), reading.text)


def id_of_error(error: str) -> str:
    """The same whichever report of the fault is at hand."""
    return _id(error, "", propose_signature(error).key)


def _draft(thread: Thread, said: list[Utterance], fault: ThreadFault, faults: list[ThreadFault]) -> Draft:
    attempts = [each for each in find_attempts(thread, said, fault, faults) if each.sentences]
    failed = [each for each in attempts if each.outcome == "failed"][: MAX_FIXES // 2]
    kept = [each for each in attempts if each.outcome != "failed"][: MAX_FIXES - len(failed)] + failed
    error = _shown(fault.error) if fault.error else None
    is_first = fault is faults[0]
    title = safe_title(plain_title(thread.title) if is_first else "") or safe_title(error or thread.name)
    return Draft(
        id=_id(error, title, f"{thread.name.casefold()} {OPENING_POST if is_first else fault.post}"),
        title=title,
        error=error,
        cause=_cause(attempts),
        fixes=tuple(_fix(thread, attempt) for attempt in kept),
        sources=(_source(thread, OPENING_POST if is_first else fault.post),),
        report=thread.post(fault.post).body,
    )


def _fix(thread: Thread, attempt: Attempt) -> DraftFix:
    text = " ".join(without_links(" ".join(attempt.sentences)).split())
    if len(text) > _MAX_FIX_TEXT:
        text = text[:_MAX_FIX_TEXT].rsplit(" ", 1)[0] + " …"
    # A command that fetches from a stranger's address is no use without it, and not safe with it.
    given = [without_links(command) for lead, command in attempt.turn.commands if lead in attempt.sentences]
    commands = [command for command in given if LINK_REMOVED not in command]
    source = _source(thread, attempt.turn.index)
    return DraftFix(text, attempt.outcome, attempt.turn.index, source, tuple(dict.fromkeys(commands))[:6])


def _cause(attempts: list[Attempt]) -> str | None:
    confirmed = [attempt.turn for attempt in attempts if attempt.outcome == "confirmed"]
    causes = (said for turn in confirmed for said in turn.sentences if phrases.GIVES_CAUSE.search(said))
    return next((without_links(said) for said in causes if not said.endswith("?")), None)


def _source(thread: Thread, index: int) -> str:
    return thread.link(index) or f"Thread: {safe_title(thread.title)}"


def _shown(error: str) -> str:
    return without_links(error.strip().split("\n")[0][:500]).strip()


def _id(error: str | None, title: str, origin: str) -> str:
    words = " ".join(propose_signature(error).words) if error else title.lower()
    slug = "-".join(re.findall(r"[a-z0-9]+", words)[:6])[:48].strip("-") or "fault"
    return f"{slug}-{zlib.crc32(origin.encode(errors='replace')) & 0xFFFFFF:06x}"
