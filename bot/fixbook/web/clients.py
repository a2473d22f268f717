"""Who is asking, and how often they may."""

import math
import time
from collections.abc import Sequence
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network

from fixbook.hosting.pace import Pace
from fixbook.web.problems import TooOften
from fixbook_kb.problems import BadInput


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


def check_pace(pace: Pace, client: str, *, of: str) -> None:
    if seconds := math.ceil(pace.wait(client, time.monotonic())):
        message = f"Past the limit of {pace.count} {of} a minute. Try again in {seconds} s."
        raise TooOften(message, seconds=seconds)
