"""Conditions such as `packages.torch >= 2.4` or `app in a1111, forge`."""

import re
from dataclasses import dataclass
from functools import lru_cache

from fixbook_kb.environment.facts import FACT_TYPES, fact_type

_CLAUSE = re.compile(r"([\w.-]+) +(==|!=|<=|>=|<|>|not in|in|has) +(\S.*)")
_OPERATORS = {
    "choice": ("==", "!=", "in", "not in"),
    "version": ("==", "!=", "in", "not in", "<", "<=", ">", ">="),
    "text": ("==", "!=", "in", "not in", "has"),
}


@dataclass(frozen=True)
class Clause:
    fact: str
    operator: str
    values: tuple[str, ...]


@lru_cache(maxsize=4096)
def parse_condition(text: str) -> tuple[Clause, ...]:
    """The clauses of a condition, of which any one may hold."""
    return tuple(_parse_clause(clause.strip()) for clause in text.split(" or "))


def _parse_clause(text: str) -> Clause:
    if not (parts := _CLAUSE.fullmatch(text)):
        raise ValueError(f"{text!r} is not a condition; write it like `os == windows`")
    fact, operator, values = parts[1], parts[2], tuple(value.strip() for value in parts[3].split(","))
    if not (kind := fact_type(fact)):
        raise ValueError(f"unknown fact {fact!r}; use packages.NAME, env.NAME or {', '.join(FACT_TYPES)}")
    if operator not in _OPERATORS[kind.kind]:
        raise ValueError(f"{fact} takes only {', '.join(_OPERATORS[kind.kind])}")
    if len(values) > 1 and operator not in ("in", "not in", "has"):
        raise ValueError(f"{operator} takes one value; use `in` for several")
    for value in values:
        if kind.choices and value not in kind.choices:
            raise ValueError(f"{fact} is one of {', '.join(kind.choices)}, not {value!r}")
        if kind.kind == "version" and not re.fullmatch(r"\d+(\.\d+)*", value):
            raise ValueError(f"{fact} takes a number such as 2.4, not {value!r}")
    return Clause(fact, operator, values)
