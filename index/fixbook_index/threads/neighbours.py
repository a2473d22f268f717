"""The nearest vectors, by FAISS: exact while that is quick, then from clusters of 8-bit codes."""

import math
from pathlib import Path
from typing import Any

import faiss
import numpy as np

from fixbook_index.threads.arrays import Array

# benchmarks/faiss_types.py measures these choices.
EXACT_UP_TO = 10_000
PROBES = 32

_FILE = "clusters.faiss"
_TRAINING_PER_CLUSTER = 40


def cluster_count(vectors: int) -> int:
    return round(2 * math.sqrt(vectors))


def clustered(vectors: Array, codes: str = "SQ8") -> Any:
    clusters = cluster_count(len(vectors))
    index = faiss.index_factory(vectors.shape[1], f"IVF{clusters},{codes}", faiss.METRIC_INNER_PRODUCT)
    step = max(len(vectors) // (clusters * _TRAINING_PER_CLUSTER), 1)
    index.train(np.ascontiguousarray(vectors[::step]))
    index.add(vectors)
    return index


def write_neighbours(folder: Path, vectors: Array) -> None:
    if len(vectors) > EXACT_UP_TO:
        (folder / _FILE).write_bytes(faiss.serialize_index(clustered(vectors)).data)


class Neighbours:
    def __init__(self, folder: Path, vectors: Array) -> None:
        self._vectors = vectors
        self._clusters = _open(folder / _FILE) if (folder / _FILE).exists() else None

    def nearest(self, query: Array, count: int, *, among_first: int) -> Array:
        count, query = min(count, among_first), query[np.newaxis]
        if self._clusters is None or among_first <= EXACT_UP_TO:
            _, found = faiss.knn(query, self._vectors[:among_first], count, metric=faiss.METRIC_INNER_PRODUCT)
        else:
            allowed = faiss.IDSelectorRange(0, among_first)
            options = faiss.SearchParametersIVF()
            options.nprobe, options.sel = PROBES, allowed
            _, found = self._clusters.search(query, count, params=options)
        rows: Array = found[found >= 0]
        return rows


def _open(path: Path) -> Any:
    try:
        return faiss.read_index(str(path), faiss.IO_FLAG_MMAP | faiss.IO_FLAG_READ_ONLY)
    except (RuntimeError, TypeError):
        # On Windows, FAISS maps no files and opens no path outside the local code page.
        return faiss.deserialize_index(np.fromfile(path, dtype=np.uint8))
