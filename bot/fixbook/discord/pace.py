"""How often something may happen."""

from collections import OrderedDict
from collections.abc import Hashable


class Pace:
    """At most `count` turns in any `seconds`, for each key. Keys that fall idle are dropped."""

    def __init__(self, count: int, seconds: float) -> None:
        self._count = count
        self._seconds = seconds
        self._turns: OrderedDict[Hashable, list[float]] = OrderedDict()

    def wait(self, key: Hashable, now: float) -> float:
        """Seconds until the next turn."""
        turns = self._turns.get(key, [])
        return max(0, turns[0] + self._seconds - now) if len(turns) == self._count else 0

    def take(self, key: Hashable, now: float) -> bool:
        if self.wait(key, now):
            return False
        self._turns[key] = [*self._turns.pop(key, []), now][-self._count :]
        while self._turns and next(iter(self._turns.values()))[-1] + self._seconds <= now:
            self._turns.popitem(last=False)
        return True
