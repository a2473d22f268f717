"""Run a command as if fixbook were not there, and keep a bounded copy of its output."""

import contextlib
import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from types import FrameType

from fixbook.cli.running.exits import CONTROL_C_EXIT
from fixbook.doctor.probes.processes import end_tree
from fixbook.doctor.script.recording import Log

# Once the command has ended, a background child of it may hold the streams open for ever.
LINGER_SECONDS = 0.5
PATIENCE_SECONDS = 3


@dataclass(frozen=True)
class Ending:
    code: int  # As `subprocess` gives it: negative for a signal.
    log: str
    silent_seconds: float | None  # Only after Ctrl+C: how long the command had printed nothing.
    unwanted: bool  # Whoever started fixbook has told it to stop, or has stopped reading.


class _Copier(threading.Thread):
    """Copies one of the command's streams to ours."""

    def __init__(self, target: int, log: Log) -> None:
        super().__init__(daemon=True)
        self._target_fd, self._log = target, log
        self._source, self.inlet = _channel(target)
        self.last_output = self._before_pause = self._after_pause = time.monotonic()
        self.writing = self.reader_left = False

    def run(self) -> None:
        # The log takes whole lines, so that the two streams do not cut into each other's.
        pending = b""
        with contextlib.suppress(OSError):  # A terminal ends with an error, not with an empty read.
            while data := os.read(self._source, 65536):
                self.writing = True
                if (now := time.monotonic()) - self.last_output > LINGER_SECONDS:
                    self._before_pause, self._after_pause = self.last_output, now
                self._write(data)
                pending += data
                whole = max(pending.rfind(b"\n"), pending.rfind(b"\r")) + 1
                whole = len(pending) if len(pending) > 65536 else whole
                self._log.add(pending[:whole])
                pending = pending[whole:]
                self.last_output, self.writing = time.monotonic(), False
        self._log.add(pending and pending + b"\n")
        os.close(self._source)

    def _write(self, data: bytes) -> None:
        while data:
            try:
                data = data[os.write(self._target_fd, data) :]
            except BlockingIOError:
                time.sleep(0.01)
            except OSError:
                self.reader_left = True
                raise

    def silence(self) -> float:
        """Seconds without output, not counting a reply to Ctrl+C, which can arrive before the signal does."""
        now = time.monotonic()
        return now - (self._before_pause if now - self._after_pause < LINGER_SECONDS else self.last_output)

    def finish(self) -> None:
        self.join(LINGER_SECONDS)
        while self.is_alive() and (self.writing or time.monotonic() - self.last_output < LINGER_SECONDS):
            self.join(0.05)


def _channel(target: int) -> tuple[int, int]:
    """A terminal for a terminal, so that the command keeps its colours and progress bars. Else a pipe."""
    if sys.platform != "win32" and os.isatty(target):
        import termios
        import tty

        with contextlib.suppress(OSError, termios.error):
            source, inlet = os.openpty()
            tty.setraw(inlet)
            termios.tcsetwinsize(inlet, termios.tcgetwinsize(target))
            return source, inlet
    return os.pipe()


class _Signals:
    """Lets the command decide what a signal means, as it would without fixbook."""

    def __init__(self, copiers: Sequence[_Copier]) -> None:
        self._copiers = copiers
        self.silent_seconds: float | None = None
        self.interrupts: list[float] = []
        self.stops: list[int] = []

    def _note(self, number: int, _frame: FrameType | None) -> None:
        if number == signal.SIGINT:
            self.interrupts.append(time.monotonic())
            if self.silent_seconds is None:
                self.silent_seconds = min(copier.silence() for copier in self._copiers)
        else:
            self.stops.append(number)

    @contextlib.contextmanager
    def caught(self) -> Iterator[None]:
        numbers = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)]
        # What is ignored, as under nohup, must stay so for the command.
        wanted = [number for number in numbers if signal.getsignal(number) != signal.SIG_IGN]
        before = {number: signal.signal(number, self._note) for number in wanted}
        try:
            yield
        finally:
            for number, handler in before.items():
                signal.signal(number, handler)


def _keyboard_reaches_command() -> bool:
    if sys.platform != "win32":
        try:
            with open("/dev/tty", "rb", buffering=0) as terminal:  # noqa: PTH123
                return os.tcgetpgrp(terminal.fileno()) == os.getpgrp()
        except OSError:
            return False
    return True


def _wait(process: subprocess.Popen[bytes], signals: _Signals) -> int:
    stops_sent, passed_on, hinted = 0, False, False
    while True:
        with contextlib.suppress(subprocess.TimeoutExpired):
            return process.wait(0.1)
        for number in signals.stops[stops_sent:]:
            process.send_signal(number)
            stops_sent += 1
        waited = time.monotonic() - signals.interrupts[0] if signals.interrupts else 0
        if len(signals.interrupts) > 1:  # A hang inside a driver never looks at Ctrl+C.
            end_tree(process)
            return CONTROL_C_EXIT if sys.platform == "win32" else -signal.SIGINT
        if waited > LINGER_SECONDS and not passed_on:
            passed_on = True
            if not _keyboard_reaches_command():
                process.send_signal(signal.SIGINT)
        if waited > PATIENCE_SECONDS and not hinted:
            hinted = True
            print("\nfixbook: the command is still running. Press Ctrl+C again to end it.", file=sys.stderr)


def _variables() -> dict[str, str]:
    """Into a pipe, Python would hold its output back and, on Windows, use an older code page."""
    variables = {"PYTHONUNBUFFERED": "1"}
    if sys.platform == "win32" and sys.stdout.isatty():
        import ctypes

        variables["PYTHONIOENCODING"] = f"cp{ctypes.windll.kernel32.GetConsoleOutputCP()}:replace"
    return variables | dict(os.environ)


def watch(command: Sequence[str]) -> Ending:
    """Raises OSError if the command cannot be started."""
    log = Log()
    # Where both streams go to one place, one channel keeps their order.
    together = sys.platform != "win32" and os.path.sameopenfile(1, 2)
    copiers = [_Copier(target, log) for target in ((1,) if together else (1, 2))]
    signals = _Signals(copiers)
    with signals.caught():
        try:
            for copier in copiers:
                copier.start()
            process = subprocess.Popen(
                command, stdout=copiers[0].inlet, stderr=copiers[-1].inlet, env=_variables(), close_fds=False
            )
        finally:
            for copier in copiers:
                os.close(copier.inlet)
        code = _wait(process, signals)
    for copier in copiers:
        copier.finish()
    unwanted = bool(signals.stops) or any(copier.reader_left for copier in copiers)
    return Ending(code, log.text(), signals.silent_seconds, unwanted)
