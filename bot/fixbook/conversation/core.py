"""One conversation, the same behind every front end."""

import re
from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Self

from fixbook.answer.evidence import Evidence
from fixbook.answer.generated.briefing import Briefing, briefing_for
from fixbook.answer.model import Answer, TrackerSearch
from fixbook.answer.outline.build import Context, outline
from fixbook.answer.outline.model import Outline
from fixbook.book import Fixbook
from fixbook.conversation.memory import Memory
from fixbook.conversation.planning import fresh_answer
from fixbook.conversation.remarks import EXPLANATIONS, remark_passages, reply_lines, tried_lines
from fixbook.conversation.taking import Taking
from fixbook.conversation.turn import Heard, Turn, examine, hear, without_notices
from fixbook_kb.advice.machine import Machine
from fixbook_kb.logs.model import Report

if TYPE_CHECKING:
    from fixbook.answer.generated.reply import ModelReply
    from fixbook.searching.searcher import SearchResult

# Evidence that the first release stored holds the host's notices among those about the report.
_STORED_HOST_NOTICE = re.compile("A case file is broken|`fixbook setup`|The index could not be saved")


class Conversation(Memory):
    """Immutable: a turn gives a new one. It is small and redacted, and can be stored as JSON."""

    @classmethod
    def begin(
        cls,
        book: Fixbook,
        report: str | Report | Evidence,
        *,
        facts: Mapping[str, str] | None = None,
        without: Collection[str] = (),
        all_steps: bool = False,
    ) -> Self:
        """`all_steps` says that the user sees every step at once, and not only the current one."""
        evidence = report if isinstance(report, Evidence) else examine(book, report)
        hosts = [*book.notices, *filter(_STORED_HOST_NOTICE.search, evidence.notices)]
        begun = cls(
            evidence=without_notices(evidence, hosts),
            replies=dict(facts or {}),
            without=list(without),
            all_steps=all_steps,
        )
        return begun.model_copy(update={"steps": fresh_answer(begun, book).steps})

    def take(self, book: Fixbook, turn: str | Turn | Heard) -> Self:
        """The conversation after this turn. Raises `BadInput` for a file or a fact that cannot be used."""
        turn = Turn(text=turn) if isinstance(turn, str) else turn
        return Taking(self, book, hear(book, turn) if isinstance(turn, Turn) else turn).take()

    def briefing(self, book: Fixbook) -> Briefing | None:
        """What to tell the language model, if it is to be asked now. Its reply goes to `with_generated`."""
        is_moving_on = not self.remarks or self.remarks[-1].kind not in (*EXPLANATIONS, "hand-over")
        if not book.settings.llm.url or self.is_cured or not is_moving_on:
            return None
        tried = [f"{each.step.id}: {each.step.text}" for each in self.tried_for_this_fault]
        return briefing_for(self.evidence, self.answer(book), book.apps, tried=tried)

    def search(self, book: Fixbook) -> TrackerSearch | None:
        """What to look for online, if that is turned on. What is found goes to `with_found`."""
        return self.answer(book).search if book.settings.search_trackers else None

    def with_found(self, result: "SearchResult") -> Self:
        return self.model_copy(update={"evidence": result.added_to(self.evidence)})

    def with_generated(self, book: Fixbook, reply: "ModelReply") -> Self:
        told = self.model_copy(update={"evidence": reply.added_to(self.evidence)})
        return told if reply.notice else told.model_copy(update={"steps": fresh_answer(told, book).steps})

    def answer(self, book: Fixbook) -> Answer:
        """Its `steps` are those still to try, the current one first."""
        return fresh_answer(self, book).model_copy(update={"steps": [] if self.is_cured else self.steps})

    def outline(self, book: Fixbook, *, all_steps: bool | None = None, brief: bool = False) -> Outline:
        """The answer in words. With `brief`, a turn that changed nothing gets its remark alone."""
        answer = self.answer(book)
        machine = Machine(answer.environment, book.apps)
        context = Context(
            machine=machine,
            has_story=self.evidence.has_story,
            remark=remark_passages(self, answer, machine),
            replies=reply_lines(self),
            tried=tried_lines(self),
            used_numbers=[each.number for each in self.tried_for_this_fault],
            is_cured=self.is_cured,
            wants_people=self.wants_people,
        )
        whole = outline(answer, all_steps=self.all_steps if all_steps is None else all_steps, context=context)
        if brief and self.remarks and self.remarks[-1].kind in EXPLANATIONS:
            return replace(whole, sections=whole.about("remark", "secrets", "notes"), question=None)
        return whole
