"""Two lanes of work, so that a huge log, an archive or a screenshot never holds up a small report."""

import asyncio
import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from fixbook_kb.problems import FixbookError

SMALL_BYTES = 256 * 1024
_PACKED = (b"\x1f\x8b", b"PK", b"\x89PNG", b"\xff\xd8", b"RIFF", b"GIF8", b"BM", b"II*\0", b"MM\0*")

_Result = TypeVar("_Result")


class Busy(FixbookError):
    """Too many reports are waiting."""


class Lanes:
    def __init__(self, *, queue_length: int) -> None:
        self.waiting = 0
        self._queue_length = queue_length
        self._small = ThreadPoolExecutor(min(os.cpu_count() or 1, 4), "small-reports")
        self._large = ThreadPoolExecutor(1, "large-reports")

    async def run(
        self, work: Callable[[], _Result], *, characters: int, files: Sequence[tuple[str, bytes]] = ()
    ) -> _Result:
        """Do `work` in the lane for a report of this much text and these files. Raises `Busy`."""
        if self.waiting >= self._queue_length:
            raise Busy("fixbook is very busy just now. Please try again in a minute.")
        size = characters + sum(len(data) for _, data in files)
        is_small = size <= SMALL_BYTES and not any(data.startswith(_PACKED) for _, data in files)
        self.waiting += 1
        try:
            return await asyncio.get_running_loop().run_in_executor(
                self._small if is_small else self._large, work
            )
        finally:
            self.waiting -= 1

    def close(self) -> None:
        for lane in (self._small, self._large):
            lane.shutdown(cancel_futures=True)
