"""One search on GitHub, and the reading of its best threads."""

import asyncio
import re
from typing import Any

from fixbook.answer.model import SimilarThread, TrackerSearch
from fixbook.hosting.github.client import Client
from fixbook.hosting.github.problems import Refused, Unavailable
from fixbook.hosting.github.records import as_comments
from fixbook_kb.problems import BadInput
from fixbook_kb.threads.drafting import error_and_cure
from fixbook_kb.threads.model import Thread
from fixbook_kb.threads.query import search_words
from fixbook_kb.threads.readers import is_pull_request, thread_from_github
from fixbook_kb.threads.safety import redacted, safe_title

MOST_READ = 4
_MOST_COMMENTS = 100  # One page. In a part of a thread, a success may be one that is taken back later.
_LEAST_SHARED = 0.8


async def confirmed_threads(client: Client, search: TrackerSearch) -> tuple[list[SimilarThread], bool]:
    """Those whose reporter had this error and a fix for it, and whether GitHub finished its search."""
    # The operator's token may see private repositories, and the asker may not.
    query = " ".join([search.words, "is:issue is:public", *([f"repo:{search.repo}"] if search.repo else [])])
    result = await client.get("/search/issues", q=query, per_page=20)
    if not isinstance(result, dict) or not isinstance(result.get("items"), list):
        raise Unavailable("GitHub sent something other than search results")
    threads = (thread for item in result["items"] if (thread := _worth_reading(item, search)))
    found = []
    for thread in list(threads)[:MOST_READ]:
        try:
            page = await client.page(f"/repos/{thread.repo}/issues/{thread.number}/comments", per_page=100)
        except Refused:
            continue  # It was deleted or moved since it was indexed.
        whole = thread.model_copy(update={"comments": tuple(as_comments(page.records, thread))})
        if shown := await asyncio.to_thread(_if_confirmed, whole, search):
            found.append(shown)
    return found, not result.get("incomplete_results")


def _worth_reading(item: Any, search: TrackerSearch) -> Thread | None:
    """GitHub also finds the words in comments, where they are somebody else's error."""
    if (
        not isinstance(item, dict)
        or is_pull_request(item)
        or item.get("comments") not in range(1, _MOST_COMMENTS + 1)
    ):
        return None
    try:
        thread = thread_from_github(item)
    except BadInput:
        return None
    is_plain = ".." not in thread.repo
    return (
        thread if is_plain and _holds(f"{thread.title} {thread.body} {thread.repo}", search.words) else None
    )


def _if_confirmed(thread: Thread, search: TrackerSearch) -> SimilarThread | None:
    thread = redacted(thread)
    error, cure = error_and_cure(thread)
    # In a long log the words may be a passing remark, and the fix be for another error.
    told = f"{' '.join(search_words(error or ''))} {thread.title} {thread.repo}"
    if cure is None or not _holds(told, search.words, least=0.6):
        return None
    return SimilarThread(
        repo=thread.repo,
        number=thread.number,
        url=thread.url,
        title=safe_title(thread.title),
        state=thread.state,
        fix_url=thread.link(cure),
    )


def _holds(text: str, words: str, *, least: float = _LEAST_SHARED) -> bool:
    wanted, present = (set(re.findall(r"\w+", each.casefold())) for each in (words, text))
    return len(wanted & present) >= least * len(wanted)
