"""Whether a program listens on a port, from the system's own table. No socket is opened."""

from __future__ import annotations

import re
from pathlib import Path

from fixbook.doctor.probes.files import OS, read
from fixbook.doctor.probes.processes import Tools


def parse_netstat(text: str) -> set[int]:
    """The word for "listening" is translated, so a listener is told by having no other end."""
    listeners = r"(?im)^ *tcp\S* .*?[:.](\d{1,5}) +(?:0\.0\.0\.0:0|\[::\]:0|\*\.\*)\s"
    return set(map(int, re.findall(listeners, text)))


def listening_ports(tools: Tools) -> set[int]:
    if OS != "linux":
        return parse_netstat(tools.output("netstat", "-an", folders=[Path("/usr/sbin")]) or "")
    table = read(Path("/proc/net/tcp")) + read(Path("/proc/net/tcp6"))
    return {int(port, 16) for port in re.findall(r":([\dA-F]{4}) [\dA-F]+:0000 0A ", table)}
