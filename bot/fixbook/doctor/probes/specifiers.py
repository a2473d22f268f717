"""Versions and ranges of them, as pip reads them. What cannot be read gets no verdict."""

from __future__ import annotations

import operator
import re
from functools import lru_cache
from typing import NamedTuple

_VERSION = (
    r"v?(?:(\d{1,9})!)?(\d{1,20}(?:\.\d{1,20}){0,9})"
    r"(?:[-_.]?(alpha|beta|preview|pre|rc|a|b|c)[-_.]?(\d{0,20}))?"
    r"(?:(?:[-_.]?(?:post|rev|r)[-_.]?|-(?=\d))(\d{0,20}))?(?:[-_.]?dev[-_.]?(\d{0,20}))?(?:\+([\w.-]+))?"
)
_CLAUSE = r"(~=|===?|!=|<=?|>=?)\s*([^\s,]+)"
_NEVER = 10**21
_FINAL = (3, 0)
COMPARISONS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}


class _Release(NamedTuple):
    """In the order in which versions sort."""

    numbers: tuple[int, ...]  # The epoch first, and padded with zeros.
    pre: tuple[int, int]
    post: int
    dev: int


@lru_cache(maxsize=4096)
def _release(version: str) -> _Release | None:
    found = re.fullmatch(_VERSION, version.strip().lower(), re.ASCII)
    if not found:
        return None
    epoch, numbers, stage, count, post, dev, _ = found.groups()
    pre = (-1, 0) if dev is not None and post is None else _FINAL
    if stage:
        pre = ({"a": 0, "b": 1}.get(stage[0], 2), int(count or 0))
    return _Release(
        (int(epoch or 0), *map(int, numbers.split(".")), *[0] * 10)[:11],
        pre,
        -1 if post is None else int(post or 0),
        _NEVER if dev is None else int(dev or 0),
    )


def _meets(version: str, sign: str, bound: str) -> bool | None:
    have, want = _release(version), _release(bound[:-2] if bound.endswith(".*") else bound)
    if have is None or want is None:
        return None
    places = 1 + len(re.split(r"[^\d.]|\.\D", bound.rpartition("!")[2].lstrip("v"))[0].split("."))
    if sign == "~=":
        return have >= want and have.numbers[: places - 1] == want.numbers[: places - 1]
    if sign in COMPARISONS:
        if have.numbers == want.numbers:
            if sign == "<" and want[1:] == (_FINAL, -1, _NEVER):  # 2.0rc1 is not below 2.0.
                return False
            if sign == ">" and have.pre == want.pre and want[2:] == (-1, _NEVER):  # Nor 2.0.post1 above it.
                return False
        return bool(COMPARISONS[sign](have, want))
    if bound.endswith(".*"):
        same = have.numbers[:places] == want.numbers[:places]
    else:
        same = have == want and bound.partition("+")[2] in ("", version.partition("+")[2])
    return same == (sign != "!=")


def satisfies(version: str, specifier: str) -> bool | None:
    verdicts = [_meets(version, sign, bound) for sign, bound in re.findall(_CLAUSE, specifier)]
    return False if False in verdicts else None if None in verdicts else True


@lru_cache(maxsize=4096)
def exclude_each_other(one: str, other: str) -> bool:
    """Whether no version suits both. If one does, so does a bound, or a version just above one, or 0."""
    both = f"{one},{other}"
    candidates = ["0"]
    for _, bound in re.findall(_CLAUSE, both):
        release = _release(bound.rstrip(".*"))
        if release is None:
            return False
        numbers = bound.rstrip(".*").split(".")
        candidates += [bound.rstrip(".*"), ".".join(map(str, [*release.numbers[1:-1], 1]))]
        if bound.endswith(".*") and numbers[-1].isdecimal():
            candidates.append(".".join([*numbers[:-1], str(int(numbers[-1]) + 1)]))
    return all(satisfies(version, both) is False for version in candidates)
