"""Searches that keep within GitHub's limits. One that fails costs a notice, not the answer."""

import asyncio
import threading
import time
from dataclasses import dataclass, field

from fixbook.answer.evidence import Evidence
from fixbook.answer.model import SimilarThread, TrackerSearch
from fixbook.hosting.blocking import wait_for
from fixbook.hosting.github.auth import Token
from fixbook.hosting.github.client import Client
from fixbook.hosting.github.network import open_session
from fixbook.hosting.github.problems import BadCredentials, RateLimited
from fixbook.hosting.pace import Pace
from fixbook.searching.cache import SearchCache
from fixbook.searching.reading import confirmed_threads
from fixbook.settings import Settings
from fixbook_kb.problems import FixbookError

TIMEOUT_SECONDS = 10
# GitHub allows 10 searches a minute and 60 other calls an hour without a token, and 30 and 5,000 with one.
# Replies and imports draw on that token too, so most of its hour is left to them.
_PACES = {False: ((8, 60), (15, 3600)), True: ((20, 60), (200, 3600))}
_LIMITED = "GitHub's limit on searches is reached for now"


@dataclass(frozen=True)
class SearchResult:
    threads: list[SimilarThread] = field(default_factory=list)
    notice: str | None = None

    def added_to(self, evidence: Evidence) -> Evidence:
        names = {(each.repo.casefold(), each.number) for each in self.threads}
        imported = [each for each in evidence.threads if (each.repo.casefold(), each.number) not in names]
        notices = list(dict.fromkeys(filter(None, [*evidence.notices, self.notice])))
        return evidence.model_copy(update={"threads": [*self.threads, *imported], "notices": notices})


class Searcher:
    """Safe to share between threads and event loops."""

    def __init__(self, settings: Settings) -> None:
        self._github = settings.github
        self._cache = SearchCache(settings.home)
        self._paces = [Pace(*each) for each in _PACES[bool(settings.github.token)]]
        self._lock = threading.Lock()
        self._pause_key = f"pause {self._github.api_url} {bool(settings.github.token)}"

    async def search(self, search: TrackerSearch) -> SearchResult:
        key = f"{self._github.api_url} {search.repo} {search.words}".casefold()
        place = f"the tracker of {search.repo}" if search.repo else "GitHub"
        if cached := self._cache.get(key):
            return _result(cached.threads, place)
        if self._cache.get(self._pause_key) or not self._takes_turn():
            return _failed(_LIMITED)
        try:
            async with asyncio.timeout(TIMEOUT_SECONDS), open_session() as session:
                token = Token(self._github.token.get_secret_value()) if self._github.token else None
                threads, is_whole = await confirmed_threads(
                    Client(session, self._github.api_url, token), search
                )
        except RateLimited as limit:
            self._cache.put(self._pause_key, [], seconds=limit.seconds)
            return _failed(_LIMITED)
        except TimeoutError:
            return _failed(f"GitHub took more than {TIMEOUT_SECONDS} s")
        except BadCredentials:
            return _failed("GitHub rejects the token")
        except FixbookError:
            return _failed("GitHub could not be reached, or refused")
        if is_whole:
            await asyncio.to_thread(self._cache.put, key, threads)
        return _result(threads, place) if is_whole or threads else _failed("GitHub gave up half way")

    def search_and_wait(self, search: TrackerSearch) -> SearchResult:
        return wait_for(self.search(search))

    def _takes_turn(self) -> bool:
        with self._lock:
            now = time.monotonic()
            return not any(pace.wait("all", now) for pace in self._paces) and all(
                pace.take("all", now) for pace in self._paces
            )


def _result(threads: list[SimilarThread], place: str) -> SearchResult:
    return SearchResult(
        threads, None if threads else f"A search of {place} found no thread with a confirmed fix."
    )


def _failed(reason: str) -> SearchResult:
    return SearchResult(notice=f"The tracker was not searched: {reason}.")
