"""The launcher's flags, against the source of the app as it is installed: flags come and go with versions."""

from __future__ import annotations

import re
from pathlib import Path
from typing import Iterator, NamedTuple, Sequence

from fixbook.doctor.probes.files import children, exists, find, read, words

MAX_SOURCES = 3000
_NO_SOURCE = words("models custom_nodes extensions repositories output outputs input node_modules tests")
_FLAG = r"(?<!\S)--[A-Za-z][\w-]{0,60}"
_DEFAULT_PORT = (
    r"""(?:add_argument\(['"]--port['"][^)]{0,200}default|set_defaults\([^)]{0,400}\bport)=(\w{1,5})\b"""
)


class Options(NamedTuple):
    unknown: list[str]
    port: int | None


def launcher_arguments(text: str, commandline_args: str) -> str:
    """What the launcher surely hands to the app."""
    joined = re.sub(r"[\\^]\r?\n", " ", text)
    starts = (
        re.search(r"\b(?:main|launch|webui|entry_with_update|kohya_gui)\.py[\"']? ([^#&|>]*)", line)
        for line in joined.splitlines()
        if not re.match(r"(?i)\s|@?(?:#|::|rem\b|echo\b|if\b)", line)
    )
    return " ".join([commandline_args, *(start[1] for start in starts if start)])


def _sources(code: Path) -> Iterator[Path]:
    """The likeliest first. Add-ons declare their flags in `preload.py`."""
    folders = [
        path
        for path in children(code, "[!.]*")
        if path.name not in _NO_SOURCE and not exists(path / "pyvenv.cfg") and not children(path, "python*")
    ]
    yield from children(code, "*arg*.py")
    for pattern in ("*arg*.py", "*/*arg*.py"):
        yield from (path for folder in folders for path in children(folder, pattern))
    yield from (
        path for pattern in ("*.py", "*.sh", "extensions*/*/preload.py") for path in children(code, pattern)
    )
    for pattern in ("*.py", "*/*.py"):
        yield from (path for folder in folders for path in children(folder, pattern))


def _declared(flag: str, declared: Sequence[str]) -> bool:
    # argparse takes any start of a flag, and makes `--no-` forms itself.
    return any(each.startswith(flag) or f"--no-{each[2:]}" == flag for each in declared)


def options(code: Path, arguments: str) -> Options:
    unknown = list(dict.fromkeys(re.findall(_FLAG, re.sub(r'"[^"]*"', "", arguments))))[:100]
    port, parses = find(r"--(?:server[_-])?port[ =]+(\d{1,5})\b", arguments), False
    for _, path in zip(range(MAX_SOURCES), _sources(code)):
        text = read(path)
        if "add_argument" in text or path.suffix == ".sh":
            parses = parses or path.suffix == ".py"
            declared = re.findall(r"""['"](--[\w-]+)['"]""", text)
            unknown = [flag for flag in unknown if not _declared(flag, declared)]
            # An app whose default is None takes the next free port. Fooocus sets that over an inherited one.
            port = port or find(_DEFAULT_PORT, text)
        if parses and not unknown:
            break
    return Options(unknown if parses else [], int(port) if port and port.isdecimal() else None)
