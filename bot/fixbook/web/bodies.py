"""Reading a request's body, within the limits on size, time and memory."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from urllib.parse import parse_qsl

from aiohttp import BodyPartReader, web
from aiohttp.http_exceptions import HttpProcessingError

from fixbook.hosting.lanes import Busy
from fixbook.web.problems import TooSlow
from fixbook_kb.limits import MAX_FILES, MAX_REPORT_BYTES
from fixbook_kb.logs.intake.archives import TOO_LARGE, TOO_MANY
from fixbook_kb.problems import BadInput, LimitExceeded

MAX_JSON_BYTES = 2 * MAX_REPORT_BYTES  # As for a batch line: JSON's escapes take room.
_MAX_MULTIPART_BYTES = MAX_REPORT_BYTES + (1 << 20)
_MAX_PLAIN_FORM_BYTES = 1 << 20
_MAX_FIELDS = 50
_FREE_BYTES = 256 * 1024  # Of each body, so that large uploads never shut small ones out.
_CHUNK = 1 << 18
_PATIENCE_SECONDS = 300


@dataclass
class Form:
    fields: dict[str, bytes] = field(default_factory=dict)
    files: list[tuple[str, bytes]] = field(default_factory=list)

    def text(self, name: str) -> str:
        return self.fields.get(name, b"").decode(errors="replace")


class UploadMemory:
    """The bytes that all bodies in work may take up together."""

    def __init__(self, megabytes: int) -> None:
        self.limit = megabytes << 20
        self.used = 0

    @contextmanager
    def body_of(self, request: web.Request) -> Iterator["Body"]:
        body = Body(request, self)
        try:
            yield body
        finally:
            self.used -= body.charged


class Body:
    def __init__(self, request: web.Request, memory: UploadMemory) -> None:
        self._request = request
        self._memory = memory
        self._size = 0
        self._deadline = asyncio.get_running_loop().time() + _PATIENCE_SECONDS
        self.charged = 0

    @property
    def is_multipart(self) -> bool:
        return self._request.content_type == "multipart/form-data"

    async def read(self, limit: int) -> bytes:
        self._check_size(self._request.content_length or 0, limit)
        with _readable():
            async with asyncio.timeout_at(self._deadline):
                return await self._drain(self._request.content.read, limit)

    async def plain_form(self) -> Form:
        text = (await self.read(_MAX_PLAIN_FORM_BYTES)).decode(errors="replace")
        with _readable():
            return Form({name: value.encode() for name, value in parse_qsl(text, max_num_fields=_MAX_FIELDS)})

    async def form(self, *, most_fields: int = _MAX_FIELDS) -> Form:
        """A form that may hold a whole report."""
        if not self.is_multipart:
            return await self.plain_form()
        self._check_size(self._request.content_length or 0, _MAX_MULTIPART_BYTES)
        form = Form()
        with _readable():
            async with asyncio.timeout_at(self._deadline):
                async for part in self._parts(most_fields):
                    _add(form, part, await self._drain(part.read_chunk, _MAX_MULTIPART_BYTES))
        return form

    async def _parts(self, most: int) -> AsyncIterator[BodyPartReader]:
        reader = await self._request.multipart()
        for _ in range(most):
            if (part := await reader.next()) is None:
                return
            if not isinstance(part, BodyPartReader):
                raise BadInput("A form cannot hold another form.")
            yield part
        raise LimitExceeded(f"The form has more than the limit of {most - 1} fields.")

    async def _drain(self, read: Callable[[int], Awaitable[bytes]], limit: int) -> bytes:
        chunks = []
        while chunk := await read(_CHUNK):
            self._size += len(chunk)
            self._check_size(self._size, limit)
            self._charge()
            chunks.append(chunk)
        return b"".join(chunks)

    def _charge(self) -> None:
        more = max(self._size - _FREE_BYTES, 0) - self.charged
        is_alone = self._memory.used == self.charged
        if more and not is_alone and self._memory.used + more > self._memory.limit:
            raise Busy("Too many large reports are in work just now. Please try again in a minute.")
        self._memory.used += more
        self.charged += more

    @staticmethod
    def _check_size(size: int, limit: int) -> None:
        if size > limit:
            small = f"The request is larger than the limit of {limit >> 10} KB."
            raise LimitExceeded(TOO_LARGE if limit >= MAX_REPORT_BYTES else small)


def _add(form: Form, part: BodyPartReader, data: bytes) -> None:
    # `curl -F env=@report.txt` sends a field as a file.
    if part.filename is None or part.name in ("env", "facts", "ruled_out"):
        form.fields[part.name or ""] = data
    elif part.filename or data:  # A browser sends an empty part for a file box that was left empty.
        if len(form.files) == MAX_FILES:
            raise LimitExceeded(TOO_MANY)
        form.files.append((part.filename or "file", data))


@contextmanager
def _readable() -> Iterator[None]:
    try:
        yield
    except BadInput:
        raise
    except TimeoutError:
        raise TooSlow(f"The upload took longer than the limit of {_PATIENCE_SECONDS} s.") from None
    # aiohttp's multipart reader has no exception of its own.
    except (ValueError, AssertionError, KeyError, RuntimeError, HttpProcessingError, web.RequestPayloadError):
        raise BadInput("The request's body is damaged, or is not what its headers say.") from None
    except ConnectionError:
        raise BadInput("The upload was cut off.") from None
