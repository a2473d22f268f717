"""Files that a post links to. They come from the allowed hosts alone, and no credentials go there."""

import asyncio
import re
from collections.abc import Iterable
from dataclasses import dataclass, field

import aiohttp
from yarl import URL

from fixbook.hosting.github.network import origin
from fixbook.hosting.proxy import http_proxy
from fixbook_kb.limits import MAX_FILES, MAX_REPORT_BYTES
from fixbook_kb.logs.redact import redact
from fixbook_kb.problems import BadInput

_LINK = re.compile(r"https?://[^\s<>\"'`()\[\]\\]{1,2000}")
# github.com serves much besides attachments. The last form is that of its old host for images.
_ATTACHMENT_PATH = re.compile(
    r"/user-attachments/(files|assets)/.+|/[^/]+/[^/]+/(files|assets)/\d+/.+|/\d+/[^/]+\.\w+"
)
_MOST_REDIRECTS = 5
_FILE_SECONDS = 15
_ALL_SECONDS = 60


@dataclass
class Downloads:
    """The attachments of one report, which share its limits."""

    files: list[tuple[str, bytes]] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)
    may_work_later: bool = False  # Something was left out that another try may get.
    tried: set[URL] = field(default_factory=set)

    @property
    def size(self) -> int:
        return sum(len(data) for _, data in self.files)


class _Outage(Exception):
    pass


class Attachments:
    def __init__(self, session: aiohttp.ClientSession, hosts: Iterable[str]) -> None:
        self._session = session
        self._origins = {origin(URL(host if "://" in host else f"https://{host}")) for host in hosts}

    async def fetch(self, text: str, into: Downloads) -> None:
        """Add what `text` links to. A file that cannot be had is only a notice."""
        deadline = asyncio.get_running_loop().time() + _ALL_SECONDS
        for url in self._links(text):
            if url in into.tried:
                continue
            if len(into.tried) == MAX_FILES:
                into.notices.append(f"Only {MAX_FILES} attachments are read.")
                return
            into.tried.add(url)
            name = redact(url.name)[-120:]
            try:
                async with asyncio.timeout_at(deadline), asyncio.timeout(_FILE_SECONDS):
                    room = MAX_REPORT_BYTES - len(text.encode()) - into.size
                    into.files.append((name, await self._download(url, room)))
            except BadInput as problem:
                into.notices.append(f"{name} was not read: {problem}.")
            except (_Outage, aiohttp.ClientError, TimeoutError, ValueError):
                into.notices.append(f"{name} was not read: its download failed.")
                into.may_work_later = True

    def _links(self, text: str) -> Iterable[URL]:
        for found in _LINK.finditer(text):
            try:
                url = URL(found[0].rstrip(".,;:!?"))
                if self._allows(url) and _ATTACHMENT_PATH.fullmatch(url.path):
                    yield url.with_fragment(None)
            except ValueError:
                continue

    def _allows(self, url: URL) -> bool:
        return origin(url) in self._origins and url.user is None and url.password is None

    async def _download(self, url: URL, room: int) -> bytes:
        for _ in range(_MOST_REDIRECTS):
            async with self._session.get(
                url,
                allow_redirects=False,
                # Unpacking is left to the reader of reports, which does it within the limits.
                auto_decompress=False,
                headers={"accept-encoding": "identity", "user-agent": "fixbook"},
                proxy=http_proxy(str(url)),
            ) as response:
                if not (300 < response.status < 400 and "location" in response.headers):
                    return await _content(response, room)
                # As given: the address is signed.
                url = url.join(URL(response.headers["location"], encoded=True))
            if not self._allows(url):
                raise BadInput("it leads away from GitHub's attachment hosts")
        raise BadInput("it redirects too often")


async def _content(response: aiohttp.ClientResponse, room: int) -> bytes:
    if response.status >= 500 or response.status == 429:
        raise _Outage
    if response.status != 200:
        raise BadInput("it is private or gone, so please paste its text")
    if response.content_type.startswith("video/"):
        raise BadInput("it is a video")
    too_large = BadInput(f"a report may hold {MAX_REPORT_BYTES // 2**20} MB in all")
    if (response.content_length or 0) > room:
        raise too_large
    data = bytearray()
    async for chunk in response.content.iter_any():
        data += chunk
        if len(data) > room:
            raise too_large
    return bytes(data)
