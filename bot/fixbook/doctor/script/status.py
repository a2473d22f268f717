"""One line on a terminal that says what is being checked."""

from __future__ import annotations

import contextlib
import sys
import time
from typing import Iterator

from fixbook.doctor.probes.survey import Announce

_LINE_WIDTH = 60


@contextlib.contextmanager
def status_line() -> Iterator[Announce]:
    stage, shown = "", 0.0

    def show(text: str) -> None:
        nonlocal stage, shown
        # A Windows console is slow, so a count is drawn only now and then.
        if sys.stderr.isatty() and (text.partition(":")[0] != stage or time.monotonic() - shown > 0.1):
            stage, shown = text.partition(":")[0], time.monotonic()
            print(f"\r{text[:_LINE_WIDTH]:{_LINE_WIDTH}}\r", end="", file=sys.stderr, flush=True)

    try:
        yield show
    finally:
        show("")
