"""The log that the app itself wrote last."""

from __future__ import annotations

import contextlib
import os
from pathlib import Path
from typing import Iterable

from fixbook.doctor.probes.files import MB, children, decode

_LOG_HEAD, _LOG_TAIL = 64 * 1024, MB // 4


def latest_log(code: Path, patterns: Iterable[str]) -> Path | None:
    found = []
    for pattern in patterns:
        place = code / os.path.expanduser(os.path.expandvars(pattern))  # noqa: PTH111
        for path in children(place.parent, place.name):
            with contextlib.suppress(OSError):
                if path.is_file() and path.stat().st_size:
                    found.append((path.stat().st_mtime, path))
    return max(found)[1] if found else None


def log_text(path: Path) -> str:
    """Its start, with the versions, and its end. Half a line could be half a key, so lines stay whole."""
    try:
        with path.open("rb") as file:
            data = file.read(_LOG_HEAD + _LOG_TAIL)
            if not file.read(1):
                return decode(data).replace("\r\n", "\n")
            file.seek(-_LOG_TAIL & ~1, os.SEEK_END)
            mark = data[:2] if data[:2] in (b"\xff\xfe", b"\xfe\xff") else b""
            head, tail = decode(data[:_LOG_HEAD]), decode(mark + file.read(_LOG_TAIL))
    except OSError:
        return ""
    return "\n".join([*head.splitlines()[:-1], "[...]", *tail.splitlines()[1:]])
