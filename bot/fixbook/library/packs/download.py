"""Fetching a pack. The request holds nothing about the user or the machine."""

import http.client
import time
import urllib.error
import urllib.request
from typing import Any
from urllib.parse import urlsplit

from fixbook.hosting.proxy import LOOPBACK
from fixbook.library.packs.model import MAX_BYTES, TOO_LARGE
from fixbook_kb.problems import BadInput, FixbookError, LimitExceeded

_SILENCE_SECONDS = 30
_LONGEST_SECONDS = 600


class _SafeRedirects(urllib.request.HTTPRedirectHandler):
    def redirect_request(self, request: urllib.request.Request, *more: Any) -> urllib.request.Request | None:
        target = more[-1]
        if urlsplit(target).scheme not in ("https", request.type):
            raise BadInput("the pack's address leads on to one that is not https")
        _check_address(target)
        return super().redirect_request(request, *more)


def download(url: str) -> bytes:
    host = _check_address(url)
    proxies = urllib.request.ProxyHandler({} if host in LOOPBACK else None)
    request = urllib.request.Request(url, headers={"User-Agent": "fixbook"})
    deadline, data = time.monotonic() + _LONGEST_SECONDS, bytearray()
    try:
        with urllib.request.build_opener(proxies, _SafeRedirects).open(
            request, timeout=_SILENCE_SECONDS
        ) as reply:
            while chunk := reply.read1(2**16):
                data += chunk
                if len(data) > MAX_BYTES:
                    raise LimitExceeded(TOO_LARGE)
                if time.monotonic() > deadline:
                    raise TimeoutError(f"it took more than {_LONGEST_SECONDS // 60} minutes")
    except (http.client.InvalidURL, UnicodeError):
        raise BadInput("the pack's address has a space or a letter that must be written with %") from None
    except (OSError, http.client.HTTPException) as failure:
        # Only the host is named: the rest of the address may hold a token.
        raise FixbookError(f"cannot fetch the pack from {host}: {failure}") from None
    return bytes(data)


def _check_address(url: str) -> str:
    """A pack's checksums come with it, so only TLS shows who it is from."""
    try:
        parts = urlsplit(url)
        is_safe = parts.scheme == "https" or (parts.scheme == "http" and parts.hostname in LOOPBACK)
        if is_safe and parts.hostname and parts.port != 0 and not parts.username:
            return parts.hostname
    except ValueError:
        pass
    raise BadInput("a pack's address must be like https://HOST/PATH, with no user name or password")
