"""Candidates by three routes: signatures, BM25 and FAISS. The machine plays no part yet."""

import re
from collections import defaultdict
from collections.abc import Collection
from heapq import nlargest
from typing import Literal, get_args

from fixbook_index.cases.index import CaseIndex
from fixbook_index.encoders.base import Encoder
from fixbook_kb.cases.signatures import Hit, SignatureFinder
from fixbook_kb.logs.model import Reading, Role
from fixbook_kb.record import Record

Route = Literal["signatures", "bm25", "faiss"]
ROUTES: tuple[Route, ...] = get_args(Route)

_PER_QUERY = 6
_ERROR_LENGTH = 300
_PROSE_LENGTH = 600
_FOLDERS = re.compile(r"(?<![\w/\\])(?:[A-Za-z]:|~)?[\\/]+(?:[^\s'\"\\/]+[\\/]+)+")


class Candidate(Record):
    id: str
    hits: list[Hit] = []
    error_cosine: float = 0
    prose_cosine: float = 0
    error_bm25: float = 0
    prose_bm25: float = 0


def retrieve(
    reading: Reading, index: CaseIndex, encoder: Encoder | None, *, routes: Collection[Route] = ROUTES
) -> list[Candidate]:
    hits = _find_signatures(reading, index) if "signatures" in routes else {}
    scores: dict[str, dict[int, float]] = {}
    for name, query in _queries(reading).items():
        if "bm25" in routes:
            scores[f"{name}_bm25"] = index.words.scores(query)
        if "faiss" in routes and encoder:
            scores[f"{name}_cosine"] = index.vectors.similarities(encoder.encode([query])[0])
    nearest = {
        number for each in scores.values() for number in nlargest(_PER_QUERY, each, key=each.__getitem__)
    }
    return [
        Candidate(
            id=index.ids[number],
            hits=hits.get(number, []),
            **{name: round(each.get(number, 0), 4) for name, each in scores.items()},
        )
        for number in sorted(nearest | hits.keys())
    ]


def _find_signatures(reading: Reading, index: CaseIndex) -> dict[int, list[Hit]]:
    finder = SignatureFinder(reading)
    hits = defaultdict(list)
    for number, position in index.cued_signatures(reading.text):
        if hit := finder.find(index.at(number).signatures[position]):
            hits[number].append(hit)
    return hits


def _queries(reading: Reading) -> dict[str, str]:
    """The error and the prose, never the raw paste: the model reads only 256 tokens."""
    queries = {"prose": reading.prose[:_PROSE_LENGTH]}
    if reading.root and reading.root.role is not Role.WRAPPER:
        # Folders differ from machine to machine, and would crowd out the message.
        queries["error"] = _FOLDERS.sub("", reading.root.text[: 4 * _ERROR_LENGTH])[:_ERROR_LENGTH]
    return {name: query for name, query in queries.items() if query.strip()}
