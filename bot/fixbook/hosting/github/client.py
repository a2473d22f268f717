"""REST and GraphQL calls to one GitHub, with one set of credentials that goes nowhere else."""

import asyncio
import json
import logging
from collections.abc import AsyncIterator, Mapping
from dataclasses import dataclass
from typing import Any, Protocol

import aiohttp
from gidgethub import sansio
from yarl import URL

from fixbook.hosting.github.limits import Pause, is_rate_limit
from fixbook.hosting.github.network import origin
from fixbook.hosting.github.problems import BadCredentials, RateLimited, Refused, Unavailable
from fixbook.hosting.proxy import http_proxy

_log = logging.getLogger(__name__)
_API_VERSION = "2022-11-28"
_RETRY_SECONDS = (1, 2, 4, 8)
_MOST_MOVES = 5
_GRAPHQL_STATUS = {"NOT_FOUND": 404, "FORBIDDEN": 403, "INSUFFICIENT_SCOPES": 403}
_REASONS = {301: "it has moved", 404: "not found, or not visible with these credentials", 410: "it is gone"}


class Credentials(Protocol):
    async def authorization(self) -> str: ...

    def renew(self) -> bool:
        """Drop a rejected token, and say whether another can be had."""


@dataclass(frozen=True)
class ResultPage:
    data: Any
    next: str | None = None

    @property
    def records(self) -> list[dict[str, Any]]:
        if not isinstance(self.data, list):
            raise Unavailable("GitHub sent something other than a list")
        return [record for record in self.data if isinstance(record, dict)]


class Client:
    """A `patient` client only reads: it waits out limits and outages, and follows a repository that moved.

    Any other leaves all that to its caller, and never repeats a write that may have happened.
    """

    def __init__(
        self,
        session: aiohttp.ClientSession,
        api_url: str,
        credentials: Credentials | None,
        *,
        patient: bool = False,
    ) -> None:
        self.credentials = credentials
        self._session = session
        self._api_url = api_url
        self._patient = patient
        self._pause = Pause()

    async def get(self, path: str, **query: str | int) -> Any:
        return (await self.page(path, **query)).data

    async def page(self, path: str, **query: str | int) -> ResultPage:
        """`path` may be another page's `next`."""
        url = self._address(path)
        return await self._call("GET", url.with_query(query) if query else url)

    async def records(self, path: str, **query: str | int) -> AsyncIterator[dict[str, Any]]:
        page = await self.page(path, per_page=100, **query)
        while True:
            for record in page.records:
                yield record
            if not page.next:
                return
            page = await self.page(page.next)

    async def send(self, method: str, path: str, data: object = None) -> Any:
        return (await self._call(method, self._address(path), data)).data

    async def graphql(self, query: str, **variables: object) -> dict[str, Any]:
        # On Enterprise Server, REST is under /api/v3 and GraphQL at /api/graphql.
        url = URL(self._api_url.removesuffix("/v3") + "/graphql")
        result = (await self._call("POST", url, {"query": query, "variables": variables})).data
        if not isinstance(result, dict) or not isinstance(data := result.get("data"), dict):
            raise Refused("this server has no GraphQL", status=404)
        return data

    def _address(self, path: str) -> URL:
        return URL(self._api_url + path) if path.startswith("/") else URL(path, encoded=True)

    async def _call(self, method: str, url: URL, data: object = None) -> ResultPage:
        delays, renewed = iter(_RETRY_SECONDS), False
        while True:
            try:
                return await self._follow(method, url, data)
            except BadCredentials:
                if renewed or not (self.credentials and self.credentials.renew()):
                    raise
                renewed = True
            except RateLimited as limit:
                if not self._patient:
                    raise
                advice = "" if self.credentials else " With FIXBOOK_GITHUB_TOKEN the limit is far higher."
                _log.warning("%s; waiting.%s", limit, advice)
                await asyncio.sleep(limit.seconds + 0.1)
            except Unavailable:
                if not self._patient or (delay := next(delays, None)) is None:
                    raise
                await asyncio.sleep(delay)

    async def _follow(self, method: str, url: URL, data: object) -> ResultPage:
        for _ in range(_MOST_MOVES):
            status, headers, body = await self._exchange(method, url, data)
            if not (self._patient and method == "GET" and 300 < status < 400 and "location" in headers):
                break
            url = url.join(URL(headers["location"], encoded=True))
        return self._interpret(f"{method} {url.path}", status, headers, body)

    async def _exchange(self, method: str, url: URL, data: object) -> tuple[int, Mapping[str, str], bytes]:
        if origin(url) != origin(URL(self._api_url)) or url.user:
            raise Refused(
                f"GitHub pointed to {url.host}:{url.port}, which is not {self._api_url}", status=421
            )
        self._pause.check()
        headers = sansio.create_headers("fixbook") | {"x-github-api-version": _API_VERSION}
        if self.credentials:
            headers["authorization"] = await self.credentials.authorization()
        try:
            async with self._session.request(
                method, url, headers=headers, json=data, allow_redirects=False, proxy=http_proxy(str(url))
            ) as response:
                return response.status, response.headers, await response.read()
        except (aiohttp.ClientError, TimeoutError) as failure:
            # Other failures print the request, and with it the token.
            reason = failure.strerror if isinstance(failure, OSError) else None
            raise Unavailable(f"no answer from {self._api_url}: {reason or type(failure).__name__}") from None

    def _interpret(self, call: str, status: int, headers: Mapping[str, str], body: bytes) -> ResultPage:
        if status in (200, 201, 202, 204):
            try:
                data, _, following = sansio.decipher_response(status, headers, body)
            except (ValueError, LookupError):
                raise Unavailable(f"{call}: the response is damaged") from None
            if isinstance(data, dict) and data.get("errors"):
                raise self._graphql_failure(data["errors"][0], headers)
            self._pause.end()
            if self._patient and self.credentials:
                self._pause.spare(headers)
            return ResultPage(data, following)
        message = _message(body)
        if is_rate_limit(status, headers, message):
            raise self._pause.begin(headers)
        if status == 401:
            raise BadCredentials(
                f"GitHub rejects the credentials ({message or 401}): they are wrong or expired"
            )
        if status >= 500 and status != 501:
            raise Unavailable(f"{call}: GitHub answered {status}")
        raise Refused(f"{call}: {_REASONS.get(status) or message or 'refused'} ({status})", status=status)

    def _graphql_failure(self, error: Mapping[str, Any], headers: Mapping[str, str]) -> Exception:
        kind, message = str(error.get("type")), _one_line(error.get("message"))
        if kind.startswith("RATE_LIMIT") or "submitted too quickly" in message:
            return self._pause.begin(headers)
        if kind == "SERVICE_UNAVAILABLE" or message.startswith("Something went wrong"):
            return Unavailable(f"GraphQL: {message}")
        return Refused(f"GraphQL: {message}", status=_GRAPHQL_STATUS.get(kind, 422))


def _message(body: bytes) -> str:
    try:
        return _one_line(json.loads(body)["message"])
    except (ValueError, LookupError, TypeError):
        return ""


def _one_line(message: object) -> str:
    return "".join(char if char.isprintable() else " " for char in str(message)[:200])
