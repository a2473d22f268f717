"""A word that a program refused, and the one that was probably meant."""

import re
from collections.abc import Iterable

from fixbook_kb.logs.patterns import Pattern

_UNKNOWN_FLAG = Pattern(
    r"(?:nrecognized arguments?|[Nn]o such option|nknown (?:option|argument)s?): (?P<rest>.*)"
)
_FLAG = Pattern(r"(?<![\w-])[-–—]{1,3}([A-Za-z][\w-]{1,60})")
_BAD_CHOICE = Pattern(
    r"invalid choice: '?(?P<wrong>[\w.+-]{1,60})'? \(choose from (?P<choices>[^)]*)"
    r"|: '(?P<value>[\w.+-]{1,80})' not in [\[(](?P<values>'.*)"
)
_MOST_CHOICES = 500


def refused_flag(error: str) -> str | None:
    """Without its dashes."""
    found = _UNKNOWN_FLAG.search(error)
    flag = found and _FLAG.search(found["rest"])
    return flag[1] if flag else None


def flags_in(usage: Iterable[str]) -> list[str]:
    return [found[1] for line in usage if "[-" in line or "| --" in line for found in _FLAG.finditer(line)]


def misspelling(error: str, flags: Iterable[str]) -> tuple[str, str] | None:
    """What was written and what was meant. `flags` are those that the program has, without dashes."""
    if flag := refused_flag(error):
        wrong, choices = flag, list(flags)
        if f"--{flag}" in error.split() and flag in choices:
            return None  # It is spelt as the profile has it, so this version lacks it.
    elif found := _BAD_CHOICE.search(error):
        wrong = found["wrong"] or found["value"]
        choices = re.findall(r"[\w.+-]+", found["choices"] or found["values"])
    else:
        return None
    from difflib import get_close_matches

    by_letters = {_letters(choice): choice for choice in choices[:_MOST_CHOICES]}
    nearest = get_close_matches(_letters(wrong), by_letters, n=1, cutoff=0.8)
    nearest = nearest or [each for each in by_letters if sorted(each) == sorted(_letters(wrong))]
    return (wrong, by_letters[nearest[0]]) if nearest else None


def _letters(word: str) -> str:
    return re.sub(r"[-_]", "", word.lower())
