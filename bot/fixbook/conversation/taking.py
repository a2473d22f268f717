"""How one turn changes a conversation."""

from fnmatch import fnmatchcase
from typing import Any, Generic, Literal, TypeVar

from fixbook.answer.evidence import Evidence
from fixbook.answer.help import describe_machine
from fixbook.answer.model import Answer, Step
from fixbook.answer.outline.build import numbered
from fixbook.answer.outline.steps import fix_of
from fixbook.book import Fixbook
from fixbook.conversation.errors import is_among, is_of_a_command, is_same, is_setback
from fixbook.conversation.intent import Meaning, choice_in, edition_in, meaning_of
from fixbook.conversation.machine import stated_in, updated
from fixbook.conversation.memory import Memory, Remark, RemarkKind, Tried
from fixbook.conversation.planning import fresh_answer
from fixbook.conversation.turn import Heard, step_key
from fixbook_kb.problems import LimitExceeded

MAX_TURNS = 100
_Kept = TypeVar("_Kept", bound=Memory)


class Taking(Generic[_Kept]):
    """One turn at work. `memory` is replaced as it goes."""

    def __init__(self, memory: _Kept, book: Fixbook, heard: Heard) -> None:
        if len(memory.remarks) >= MAX_TURNS:
            raise LimitExceeded(f"A conversation has at most {MAX_TURNS} turns. Please start a new one.")
        self.memory = memory
        self._book = book
        self._heard = heard
        self._turn = heard.turn
        self._before = fresh_answer(memory, book)
        self._meaning = Meaning(heard.turn.button) if heard.turn.button else meaning_of(heard.words)
        self._offered = {
            step.id: (number, step)
            for number, step in [
                *((each.number, each.step) for each in memory.tried_for_this_fault),
                *numbered(memory.steps, [each.number for each in memory.tried_for_this_fault]),
            ]
        }
        self._step = self._step_meant()
        if self._tells_of_other_steps():
            self._meaning = Meaning()

    def take(self) -> _Kept:
        earlier = self.memory
        self._learn()
        kind = self._new_fault() or self._outcome()
        after = fresh_answer(self.memory, self._book)
        known = describe_machine(self._before.environment)
        facts = [fact for fact in describe_machine(after.environment) if fact not in known]
        kind = kind or self._rest(after)
        if kind == "same-error":
            self._settle(self._step, "failed")
            after = fresh_answer(self.memory, self._book)
        remark = Remark(kind=kind, step=self._step.id if self._step else None, facts=facts)
        self._change(steps=self._in_order(after, earlier), remarks=[*earlier.remarks, remark])
        return self.memory

    def _change(self, **fields: Any) -> None:
        self.memory = self.memory.model_copy(update=fields)

    def _step_meant(self) -> Step | None:
        memory, named = self.memory, self._turn.step
        steps = [step for _, step in self._offered.values()]
        if by_number := [step for number, step in self._offered.values() if number == self._meaning.number]:
            return by_number[0]
        if self._meaning.intent == "undo" and not self._turn.button and memory.tried:
            # In words it is about what was done, unless that was skipped.
            done = [each.step for each in memory.tried if each.result != "skipped"]
            if done and memory.remarks[-1].step == done[-1].id:
                return done[-1]
        if named:
            return next((step for step in steps if named in (step.id, step_key(step.id))), None)
        return memory.cure.step if memory.cure else memory.step

    def _tells_of_other_steps(self) -> bool:
        """To have updated the app already is no verdict on a step that updates an add-on."""
        new, step = self._heard.evidence, self._step
        tried = new.diagnosis.tried if new and new.diagnosis else []
        if self._turn.button or not step or not tried or "already" not in self._heard.words.lower():
            return False
        return not any(fnmatchcase(step.id, each) or each.startswith(step.kind) for each in tried)

    def _learn(self) -> None:
        """Take up the facts, secrets and notices, whatever else the turn says."""
        old, new = self.memory.evidence, self._heard.evidence
        facts, replies = dict(self._turn.facts), self.memory.replies
        question = self._before.question
        if question and (choice := choice_in(self._heard.words, question)):
            facts[question.fact] = choice
        editions = self._book.apps.of(old.environment.app).editions
        if edition := edition_in(self._heard.words, [each.id for each in editions]):
            facts["edition"] = edition
        environment, secrets, notices = old.environment, old.secrets, list(self._turn.notices)
        if new:
            environment = updated(environment, new.environment)
            secrets = list(dict.fromkeys([*secrets, *new.secrets]))
            notices += new.notices
            if old.diagnosis and new.diagnosis and new.diagnosis.tried and not self._meaning.intent:
                # "I reinstalled everything last week" rules out steps that were not offered yet.
                tried = list(dict.fromkeys([*old.diagnosis.tried, *new.diagnosis.tried]))
                old = old.model_copy(update={"diagnosis": old.diagnosis.model_copy(update={"tried": tried})})
            if {"prose", "doctor"} & set(new.environment.origins.values()):
                stated = {key.replace("gpus", "gpu") for key in stated_in(new.environment)}
                replies = {
                    fact: reply
                    for fact, reply in replies.items()
                    if not {fact, fact.partition(".")[0]} & stated
                }
        replies = {fact: reply for fact, reply in replies.items() if fact not in facts} | facts
        self._change(
            evidence=old.model_copy(
                update={"environment": environment, "secrets": secrets, "notices": notices}
            ),
            replies={fact: reply for fact, reply in replies.items() if reply},
        )

    def _new_fault(self) -> RemarkKind | None:
        """Let a newer report take the older one's place, and say so if its error is another."""
        new, old = self._heard.evidence, self.memory.evidence
        if not new or not self._is_report(new):
            return None
        new = _on_machine_of(old, new)
        if not _has_error(old) or not old.error:
            self._change(evidence=new, is_cured=False)
            return None if self._meaning.intent == "failed" else "read"
        if self._is_same_fault(old, new):
            # The bare line does not replace the whole log that it came from.
            if self._turn.files or "\n" in self._turn.text.strip():
                found = {"generated": old.generated, "threads": old.threads or new.threads}
                self._change(evidence=new.model_copy(update=found))
            return None
        was_open = self.memory.step is not None and self._turn.button != "report"
        text = new.error.text if new.error else ""
        earlier, interrupted = self.memory.earlier_errors, self.memory.interrupted
        if was_open and self._step and self._step.commands and is_of_a_command(text):
            self._turn_to(new, interrupted=interrupted or old)
            return "command-failed"
        if was_open:
            self._settle(self._step, "changed")
        self._turn_to(new, interrupted=None)
        if is_among(text[:300], earlier):
            return "error-is-back"
        if not was_open:
            return "other-error"
        return "setback" if is_setback(old.error.text, text) else "progress"

    def _turn_to(self, fault: Evidence, *, interrupted: Evidence | None) -> None:
        old = self.memory.evidence
        self._change(
            evidence=_on_machine_of(old, fault),
            earlier_errors=[*self.memory.earlier_errors, old.error.text[:300] if old.error else ""],
            interrupted=interrupted,
            is_cured=False,
        )

    def _is_report(self, new: Evidence) -> bool:
        """Whether it tells of a fault. A reply such as "it failed" can look like an error line."""
        is_only_words = not self._turn.files and self._heard.words == self._turn.text.strip()
        if _has_error(new) and not (is_only_words and self._meaning.intent):
            return True
        if is_only_words and self._meaning.intent not in (None, "failed"):
            return False
        answer = self._book.answer(new, without=self.memory.without)
        if answer.verdict == "match" and not answer.findings:
            return True
        has_nothing = not self.memory.evidence.error and not self._before.matches
        is_told = bool(self._turn.files) or (not self._meaning.intent and new.has_story)
        return has_nothing and is_told and (not self.memory.steps or bool(answer.matches or answer.suspects))

    def _is_same_fault(self, old: Evidence, new: Evidence) -> bool:
        if old.error and new.error:
            return is_same(old.error.text, new.error.text)
        cases = [match.id for match in self._book.answer(new, without=self.memory.without).matches]
        return bool(self._before.matches) and self._before.matches[0].id in cases

    def _outcome(self) -> RemarkKind | None:
        meaning, memory = self._meaning, self.memory
        if meaning.intent not in ("worked", "failed", "skip"):
            return None
        named = [step for number, step in self._offered.values() if number in meaning.failed]
        if self._turn.step and not self._step:
            return "outdated"
        if meaning.intent == "worked":
            if (
                self._heard.evidence
                and _has_error(self._heard.evidence)
                and self._heard.words != self._turn.text.strip()
            ):
                return None  # The error that came with it says otherwise.
            if not self._offered and not memory.tried and not memory.evidence.error:
                return "later"
            if not memory.is_cured:
                for step in named:
                    self._settle(step, "failed")
                is_cure = self._step is not None and self._step.kind != "report-upstream"
                self._settle(self._step if is_cure else None, "worked")
                if memory.interrupted:
                    self._turn_to(memory.interrupted, interrupted=None)
                    return "resumed"
                self._change(is_cured=True)
            return "worked" if self.memory.cure else "cured-alone"
        if meaning.is_about_all and memory.all_steps and not named:
            named = [step for step in memory.steps if step.kind != "report-upstream"]
        if memory.is_cured and (meaning.intent == "skip" or (memory.cure and self._step != memory.cure.step)):
            return "worked" if memory.cure else "cured-alone"  # A press on an older step.
        for each in named or filter(None, [self._step]):
            self._settle(each, "failed" if meaning.intent == "failed" else "skipped")
        self._change(is_cured=False)
        return "failed" if meaning.intent == "failed" else "skipped"

    def _rest(self, after: Answer) -> RemarkKind:
        intent, new = self._meaning.intent, self._heard.evidence
        if intent in ("where", "why", "undo", "hand-over"):
            return intent
        is_pasted = not self._turn.files and intent != "report"
        if new and _has_error(new) and is_pasted and _first(after) == _first(self._before):
            self._change(is_cured=False)
            return "same-error"
        if new and _subject(new) == "healthy" and self.memory.step:
            return "clean-log"
        if self._turn.files or (new and _has_error(new)):
            return "read"
        if _differ(after, self._before) or self._turn.facts:
            return "facts"
        if intent in ("done", "later"):
            return intent
        if _first(after) != _first(self._before) or (new and new.diagnosis and new.diagnosis.tried):
            return "facts"
        return "nothing-new" if new and stated_in(new.environment) else "unclear"

    def _settle(self, step: Step | None, result: Literal["worked", "failed", "skipped", "changed"]) -> None:
        if not step or step.id not in self._offered:
            return
        fault = len(self.memory.earlier_errors)
        old = next((each for each in self.memory.tried_for_this_fault if each.step.id == step.id), None)
        if old and result in ("skipped", "changed"):
            return
        fix = fix_of(step, self._before)
        new = Tried(
            step=step,
            number=self._offered[step.id][0],
            fault=fault,
            result=result,
            fix=old.fix if old else fix.id if fix else None,
        )
        tried = self.memory.tried
        self._change(tried=[new if each is old else each for each in tried] if old else [*tried, new])

    def _in_order(self, after: Answer, earlier: Memory) -> list[Step]:
        """The user stays on their step, unless this turn itself puts another first."""
        is_same_fault = self.memory.earlier_errors == earlier.earlier_errors
        current = earlier.step
        if not current or not is_same_fault:
            return after.steps
        is_settled = current.id in (each.step.id for each in self.memory.tried_for_this_fault)
        if is_settled or _first(after) != _first(self._before):
            return after.steps
        fitted = next((step for step in after.steps if step.id == current.id), None)
        if not fitted and _differ(after, self._before):
            return after.steps
        return [fitted or current, *(step for step in after.steps if step.id != current.id)]


def _on_machine_of(old: Evidence, new: Evidence) -> Evidence:
    kept: dict[str, Any] = {"environment": old.environment, "secrets": old.secrets, "notices": old.notices}
    if old.diagnosis and new.diagnosis:
        tried = list(dict.fromkeys([*old.diagnosis.tried, *new.diagnosis.tried]))
        app = new.diagnosis.app or old.diagnosis.app
        kept["diagnosis"] = new.diagnosis.model_copy(update={"tried": tried, "app": app})
    return new.model_copy(update=kept)


def _differ(one: Answer, other: Answer) -> bool:
    facts = [each.environment.model_dump(exclude={"origins"}) for each in (one, other)]
    return facts[0] != facts[1]


def _has_error(evidence: Evidence) -> bool:
    is_failure = evidence.error is not None and evidence.trouble in ("error", "survived")
    return is_failure and _subject(evidence) != "healthy"


def _subject(evidence: Evidence) -> str | None:
    return evidence.diagnosis.subject if evidence.diagnosis else None


def _first(answer: Answer) -> str | None:
    return answer.steps[0].id if answer.steps else None
