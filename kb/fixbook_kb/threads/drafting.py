"""Cases proposed from a thread, for a person to review."""

import re
import zlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from fixbook_kb.cases.model import Outcome
from fixbook_kb.threads.causes import cause_of
from fixbook_kb.threads.faults import ThreadFault, find_faults, printed_error, read_text, root_error
from fixbook_kb.threads.model import OPENING_POST, Thread
from fixbook_kb.threads.naming import title_of
from fixbook_kb.threads.outcomes import Attempt, find_attempts
from fixbook_kb.threads.safety import redacted, safe_title, without_links
from fixbook_kb.threads.scene import ThreadScene, scene_of
from fixbook_kb.threads.sifting import is_specific
from fixbook_kb.threads.signature import propose_signature
from fixbook_kb.threads.speech import Utterance, turns
from fixbook_kb.threads.steps import ThreadStep, step_of, update_step

MAX_FIXES = 8
_MAX_SAID = 400
_RANK = {"confirmed": 0, "suggested": 1, "failed": 2}


@dataclass(frozen=True)
class DraftFix:
    step: ThreadStep
    outcome: Outcome
    comment: int
    sources: tuple[str, ...]
    quote: str | None = None  # The words in which somebody confirms it.
    said: str = ""  # The words that the step was made from.

    @property
    def text(self) -> str:
        return self.step.text

    @property
    def commands(self) -> tuple[str, ...]:
        return self.step.commands


@dataclass(frozen=True)
class Draft:
    id: str  # The same each time that its thread is drafted.
    title: str
    error: str | None
    cause: str | None
    fixes: tuple[DraftFix, ...]  # The best first.
    sources: tuple[str, ...]
    report: str  # The post that reports the fault, redacted.
    symptoms: tuple[str, ...] = ()
    scene: ThreadScene | None = None
    is_generated: bool = False  # A language model worded it.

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


def error_and_cure(thread: Thread) -> tuple[str | None, int | None]:
    """The reporter's error, and the post with the confirmed fix. It is quicker than a draft."""
    said = turns(thread)
    faults = find_faults(thread, said)
    cures = (each for each in find_attempts(thread, said, faults[0], faults) if each.outcome == "confirmed")
    return faults[0].error and _shown(faults[0].error), next((each.turn.index for each in cures), None)


def draft_error(text: str) -> Draft:
    """A draft with no fix yet, from a report that nobody has discussed."""
    reading = read_text(text)
    error = _shown(root_error(reading) or next((line.text for line in reading.lines), ""))
    return Draft(id_of_error(error), safe_title(error), error or None, None, (), (), reading.text)


def id_of_error(error: str) -> str:
    """The same whichever report of the fault is at hand."""
    return _id(error, "", propose_signature(error).key)


def best_fixes(fixes: Iterable[DraftFix]) -> tuple[DraftFix, ...]:
    """One for each step, with its best outcome and all the sources that show it."""
    by_step: dict[object, DraftFix] = {}
    for fix in sorted(fixes, key=lambda fix: _RANK[fix.outcome]):
        first = by_step.setdefault((fix.step.do, fix.step.target, fix.commands or fix.text.casefold()), fix)
        if first.outcome == fix.outcome:
            sources = tuple(dict.fromkeys([*first.sources, *fix.sources]))
            by_step[fix.step.do, fix.step.target, fix.commands or fix.text.casefold()] = replace(
                first, sources=sources
            )
    failed = [fix for fix in by_step.values() if fix.outcome == "failed"][: MAX_FIXES // 2]
    return (*[fix for fix in by_step.values() if fix.outcome != "failed"][: MAX_FIXES - len(failed)], *failed)


def source_of(thread: Thread, index: int) -> str:
    return thread.link(index) or f"Thread: {safe_title(thread.title)}"


def _draft(thread: Thread, said: list[Utterance], fault: ThreadFault, faults: list[ThreadFault]) -> Draft:
    attempts = find_attempts(thread, said, fault, faults)
    scene, is_first = scene_of(thread.repo, fault.reading), fault is faults[0]
    found = [fix for attempt in attempts if (fix := _fix(thread, attempt, scene)).text]
    fixes = best_fixes([*(_closing_change(thread, scene) if is_first else ()), *found])
    cure = next((fix.step for fix in fixes if fix.outcome == "confirmed"), None)
    best = next((each for each in attempts if each.outcome == "confirmed"), None)
    advice = best.turn.sentences if best and best.witness is not best.turn else ()
    error = _shown(printed_error(fault, thread.title) or "") or None
    heading = safe_title(thread.title) if is_first else ""
    return Draft(
        id=_id(error, heading, f"{thread.name.casefold()} {OPENING_POST if is_first else fault.post}"),
        title=title_of(heading, error, scene, cure) or safe_title(thread.name),
        error=error,
        cause=cause_of(_around_cure(said, best), advice, error, scene, cure),
        fixes=fixes,
        sources=(source_of(thread, OPENING_POST if is_first else fault.post),),
        report=thread.post(fault.post).body,
        symptoms=(heading,) if heading else (),
        scene=scene,
    )


def _fix(thread: Thread, attempt: Attempt, scene: ThreadScene) -> DraftFix:
    index, quote = attempt.turn.index, attempt.proof and without_links(attempt.proof)
    sources = (source_of(thread, index),)
    if not attempt.sentences:  # It confirms the change that closed the thread.
        return DraftFix(update_step(scene), attempt.outcome, index, (*sources, *_closer(thread)), quote)
    is_own = attempt.witness is attempt.turn
    reply = attempt.witness.text if attempt.witness else ""
    step = step_of(attempt.turn, attempt.sentences, scene, repo=thread.repo, is_own=is_own, reply=reply)
    is_loose = not (step.do or step.commands) and (not step.is_worded or ". " in step.text)
    if is_loose and attempt.witness and attempt.proof and not is_own:
        # Of several things that were proposed, the one who tried them says which it was.
        exact = step_of(attempt.witness, (attempt.proof,), scene, repo=thread.repo, is_own=True)
        is_better = exact.do or exact.commands or is_specific(exact.text) or not step.is_worded
        step = exact if exact.is_worded and is_better and len(exact.text.split()) > 1 else step
    said = without_links(" ".join(dict.fromkeys(attempt.sentences)))[:_MAX_SAID].strip()
    return DraftFix(step, attempt.outcome, index, sources, quote, said)


def _closing_change(thread: Thread, scene: ThreadScene) -> Sequence[DraftFix]:
    """A merged fix is only suggested until somebody who had the fault says that it worked."""
    if not thread.resolution or thread.resolution.kind == "solved":
        return []
    sources = _closer(thread) or (source_of(thread, OPENING_POST),)
    return [DraftFix(update_step(scene), "suggested", OPENING_POST, sources)]


def _closer(thread: Thread) -> tuple[str, ...]:
    return (thread.resolution.url,) if thread.resolution and thread.resolution.url else ()


def _around_cure(said: list[Utterance], best: Attempt | None) -> list[str]:
    """The sentences of the post with the cure, then those of the posts beside it and its writer's others."""
    if not best:
        return []
    cure = best.turn
    near = [
        turn
        for turn in said[1:]
        if -1 <= turn.index - cure.index <= 2
        or (turn.person == cure.person and abs(turn.index - cure.index) <= 4)
    ]
    if best.witness is cure:  # They found it themselves, so what others had guessed may be wrong.
        near = [turn for turn in near if turn.person == cure.person or turn.index > cure.index]
    near.sort(key=lambda turn: abs(turn.index - cure.index))
    return [sentence for turn in near for sentence in turn.sentences]


def _shown(error: str) -> str:
    return without_links(error.strip().split("\n")[0][:500]).strip()


def _id(error: str | None, title: str, origin: str) -> str:
    words = " ".join(propose_signature(error).words) if error else title.lower()
    slug = "-".join(re.findall(r"[a-z0-9]+", words)[:6])[:48].strip("-") or "fault"
    return f"{slug}-{zlib.crc32(origin.encode(errors='replace')) & 0xFFFFFF:06x}"
