"""How a call to GitHub fails."""

from fixbook_kb.problems import FixbookError


class Refused(FixbookError):
    """GitHub said no, and would say so again."""

    def __init__(self, message: str, *, status: int) -> None:
        super().__init__(message)
        self.status = status


class TryLater(FixbookError):
    """The same call may work later, but not within `seconds`."""

    seconds = 0.0


class Unavailable(TryLater):
    """No usable response came. A write may have happened all the same."""


class BadCredentials(TryLater):
    """The token or the App's key is wrong, or has expired."""


class RateLimited(TryLater):
    def __init__(self, seconds: float) -> None:
        super().__init__(f"GitHub's rate limit holds for {seconds:,.0f} s")
        self.seconds = seconds
