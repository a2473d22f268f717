"""How often something may happen."""

from collections import OrderedDict, deque
from collections.abc import Hashable


class Pace:
    """At most `count` turns in any `seconds`, for each key; a count of 0 is no limit.

    Keys that fall idle are dropped. Use it from one thread.
    """

    def __init__(self, count: int, seconds: float) -> None:
        self.count = count
        self._seconds = seconds
        self._turns: OrderedDict[Hashable, deque[float]] = OrderedDict()

    def wait(self, key: Hashable, now: float) -> float:
        """Seconds until the next turn."""
        turns = self._turns.get(key)
        return max(0, turns[0] + self._seconds - now) if turns and len(turns) == self.count else 0

    def take(self, key: Hashable, now: float) -> bool:
        if self.wait(key, now):
            return False
        if self.count:
            self._turns.setdefault(key, deque(maxlen=self.count)).append(now)
            self._turns.move_to_end(key)
        while self._turns and next(iter(self._turns.values()))[-1] + self._seconds <= now:
            self._turns.popitem(last=False)
        return True
