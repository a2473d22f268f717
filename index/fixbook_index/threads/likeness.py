"""Which of an index folder's threads are like a report."""

import json
from datetime import UTC, datetime
from pathlib import Path

import numpy as np

from fixbook_index.encoders import Encoder
from fixbook_index.threads.arrays import Array, best, map_array
from fixbook_index.threads.gist import Gist
from fixbook_index.threads.hit import ThreadHit
from fixbook_index.threads.neighbours import Neighbours
from fixbook_index.threads.words import ThreadWords

_CANDIDATES = 200  # From each route.
_SHOWN = 3
_WORDS_SHARE = 0.6
_SAME_FAULT = 0.1
# Likeness from which a thread is worth showing unasked. Words alone give lower figures.
_STRONG, _STRONG_BY_WORDS = 0.45, 0.35
# Faults come in waves, so a thread loses a little each time that its weeks of silence multiply.
_STALENESS = 0.03
_WEEK = 7 * 86400
_UNDATED_WEEKS = 52


class Ranker:
    """Holds nothing that a search changes, so any number of threads may share it."""

    def __init__(self, folder: Path, threads: int, encoder: Encoder | None) -> None:
        self._encoder = encoder
        self._words = ThreadWords(folder, threads)
        self._hits, self._hit_starts = map_array(folder, "hits"), map_array(folder, "hit_starts")
        self._times, self._time_starts = map_array(folder, "times"), map_array(folder, "time_starts")
        self._opened, self._last_active = map_array(folder, "opened"), map_array(folder, "last_active")
        self._faults = map_array(folder, "faults")
        if encoder:
            self._titles, self._passages = map_array(folder, "titles"), map_array(folder, "passages")
            self._neighbours = Neighbours(folder, self._passages)

    def rank(self, gist: Gist, *, limit: int | None, as_of: datetime | None) -> list[ThreadHit]:
        moment = (as_of if as_of.tzinfo else as_of.replace(tzinfo=UTC)).timestamp() if as_of else np.inf
        older = int(np.searchsorted(self._opened, moment))
        if not older:
            return []
        staleness = self._staleness(older, moment)
        same_fault = (self._faults[:older] == gist.fault) & bool(gist.fault)
        rows, likeness = self._likeness(gist, same_fault, staleness, max(limit or 0, _CANDIDATES))
        order = np.argsort(staleness[rows] - likeness, kind="stable")
        if limit is None:
            strong = same_fault[rows] | (likeness >= (_STRONG if self._encoder else _STRONG_BY_WORDS))
            order = order[strong[order]]
        return [self._hit(row) for row in rows[order[: _SHOWN if limit is None else limit]]]

    def _likeness(self, gist: Gist, same_fault: Array, staleness: Array, count: int) -> tuple[Array, Array]:
        """Candidates, and for each a mean of its likeness in words and in meaning."""
        older, bonus = len(staleness), _SAME_FAULT * same_fault
        words = self._words.cosines(gist.terms)[:older]
        rows = np.union1d(best(_WORDS_SHARE * words + bonus - staleness, count), best(words + bonus, count))
        if not self._encoder:
            return rows, words[rows] + bonus[rows]
        title, passage = self._encoder.encode([gist.title, gist.passage])
        rows = np.union1d(rows, self._neighbours.nearest(passage, count, among_first=older))
        meaning = (self._titles[rows] @ title + self._passages[rows] @ passage) / 2
        return rows, _WORDS_SHARE * words[rows] + (1 - _WORDS_SHARE) * meaning + bonus[rows]

    def _staleness(self, older: int, moment: float) -> Array:
        active = self._last_active[:older]
        if active.max() >= moment:
            # Comments from after the moment must not count.
            times = self._times[: self._time_starts[older]]
            active = np.maximum.reduceat(np.where(times < moment, times, -np.inf), self._time_starts[:older])
        dated = np.isfinite(active)
        weeks = np.full(older, _UNDATED_WEEKS, dtype=np.float32)
        weeks[dated] = (active.max() - active[dated]) / _WEEK
        return _STALENESS * np.log1p(weeks)

    def _hit(self, row: int) -> ThreadHit:
        return ThreadHit(
            **json.loads(self._hits[self._hit_starts[row] : self._hit_starts[row + 1]].tobytes())
        )
