"""Submissions in, conversations out. Whatever blocks is done in a thread."""

import asyncio
import logging
import math
import secrets
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, nullcontext
from dataclasses import replace

from fixbook.answer.model import Answer, Step
from fixbook.conversation.core import Conversation
from fixbook.conversation.store import ConversationGone
from fixbook.conversation.turn import Turn
from fixbook.curation.activity import DAY
from fixbook.discord import imported
from fixbook.discord.bystander import step_named, vote_id
from fixbook.discord.controls import tag
from fixbook.discord.exchange import Channel, Exchange
from fixbook.discord.holding import FRONT_END
from fixbook.discord.parsing import Submission, Upload
from fixbook.discord.store import Store
from fixbook.discord.wording import remarks
from fixbook.discord.wording.cards import Card
from fixbook.discord.wording.reply import reply
from fixbook.hosting.database import StoreUnavailable
from fixbook.hosting.lanes import Busy
from fixbook.hosting.pace import Pace
from fixbook.service import Service
from fixbook.settings import Settings

_log = logging.getLogger(__name__)
_LARGE_AT_ONCE = 2  # One is read while the next is fetched. The rest wait at Discord, and not in memory.
# They hold advice that the policy on unasked replies has not seen.
_UNSIFTED = ("findings", "others", "threads")
_WARM_UP = (
    'Traceback (most recent call last):\n  File "a.py", line 1, in f\nRuntimeError: CUDA error: unknown'
)


class Reception:
    """Building one blocks while the model and the indexes load."""

    def __init__(self, settings: Settings) -> None:
        self.service = Service(settings)
        self.book = self.service.book
        self.store = Store(self.service.database, keep_days=settings.discord.keep_days)
        self._conversations = self.service.conversations
        self._pace = Pace(settings.discord.requests_per_minute, 60)
        self._large = asyncio.Semaphore(_LARGE_AT_ONCE)
        self._waiting = 0
        self._notices: list[str] = []
        self.is_closing = False
        # What is loaded on first use is loaded now, and not while somebody waits.
        Conversation.begin(self.book, _WARM_UP).outline(self.book)
        self.book.cases()
        self.upkeep()
        self._log_notices()

    def admit(self, user: int, now: float) -> None:
        """Raises `Busy`. It takes no time, so it may come before the acknowledgement."""
        if self.is_closing:
            raise Busy(remarks.STOPPING)
        self._check_queue()
        if not self._pace.take(user, now):
            raise Busy(remarks.slow_down(math.ceil(self._pace.wait(user, now))))

    async def begin(self, submission: Submission, place: Channel) -> Conversation:
        """Nothing is stored until it is kept."""
        async with self._queued(submission):
            evidence = await self.service.examine(
                text=submission.text, files=await _fetch(submission.files), lenient=submission.lenient
            )
        self._log_notices()
        evidence = evidence.model_copy(update={"notices": [*submission.notices, *evidence.notices]})
        return await self.service.begin(evidence, without=self.store.chosen(place.server, "case-off"))

    async def keep(
        self, conversation: Conversation, *, asker: int, author: int, place: Channel, private: bool = False
    ) -> Exchange:
        exchange = Exchange(secrets.token_hex(8), tag(asker), tag(author), place, private)
        try:
            # Its owners first, so that there is never a conversation which `forget` cannot find.
            await asyncio.to_thread(self.store.add, exchange)
            seconds = self.store.keep_seconds
            await asyncio.to_thread(self._conversations.add, exchange.id, conversation, seconds=seconds)
        except StoreUnavailable as problem:
            _log.error("a conversation was not kept, so its buttons will not work: %s", problem)
        await self.record(await self.answer(conversation), author=author, place=place, private=private)
        return exchange

    async def record(self, answer: Answer, *, author: int, place: Channel, private: bool = False) -> None:
        scope = None if private else _scope(place)
        await self.service.record(answer, front_end=FRONT_END, scope=scope, person=person_of(author))

    async def recall(self, conversation_id: str) -> tuple[Exchange, Conversation]:
        """Raises `ConversationGone`."""
        return await asyncio.to_thread(self._recall, conversation_id)

    async def latest(self, user: int, place: Channel, *, seconds: float = DAY) -> Exchange | None:
        return await asyncio.to_thread(self.store.latest, tag(user), place.channel, seconds=seconds)

    async def take(
        self,
        exchange: Exchange,
        turn: Turn,
        submission: Submission | None = None,
        *,
        user: int,
        place: Channel,
        asked: bool = True,
    ) -> Conversation:
        """The submission gives the turn its words and files. Recall the exchange first."""
        sent = submission or Submission()
        async with self._queued(sent):
            return await self.service.take(
                exchange.id,
                replace(turn, text=sent.text, files=await _fetch(sent.files), notices=sent.notices),
                person=person_of(user),
                front_end=FRONT_END,
                scope=None if exchange.private else _scope(place),
                asked=asked,
            )

    async def narrow(self, exchange: Exchange, whole: Conversation, shown: Conversation) -> None:
        """Keep it as it was shown, unless another turn has come since."""
        await asyncio.to_thread(
            self._conversations.change,
            exchange.id,
            lambda kept: shown if kept.remarks == whole.remarks else kept,
        )

    async def answer(self, conversation: Conversation) -> Answer:
        return await asyncio.to_thread(conversation.answer, self.book)

    async def card(
        self, exchange: Exchange, conversation: Conversation, *, brief: bool = False, asked: bool = True
    ) -> Card:
        outline = await asyncio.to_thread(conversation.outline, self.book, brief=brief)
        if not asked:
            outline = replace(
                outline, sections=[each for each in outline.sections if each.topic not in _UNSIFTED]
            )
        return reply(exchange, outline, cure=conversation.cure.step if conversation.cure else None)

    async def step_named(self, name: str, conversation: Conversation) -> Step | None:
        return step_named(name, conversation, await self.answer(conversation))

    async def vote(
        self, exchange: Exchange, conversation: Conversation, step: Step, *, user: int, worked: bool
    ) -> None:
        """For somebody whose conversation it is not."""
        await asyncio.to_thread(
            self.service.activity.vote,
            answer=f"discord:{exchange.id}",
            person=person_of(user),
            case=step.case or "",
            fix=vote_id(step, conversation, await self.answer(conversation)),
            worked=worked,
        )

    async def unanswered(self, server: int) -> list[tuple[str, int]]:
        return await asyncio.to_thread(self.service.activity.unanswered, scope=_scope(Channel(server, 0)))

    def delete(self, *ids: str) -> None:
        self._conversations.delete(*ids)
        self.store.delete(*ids)

    def forget(self, user: int, now: float) -> int:
        """How many records there were."""
        self.store.forget(tag(user), until=now)
        self.delete(*(ids := self.store.of_person(tag(user))))
        return (
            len(ids)
            + self.service.activity.forget(person_of(user))
            + self.service.approvals.forget(person_of(user))
            + imported.forget(self.book, tag(user))
        )

    def leave(self, server: int) -> None:
        self.delete(*self.store.of_server(server))
        self.store.leave(server)
        self.service.approvals.leave(FRONT_END, str(server))
        imported.leave(self.book, server)

    def upkeep(self) -> None:
        try:
            self.service.upkeep()
            # The operator may have shortened the period since they were kept.
            self.delete(*self.store.expired())
            self.store.upkeep()
        except StoreUnavailable as problem:
            _log.error("expired data was not deleted: %s", problem)

    def _recall(self, conversation_id: str) -> tuple[Exchange, Conversation]:
        if not (exchange := self.store.get(conversation_id)):
            raise ConversationGone
        if old := self.store.first_release(conversation_id):
            evidence, seconds = old
            without = self.store.chosen(exchange.place.server, "case-off")
            conversation = Conversation.begin(self.book, evidence, without=without)
            self._conversations.add(conversation_id, conversation, seconds=seconds)
            self.store.drop_evidence(conversation_id)
        return exchange, self._conversations.get(conversation_id)

    def _log_notices(self) -> None:
        """They are for the host, so no reply shows them."""
        earlier, self._notices = self._notices, list(self.book.notices)
        for notice in self._notices:
            if notice not in earlier:
                _log.warning("%s", notice)

    def _check_queue(self) -> None:
        if self._waiting >= self.service.settings.queue_length:
            raise Busy(remarks.BUSY)

    @asynccontextmanager
    async def _queued(self, submission: Submission) -> AsyncIterator[None]:
        self._check_queue()
        self._waiting += 1
        try:
            async with self._large if submission.is_large else nullcontext():
                yield
        finally:
            self._waiting -= 1


async def _fetch(uploads: Sequence[Upload]) -> list[tuple[str, bytes]]:
    return [(upload.filename, await upload.read()) for upload in uploads]


def person_of(user: int) -> str:
    return f"discord:{user}"


def _scope(place: Channel) -> str | None:
    """Moderators can list what was asked in their server, so a closed place belongs to none."""
    return None if place.is_closed or place.server is None else f"discord:{place.server}"
