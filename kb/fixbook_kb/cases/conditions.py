"""Conditions such as `packages.torch >= 2.4` or `app in a1111, forge`."""

import re
from collections.abc import Mapping
from functools import lru_cache
from typing import Literal, NamedTuple

from fixbook_kb.cases.fault_facts import FAULT_FACTS
from fixbook_kb.environment.facts import FACT_TYPES, fact_type
from fixbook_kb.environment.knowledge import ANY_ENDING, NOT_APPLICABLE, beliefs
from fixbook_kb.environment.merge import ORIGINS, weakest
from fixbook_kb.environment.model import Environment, Origin
from fixbook_kb.environment.versions import numbers

_CLAUSE = re.compile(r"([\w.-]+) +(==|!=|<=|>=|<|>|not in|in|has) +(\S.*)")
_OPERATORS = {
    "choice": ("==", "!=", "in", "not in"),
    "version": ("==", "!=", "in", "not in", "<", "<=", ">", ">="),
    "text": ("==", "!=", "in", "not in", "has"),
}
# Whether each operator holds for a value that is below, equal to and above the one written.
_ORDERINGS = {
    "<": (True, False, False),
    "<=": (True, True, False),
    ">": (False, False, True),
    ">=": (False, True, True),
}


class Check(NamedTuple):
    state: Literal["holds", "contradicted", "unknown"]
    origin: Origin | None = None  # The weakest that it rests on.
    explanation: str = ""
    unknown_facts: tuple[str, ...] = ()


class Clause(NamedTuple):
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
    if not (kind := FAULT_FACTS.get(fact) or fact_type(fact)):
        raise ValueError(
            f"unknown fact {fact!r}; use packages.NAME, env.NAME or {', '.join([*FACT_TYPES, *FAULT_FACTS])}"
        )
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


def apps_in(condition: str) -> list[str]:
    return [app for clause in parse_condition(condition) if clause.fact == "app" for app in clause.values]


def is_about_fault(condition: str) -> bool:
    return any(clause.fact in FAULT_FACTS for clause in parse_condition(condition))


def check(condition: str, environment: Environment, fault: Mapping[str, str] | None = None) -> Check:
    """`fault` holds the facts about the fault in question, if there is one."""
    clauses = parse_condition(condition)
    if len(clauses) == 1:
        return _check_clause(clauses[0], environment, fault or {})
    checks = [_check_clause(clause, environment, fault or {}) for clause in clauses]
    if holding := [one for one in checks if one.state == "holds"]:
        return min(holding, key=lambda one: ORIGINS.index(one.origin or "prose"))
    if unknown := [fact for one in checks for fact in one.unknown_facts]:
        return Check("unknown", unknown_facts=tuple(dict.fromkeys(unknown)))
    explanation = " and ".join(dict.fromkeys(one.explanation for one in checks))
    return Check("contradicted", weakest(*(one.origin or "prose" for one in checks)), explanation)


def _check_clause(clause: Clause, environment: Environment, fault: Mapping[str, str]) -> Check:
    if clause.fact in FAULT_FACTS:
        if clause.fact not in fault:
            return Check("unknown")
        return Check("holds" if _holds_for(clause, fault[clause.fact]) else "contradicted", "log")
    if (
        clause.fact == "app"
        and environment.app_runs in clause.values
        and environment.app not in clause.values
    ):
        return Check("unknown", unknown_facts=("app",))  # It shows the errors of the app that it runs.
    for belief in beliefs(clause.fact, environment):
        if (holds := _outcome(clause, belief.values)) is not None:
            return Check("holds" if holds else "contradicted", belief.origin, belief.explanation)
    return Check("unknown", unknown_facts=(clause.fact,))


@lru_cache(maxsize=4096)
def _outcome(clause: Clause, possible: frozenset[str]) -> bool | None:
    """What the clause comes to, if that is the same for every value that the fact may have."""
    outcomes = {_holds_for(clause, value) for value in possible}
    return outcomes.pop() if len(outcomes) == 1 else None


@lru_cache(maxsize=4096)
def _holds_for(clause: Clause, value: str) -> bool | None:
    negated = clause.operator in ("!=", "not in")
    if value == NOT_APPLICABLE:
        return negated
    kind = fact_type(clause.fact)
    if kind and kind.kind == "version":
        return _holds_for_version(clause, value)
    if clause.operator == "has":
        return _has(clause, value)
    if value.endswith(ANY_ENDING):
        return None if any(wanted.startswith(value[:-1]) for wanted in clause.values) else negated
    return (value.lower() in (wanted.lower() for wanted in clause.values)) != negated


def _has(clause: Clause, value: str) -> bool | None:
    if value.endswith(ANY_ENDING):
        other_make = "sm_" if value.startswith("gfx") else "gfx"
        if any(wanted in value[:-1] for wanted in clause.values):
            return True
        return False if all(wanted.startswith(other_make) for wanted in clause.values) else None
    squeezed = value.lower().replace(" ", "")
    return any(wanted.lower().replace(" ", "") in squeezed for wanted in clause.values)


def _holds_for_version(clause: Clause, value: str) -> bool | None:
    orders = [_order(clause.fact, numbers(value), numbers(wanted)) for wanted in clause.values]
    if clause.operator in _ORDERINGS:
        return None if orders[0] is None else _ORDERINGS[clause.operator][orders[0] + 1]
    if 0 not in orders and None in orders:
        return None
    return (0 in orders) != (clause.operator in ("!=", "not in"))


def _order(fact: str, have: tuple[int, ...], wanted: tuple[int, ...]) -> int | None:
    """-1, 0 or 1, to as many places as the condition writes. A bare 3.10 may be either side of 3.10.9."""
    if not have or (fact == "driver" and (have[0] < 100) != (wanted[0] < 100)):
        return None  # NVIDIA and AMD number their drivers differently.
    places = min(len(have), len(wanted))
    if have[:places] != wanted[:places]:
        return -1 if have[:places] < wanted[:places] else 1
    return 0 if len(have) >= len(wanted) else None
