"""A repository's issues and discussions, into the store of threads."""

import asyncio
from collections.abc import Sequence
from datetime import datetime

from fixbook.github.api.discussion_import import DiscussionImport
from fixbook.github.api.issue_import import IssueImport
from fixbook.hosting.github.auth import Clients
from fixbook.hosting.github.network import open_session
from fixbook.settings import Settings
from fixbook_index.progress import Progress, no_progress
from fixbook_index.threads.store import ThreadStore
from fixbook_kb.threads.model import ThreadFilter


def fetch_threads(
    repo: str,
    store: ThreadStore,
    settings: Settings,
    *,
    labels: Sequence[str] = (),
    state: str = "all",
    since: datetime | None = None,
    progress: Progress = no_progress,
) -> int:
    """Fetch what is new or changed, and say how many threads that was. An interrupted call resumes."""
    wanted = ThreadFilter(labels=tuple(sorted(labels)), state=state, since=since)

    async def fetch() -> int:
        async with open_session() as session:
            client = await Clients(session, settings.github, patient=True).for_repository(repo)
            issues = await IssueImport(client, store, repo, wanted).run(progress)
            return issues + await DiscussionImport(client, store, repo, wanted).run(progress)

    return asyncio.run(fetch())
