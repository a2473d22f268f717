"""Regular expressions that cost nothing until they are used. The doctor bundles this: keep to Python 3.8."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cached_property

# For `str.translate`: lines that differ only in their numbers then compare equal.
NO_DIGITS = str.maketrans("", "", "0123456789")


class Pattern:
    """Compiles on first use: most reports need a few of our patterns, and a cold start is short."""

    def __init__(self, source: str, flags: int = 0) -> None:
        self._source = source
        self._flags = flags

    @cached_property
    def compiled(self) -> re.Pattern[str]:
        return re.compile(self._source, self._flags)

    def match(self, text: str) -> re.Match[str] | None:
        return self.compiled.match(text)

    def search(self, text: str) -> re.Match[str] | None:
        return self.compiled.search(text)

    def finditer(self, text: str) -> Iterator[re.Match[str]]:
        return self.compiled.finditer(text)

    def split(self, text: str) -> list[str]:
        return self.compiled.split(text)

    def sub(self, replacement: str, text: str) -> str:
        return self.compiled.sub(replacement, text)
