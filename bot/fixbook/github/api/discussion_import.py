"""Importing discussions with their accepted answers."""

from typing import Any

from fixbook.github.api.bookmarks import Bookmarked
from fixbook.github.api.discussions import complete, list_discussions
from fixbook.hosting.github.client import Client
from fixbook.hosting.github.problems import Refused
from fixbook.hosting.github.records import as_thread, report_skipped
from fixbook_index.progress import Advance, Progress
from fixbook_index.threads.store import ThreadStore
from fixbook_kb.threads.model import Thread, ThreadFilter


class DiscussionImport(Bookmarked):
    def __init__(self, client: Client, store: ThreadStore, repo: str, wanted: ThreadFilter) -> None:
        super().__init__(store, repo, wanted, kind="discussions")
        self._client = client
        self._fetched = 0

    async def run(self, progress: Progress) -> int:
        if not self._client.credentials:
            report_skipped("discussions", "GitHub lists them only with a token (FIXBOOK_GITHUB_TOKEN)")
            return 0
        with progress(f"Fetching the discussions of {self.repo}", None) as advance:
            try:
                if self.mark.next:
                    await self._list(advance)
                await self._list(advance)
            except Refused as refusal:
                report_skipped("discussions", refusal)
                self.mark.next = None
                self.save()
        return self._fetched

    async def _list(self, advance: Advance) -> None:
        while True:
            records, following = await list_discussions(self._client, self.repo, after=self.mark.next)
            threads = []
            for record in records:
                if not (thread := as_thread(record, self.repo)):
                    continue
                self.mark.saw(thread)
                if self.since and thread.updated_at and thread.updated_at < self.since:
                    following = None
                elif self.is_due(thread) and (whole := await self._whole(record)):
                    threads.append(whole)
            self._fetched += self.store.upsert(threads).changed
            self.mark.turn(following)
            self.save()
            advance(len(records))
            if not following:
                return

    async def _whole(self, record: dict[str, Any]) -> Thread | None:
        await complete(self._client, record)
        return as_thread(record, self.repo)
