"""Importing issues: first the listing, then the comments of those that changed."""

from collections import defaultdict
from datetime import UTC, datetime
from typing import Any

from fixbook.github.api.bookmarks import Bookmarked
from fixbook.github.api.closers import with_closers
from fixbook.hosting.github.client import Client, ResultPage
from fixbook.hosting.github.problems import Refused
from fixbook.hosting.github.records import as_comments, as_thread, report_skipped
from fixbook_index.progress import Advance, Progress
from fixbook_index.threads.store import ThreadStore
from fixbook_kb.threads.model import Thread, ThreadFilter
from fixbook_kb.threads.readers import is_pull_request

_WORTH_A_SWEEP = 20  # Issues. For fewer, one request each is as cheap.
_SAVE_EVERY = 25


class IssueImport(Bookmarked):
    def __init__(self, client: Client, store: ThreadStore, repo: str, wanted: ThreadFilter) -> None:
        super().__init__(store, repo, wanted, kind="issues")
        self._client = client
        self._fetched = set(self.mark.pending)
        # Issues that are new since the last whole run have no older comments.
        self._sweep_from = None if self.mark.pending else self.mark.done_until

    async def run(self, progress: Progress) -> int:
        with progress(f"Listing the issues of {self.repo}", None) as advance:
            if self.mark.next:
                await self._resume(advance)
            await self._list(await self._first_page(), advance)
        if self.mark.pending:
            with progress("Fetching comments", len(self.mark.pending)) as advance:
                try:
                    await self._sweep(advance)
                    await self._fetch_one_by_one(advance)
                finally:
                    self.save()
        return len(self._fetched)

    async def _resume(self, advance: Advance) -> None:
        try:
            await self._list(await self._client.page(self.mark.next or ""), advance)
        except Refused:
            # The link has gone stale. The listing that follows covers the same ground.
            self.mark.next = None

    async def _first_page(self) -> ResultPage:
        query = {"state": self.wanted.state, "sort": "updated", "direction": "desc"}
        if self.wanted.labels:
            query["labels"] = ",".join(self.wanted.labels)
        if self.since:
            query["since"] = _as_text(self.since)
        return await self._client.page(f"/repos/{self.repo}/issues", per_page=100, **query)

    async def _list(self, page: ResultPage, advance: Advance) -> None:
        while True:
            issues = await with_closers(
                self._client, [each for each in page.records if not is_pull_request(each)]
            )
            changed = [thread for record in issues if (thread := self._if_changed(record))]
            # Saved first: once a thread is stored, only the bookmark knows that it lacks its comments.
            self.save()
            self.store.upsert(changed)
            self.mark.turn(page.next)
            self.save()
            advance(len(page.records))
            if not page.next:
                return
            page = await self._client.page(page.next)

    def _if_changed(self, record: dict[str, Any]) -> Thread | None:
        if not (thread := as_thread(record, self.repo)):
            return None
        self.mark.saw(thread)
        if not self.is_due(thread):
            return None
        count = record["comments"] if isinstance(record.get("comments"), int) else None
        stored = self.store.get(self.repo, thread.number)
        is_as_old = stored and thread.updated_at and stored.updated_at == thread.updated_at
        if stored and is_as_old and stored.state == thread.state and count in (None, len(stored.comments)):
            return None
        self._fetched.add(thread.number)
        if count == 0:
            return thread
        self.mark.pending[thread.number] = None if stored else count
        return thread.model_copy(update={"comments": stored.comments}) if stored else thread

    async def _sweep(self, advance: Advance) -> None:
        """Take new issues' comments from the listing of all, a hundred to a request."""
        if not self.mark.sweep and (self.wanted != ThreadFilter() or self._sweepable() < _WORTH_A_SWEEP):
            return
        since = f"&since={_as_text(self._sweep_from)}" if self._sweep_from else ""
        following: str | None = self.mark.sweep or f"/repos/{self.repo}/issues/comments?per_page=100{since}"
        # Pull requests' comments are listed too, and can make this the dearer way.
        budget = self._sweepable()
        while following and budget and self._sweepable():
            try:
                page = await self._client.page(following)
            except Refused:
                break
            advance(self._distribute(page.records))
            following = self.mark.sweep = page.next
            self.save()
            budget -= 1
        self.mark.sweep = None
        self.mark.pending = dict.fromkeys(self.mark.pending)

    def _sweepable(self) -> int:
        return sum(map(bool, self.mark.pending.values()))

    def _distribute(self, records: list[dict[str, Any]]) -> int:
        """Add comments to their issues, and say how many of those are now whole."""
        by_issue = defaultdict(list)
        for record in records:
            digits = str(record.get("issue_url")).rpartition("/")[2]
            if digits.isdecimal() and self.mark.pending.get(int(digits)):
                by_issue[int(digits)].append(record)
        threads = []
        for number, found in by_issue.items():
            if thread := self.store.get(self.repo, number):
                # A page that is read twice adds nothing.
                posts = [*thread.comments, *as_comments(found, thread)]
                distinct = {(post.url, post.author, post.created_at): post for post in posts}
                threads.append(thread.model_copy(update={"comments": tuple(distinct.values())}))
        self.store.upsert(threads)
        whole = [each.number for each in threads if len(each.comments) == self.mark.pending[each.number]]
        for number in whole:
            del self.mark.pending[number]
        return len(whole)

    async def _fetch_one_by_one(self, advance: Advance) -> None:
        for done, number in enumerate(list(self.mark.pending), 1):
            if thread := self.store.get(self.repo, number):
                await self._fetch_comments(thread)
            del self.mark.pending[number]
            advance(1)
            if done % _SAVE_EVERY == 0:
                self.save()

    async def _fetch_comments(self, thread: Thread) -> None:
        path = f"/repos/{self.repo}/issues/{thread.number}/comments"
        try:
            records = [record async for record in self._client.records(path)]
        except Refused as refusal:
            if refusal.status not in (404, 410):
                raise
            report_skipped(f"the comments of {thread.name}", refusal)
            return
        self.store.upsert([thread.model_copy(update={"comments": tuple(as_comments(records, thread))})])


def _as_text(time: datetime) -> str:
    return f"{time.astimezone(UTC):%Y-%m-%dT%H:%M:%SZ}"
