"""Candidates by three routes: signatures, BM25 and FAISS. The machine plays no part yet."""

from collections import defaultdict
from collections.abc import Collection
from concurrent.futures import ThreadPoolExecutor
from itertools import zip_longest
from typing import Literal, get_args

from fixbook_index.cases.embedding import embed
from fixbook_index.cases.index import CaseIndex
from fixbook_index.encoders.base import Encoder
from fixbook_index.ranking.complaints import complaints_in, is_other_complaint, only_points_at_log
from fixbook_index.ranking.queries import glossed, is_quoted, keywords_of, queries_of, worth_embedding
from fixbook_index.ranking.situation import has_story
from fixbook_kb.cases.signatures import Hit, SignatureFinder
from fixbook_kb.glossary import in_english
from fixbook_kb.logs.model import Reading
from fixbook_kb.record import Record

Route = Literal["signatures", "bm25", "faiss"]
ROUTES: tuple[Route, ...] = get_args(Route)

_PER_QUERY = 5
_QUOTE_LENGTH = 300
_BM25_UNIT = 30  # Brings its scores near the range of a cosine.
_UNRELATED_COSINE = 0.3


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
        self._index, self._routes, self._is_quoted = index, routes, is_quoted(reading)
        self._hits = _find_signatures(reading, index) if "signatures" in routes else {}
        self._queries = queries_of(reading)
        wants_model = "faiss" in routes and not _is_settled(self._hits)
        pool = ThreadPoolExecutor(2)
        self._embedded = {
            name: pool.submit(embed, encoder, [self._queries[name]])
            for name in worth_embedding(reading, self._queries)
            if wants_model and encoder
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
        is_told = "prose" in self._queries and ("error" not in self._queries or self._is_quoted)
        prose = in_english(self._queries.get("prose", ""))
        complaints = complaints_in(prose) if is_told else None
        points = only_points_at_log(prose)

        def likeness(case: int) -> dict[str, float]:
            values = {name: each.get(case, 0) for name, each in scores.items()}
            values |= {f"{name}_lead": value - crowd.get(name, 0) for name, value in values.items()}
            values["quoted"] = self._is_quoted
            values["not_in_log"] = "context" in self._queries and case not in self._hits
            values["pointed_at"] = points and case in self._hits
            if complaints is not None and case not in self._hits:
                values["other_complaint"] = is_other_complaint(complaints, self._index.at(case).symptoms)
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
            for name, query in keywords_of(self._queries).items()
            if "bm25" in self._routes
        }
        for name, embedded in self._embedded.items():
            vectors = self._index.vectors  # FAISS loads while the model does.
            query = embedded.result()[0]
            for kind, cosines in (
                ("cosine", vectors.similarities(query)),
                ("centre", vectors.near_centres(query)),
            ):
                scores[f"{name}_{kind}"] = {case: each - _UNRELATED_COSINE for case, each in cosines.items()}
        return scores


def cases_to_embed(reading: Reading, index: CaseIndex) -> list[int] | None:
    """The numbers of the cases whose vectors matter most to this report, or `None` if it needs no model."""
    hits, queries = _find_signatures(reading, index), queries_of(reading)
    if _is_settled(hits) or not worth_embedding(reading, queries):
        return None
    by_words = [index.words.scores(query) for query in keywords_of(queries).values()]
    orders = [sorted(scores, key=scores.__getitem__, reverse=True) for scores in by_words]
    return [*hits, *(case for rank in zip_longest(*orders) for case in rank if case is not None)]


def _find_signatures(reading: Reading, index: CaseIndex) -> dict[int, list[Hit]]:
    readings = [each for each in (reading, glossed(reading)) if each]
    finders = [SignatureFinder(each) for each in readings]
    hits = defaultdict(list)
    for number, position in index.cued_signatures("\n".join(each.text for each in readings)):
        case = index.at(number)
        signature = case.signatures[position]
        if hit := finders[0].find(signature):
            is_ours = (
                not case.topic or not has_story(reading) or any(each.occurs(case.topic) for each in finders)
            )
            hits[number].append(hit if is_ours else hit.model_copy(update={"weak": True}))
        elif finders[1:] and (hit := finders[1].find(signature)):
            hits[number].append(_in_their_words(hit, reading))
    return hits


def _in_their_words(hit: Hit, reading: Reading) -> Hit:
    """A gloss is too rough to be sure of, to quote, or to take a name from."""
    lines = (line for line in reading.lines if (line.file, line.number) == (hit.file, hit.line))
    return hit.model_copy(update={"weak": True, "text": next(lines).text[:_QUOTE_LENGTH], "captures": {}})


def _is_settled(hits: dict[int, list[Hit]]) -> bool:
    """One case alone claims the root error, and asks nothing of the machine for it."""
    claims = [(case, hit) for case in hits for hit in hits[case] if hit.place == "root" and not hit.weak]
    return len({case for case, _ in claims}) == 1 and any(not hit.needs for _, hit in claims)
