"""What a profile must keep to, beyond being readable."""

import re
from collections.abc import Iterator
from typing import get_args

from fixbook_kb.advice.lint import system_needs
from fixbook_kb.advice.placeholders import placeholders
from fixbook_kb.apps.library import Apps
from fixbook_kb.apps.model import Profile, Way
from fixbook_kb.cases.conditions import check, parse_condition
from fixbook_kb.environment.model import Environment, Os

MAX_WAY_LENGTH = 200  # A fix may put a sentence of its own before it.
_FOR_ALL = ("app", "addon_word", "python")
_BY_ACTION = {
    "addon": ("addon", "addon_folder"),
    "flag": ("flag",),
    "variable": ("variable", "value"),
    "roll-back": ("version",),
}
_FLAG = r"(?<![\w-])--[a-z][\w-]*"


def lint_written(written: Profile, apps: Apps) -> Iterator[str]:
    """With what it takes from others, but its own ways, so that they are numbered as in the file."""
    return lint_profile(apps.of(written.id).model_copy(update={"ways": written.ways}))


def lint_profile(profile: Profile) -> Iterator[str]:
    """Each problem as `field: what is wrong`."""
    for purpose, flags in profile.flag_for.items():
        if lacking := [flag for flag in re.findall(_FLAG, flags) if flag not in profile.flags]:
            yield f"flag_for.{purpose}: {lacking[0]} is not among the flags"
    for host in profile.hosts:
        if not profile.edition(host):
            yield f"hosts: {host} is not stability-matrix, pinokio or docker"
    for number, way in enumerate(profile.ways):
        yield from (f"ways[{number}].{problem}" for problem in _way_problems(way, profile))


def _way_problems(way: Way, profile: Profile) -> Iterator[str]:
    whole = "\n".join([way.text, way.warning or "", *way.commands])
    allowed = {
        *_FOR_ALL,
        *(name for part, names in _BY_ACTION.items() if part in way.action for name in names),
    }
    for name in sorted({name for name, _ in placeholders(whole)} - allowed):
        yield f"text: {way.action} has no {{{name}}}"
    if len(way.text) > MAX_WAY_LENGTH:
        yield f"text: it has {len(way.text)} characters, and the limit is {MAX_WAY_LENGTH}"
    if elsewhere := _systems_of(way, profile) - system_needs(whole):
        yield f"conditions: the way names what {min(elsewhere)} lacks, so add a condition on os"
    if profile.flags and (lacking := [flag for flag in _own_flags(way) if flag not in profile.flags]):
        yield f"text: {lacking[0]} is not among the flags"
    for clause in (clause for condition in way.conditions for clause in parse_condition(condition)):
        if clause.fact == "edition" and not any(map(profile.edition, clause.values)):
            yield f"conditions: the profile has no edition {clause.values[0]}"
    if way.action == "rebuild-environment" and not way.warning:
        yield "warning: a rebuild needs one"


def _own_flags(way: Way) -> list[str]:
    """Without the options of pip and git."""
    parts = [part for part in (way.text, *way.commands) if not re.search(r"\b(?:pip|git) ", part)]
    return re.findall(_FLAG, "\n".join(parts))


def _systems_of(way: Way, profile: Profile) -> set[Os]:
    """Those on which the way can be chosen."""
    return {
        system
        for edition in (None, *profile.editions)
        for system in (edition and edition.systems) or get_args(Os)
        if all(
            check(condition, Environment(os=system, edition=edition.id if edition else "none")).state
            != "contradicted"
            for condition in way.conditions
        )
    }
