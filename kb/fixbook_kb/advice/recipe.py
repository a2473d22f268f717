"""A fix as data that a program can act on. No package, version or flag in it comes from a report."""

import re
from collections.abc import Iterable

from fixbook_kb.advice.pip import PipCommand, parse_pip, within_pins
from fixbook_kb.advice.placeholders import KNOWN_PLACEHOLDERS, Filler, placeholders
from fixbook_kb.apps.model import WayAction
from fixbook_kb.cases.model import Case, Fix
from fixbook_kb.environment.tables import table
from fixbook_kb.record import Record

_FROM_TABLES = (KNOWN_PLACEHOLDERS - {"addon", "addon_folder"}) | {"below", "at_least"}
_SWITCHES = {"--upgrade": "upgrade", "-U": "upgrade", "--force-reinstall": "reinstall", "--no-deps": "alone"}


class Recipe(Record):
    action: WayAction | None = None  # It acts on the step's target. Without one, the rest is about packages.
    version: str | None = None  # To roll back to.
    remove: list[str] = []
    install: list[str] = []  # Names with their specifiers.
    upgrade: bool = False
    reinstall: bool = False
    alone: bool = False  # Without their dependencies.
    index: str | None = None  # Only ever PyTorch's own.


def recipe_for(case: Case, fix: Fix, filler: Filler) -> Recipe | None:
    """None for a fix that only a person can carry out."""
    if fix.do:
        if fix.do == "add-flag" and not _is_reviewed([fix.flag or ""], case):
            return None
        version = filler.given.get("version") if _is_reviewed([fix.version or ""], case) else None
        return Recipe(action=fix.do, version=version) if version or not fix.version else None
    if not fix.commands or not _is_reviewed(fix.commands, case):
        return None
    *removals, last = (parse_pip(filler.exactly(command) or "") for command in fix.commands)
    if not last or not all(pip and pip.verb == "uninstall" for pip in removals):
        return None
    remove = [
        name for pip in (*removals, last) if pip and pip.verb == "uninstall" for name in sorted(pip.names)
    ]
    if last.verb == "uninstall":
        return Recipe(remove=remove) if remove else None
    if not fix.beyond_pins and not re.search(r"==\{|\{gpu_torch", fix.commands[-1]):
        last = within_pins(last, filler.machine.profile.pins)
    return _installing(last, remove)


def _is_reviewed(texts: Iterable[str], case: Case) -> bool:
    names = {name for text in texts for name, _ in placeholders(text)}
    captured = {name for each in case.signatures for name in re.findall(r"\(\?P<(\w+)>", each.pattern)}
    return names <= _FROM_TABLES and not (names - KNOWN_PLACEHOLDERS) & captured


def _installing(pip: PipCommand, remove: list[str]) -> Recipe | None:
    """None if it has a file, an address or an option that a recipe has no word for."""
    fields: dict[str, object] = {"remove": remove, "install": [e.written + e.specifier for e in pip.wanted]}
    options = (word for word in pip.words if isinstance(word, str))
    for option in options:
        if option in _SWITCHES:
            fields[_SWITCHES[option]] = True
        elif option == "--index-url" and re.fullmatch(
            re.escape(table("builds")["index"]) + r"(?:nightly/)?\w[\w.]*", index := next(options, "")
        ):
            fields["index"] = index
        else:
            return None
    return Recipe.model_validate(fields) if pip.wanted else None
