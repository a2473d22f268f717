"""HTTP that carries no credentials but those it is handed."""

import aiohttp
from yarl import URL


def open_session() -> aiohttp.ClientSession:
    # Not `trust_env`, which would send the passwords in ~/.netrc along with finding the proxy.
    return aiohttp.ClientSession(
        cookie_jar=aiohttp.DummyCookieJar(), timeout=aiohttp.ClientTimeout(total=30, sock_connect=10)
    )


def origin(url: URL) -> tuple[str, str | None, int | None]:
    return url.scheme, url.host, url.port
