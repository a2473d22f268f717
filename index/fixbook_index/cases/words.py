"""BM25 over the cases' words, on SQLite's FTS5."""

import re
import sqlite3
import threading
from collections.abc import Sequence
from contextlib import closing

from fixbook_kb.cases.model import Case

_MAX_QUERY_WORDS = 60
_BEST = "SELECT rowid, -bm25(words) AS score FROM words WHERE words MATCH ? ORDER BY score DESC LIMIT 50"
_WORD = re.compile(r"[^\W_]{2,40}")
_FILLER = frozenset(
    """about after all also am an and any are as at be been but by can could did do does error errors for from
    get gets getting got had has have help how if in into is it its just me my no not now of on or please so
    that the then there this to up use using was we what when which why will with would you your""".split()  # noqa: SIM905
)


def build_words(cases: Sequence[Case]) -> bytes:
    with closing(sqlite3.connect(":memory:")) as database:
        database.execute(
            "CREATE VIRTUAL TABLE words USING fts5(text, content='', tokenize='porter unicode61')"
        )
        database.executemany(
            "INSERT INTO words(rowid, text) VALUES (?, ?)",
            (
                (number, "\n".join([case.title, case.cause, *case.messages, *case.symptoms]))
                for number, case in enumerate(cases)
            ),
        )
        database.execute("INSERT INTO words(words) VALUES ('optimize')")
        database.commit()
        return database.serialize()


def telling_words(text: str) -> list[str]:
    return [word for word in dict.fromkeys(_WORD.findall(text.lower())) if word not in _FILLER]


class Words:
    def __init__(self, data: bytes) -> None:
        self._database = sqlite3.connect(":memory:", check_same_thread=False)
        self._database.deserialize(data)
        self._lock = threading.Lock()

    def __del__(self) -> None:
        self._database.close()

    def scores(self, text: str) -> dict[int, float]:
        """The BM25 scores of the cases nearest to the text, by their numbers."""
        if not (words := telling_words(text)):
            return {}
        query = " OR ".join(f'"{word}"' for word in words[:_MAX_QUERY_WORDS])
        with self._lock:
            return dict(self._database.execute(_BEST, [query]))
