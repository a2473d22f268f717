"""Finds, in one project's table, the releases in which an error would not have happened."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import reduce
from operator import or_

from fixbook_kb.history.model import Missing
from fixbook_kb.history.signature import accepts, declares
from fixbook_kb.history.table import NameEntry, NameTable

# A name that more classes than this share, such as `Attention`, is as likely to be an add-on's own.
_MOST_NAMESAKES = 3
_MOST_ANCESTORS = 8


@dataclass(frozen=True)
class Lifetime:
    """Two masks over the releases."""

    works: int
    possible: int  # Where the class or function exists, so that this error can be raised at all.
    moved_to: str | None = None


def lifetime(table: NameTable, missing: Missing) -> Lifetime | None:
    """Nothing where the table does not know the owner, or cannot tell which one is meant."""
    if missing.kind == "module":
        return _of_module(table, missing.name)
    if missing.kind == "member":
        return _of_member(table, missing.owner, missing.name)
    if missing.is_call:
        return of_call(table, missing.owner, missing)
    return _of_global(table, missing.owner, missing.name)


def _union(masks: Iterable[int]) -> int:
    return reduce(or_, masks, 0)


def _exists(table: NameTable, module: str) -> int:
    return table.module(module, "read") | table.module(module, "unread")


def _of_module(table: NameTable, name: str) -> Lifetime | None:
    if "." not in name and not table.heading.is_app:
        return None  # The package is not installed.
    works = _exists(table, name)
    parent, _, last = name.rpartition(".")
    if not works and table.module(parent, "unread"):
        return None  # Other packages may share the parent, as they share `google`.
    namesakes = table.modules_ending(f".{last}") + table.modules_ending(f"._{last}")
    # One that stood beside it from the start is another module.
    homes = [(entry.module, mask) for entry, mask in namesakes if not mask & works & -works]
    homes = [(module, mask) for module, mask in homes if module.split(".")[0] == name.split(".")[0]]
    return Lifetime(works, table.heading.always, _new_home(table, works, homes))


def _of_global(table: NameTable, module: str, name: str) -> Lifetime | None:
    if not (read := table.module(module, "read")):
        return None
    found = table.named(name)
    works = _union(mask for entry, mask in found if entry.module == module)
    works |= _exists(table, f"{module}.{name}")
    defined = [(entry.module, mask) for entry, mask in found if entry.shape != "import"]
    here = _union(mask for home, mask in defined if home == module)
    # One that was defined at the same time is another thing of the same name.
    others = {home for home, mask in defined if mask & here}
    homes = [(home, mask) for home, mask in defined if home not in others]
    return Lifetime(works, read, _new_home(table, works, homes))


def _new_home(table: NameTable, works: int, homes: list[tuple[str, int]]) -> str | None:
    """The only module that has the name in the newest release, if it had it when the old one lost it."""
    newest, left = len(table.heading.releases) - 1, works.bit_length()
    today = {module for module, mask in homes if mask >> newest}
    if not works or left > newest or len(today) != 1:
        return None
    return next((module for module, mask in homes if module in today and mask >> left & 1), None)


def _classes(table: NameTable, name: str) -> dict[str, list[tuple[NameEntry, int]]]:
    by_module: dict[str, list[tuple[NameEntry, int]]] = {}
    for entry, mask in table.named(name):
        if entry.shape.startswith("class"):
            by_module.setdefault(entry.module, []).append((entry, mask))
    return by_module


def _of_member(table: NameTable, owner: str, name: str) -> Lifetime | None:
    classes = _classes(table, owner)
    if not classes or len(classes) > _MOST_NAMESAKES:
        return None
    seen: dict[tuple[str, str], int] = {}

    def held(owner: str, near: str, depth: int) -> int:
        if depth > _MOST_ANCESTORS or not table.has_class(owner):
            return 0
        if (owner, near) not in seen:
            seen[owner, near] = 0
            classes = _classes(table, owner)
            modules = [near] if near in classes and depth == 0 else list(classes)
            if near in classes and len(classes) > _MOST_NAMESAKES:
                modules = [near]
            own = _union(mask for entry, mask in table.named(f"{owner}.{name}") if entry.module in modules)
            seen[owner, near] = own | _union(
                mask & held(base, module, depth + 1)
                for module in modules
                for entry, mask in classes[module]
                for base in entry.shape.split()[1:]
            )
        return seen[owner, near]

    return _agreed(
        [
            Lifetime(held(owner, module, 0), _union(mask for _, mask in shapes))
            for module, shapes in classes.items()
        ]
    )


def of_call(table: NameTable, function: str, call: Missing) -> Lifetime | None:
    """Before Python 3.10 a method is printed without its class, so a bare name may be either."""
    found = [(entry, mask) for entry, mask in table.named(function) if entry.shape.startswith("def")]
    if not found and "." not in function:
        found = table.methods(function)
    if not found and call.kind == "keyword" and function.endswith(".__init__"):
        # A dataclass takes its fields, and those of its bases.
        fields = _of_member(table, function.removesuffix(".__init__"), call.name)
        return fields if fields and fields.works else None
    functions: dict[tuple[str, str], list[tuple[str, int]]] = {}
    for entry, mask in found:
        functions.setdefault((entry.module, entry.head), []).append((entry.shape, mask))
    if len(functions) > _MOST_NAMESAKES and call.kind == "too-many":
        return None
    lifetimes = [
        Lifetime(
            _union(mask for shape, mask in shapes if accepts(shape, call)), _union(mask for _, mask in shapes)
        )
        for shapes in functions.values()
        if len(functions) == 1
        or call.kind == "too-many"
        or any(declares(shape, call.name) for shape, _ in shapes)
    ]
    return _agreed(lifetimes)


def _agreed(lifetimes: list[Lifetime]) -> Lifetime | None:
    """Namesakes count as one, which covers a move, unless they contradict each other in some release."""
    failing = _union(each.possible & ~each.works for each in lifetimes if each.works)
    # One that always had the name did not raise this error.
    lifetimes = [each for each in lifetimes if each.possible & ~each.works or not each.works & failing]
    telling = [each for each in lifetimes if each.works] or lifetimes
    works = _union(each.works for each in telling)
    if not telling or any(works & each.possible & ~each.works for each in telling):
        return None
    # A namesake that never had the name counts too: the class may have moved, and lost it on the way.
    return Lifetime(works, _union(each.possible for each in lifetimes))


def of_passed(table: NameTable, function: str, call: Missing) -> int:
    """The releases in which some function of this name declares the keyword."""
    found = table.named(function) + table.methods(function)
    return _union(
        mask for entry, mask in found if entry.shape.startswith("def") and declares(entry.shape, call.name)
    )
