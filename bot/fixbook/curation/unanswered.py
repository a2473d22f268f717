"""Unanswered errors, grouped by likeness: the list of cases to write next."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from fixbook_index.encoders import Encoder

# Where the name is the fault: each of these needs a case of its own.
_SUBJECT = re.compile(
    r"(?:has no attribute|cannot import name|No module named|keyword argument|KeyError:|NameError: name)"
    r" ['\"]([^'\"]+)|(?<![\w-])([\w-]+)\.(?:dll|so|pyd|dylib|exe)\b"
    r"|(?-i:\b([A-Z]+(?:_[A-Z]+){2,})\b)",  # A status code.
    re.IGNORECASE,
)
_VARIABLE = re.compile(
    r"(?<!\w)'[^'\n]*'(?!\w)|\"[^\"\n]*\"|`[^`\n]*`"
    r"|\b[A-Za-z]:[\\/](?:[^:'\"\n]*[\\/])?\S*"  # Windows' folders have spaces.
    r"|(?<!\S)\S*[\\/]\S*"
    r"|(?<!\S)\S+\.[a-z][a-z0-9]{1,11}(?![\w.])"  # A file.
    r"|\b(?:0x[0-9a-fA-F]+|[0-9a-f-]{8,}|[a-z0-9]+_\w+)\b"
    r"|\d[\d.]* ?[KMGT]i?B\b|\d+"
)
_LEAST_WORDS = 3
_ALIKE = 0.9
_MOST_EMBEDDED = 300


@dataclass
class ErrorGroup:
    error: str  # The commonest wording.
    count: int
    others: list[str] = field(default_factory=list)

    def absorb(self, other: "ErrorGroup") -> None:
        self.count += other.count
        self.others += [other.error, *other.others]


@dataclass(frozen=True)
class ErrorShape:
    """The same for errors that differ only in names, paths and numbers."""

    words: str
    subjects: tuple[str, ...]


def shape_of(error: str) -> ErrorShape:
    words = _words(_VARIABLE.sub(" ", error))
    if len(words) < _LEAST_WORDS:  # What was quoted is the message itself.
        words = _words(re.sub(r"(?<!\S)\S*[\\/]\S*", " ", error))
    return ErrorShape(" ".join(words), tuple("".join(each).lower() for each in _SUBJECT.findall(error)))


def group_errors(errors: Sequence[tuple[str, int]], encoder: Encoder | None) -> list[ErrorGroup]:
    """`errors` are texts with their counts, the commonest first. So are the groups."""
    by_shape: dict[ErrorShape, ErrorGroup] = {}
    for error, count in errors:
        group = ErrorGroup(error, count)
        if (first := by_shape.setdefault(shape_of(error), group)) is not group:
            first.absorb(group)
    shapes = sorted(by_shape, key=lambda shape: -by_shape[shape].count)[:_MOST_EMBEDDED]
    if encoder and shapes:
        vectors = encoder.encode([shape.words for shape in shapes])
        leaders: dict[tuple[str, ...], list[int]] = {}
        for number, shape in enumerate(shapes):
            rivals = leaders.setdefault(shape.subjects, [])
            cosines = vectors[rivals] @ vectors[number]
            if rivals and cosines.max() >= _ALIKE:
                by_shape[shapes[rivals[int(np.argmax(cosines))]]].absorb(by_shape.pop(shape))
            else:
                rivals.append(number)
    return sorted(by_shape.values(), key=lambda group: -group.count)


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W\d]+", text.lower())
