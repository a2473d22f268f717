"""The rules of a library. They take no part in retrieval, and each is parsed only when it may apply."""

import json
from collections.abc import Iterator, Sequence
from functools import cached_property

from fixbook_index.cases.cues import Cues
from fixbook_kb.cases.model import Case
from fixbook_kb.cases.patterns import required_words


class RuleIndex:
    def __init__(self, data: bytes) -> None:
        self._data = data
        self._parsed: dict[str, Case] = {}

    @cached_property
    def _entries(self) -> dict[str, tuple[list[list[str]], list[str], str]]:
        """By id: each signature's cue words, the conditions, and the rule."""
        entries: dict[str, tuple[list[list[str]], list[str], str]] = json.loads(self._data or b"{}")
        return entries

    def __iter__(self) -> Iterator[Case]:
        return map(self.at, self._entries)

    def get(self, id: str) -> Case | None:
        return self.at(id) if id in self._entries else None

    def at(self, id: str) -> Case:
        if id not in self._parsed:
            self._parsed[id] = Case.model_validate_json(self._entries[id][2])
        return self._parsed[id]

    def conditions(self) -> Iterator[tuple[str, bool, list[str]]]:
        """Each rule's id, whether it has signatures, and its conditions."""
        return ((id, bool(cues), conditions) for id, (cues, conditions, _) in self._entries.items())

    def cued_signatures(self, text: str) -> list[tuple[str, int]]:
        """The id of each rule, and the number of each signature, that could occur in the text."""
        return self._cues.found_in(text)

    @cached_property
    def _cues(self) -> Cues[tuple[str, int]]:
        return Cues(
            ((id, number), words)
            for id, (cues, _, _) in self._entries.items()
            for number, words in enumerate(cues)
        )


def build_rules(rules: Sequence[Case]) -> bytes:
    entries = {
        rule.id: (
            [required_words(signature.pattern) or [""] for signature in rule.signatures],
            rule.conditions,
            rule.model_dump_json(exclude_defaults=True),
        )
        for rule in rules
    }
    return json.dumps(entries).encode()
