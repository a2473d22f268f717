"""What the handlers share."""

import asyncio
from collections.abc import Callable
from contextlib import suppress

from aiohttp import web

from fixbook.answer.model import Answer
from fixbook.hosting.pace import Pace
from fixbook.service import Service
from fixbook.web.bodies import Form, UploadMemory
from fixbook.web.clients import Proxies
from fixbook.web.metrics import Metrics
from fixbook.web.problems import NotFound
from fixbook.web.saved import SavedAnswers
from fixbook_kb.cases.identity import fix_id
from fixbook_kb.cases.model import Case

STORE_PATIENCE_SECONDS = 3  # A database that hangs must not hold an answer back.


class Site:
    def __init__(self, service: Service, *, queue_depth: Callable[[], int] | None) -> None:
        settings = service.settings.server
        self.service = service
        self.book = service.book
        self.proxies = Proxies(settings.trusted_proxies)
        self.pace = Pace(settings.requests_per_minute, 60)
        self.uploads = UploadMemory(settings.upload_memory_mb)
        self.metrics = Metrics(service, queue_depth=queue_depth)
        self.saved = SavedAnswers(service)

    def client(self, request: web.Request) -> str:
        return self.proxies.client(request.remote, request.headers.getall("X-Forwarded-For", []))

    def voter(self, request: web.Request) -> str:
        return f"web:{self.client(request)}"

    async def small_form(self, request: web.Request) -> Form:
        """A form without a report in it."""
        with self.uploads.body_of(request) as body:
            return await body.plain_form()

    async def case(self, id_or_alias: str) -> Case:
        if not (case := await asyncio.to_thread(self.book.case, id_or_alias)):
            raise NotFound("There is no such case.")
        return case

    async def record(self, answer: Answer, *, front_end: str, person: str | None = None) -> None:
        self.metrics.answers.labels(answer.verdict).inc()
        with suppress(TimeoutError):
            async with asyncio.timeout(STORE_PATIENCE_SECONDS):
                await self.service.record(answer, front_end=front_end, person=person)

    async def vote(self, request: web.Request, *, case: str, fix: str, worked: bool) -> None:
        """An address has one vote on each fix, however often it asks."""
        found = await self.case(case)
        if fix not in (fix_id(found, each) for each in found.fixes):
            raise NotFound("This case has no such fix. It may have been edited since.")
        await asyncio.to_thread(
            self.service.activity.vote,
            answer=f"web:{fix}",
            person=self.voter(request),
            case=found.id,
            fix=fix,
            worked=worked,
        )
        self.metrics.votes.labels(str(worked).lower()).inc()


SITE = web.AppKey("site", Site)
