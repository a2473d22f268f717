"""A built index, held in memory so that its folder may be replaced at any time."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import chain
from typing import TYPE_CHECKING

from fixbook_index.cases.cues import Cues
from fixbook_index.cases.rules import RuleIndex, build_rules
from fixbook_index.cases.words import Words, build_words
from fixbook_index.encoders.base import Encoder, Vectors
from fixbook_index.progress import Progress, no_progress
from fixbook_kb.cases.model import Case
from fixbook_kb.cases.patterns import required_words

if TYPE_CHECKING:
    from fixbook_index.cases.vectors import CaseVectors

CATALOG, CASES, WORDS, VECTORS = "catalog.json", "cases.jsonl", "words.sqlite", "vectors.faiss"
RULES = "rules.json"
# The most texts that one answer waits to have embedded, whatever the size of the library.
PORTION = 120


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
        self._cues: Cues[tuple[int, int]] = Cues(
            ((case, place), words) for case, place, words in catalog["cues"]
        )
        self._owners: list[int] = catalog["owners"]
        self.embedded = list(dict.fromkeys(self._owners))  # The numbers of the cases that have vectors.
        self._lines = files[CASES].splitlines()
        self._parsed: dict[int, Case] = {}
        self.words = Words(files[WORDS])
        self.rules = RuleIndex(files.get(RULES, b""))

    def __iter__(self) -> Iterator[Case]:
        return map(self.at, range(len(self.ids)))

    @property
    def lacks_vectors(self) -> bool:
        """The model is there, and has not yet read every case."""
        return self.stamp is not None and len(self.embedded) < len(self.ids)

    def at(self, number: int) -> Case:
        if number not in self._parsed:
            self._parsed[number] = Case.model_validate_json(self._lines[number])
        return self._parsed[number]

    def get(self, id_or_alias: str) -> Case | None:
        number = self._numbers.get(id_or_alias)
        return None if number is None else self.at(number)

    def cued_signatures(self, text: str) -> list[tuple[int, int]]:
        """The numbers of each case and signature that could occur in the text."""
        return self._cues.found_in(text)

    @cached_property
    def vectors(self) -> "CaseVectors":
        from fixbook_index.cases.vectors import CaseVectors

        return CaseVectors(self.files[VECTORS], self._owners)

    def vectors_by_text(self) -> dict[str, Vectors]:
        texts = [text for number in self.embedded for text in embedded_texts(self.at(number))]
        return dict(zip(texts, self.vectors.all(), strict=True))


def build_index(
    cases: Sequence[Case],
    encoder: Encoder | None,
    *,
    fingerprint: str = "",
    previous: CaseIndex | None = None,
    progress: Progress = no_progress,
    at_once: bool = True,
) -> CaseIndex:
    """Embed only the texts that `previous` lacks. Without `at_once`, more than a portion is put off."""
    rules = [case for case in cases if case.basis != "case"]
    cases = [case for case in cases if case.basis == "case"]
    catalog = {
        "fingerprint": fingerprint,
        "stamp": None,
        "ids": [case.id for case in cases],
        "aliases": {alias: number for number, case in enumerate(cases) for alias in case.aliases},
        "cues": [
            (number, position, required_words(signature.pattern) or [""])
            for number, case in enumerate(cases)
            for position, signature in enumerate(case.signatures)
        ],
        "owners": [],
    }
    index = CaseIndex(
        {
            CASES: b"\n".join(case.model_dump_json(exclude_defaults=True).encode() for case in cases),
            WORDS: build_words(cases),
            RULES: build_rules(rules),
            CATALOG: json.dumps(catalog).encode(),
        }
    )
    if encoder is None:
        return index
    known = previous.vectors_by_text() if previous and previous.stamp == encoder.stamp else {}
    texts = [embedded_texts(case) for case in cases]
    at_once = at_once or len({text for each in texts for text in each} - known.keys()) <= PORTION
    chosen = {number: each for number, each in enumerate(texts) if at_once or known.keys() >= set(each)}
    return _with_vectors(index, chosen, encoder, known, progress)


def embed_portion(index: CaseIndex, encoder: Encoder, *, first: Iterable[int]) -> CaseIndex:
    """The index with vectors for one more portion of its cases, beginning with these numbers."""
    chosen = {number: embedded_texts(index.at(number)) for number in index.embedded}
    room = PORTION
    for number in chain(first, range(len(index.ids))):
        if room <= 0:
            break
        if number not in chosen:
            chosen[number] = embedded_texts(index.at(number))
            room -= len(chosen[number])
    return _with_vectors(index, chosen, encoder, index.vectors_by_text(), no_progress)


def _with_vectors(
    index: CaseIndex,
    texts: Mapping[int, list[str]],
    encoder: Encoder,
    known: Mapping[str, Vectors],
    progress: Progress,
) -> CaseIndex:
    from fixbook_index.cases.vectors import build_vectors

    rows = [(number, text) for number in sorted(texts) for text in texts[number]]
    vectors = build_vectors([text for _, text in rows], encoder, known, progress)
    catalog = json.loads(index.files[CATALOG]) | {"stamp": encoder.stamp, "owners": [row[0] for row in rows]}
    return CaseIndex({**index.files, VECTORS: vectors, CATALOG: json.dumps(catalog).encode()})


def embedded_texts(case: Case) -> list[str]:
    return [*case.messages, *case.symptoms, f"{case.title}. {case.cause}"]
