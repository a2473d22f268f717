"""Who is asking, and how often they may."""

import math
import time
from collections import OrderedDict
from collections.abc import Callable, Sequence
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network

from fixbook.web.problems import TooOften
from fixbook_kb.problems import BadInput

_MOST_CLIENTS = 100_000


class Proxies:
    def __init__(self, networks: Sequence[str]) -> None:
        try:
            self._networks = [ip_network(network, strict=False) for network in networks]
        except ValueError as failure:
            raise BadInput(f"server.trusted_proxies: {failure}") from None

    def client(self, peer: str | None, forwarded_for: Sequence[str]) -> str:
        """The nearest hop that is no trusted proxy. That hop could have made up all before it."""
        address = _parse(peer or "")
        hops = [hop for header in forwarded_for for hop in header.split(",")]
        while hops and self._holds(address) and (earlier := _parse(hops.pop())):
            address = earlier
        # One household has a whole /64.
        return str(ip_network((address, 64), strict=False) if isinstance(address, IPv6Address) else address)

    def trusts(self, peer: str | None) -> bool:
        return self._holds(_parse(peer or ""))

    def _holds(self, address: IPv4Address | IPv6Address | None) -> bool:
        return address is not None and any(address in network for network in self._networks)


def _parse(text: str) -> IPv4Address | IPv6Address | None:
    host = text.strip()
    # Some proxies add the port.
    if host.startswith("["):
        host = host[1:].partition("]")[0]
    elif host.count(":") == 1:
        host = host.partition(":")[0]
    try:
        address = ip_address(host.partition("%")[0])
    except ValueError:
        return None
    return (address.ipv4_mapped or address) if isinstance(address, IPv6Address) else address


class RateLimit:
    """A token bucket for each client: a minute's worth at once, refilled evenly. 0 is no limit."""

    def __init__(self, per_minute: int, *, of: str, clock: Callable[[], float] = time.monotonic) -> None:
        self._per_minute = per_minute
        self._of = of
        self._clock = clock
        self._buckets: OrderedDict[str, tuple[float, float]] = OrderedDict()

    def check(self, client: str) -> None:
        if self._per_minute and (missing := 1 - self._tokens(client)) > 0:
            seconds = math.ceil(missing * 60 / self._per_minute)
            raise TooOften(
                f"Past the limit of {self._per_minute} {self._of} a minute. Try again in {seconds} s.",
                seconds=seconds,
            )

    def spend(self, client: str) -> None:
        self.check(client)
        self._buckets[client] = max(self._tokens(client) - 1, 0), self._clock()
        self._buckets.move_to_end(client)
        if len(self._buckets) > _MOST_CLIENTS:
            self._buckets.popitem(last=False)

    def _tokens(self, client: str) -> float:
        now = self._clock()
        tokens, then = self._buckets.get(client, (self._per_minute, now))
        return min(tokens + (now - then) * self._per_minute / 60, self._per_minute)
