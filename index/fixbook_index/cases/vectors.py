"""The cases' vectors, in FAISS. A case has one for each message and each description."""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import accumulate

import faiss
import numpy as np

from fixbook_index.cases.embedding import embed
from fixbook_index.encoders.base import Encoder, Vectors
from fixbook_index.progress import Progress

_NEIGHBOURS = 120
_NEAREST_CENTRES = 50
_CHUNK = 32


def build_vectors(
    texts: Sequence[str], encoder: Encoder, known: Mapping[str, Vectors], progress: Progress
) -> bytes:
    vectors = dict(known)
    if missing := [text for text in dict.fromkeys(texts) if text not in known]:
        with progress("Building the index of cases", len(missing)) as advance:
            for start in range(0, len(missing), _CHUNK):
                chunk = missing[start : start + _CHUNK]
                vectors.update(zip(chunk, embed(encoder, chunk), strict=True))
                advance(len(chunk))
    # Half precision is far finer than the model, and halves the memory.
    index = faiss.IndexScalarQuantizer(
        encoder.dimension, faiss.ScalarQuantizer.QT_fp16, faiss.METRIC_INNER_PRODUCT
    )
    if texts:
        index.add(np.array([vectors[text] for text in texts]))
    # Not `write_index`, which cannot open a path with non-ASCII letters on Windows.
    return bytes(faiss.serialize_index(index))


class CaseVectors:
    def __init__(self, data: bytes, owners: Sequence[int]) -> None:
        self._index = faiss.deserialize_index(np.frombuffer(data, dtype=np.uint8))
        self._owners = owners
        sizes = Counter(owners)  # A case's rows lie together.
        self._cases, self._centres = list(sizes), faiss.IndexFlatIP(self._index.d)
        for end, size in zip(accumulate(sizes.values()), sizes.values(), strict=True):
            centre = self._index.reconstruct_n(end - size, size).sum(axis=0)
            self._centres.add(centre[None] / np.linalg.norm(centre))

    def all(self) -> Vectors:
        vectors: Vectors = self._index.reconstruct_n(0, self._index.ntotal)
        return vectors

    def similarities(self, query: Vectors) -> dict[int, float]:
        """The best cosine of each case, by its number, among the query's nearest vectors."""
        if not self._owners:
            return {}
        cosines, rows = self._index.search(query[None], min(_NEIGHBOURS, len(self._owners)))
        best: dict[int, float] = {}
        for cosine, row in zip(cosines[0].tolist(), rows[0].tolist(), strict=True):
            best.setdefault(self._owners[row], cosine)
        return best

    def near_centres(self, query: Vectors) -> dict[int, float]:
        """The cosines with the cases' mean vectors: a report of several sentences is like no one text."""
        if not self._cases:
            return {}
        cosines, rows = self._centres.search(query[None], min(_NEAREST_CENTRES, len(self._cases)))
        return dict(zip((self._cases[row] for row in rows[0].tolist()), cosines[0].tolist(), strict=True))
