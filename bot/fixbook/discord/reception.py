"""Submissions in, conversations out. Whatever blocks is done in a thread."""

import asyncio
import logging
import math
import secrets
from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import asynccontextmanager, nullcontext
from dataclasses import replace

from fixbook.answer.evidence import Evidence
from fixbook.answer.model import Answer
from fixbook.curation.activity import DAY
from fixbook.discord.actions import tag
from fixbook.discord.exchange import Channel, Exchange, Step
from fixbook.discord.parsing import Submission, Upload
from fixbook.discord.store import Store
from fixbook.discord.wording import remarks
from fixbook.hosting.database import StoreUnavailable
from fixbook.hosting.lanes import Busy
from fixbook.hosting.pace import Pace
from fixbook.service import Service, with_secrets
from fixbook.settings import Settings
from fixbook_kb.environment.merge import merge
from fixbook_kb.problems import BadInput

_log = logging.getLogger(__name__)
_LARGE_AT_ONCE = 2  # One is read while the next is fetched. The rest wait at Discord, and not in memory.
_WARM_UP = (
    'Traceback (most recent call last):\n  File "a.py", line 1, in f\nRuntimeError: CUDA error: unknown'
)


class Reception:
    """Building one blocks while the model and the indexes load."""

    def __init__(self, settings: Settings) -> None:
        self.service = Service(settings)
        self.book = self.service.book
        self.store = Store(self.service.database, keep_days=settings.discord.keep_days)
        self._pace = Pace(settings.discord.requests_per_minute, 60)
        self._large = asyncio.Semaphore(_LARGE_AT_ONCE)
        self._waiting = 0
        self.is_closing = False
        # What is loaded on first use is loaded now, and not while somebody waits.
        self.book.ask(_WARM_UP)
        self.book.cases()

    def admit(self, user: int, now: float) -> None:
        """Raises `Busy`. It takes no time, so it may come before the acknowledgement."""
        if self.is_closing:
            raise Busy(remarks.STOPPING)
        self._check_queue()
        if not self._pace.take(user, now):
            raise Busy(remarks.slow_down(math.ceil(self._pace.wait(user, now))))

    async def examine(self, submission: Submission) -> Evidence:
        async with self._turn(submission):
            # Diagnostics that come alone are the report.
            files = await _fetch(submission.files if submission.has_report else submission.diagnostics)
            evidence = await self.service.examine(
                text=submission.text, files=files, lenient=submission.lenient
            )
            if submission.has_report and submission.diagnostics:
                evidence = await self._diagnosed(evidence, submission.diagnostics)
        return evidence.model_copy(update={"notices": [*submission.notices, *evidence.notices]})

    async def answer(self, evidence: Evidence, place: Channel) -> Answer:
        return await self.service.answer(evidence, without=self.store.chosen(place.server, "case-off"))

    async def begin(
        self, evidence: Evidence, answer: Answer, *, asker: int, author: int, place: Channel, private: bool
    ) -> Exchange:
        conversation = Exchange(secrets.token_hex(8), tag(asker), tag(author), place, private, evidence)
        try:
            await asyncio.to_thread(self.store.add, conversation)
        except StoreUnavailable as problem:
            _log.error("a conversation was not kept, so its buttons will not work: %s", problem)
        # Moderators can list what was asked in their server, so a private report belongs to none.
        scope = None if private or place.is_closed or place.server is None else _scope(place.server)
        await self.service.record(answer, front_end="discord", scope=scope, person=_person(author))
        return conversation

    async def recall(self, conversation_id: str) -> Exchange:
        if conversation := await asyncio.to_thread(self.store.get, conversation_id):
            return conversation
        raise BadInput(remarks.EXPIRED)

    async def latest(self, user: int, place: Channel) -> Exchange | None:
        return await asyncio.to_thread(self.store.latest, tag(user), place.channel, seconds=DAY)

    async def add_facts(self, conversation: Exchange, facts: Mapping[str, str]) -> Exchange:
        evidence = await asyncio.to_thread(self.book.refine, conversation.evidence, facts=facts)
        return await self._updated(conversation, evidence)

    async def add(self, conversation: Exchange, submission: Submission) -> Exchange:
        """Diagnostics add to the report. A log takes its place, and what is known of the machine stays."""
        earlier = conversation.evidence
        if submission.has_report:
            evidence = await self.examine(submission)
            environment = await asyncio.to_thread(merge, evidence.environment, earlier.environment)
            evidence = with_secrets(evidence.model_copy(update={"environment": environment}), earlier.secrets)
        else:
            async with self._turn(submission):
                evidence = await self._diagnosed(earlier, submission.diagnostics)
        return await self._updated(conversation, evidence)

    async def vote(self, conversation: Exchange, step: Step, *, user: int, worked: bool) -> None:
        assert step.fix
        await asyncio.to_thread(
            self.service.activity.vote,
            answer=f"discord:{conversation.id}",
            person=_person(user),
            case=step.match.id,
            fix=step.fix.id,
            worked=worked,
        )

    async def unanswered(self, server: int) -> list[tuple[str, int]]:
        return await asyncio.to_thread(self.service.activity.unanswered, scope=_scope(server))

    async def forget(self, user: int) -> int:
        """How many records there were."""
        conversations = await asyncio.to_thread(self.store.forget, tag(user))
        return conversations + await asyncio.to_thread(self.service.activity.forget, _person(user))

    def upkeep(self) -> None:
        try:
            self.service.upkeep()
            self.store.upkeep()
        except StoreUnavailable as problem:
            _log.error("expired data was not deleted: %s", problem)

    def _check_queue(self) -> None:
        if self._waiting >= self.service.settings.queue_length:
            raise Busy(remarks.BUSY)

    @asynccontextmanager
    async def _turn(self, submission: Submission) -> AsyncIterator[None]:
        self._check_queue()
        self._waiting += 1
        try:
            async with self._large if submission.is_large else nullcontext():
                yield
        finally:
            self._waiting -= 1

    async def _diagnosed(self, evidence: Evidence, uploads: Sequence[Upload]) -> Evidence:
        return await asyncio.to_thread(self.service.diagnosed, evidence, await _fetch(uploads))

    async def _updated(self, conversation: Exchange, evidence: Evidence) -> Exchange:
        notices = list(dict.fromkeys(evidence.notices))
        conversation = replace(conversation, evidence=evidence.model_copy(update={"notices": notices}))
        await asyncio.to_thread(self.store.update, conversation)
        return conversation


async def _fetch(uploads: Sequence[Upload]) -> list[tuple[str, bytes]]:
    return [(upload.filename, await upload.read()) for upload in uploads]


def _person(user: int) -> str:
    return f"discord:{user}"


def _scope(server: int) -> str:
    return f"discord:{server}"
