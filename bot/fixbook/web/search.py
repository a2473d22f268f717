"""Looking through the cases by words and by meaning."""

from heapq import nlargest

from fixbook.book import Fixbook
from fixbook_kb.cases.model import Case

MAX_QUERY = 300
_MOST = 30
_LEAST_COSINE = 0.4
_RANK_OFFSET = 10


def search_cases(book: Fixbook, query: str) -> list[Case]:
    """The best first, by reciprocal rank. An empty query gives every case, by title."""
    index = book.index
    if not (query := query[:MAX_QUERY].strip()):
        return sorted(index, key=lambda case: case.title.casefold())
    routes = [index.words.scores(query)]
    if index.stamp and (encoder := book.encoder):
        cosines = index.vectors.similarities(encoder.encode([query])[0])
        routes.append({number: cosine for number, cosine in cosines.items() if cosine >= _LEAST_COSINE})
    points: dict[int, float] = {}
    for scores in routes:
        for rank, number in enumerate(nlargest(_MOST, scores, key=scores.__getitem__)):
            points[number] = points.get(number, 0) + 1 / (_RANK_OFFSET + rank)
    found = [index.at(number) for number in nlargest(_MOST, points, key=points.__getitem__)]
    named = index.get(query)
    return [named, *(case for case in found if case.id != named.id)] if named else found
