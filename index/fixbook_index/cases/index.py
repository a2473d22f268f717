"""A built index, held in memory so that its folder may be replaced at any time."""

import json
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from fixbook_index.cases.rules import Rules, build_rules
from fixbook_index.cases.words import Words, build_words
from fixbook_index.encoders.base import Encoder, Vectors
from fixbook_index.progress import Progress, no_progress
from fixbook_kb.cases.model import Case
from fixbook_kb.cases.patterns import required_words

if TYPE_CHECKING:
    from fixbook_index.cases.vectors import CaseVectors

CATALOG, CASES, WORDS, VECTORS = "catalog.json", "cases.jsonl", "words.sqlite", "vectors.faiss"
RULES = "rules.json"


class CaseIndex:
    def __init__(self, files: Mapping[str, bytes]) -> None:
        self.files = files
        catalog = json.loads(files[CATALOG])
        self.fingerprint: str = catalog["fingerprint"]
        self.stamp: str | None = catalog["stamp"]
        self.ids: list[str] = catalog["ids"]
        self._numbers: dict[str, int] = catalog["aliases"] | {
            id: number for number, id in enumerate(self.ids)
        }
        self._cues: list[tuple[int, int, list[str]]] = catalog["cues"]
        self._owners: list[int] = catalog["owners"]
        self._lines = files[CASES].splitlines()
        self._parsed: dict[int, Case] = {}
        self.words = Words(files[WORDS])
        self.rules = Rules(files.get(RULES, b""))

    def __iter__(self) -> Iterator[Case]:
        return map(self.at, range(len(self.ids)))

    def at(self, number: int) -> Case:
        if number not in self._parsed:
            self._parsed[number] = Case.model_validate_json(self._lines[number])
        return self._parsed[number]

    def get(self, id_or_alias: str) -> Case | None:
        number = self._numbers.get(id_or_alias)
        return None if number is None else self.at(number)

    def cued_signatures(self, text: str) -> Iterator[tuple[int, int]]:
        """The numbers of each case and signature that could occur in the text."""
        folded = text.casefold()
        for case, signature, words in self._cues:
            for word in words:
                if word in folded:
                    yield case, signature
                    break

    @cached_property
    def vectors(self) -> "CaseVectors":
        from fixbook_index.cases.vectors import CaseVectors

        return CaseVectors(self.files[VECTORS], self._owners)

    def vectors_by_text(self) -> dict[str, Vectors]:
        from fixbook_index.cases.vectors import embedded_texts

        texts = [text for case in self for text in embedded_texts(case)]
        return dict(zip(texts, self.vectors.all(), strict=True))


def build_index(
    cases: Sequence[Case],
    encoder: Encoder | None,
    *,
    fingerprint: str = "",
    previous: CaseIndex | None = None,
    progress: Progress = no_progress,
) -> CaseIndex:
    """Embed only the texts that `previous` lacks."""
    rules = [case for case in cases if case.basis != "case"]
    cases = [case for case in cases if case.basis == "case"]
    files = {
        RULES: build_rules(rules),
        CASES: b"\n".join(case.model_dump_json(exclude_defaults=True).encode() for case in cases),
        WORDS: build_words(cases),
    }
    rows: list[tuple[int, str]] = []
    if encoder:
        from fixbook_index.cases.vectors import build_vectors, embedded_texts

        rows = [(number, text) for number, case in enumerate(cases) for text in embedded_texts(case)]
        known = previous.vectors_by_text() if previous and previous.stamp == encoder.stamp else {}
        files[VECTORS] = build_vectors([text for _, text in rows], encoder, known, progress)
    catalog = {
        "fingerprint": fingerprint,
        "stamp": encoder.stamp if encoder else None,
        "ids": [case.id for case in cases],
        "aliases": {alias: number for number, case in enumerate(cases) for alias in case.aliases},
        "cues": [
            (number, position, required_words(signature.pattern) or [""])
            for number, case in enumerate(cases)
            for position, signature in enumerate(case.signatures)
        ],
        "owners": [number for number, _ in rows],
    }
    return CaseIndex({**files, CATALOG: json.dumps(catalog).encode()})
