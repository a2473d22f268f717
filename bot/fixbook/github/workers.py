"""Working through the queue. Every job ends with its comment or with a logged reason."""

import asyncio
import logging
import time
import traceback
from contextlib import suppress

from fixbook.curation.activity import DAY
from fixbook.github.events import Ignored
from fixbook.github.queue import Lease, Queue
from fixbook.github.replier import Replier
from fixbook.hosting.database import StoreUnavailable
from fixbook.hosting.github.problems import RateLimited, TryLater
from fixbook.hosting.lanes import Busy
from fixbook.hosting.pace import Pace
from fixbook.settings.github import GitHubSettings
from fixbook_kb.problems import FixbookError

_log = logging.getLogger(__name__)
_AT_ONCE = 4
_IDLE_SECONDS = 0.5
_UPKEEP_SECONDS = 60
_GRACE_SECONDS = 5
_LONGEST_DELAY_SECONDS = 900
_MOST_CRASHES = 5


def retry_delay(problem: Exception, failures: int) -> float:
    if isinstance(problem, RateLimited):
        return problem.seconds
    return float(min(2 << min(failures, 20), _LONGEST_DELAY_SECONDS))


class Workers:
    def __init__(self, queue: Queue, replier: Replier, settings: GitHubSettings) -> None:
        self._queue = queue
        self._replier = replier
        self._settings = settings
        self._wanted = asyncio.Event()
        self._writes = Pace(settings.pace or 0, 60), Pace(settings.hourly_pace or 0, 3600)
        self._jobs: set[asyncio.Task[None]] = set()
        self._loops = [asyncio.create_task(each()) for each in (self._dispatch, self._deliver, self._keep_up)]

    def wake(self) -> None:
        self._wanted.set()

    async def stop(self) -> None:
        """What is not done in a few seconds stays in the queue."""
        for loop in self._loops:
            loop.cancel()
        if self._jobs:
            await asyncio.wait(self._jobs, timeout=_GRACE_SECONDS)
        for job in self._jobs:
            job.cancel()
        await asyncio.gather(*self._loops, *self._jobs, return_exceptions=True)

    async def _dispatch(self) -> None:
        while True:
            self._wanted.clear()
            try:
                while len(self._jobs) < _AT_ONCE and (claim := await asyncio.to_thread(self._queue.claim)):
                    job = asyncio.create_task(self._work(claim))
                    self._jobs.add(job)
                    job.add_done_callback(self._make_room)
            except Exception as failure:
                _log.error("the queue cannot be read: %s", _describe(failure))
                await asyncio.sleep(_GRACE_SECONDS)
            with suppress(TimeoutError):
                async with asyncio.timeout(_IDLE_SECONDS):
                    await self._wanted.wait()

    def _make_room(self, job: asyncio.Task[None]) -> None:
        self._jobs.discard(job)
        self.wake()

    async def _work(self, claim: Lease) -> None:
        heartbeat = asyncio.create_task(self._hold(claim))
        try:
            if (delay := await self._attempt(claim)) is None:
                await asyncio.to_thread(self._queue.finish, claim)
            else:
                await asyncio.to_thread(self._queue.put_off, claim, delay)
        except StoreUnavailable as problem:
            _log.error("%s: it will be tried again: %s", claim.job.place, problem)
        finally:
            heartbeat.cancel()

    async def _attempt(self, claim: Lease) -> float | None:
        """The seconds until the next attempt, if one is needed."""
        place = claim.job.place
        if claim.crashes >= _MOST_CRASHES:
            _log.error("%s: no comment: %d processes died while working on it", place, claim.crashes)
            return None
        try:
            outcome = await self._replier.reply(
                claim.job, failures=claim.failures, before_write=lambda: self._before_write(claim)
            )
            _log.info("%s: %s", place, outcome.summary)
        except Ignored as reason:
            _log.info("%s: no comment: %s", place, reason)
        except (TryLater, Busy, StoreUnavailable) as problem:
            delay = retry_delay(problem, claim.failures)
            if time.time() + delay < claim.received + DAY:
                _log.warning("%s: trying again in %.0f s: %s", place, delay, problem)
                return delay
            _log.error("%s: no comment after a day of trying: %s", place, problem)
        except Exception as failure:
            _log.warning("%s: no comment: %s", place, _describe(failure))
        return None

    async def _hold(self, claim: Lease) -> None:
        while True:
            await asyncio.sleep(self._queue.lease_seconds / 4)
            with suppress(StoreUnavailable):
                await asyncio.to_thread(self._queue.renew, claim)

    async def _deliver(self) -> None:
        """The desk may be another process, so approved replies are looked for. One that fails comes again."""
        while True:
            await asyncio.sleep(4 * _IDLE_SECONDS)
            try:
                while summary := await self._replier.deliver_approved(before_write=self._keep_pace):
                    _log.info("%s", summary)
            except Exception as failure:
                _log.warning("an approved reply will be tried again: %s", _describe(failure))

    async def _keep_pace(self) -> None:
        now = time.monotonic()
        if seconds := max(pace.wait("comments", now) for pace in self._writes):
            raise RateLimited(seconds)
        for pace in self._writes:
            pace.take("comments", now)

    async def _before_write(self, claim: Lease) -> None:
        await self._keep_pace()
        if not await asyncio.to_thread(self._queue.renew, claim):
            raise Ignored("another worker has taken over")

    async def _keep_up(self) -> None:
        while True:
            await asyncio.sleep(min(self._settings.vote_poll_seconds, _UPKEEP_SECONDS))
            try:
                await asyncio.to_thread(self._replier.ledger.expire)
                if self._replier.votes:
                    await self._replier.votes.poll()
            except Exception as failure:
                _log.warning("votes were not read: %s", _describe(failure))


def _describe(failure: Exception) -> str:
    if isinstance(failure, FixbookError):
        return str(failure)
    # Not its message, which may quote a user.
    return f"a bug in fixbook, {type(failure).__name__}\n" + "".join(
        traceback.format_tb(failure.__traceback__)
    )
