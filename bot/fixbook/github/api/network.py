"""HTTP that carries no credentials but those it is handed."""

import urllib.request

import aiohttp
from yarl import URL

_LOOPBACK = ("localhost", "127.0.0.1", "::1")


def open_session() -> aiohttp.ClientSession:
    # Not `trust_env`, which would send the passwords in ~/.netrc along with finding the proxy.
    return aiohttp.ClientSession(
        cookie_jar=aiohttp.DummyCookieJar(), timeout=aiohttp.ClientTimeout(total=30, sock_connect=10)
    )


def proxy_for(url: URL) -> str | None:
    proxy = urllib.request.getproxies().get(url.scheme)
    return (
        proxy
        if proxy and url.host not in _LOOPBACK and not urllib.request.proxy_bypass(url.host or "")
        else None
    )


def origin(url: URL) -> tuple[str, str | None, int | None]:
    return url.scheme, url.host, url.port
