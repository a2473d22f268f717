"""Reading files, whatever state they are in."""

from __future__ import annotations

import contextlib
import json
import os
import re
import sys
from pathlib import Path
from typing import Any, Dict

Facts = Dict[str, Any]

MB = 1024 * 1024
OS = {"win32": "windows", "darwin": "macos"}.get(sys.platform, "linux")


def words(text: str) -> tuple[str, ...]:
    return tuple(text.split())


def home_folder() -> Path:
    return Path(os.path.expanduser("~"))  # noqa: PTH111  (Path.home raises where there is none.)


def absolute(path: str | Path) -> Path:
    """Links are not followed: a venv's python is a link to another Python, which has other packages."""
    return Path(os.path.abspath(path))  # noqa: PTH100


def exists(path: Path) -> bool:
    return os.path.lexists(path)


def children(folder: Path, pattern: str) -> list[Path]:
    try:
        return sorted(folder.glob(pattern))
    except OSError:
        return []


def decode(data: bytes) -> str:
    if data[:2] in (b"\xff\xfe", b"\xfe\xff"):
        return data.decode("utf-16", "replace")
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError:
        return data.decode("oem" if OS == "windows" else "utf-8", "replace")


def read(path: Path) -> str:
    try:
        if not path.is_file():  # Reading a pipe could wait for ever.
            return ""
        with path.open("rb") as file:
            return decode(file.read(MB))
    except OSError:
        return ""


def find(pattern: str, text: str) -> str | None:
    found = re.search(pattern, text, re.MULTILINE)
    return found.group(1).strip() if found else None


def megabytes(amount: str | None, unit: str = "MB") -> int | None:
    scale = {"B": 1 / MB, "KB": 1 / 1024, "MB": 1, "GB": 1024}[unit]
    return int(float(amount) * scale) if amount and re.fullmatch(r"\d+(\.\d+)?", amount) else None


def json_in(text: str | None) -> Facts:
    """The object in a tool's output, which may have warnings around it."""
    with contextlib.suppress(ValueError):
        if text:
            return dict(json.JSONDecoder().raw_decode(text, text.index("{"))[0])
    return {}
