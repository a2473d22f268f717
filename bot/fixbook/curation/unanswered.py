"""Unanswered errors, grouped by likeness: the list of cases to write next."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from fixbook_index.encoders import Encoder

_VARIABLE = re.compile(r"[^\s'\"]*[\\/]|0x[0-9a-f]+|\d+")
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


def group_errors(errors: Sequence[tuple[str, int]], encoder: Encoder | None) -> list[ErrorGroup]:
    """`errors` are texts with their counts, the commonest first. So are the groups."""
    by_shape: dict[str, ErrorGroup] = {}
    for error, count in errors:
        group = ErrorGroup(error, count)
        if (first := by_shape.setdefault(_VARIABLE.sub("", error.lower()), group)) is not group:
            first.absorb(group)
    shapes = sorted(by_shape, key=lambda shape: -by_shape[shape].count)[:_MOST_EMBEDDED]
    if encoder and shapes:
        vectors = encoder.encode(shapes)
        leaders = [0]
        for number in range(1, len(shapes)):
            cosines = vectors[leaders] @ vectors[number]
            if cosines.max() >= _ALIKE:
                by_shape[shapes[leaders[int(np.argmax(cosines))]]].absorb(by_shape.pop(shapes[number]))
            else:
                leaders.append(number)
    return sorted(by_shape.values(), key=lambda group: -group.count)
