"""Running a launcher, and keeping what it prints."""

from __future__ import annotations

import contextlib
import os
import re
import subprocess
import threading
from collections import deque
from pathlib import Path

from fixbook.doctor.probes.files import MB, OS, decode, read
from fixbook.doctor.probes.processes import describe_exit, end_tree
from fixbook.doctor.script.report import save
from fixbook_kb.logs.redact import redact_here


class Log:
    """The start and the end of a program's output: the first has the versions, the second the error."""

    def __init__(self, *, head: int = 64 * 1024, tail: int = MB) -> None:
        self._room, self._tail_limit = head, tail
        self._head = bytearray()
        self._tail: deque[bytes] = deque()
        self._tail_size = 0
        self._cut = False
        self._lock = threading.Lock()

    def add(self, data: bytes) -> None:
        with self._lock:
            room = self._room - len(self._head)
            self._head += data[:room]
            if data[room:]:
                self._tail.append(data[room:])
                self._tail_size += len(self._tail[-1])
            while self._tail and self._tail_size - len(self._tail[0]) >= self._tail_limit:
                self._tail_size -= len(self._tail.popleft())
                self._cut = True

    def text(self) -> str:
        with self._lock:
            head, tail = bytes(self._head), b"".join(self._tail)
            if self._cut:  # Half a line could be half a key, which redaction would miss.
                head = b"".join(head.splitlines(keepends=True)[:-1]) + b"[...]\n"
                tail = b"".join(tail.splitlines(keepends=True)[1:])
        return "".join(map(decode, (head + tail).splitlines(keepends=True))).replace("\r\n", "\n")


def start_launcher(launcher: Path) -> subprocess.Popen[bytes]:
    command: str | list[str] = [str(launcher)] if os.access(launcher, os.X_OK) else ["bash", str(launcher)]
    if OS == "windows":
        command = f'"{os.environ.get("COMSPEC", "cmd.exe")}" /d /s /c ""%DOCTOR_LAUNCHER%""'
    # With no keyboard a `pause` passes at once, but a launcher with a menu needs one.
    asks = re.search(r"(?im)^\W*(set +/p|choice|read)\b", read(launcher))
    # Into a pipe, Python would hold its output back and fail on characters that a console can show.
    variables = {"PYTHONUNBUFFERED": "1", "PYTHONIOENCODING": "utf-8", "DOCTOR_LAUNCHER": str(launcher)}
    return subprocess.Popen(
        command,
        cwd=launcher.parent,
        stdin=None if asks else subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        env={**os.environ, **variables},
    )


def record_launcher(launcher: Path, block: str, path: Path) -> None:
    """Show the launcher's output, and keep the file up to date: the window may be closed at any time."""
    process, log, changed = start_launcher(launcher), Log(), threading.Event()

    def copy() -> None:
        while process.stdout and (data := os.read(process.stdout.fileno(), 65536)):
            log.add(data)
            changed.set()
            print(decode(data), end="", flush=True)

    def write(ending: str = "") -> None:
        changed.clear()
        save(f"{redact_here(log.text()).rstrip()}\n{ending}\n{block}", path, path.parent)

    copier = threading.Thread(target=copy, daemon=True)
    copier.start()
    ending = ""
    try:
        # The output, not the launcher, has the last word: some start the app and leave.
        while copier.is_alive():
            copier.join(2)
            if changed.is_set():
                with contextlib.suppress(OSError):  # A virus scanner may hold the file for a moment.
                    write()
        if process.wait():
            ending = f"Command '{redact_here(launcher.name)}' {describe_exit(process.returncode)}.\n"
    except KeyboardInterrupt:
        ending = "Stopped with Ctrl+C.\n"
        copier.join(2)
        end_tree(process)
    write(ending)
