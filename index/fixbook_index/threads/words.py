"""TF-IDF cosine over an inverted index. Unlike BM25 it lies in 0 to 1, so it adds to a vector's cosine."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from fixbook_index.threads.arrays import Array, map_array, save_arrays

# Rare terms are read first. Past this, the rest are so common that they barely move a score.
_MAX_POSTINGS = 150_000


def as_array(terms: dict[int, int]) -> Array:
    return np.array(list(terms.items()), dtype=np.uint32).reshape(-1, 2)


def write_words(folder: Path, threads: Sequence[Array]) -> None:
    terms, counts = np.concatenate(threads).T
    rows = np.repeat(np.arange(len(threads), dtype=np.int32), [len(each) for each in threads])
    order = np.argsort(terms, kind="stable")
    terms, counts, rows = terms[order], counts[order], rows[order]
    vocabulary, starts, spread = np.unique(terms, return_index=True, return_counts=True)
    weights = _weights(counts, np.repeat(spread, spread), len(threads))
    weights /= np.sqrt(np.bincount(rows, weights**2))[rows]
    save_arrays(
        folder,
        terms=vocabulary,
        term_starts=np.append(starts, len(terms)),
        term_rows=rows,
        term_weights=weights.astype(np.float32),
    )


class ThreadWords:
    def __init__(self, folder: Path, threads: int) -> None:
        self._threads = threads
        self._terms, self._starts, self._rows, self._weights = (
            map_array(folder, name) for name in ("terms", "term_starts", "term_rows", "term_weights")
        )

    def cosines(self, query: dict[int, int]) -> Array:
        """One for each thread."""
        scores = np.zeros(self._threads, dtype=np.float32)
        if not query or not len(self._terms):
            return scores
        terms, counts = as_array(query).T
        places = np.minimum(np.searchsorted(self._terms, terms), len(self._terms) - 1)
        starts = self._starts[places]
        spread = np.where(self._terms[places] == terms, self._starts[places + 1] - starts, 0)
        weights = _weights(counts, np.maximum(spread, 1), self._threads)
        weights /= np.linalg.norm(weights)
        rarest = np.argsort(spread, kind="stable")
        for term in rarest[np.cumsum(spread[rarest]) <= _MAX_POSTINGS]:
            postings = slice(starts[term], starts[term] + spread[term])
            scores[self._rows[postings]] += weights[term] * self._weights[postings]
        return scores


def _weights(counts: Array, spread: Array, threads: int) -> Array:
    # A handful of threads cannot show which words are common, so they are weighed as part of a larger set.
    weights: Array = (1 + np.log(counts)) * np.log((max(threads, 30) + 1) / (spread + 0.5))
    return weights
