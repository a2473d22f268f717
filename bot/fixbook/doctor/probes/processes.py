"""Running a program apart, so that its crash or hang is only a fact."""

from __future__ import annotations

import contextlib
import os
import shutil
import signal
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Iterable, Mapping, NamedTuple, Sequence

from fixbook.doctor.probes.files import MB, OS, children, decode, read
from fixbook.doctor.probes.variables import VISIBLE_DEVICES

TOOL_SECONDS = 15.0


class Completed(NamedTuple):
    code: int | None  # None: it ran out of time.
    output: str

    @property
    def problem(self) -> str:
        if self.code is None:
            return "no answer in time"
        return self.output.strip()[-250:] or describe_exit(self.code)


def describe_exit(code: int) -> str:
    """The words of Python's own launchers, which cases know."""
    if code < 0 and OS != "windows":
        with contextlib.suppress(ValueError):
            return f"died with {signal.Signals(-code)!r}"
    return f"returned non-zero exit status {code}"


def descendants(pid: int) -> list[int]:
    """Where /proc tells, those too that have left the process group."""
    listed = " ".join(read(path) for path in children(Path(f"/proc/{pid}/task"), "*/children"))
    return [each for child in map(int, listed.split()) for each in (child, *descendants(child))]


def end_tree(process: subprocess.Popen[bytes]) -> None:
    running = process.poll() is None
    if sys.platform == "win32":
        if running:
            with contextlib.suppress(OSError, subprocess.TimeoutExpired):
                command = ["taskkill", "/F", "/T", "/PID", str(process.pid)]
                subprocess.run(command, capture_output=True, timeout=TOOL_SECONDS, check=False)
    else:
        for pid in [*(descendants(process.pid) if running else []), -process.pid]:
            with contextlib.suppress(OSError):
                os.kill(pid, signal.SIGKILL)
    # A process that is stuck in a driver cannot be ended, so the wait is bounded.
    with contextlib.suppress(OSError, subprocess.TimeoutExpired):
        process.kill()
        process.wait(2)


def probe(command: Sequence[str], seconds: float, variables: Mapping[str, str]) -> Completed:
    """Run a program apart. Its output goes to a file, which, unlike a pipe, cannot block anybody."""
    with tempfile.TemporaryFile() as output:
        try:
            process = subprocess.Popen(
                command,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                env={**variables, "PYTHONDONTWRITEBYTECODE": "1", "CUDA_CACHE_DISABLE": "1"},
                start_new_session=True,
            )
        except OSError as error:
            return Completed(127, f"cannot start: {error.strerror}")
        try:
            code: int | None = process.wait(seconds)
        except subprocess.TimeoutExpired:
            code = None
        finally:
            end_tree(process)
        output.seek(max(0, output.seek(0, os.SEEK_END) - MB))
        return Completed(code, "".join(map(decode, output.read(MB).splitlines(keepends=True))))


class Tools:
    """Runs the system's tools, and notes which of them failed."""

    def __init__(self, seconds: float) -> None:
        self.seconds = seconds
        self.problems: dict[str, str] = {}
        self.hung: set[str] = set()

    def output(self, name: str, *arguments: str, folders: Iterable[Path] = ()) -> str | None:
        program = shutil.which(name, path=os.pathsep.join([*map(str, folders), *os.get_exec_path()]))
        if program is None or name in self.hung:
            return None
        # These would hide cards from the tools, or disguise them.
        masks = (*VISIBLE_DEVICES, "HSA_OVERRIDE_GFX_VERSION")
        variables = {key: value for key, value in os.environ.items() if key not in masks}
        outcome = probe([program, *arguments], self.seconds, {**variables, "LC_ALL": "C"})
        if outcome.code == 0:
            self.problems.pop(name, None)
            return outcome.output.replace("\r\n", "\n")
        if outcome.code is None:
            self.hung.add(name)
        self.problems[name] = outcome.problem
        return None
