"""The proxy that the machine's variables name."""

import urllib.request
from urllib.parse import urlsplit

from fixbook_kb.problems import BadInput

LOOPBACK = ("localhost", "127.0.0.1", "::1")


def http_proxy(address: str) -> str | None:
    """Raises BadInput for a SOCKS proxy, to which aiohttp would speak HTTP."""
    url = urlsplit(address)
    proxy = urllib.request.getproxies().get(url.scheme)
    if not proxy or url.hostname in LOOPBACK or urllib.request.proxy_bypass(url.hostname or ""):
        return None
    if proxy.lower().startswith("socks"):
        raise BadInput(
            f"{url.scheme}_proxy names a SOCKS proxy, which cannot be used for {url.hostname}: "
            "set it to the proxy's http:// address"
        )
    return proxy
