"""Candidates by three routes: signatures, BM25 and FAISS. The machine plays no part yet."""

import re
from collections import defaultdict
from collections.abc import Collection
from concurrent.futures import ThreadPoolExecutor
from itertools import zip_longest
from typing import Literal, get_args

from fixbook_index.cases.index import CaseIndex
from fixbook_index.encoders.base import Encoder
from fixbook_index.ranking.situation import has_story
from fixbook_kb.cases.signatures import Hit, SignatureFinder
from fixbook_kb.logs.model import Reading, Role
from fixbook_kb.record import Record

Route = Literal["signatures", "bm25", "faiss"]
ROUTES: tuple[Route, ...] = get_args(Route)

_PER_QUERY = 5
_ERROR_LENGTH = 300
_PROSE_LENGTH = 600
_CONTEXT_LINES = 30
_BM25_UNIT = 30  # Brings its scores near the range of a cosine.
_UNRELATED_COSINE = 0.3
_FOLDERS = re.compile(r"(?<![\w/\\])(?:[A-Za-z]:|~)?[\\/]+(?:[^\s'\"\\/]+[\\/]+)+")


class Candidate(Record):
    id: str
    hits: list[Hit] = []
    # By query and route, as in `error_cosine`. A name that ends in `_lead` says how far the case stands
    # out from the crowd, which matters since a long or vague query is somewhat like everything.
    likeness: dict[str, float] = {}


class Retrieval:
    """The model takes most of an answer's time: it is asked only if need be, and beside the other work."""

    def __init__(
        self,
        reading: Reading,
        index: CaseIndex,
        encoder: Encoder | None,
        *,
        routes: Collection[Route] = ROUTES,
    ) -> None:
        self._index, self._routes = index, routes
        self._hits = _find_signatures(reading, index) if "signatures" in routes else {}
        self._queries = _queries(reading)
        wants_model = "faiss" in routes and not _is_settled(self._hits)
        pool = ThreadPoolExecutor(2)
        self._embedded = {
            name: pool.submit(encoder.encode, [query])
            for name, query in self._queries.items()
            if wants_model and encoder and name != "context"
        }
        pool.shutdown(wait=False)

    def candidates(self) -> list[Candidate]:
        scores = self._scores()
        nearest = {
            name: sorted(each, key=each.__getitem__, reverse=True)[:_PER_QUERY]
            for name, each in scores.items()
        }
        crowd = {
            name: max(scores[name][cases[-1]], 0)
            for name, cases in nearest.items()
            if len(cases) == _PER_QUERY
        }

        def likeness(case: int) -> dict[str, float]:
            values = {name: each.get(case, 0) for name, each in scores.items()}
            values |= {f"{name}_lead": value - crowd.get(name, 0) for name, value in values.items()}
            return {name: round(value, 3) for name, value in values.items() if value > 0}

        return [
            Candidate(id=self._index.ids[case], hits=self._hits.get(case, []), likeness=likeness(case))
            for case in sorted({*self._hits}.union(*nearest.values()))
        ]

    def _scores(self) -> dict[str, dict[int, float]]:
        scores = {
            f"{name}_bm25": {
                case: score / _BM25_UNIT for case, score in self._index.words.scores(query).items()
            }
            for name, query in self._queries.items()
            if "bm25" in self._routes
        }
        for name, vectors in self._embedded.items():
            cosines = self._index.vectors.similarities(vectors.result()[0])
            scores[f"{name}_cosine"] = {case: cosine - _UNRELATED_COSINE for case, cosine in cosines.items()}
        return scores


def cases_to_embed(reading: Reading, index: CaseIndex) -> list[int] | None:
    """The numbers of the cases whose vectors matter most to this report, or `None` if it needs no model."""
    hits, queries = _find_signatures(reading, index), _queries(reading)
    if _is_settled(hits) or not queries.keys() - {"context"}:
        return None
    by_words = [index.words.scores(query) for query in queries.values()]
    orders = [sorted(scores, key=scores.__getitem__, reverse=True) for scores in by_words]
    return [*hits, *(case for rank in zip_longest(*orders) for case in rank if case is not None)]


def _find_signatures(reading: Reading, index: CaseIndex) -> dict[int, list[Hit]]:
    finder = SignatureFinder(reading)
    hits = defaultdict(list)
    for number, position in index.cued_signatures(reading.text):
        case = index.at(number)
        if hit := finder.find(case.signatures[position]):
            is_other_program = case.topic and has_story(reading) and not finder.occurs(case.topic)
            hits[number].append(hit.model_copy(update={"weak": True}) if is_other_program else hit)
    return hits


def _is_settled(hits: dict[int, list[Hit]]) -> bool:
    """One case alone claims the root error, and asks nothing of the machine for it."""
    claims = [(case, hit) for case in hits for hit in hits[case] if hit.place == "root" and not hit.weak]
    return len({case for case, _ in claims}) == 1 and any(not hit.needs for _, hit in claims)


def _queries(reading: Reading) -> dict[str, str]:
    """The error and the prose, never the raw paste: the model reads only 256 tokens."""
    queries = {"prose": reading.prose[:_PROSE_LENGTH]}
    if reading.root and reading.root.role is not Role.WRAPPER:
        # Folders differ from machine to machine, and would crowd out the message.
        queries["error"] = _FOLDERS.sub("", reading.root.text[: 4 * _ERROR_LENGTH])[:_ERROR_LENGTH]
    # The log's last lines, the last first. They name the library that failed, even in a traceback cut short.
    log = [
        line
        for line in reading.lines
        if line.role is not Role.PROSE and not (reading.root and line.text == reading.root.text)
    ]
    queries["context"] = " ".join(line.text[-120:] for line in reversed(log[-_CONTEXT_LINES:]))
    return {name: query for name, query in queries.items() if query.strip()}
