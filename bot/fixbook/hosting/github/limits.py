"""GitHub's primary and secondary rate limits."""

import math
import time
from collections.abc import Mapping

from fixbook.hosting.github.problems import RateLimited

_RESERVE = 0.1
_FIRST_WAIT_SECONDS = 60
_LONGEST_WAIT_SECONDS = 3660  # The primary limit is hourly.


def is_rate_limit(status: int, headers: Mapping[str, str], message: str) -> bool:
    """A 403 is also what a locked issue or a missing permission gives."""
    signs = "retry-after" in headers or _is_spent(headers) or "rate limit" in message.lower()
    return status == 429 or (status == 403 and signs)


class Pause:
    """Keeps every caller away while a limit holds, as GitHub bans those who go on."""

    def __init__(self) -> None:
        self._until = 0.0
        self._strikes = 0

    def check(self) -> None:
        if (left := self._until - time.monotonic()) > 0:
            raise RateLimited(left)

    def begin(self, headers: Mapping[str, str]) -> RateLimited:
        seconds = _number(headers, "retry-after")
        if seconds is None and _is_spent(headers) and (reset := _number(headers, "x-ratelimit-reset")):
            seconds = reset - time.time()
        if seconds is None:
            seconds = _FIRST_WAIT_SECONDS * 2**self._strikes
        # The floor grows too, in case this machine's clock is ahead of GitHub's.
        seconds = min(max(seconds, 2**self._strikes), _LONGEST_WAIT_SECONDS)
        self._strikes = min(self._strikes + 1, 6)
        self._until = time.monotonic() + seconds
        return RateLimited(seconds)

    def spare(self, headers: Mapping[str, str]) -> None:
        """Pause while a tenth of the hour's budget is left, since replies draw on the same one."""
        left, limit, reset = (
            _number(headers, f"x-ratelimit-{name}") for name in ("remaining", "limit", "reset")
        )
        if left is not None and limit and reset and left <= limit * _RESERVE:
            self._until = time.monotonic() + min(reset - time.time(), _LONGEST_WAIT_SECONDS)

    def end(self) -> None:
        self._strikes = 0


def _is_spent(headers: Mapping[str, str]) -> bool:
    return _number(headers, "x-ratelimit-remaining") == 0


def _number(headers: Mapping[str, str], name: str) -> float | None:
    try:
        number = float(headers[name])
    except (KeyError, ValueError):
        return None
    return number if math.isfinite(number) else None
