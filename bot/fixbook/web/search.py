"""Looking through the cases by words and by meaning."""

import re
from heapq import nlargest

from fixbook.book import Fixbook
from fixbook_kb.cases.conditions import check
from fixbook_kb.cases.model import Case
from fixbook_kb.environment.model import Environment, Gpu

MAX_QUERY = 300
_MOST = 30
_LEAST_COSINE = 0.4
_RANK_OFFSET = 10
_COMMONEST = Environment(os="windows", backend="cuda", gpus=[Gpu(vendor="nvidia")])


def search_cases(book: Fixbook, query: str) -> list[Case]:
    """The best first: by `_standing`, then by reciprocal rank. An empty query gives every case, by title."""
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
    found.sort(key=lambda case: _standing(case, _words(query)), reverse=True)
    named = index.get(query)
    return [named, *(case for case in found if case.id != named.id)] if named else found


def _standing(case: Case, phrase: str) -> tuple[bool, bool, bool, int]:
    """Of the cases that quote the words, those for the commonest machine lead, then the most insistent."""
    quotes = sum(phrase in _words(text) for text in (case.title, *case.messages))
    is_common = quotes > 0 and all(
        check(each, _COMMONEST).state != "contradicted" for each in case.conditions
    )
    return phrase == _words(case.title), quotes > 0, is_common, quotes


def _words(text: str) -> str:
    return " ".join(["", *re.findall(r"[^\W_]+", text.casefold()), ""])
