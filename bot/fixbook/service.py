"""A `Fixbook` and its store for asynchronous front ends, with the work kept off the event loop."""

import asyncio
import logging
import time
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from typing import Self

from fixbook.answer.evidence import Evidence
from fixbook.answer.generated.briefing import Briefing, briefing_for
from fixbook.answer.generated.reply import ModelReply
from fixbook.answer.model import Answer
from fixbook.book import Fixbook
from fixbook.conversation.core import Conversation
from fixbook.conversation.store import ConversationStore
from fixbook.conversation.turn import Turn, hear
from fixbook.curation.activity import Activity
from fixbook.curation.approvals import Approvals
from fixbook.curation.choices import CaseChoices
from fixbook.generation import consult
from fixbook.hosting.connect import open_database
from fixbook.hosting.database import StoreUnavailable
from fixbook.hosting.lanes import Lanes
from fixbook.hosting.pace import Pace
from fixbook.searching.searcher import SearchResult
from fixbook.settings import Settings
from fixbook_kb.logs.intake.files import collect

_log = logging.getLogger(__name__)
_UPKEEP_SECONDS = 60


class Service:
    """Building one blocks while the model and the indexes load, so in a loop use `Service.open`."""

    def __init__(self, settings: Settings, *, book: Fixbook | None = None) -> None:
        self.settings = settings
        self.database = open_database(settings)
        self.activity = Activity(self.database)
        self.conversations = ConversationStore(self.database)
        self.book = book or Fixbook(settings)
        self.book.refresh()
        self.approvals = Approvals(self.database)
        self.choices = CaseChoices(self.database, self.book)
        self.lanes = Lanes(queue_length=settings.queue_length)
        self._model_pace = Pace(settings.llm.requests_per_minute, 60)
        self.upkeep()

    @classmethod
    async def open(cls, settings: Settings, *, book: Fixbook | None = None) -> Self:
        return await asyncio.to_thread(cls, settings, book=book)

    async def examine(
        self,
        *,
        text: str | None = None,
        files: Sequence[tuple[str, bytes]] = (),
        env: str | None = None,
        facts: Mapping[str, object] | None = None,
        as_of: datetime | None = None,
        lenient: bool = False,
    ) -> Evidence:
        """Raises `BadInput` or `Busy`. With `lenient`, a file that cannot be read is only a notice."""

        def work() -> Evidence:
            evidence = self.book.examine(collect(text=text, files=files, lenient=lenient), as_of=as_of)
            return self.book.refine(evidence, env=env, facts=facts)

        return await self.lanes.run(work, characters=len(text or "") + len(env or ""), files=files)

    async def answer(self, evidence: Evidence, *, without: Sequence[str] = ()) -> Answer:
        return await asyncio.to_thread(self.book.answer, evidence, without=without)

    async def begin(
        self, evidence: Evidence, *, without: Collection[str] = (), all_steps: bool = False
    ) -> Conversation:
        """It is not kept until it is added to `conversations`."""
        return await asyncio.to_thread(
            Conversation.begin, self.book, evidence, without=without, all_steps=all_steps
        )

    async def generate(self, conversation: Conversation) -> Conversation:
        """With a language model's steps and a search's threads, if those are on. Only for one who asked."""
        reply, found = await asyncio.gather(self._consult_on(conversation), self._search_for(conversation))
        conversation = conversation.with_found(found) if found else conversation
        return (
            await asyncio.to_thread(conversation.with_generated, self.book, reply) if reply else conversation
        )

    async def generate_once(self, evidence: Evidence, answer: Answer, ruled_out: Sequence[str]) -> Answer:
        """The same for an answer that is not kept."""
        if self.settings.search_trackers and answer.search:
            evidence = (await self.book.searcher.search(answer.search)).added_to(evidence)
            answer = await asyncio.to_thread(self.book.answer, evidence, ruled_out=ruled_out)
        if not self.settings.llm.url:
            return answer
        if not (briefing := briefing_for(evidence, answer, self.book.apps, tried=ruled_out)):
            return answer
        evidence = (await self._consult(briefing)).added_to(evidence)
        return await asyncio.to_thread(self.book.answer, evidence, ruled_out=ruled_out)

    async def _search_for(self, conversation: Conversation) -> SearchResult | None:
        if not self.settings.search_trackers:
            return None
        answer = await asyncio.to_thread(conversation.answer, self.book)
        return await self.book.searcher.search(answer.search) if answer.search else None

    async def _consult_on(self, conversation: Conversation) -> ModelReply | None:
        if not self.settings.llm.url:
            return None
        briefing = await asyncio.to_thread(conversation.briefing, self.book)
        return await self._consult(briefing) if briefing else None

    async def _consult(self, briefing: Briefing) -> ModelReply:
        """It holds no lane, so a slow model delays nobody else."""
        if not self._model_pace.take("all", time.monotonic()):
            return ModelReply.failed(briefing, "The language model is busy.")
        return await consult(self.settings, briefing)

    async def take(
        self,
        id: str,
        turn: Turn,
        *,
        person: str,
        front_end: str,
        scope: str | None = None,
        owner: str | None = None,
        asked: bool = True,
    ) -> Conversation:
        """Take a turn in a kept conversation, and record its votes. Raises `BadInput` or `Busy`.

        A new error that has no case is kept under `owner`, where that is not the `person` who votes.
        A turn that was only overheard is not `asked`, and never goes to the language model or a search.
        """
        seen = await asyncio.to_thread(self.conversations.get, id)
        if not turn.step and seen.step:
            # The turn stays about this step, even if another turn is saved while it is read.
            turn = replace(turn, step=seen.step.id)
        heard = await self.lanes.run(
            lambda: hear(self.book, turn), characters=len(turn.text), files=turn.files
        )

        change = self.conversations.change
        before, taken = await asyncio.to_thread(change, id, lambda kept: kept.take(self.book, heard))
        reply = await self._consult_on(taken) if asked else None
        found = await self._search_for(taken) if asked and taken.is_on_another_error_than(before) else None

        def told(kept: Conversation) -> Conversation:
            # If another turn came meanwhile, the reply is to a question that no longer stands.
            if kept.remarks != taken.remarks:
                return kept
            kept = kept.with_found(found) if found else kept
            return kept.with_generated(self.book, reply) if reply else kept

        def work() -> Conversation:
            after = change(id, told)[1] if reply or found else taken
            try:
                self.activity.record_turn(id, before, after, person=person)
                if after.is_on_another_error_than(before):
                    answer = after.answer(self.book)
                    self.activity.record(answer, front_end=front_end, scope=scope, person=owner or person)
            except StoreUnavailable as problem:
                _log.error("a turn was not recorded: %s", problem)
            return after

        return await asyncio.to_thread(work)

    async def record(
        self, answer: Answer, *, front_end: str, scope: str | None = None, person: str | None = None
    ) -> None:
        """A store that is down costs a statistic, not the answer."""
        try:
            await asyncio.to_thread(
                self.activity.record, answer, front_end=front_end, scope=scope, person=person
            )
        except StoreUnavailable as problem:
            _log.error("an answer was not recorded: %s", problem)

    def upkeep(self) -> None:
        """Delete what has expired, and take up new votes."""
        self.activity.expire(
            errors_days=self.settings.keep_errors_days, votes_days=self.settings.keep_votes_days
        )
        self.conversations.expire()
        self.approvals.expire()
        self.book.votes = self.activity.net_votes()

    async def keep_up(self) -> None:
        """Run `upkeep` until cancelled."""
        while True:
            await asyncio.sleep(_UPKEEP_SECONDS)
            with suppress(StoreUnavailable):
                await asyncio.to_thread(self.upkeep)

    def close(self) -> None:
        self.lanes.close()
        self.database.close()
