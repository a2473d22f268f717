"""Which of many signatures could occur in a text, by the words that each requires."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Generic, TypeVar

_Key = TypeVar("_Key")
_GRAM = 4


class Cues(Generic[_Key]):
    def __init__(self, signatures: Iterable[tuple[_Key, list[str]]]) -> None:
        self._keys: list[_Key] = []
        # By a word's last letters. Looking those up is far quicker than scanning for thousands of words.
        self._by_ending: dict[str, list[tuple[str, int]]] = defaultdict(list)
        for number, (key, words) in enumerate(signatures):
            self._keys.append(key)
            for word in words:
                self._by_ending[word[-_GRAM:] if len(word) >= _GRAM else ""].append((word, number))

    def found_in(self, text: str) -> list[_Key]:
        """In the order in which they were given."""
        folded = text.casefold()
        # The last slice is empty, and stands for the short words.
        endings = self._by_ending.keys() & (folded[at : at + _GRAM] for at in range(len(folded) + 1))
        found = {number for ending in endings for word, number in self._by_ending[ending] if word in folded}
        return [self._keys[number] for number in sorted(found)]
