"""A tracker's commonest chores: sending a report to the add-on that it is about, and asking for the log."""

import re
from dataclasses import dataclass
from typing import Literal

from fixbook.answer.model import Answer
from fixbook.answer.outline.model import Section
from fixbook.answer.outline.triage import from_an_addon, whole_log_request
from fixbook.book import Fixbook
from fixbook.conversation.core import Conversation
from fixbook_kb.advice.machine import Machine
from fixbook_kb.diagnosis.addons import addon_tracker, known_addon, squeezed, stem
from fixbook_kb.logs.patterns import Pattern

TriageKind = Literal["addon", "log"]
_SHOWN = ("raised", "called", "failed")
_OPENING = 600
_BRIEF = 1000  # Whoever writes more has thought about what to include.
_FAILS = Pattern(
    r"\berrors?\b|\bcrash|\bfails?\b|(?:n['’]?t|not|no longer) (?:start|launch|load)|报错|崩溃|闪退",
    re.IGNORECASE,
)
_BRINGS_MORE = Pattern(
    r"https?://\S{0,200}(?:attachments|/files/|/assets/|usercontent|gist\.|paste)|Traceback|```"
)
_HAS_NO_LOG = Pattern(
    r"\b(?:no|without(?: an?| any)?|any) (?:errors?|logs?|message)|log (?:\w+ ){1,2}(?:empty|only)",
    re.IGNORECASE,
)
_LOGGED = Pattern(
    r"^.{0,40}(?:\d\d:\d\d:\d\d|\b(?:INFO|WARNING|DEBUG)\b|\w: \S|File \"|[A-Z]:\\)", re.MULTILINE
)


@dataclass(frozen=True)
class Triage:
    kind: TriageKind
    sections: list[Section]


def tracker_app(book: Fixbook, repo: str) -> str | None:
    """The app whose own repository this is."""
    address = f"/{repo}".lower()
    return next((app.id for app in book.apps if (app.repository or "").lower().endswith(address)), None)


def addon_triage(
    book: Fixbook, conversation: Conversation, answer: Answer, *, repo: str, told: str
) -> Triage | None:
    """Only where a traceback shows the add-on, and its failure is what the report is about."""
    diagnosis = conversation.evidence.diagnosis
    if not diagnosis or diagnosis.subject != "fault" or not diagnosis.faults:
        return None
    fault, name = diagnosis.faults[0], repo.partition("/")[2]
    addon = fault.addon
    if not addon or not fault.error or addon.part not in _SHOWN or fault.raised_in == "app":
        return None
    if addon.part == "called" and answer.matches:
        return None  # Known errors of a library, such as a full card, reach every add-on alike.
    if conversation.step and conversation.step.kind == "update-app":
        return None  # The add-on needs a newer app, which is no fault of its own.
    own, involved = stem(name), [stem(each.name) for each in fault.addons]
    # An add-on's folder is not always named as its repository is.
    is_an_addons = known_addon(name, None) or any(own in each or each in own for each in involved)
    if is_an_addons and not tracker_app(book, repo):
        return None
    if fault.stage == "start" and not fault.fatal:
        # Most start-up logs show some add-on that does not load, whatever the complaint.
        opening = squeezed(told.partition("Traceback")[0][:_OPENING])
        if diagnosis.faults[1:] or (conversation.evidence.has_story and stem(addon.name) not in opening):
            return None
    tracker = addon_tracker(addon.name, answer.environment.app)
    why = next((each.why for each in answer.suspects if each.name == addon.name), None)
    return Triage("addon", from_an_addon(addon.name, why, fault.error, tracker))


def log_triage(book: Fixbook, conversation: Conversation, answer: Answer, *, told: str) -> Triage | None:
    """Only where something failed in a way that leaves a log, and none came with the report."""
    evidence = conversation.evidence
    if not evidence.diagnosis or evidence.diagnosis.subject != "fault" or not answer.log_request:
        return None
    if "documentation" in told.partition("\n")[0].lower():
        return None
    if _BRINGS_MORE.search(told) or _HAS_NO_LOG.search(told) or len(_LOGGED.compiled.findall(told)) > 2:
        return None
    if evidence.trouble != "wrapper" and (len(told) > _BRIEF or not _FAILS.search(told)):
        return None
    return Triage("log", whole_log_request(Machine(answer.environment, book.apps)))
