"""All the tables, and the choice of the project that an error is about."""

import re
from collections.abc import Iterable
from functools import cached_property
from itertools import combinations
from pathlib import Path

from fixbook_kb.environment.versions import package_name
from fixbook_kb.history.lookup import lifetime, of_call, of_passed
from fixbook_kb.history.model import Missing, Scene, Skew
from fixbook_kb.history.table import SUFFIX, NameTable, count_words
from fixbook_kb.history.verdict import judged, stale_class, stale_copy
from fixbook_kb.logs.patterns import Pattern

BUNDLED = Path(__file__).with_name("tables")
# These start another app, whose code is what a traceback shows.
_RUNS_ON = {"swarmui": "comfyui", "fluxgym": "kohya_ss"}
# `load_model` with `device` is as likely to be an add-on's own function as a library's that no frame shows.
_TELLING_WORDS = 4
_MOST_WORDS = 8
# A decorator took these for years after they left the signatures, so the tables date them far too early.
_DECORATED_KEYWORDS = ("use_auth_token",)
_CALLED = Pattern(r"\b([A-Za-z_]\w{0,120})\(")


class History:
    """A table in one of `folders` replaces the bundled one of its name, and a later folder an earlier one."""

    def __init__(self, folders: Iterable[Path] = ()) -> None:
        self._folders = (BUNDLED, *folders)

    @cached_property
    def tables(self) -> dict[str, NameTable]:
        paths = {path.name: path for folder in self._folders for path in sorted(folder.glob(f"*{SUFFIX}"))}
        return {table.heading.project: table for table in map(NameTable, paths.values())}

    def judge(self, missing: Missing, scene: Scene) -> Skew | None:
        """Nothing where the name is no known project's, or could be that of several."""
        if missing.name in _DECORATED_KEYWORDS:
            return None
        missing = _with_class(missing, scene.line)
        skews = [
            judged(table.heading, missing, life, _installed(table, scene))
            for table in self._candidates(missing, scene)
            if (life := lifetime(table, missing))
        ]
        skews = [
            each for each in skews if each.verdict in ("too-old", "gone") or _is_its(each, missing, scene)
        ]
        if len(skews) > 1:
            skews = [each for each in skews if each.verdict != "unheard-of"]
        if len(skews) > 1:
            near = [self._table(name) for name in (scene.caller, *scene.involved)]
            skews = [each for each in skews if self.tables[each.project] in near]
        skew = skews[0] if len(skews) == 1 else None
        caller = self._table(scene.caller)
        if caller and caller.heading.is_app and missing.kind == "member" and not self._knows(missing.owner):
            return _own_member(caller, missing, scene)
        if not caller or not missing.is_call or (skew and skew.project != caller.heading.project):
            return skew
        if not caller.heading.is_app and not _spells_out(missing, scene.line):
            return skew
        if skew and _hands_on(missing, scene.line):
            return skew
        return _own_call(caller, missing, scene)

    def _knows(self, class_name: str) -> bool:
        return any(table.has_class(class_name) for table in self.tables.values())

    def _table(self, name: str | None) -> NameTable | None:
        if not name:
            return None
        packages = (table for table in self.tables.values() if not table.heading.is_app)
        by_module = next((table for table in packages if name in table.heading.modules), None)
        return self.tables.get(name) or self.tables.get(package_name(name)) or by_module

    def _candidates(self, missing: Missing, scene: Scene) -> list[NameTable]:
        app = _RUNS_ON.get(scene.app or "", scene.app)
        tables = [
            table
            for table in self.tables.values()
            if not table.heading.is_app or app in (None, table.heading.project)
        ]
        owner, dot, _ = (missing.owner or missing.name).partition(".")
        if missing.kind == "member" or (missing.is_call and dot):
            return [table for table in tables if table.has_class(owner)]
        if missing.kind == "module" and not app and count_words(missing.name) == 1:
            return []  # Such as `utils`.
        if not missing.is_call:
            return [table for table in tables if owner in table.heading.modules]
        if missing.owner.startswith("__") or missing.owner == "forward":
            return []
        near = [self._table(name) for name in (app, scene.caller, *scene.involved)]
        near += [self._table(name) for name in scene.line.replace(".", " ").split()[:20]]
        is_telling = count_words(f"{owner} {missing.name}") >= _TELLING_WORDS
        return [table for table in tables if table in near or (is_telling and table.has_function(owner))]


def _is_its(skew: Skew, missing: Missing, scene: Scene) -> bool:
    """Whether the owner is surely this project's, though no change in its history explains the error."""
    if missing.is_call and "." not in missing.owner:
        return False
    if skew.is_app:
        # A module named `utils` could be anybody's, whatever the app.
        return scene.app is not None and (missing.owner or missing.name).partition(".")[0] != "utils"
    # A library's object without the member is mostly the wrong object, such as a tensor for a list.
    return missing.kind != "member"


def _installed(table: NameTable, scene: Scene) -> str | None:
    project = table.heading.project
    return scene.installed.get(project) or scene.installed.get(project.replace("-", "_"))


def _with_class(missing: Missing, line: str) -> Missing:
    """Before Python 3.10 a constructor is a bare `__init__`, and only the line tells the class."""
    if missing.is_call and missing.owner == "__init__":
        classes = [found[1] for found in _CALLED.finditer(line[:400]) if found[1][0].isupper()]
        if len(classes) == 1:
            return Missing(missing.kind, f"{classes[0]}.__init__", missing.name)
    return missing


def _own_call(table: NameTable, missing: Missing, scene: Scene) -> Skew | None:
    """A project agrees with itself, so a function that refuses its call was put there by somebody else."""
    called = [found[1] for found in _CALLED.finditer(scene.line[:400])][:3]
    method = missing.owner.rpartition(".")[2]
    for function in (missing.owner, *called, method):
        works = 0
        if missing.kind == "keyword" and function not in ("__init__", "__call__"):
            works = of_passed(table, function, missing)
        elif missing.kind == "too-many" and (life := of_call(table, function, missing)):
            works = life.works
        if works:
            return stale_copy(table.heading, missing, works, _installed(table, scene))
    # The function may be held in a variable of the project's, as ComfyUI's `optimized_attention` is.
    held = any(entry.shape == "value" for function in called for entry, _ in table.named(function))
    if table.heading.is_app and _spells_out(missing, scene.line) and (held or "<locals>" in missing.owner):
        return stale_copy(table.heading, missing, table.heading.always, _installed(table, scene))
    # A function that the app never had stands in for its own, since libraries grow by keywords.
    is_stranger = "." not in missing.owner and not (table.named(method) or table.methods(method))
    if table.heading.is_app and missing.kind == "too-many" and is_stranger:
        return stale_copy(table.heading, missing, table.heading.always, _installed(table, scene))
    return None


def _own_member(table: NameTable, missing: Missing, scene: Scene) -> Skew | None:
    """A class that is named after one of the app's, and lacks what the app asks of that, has not kept up."""
    words = re.findall(r"[A-Z]+(?![a-z])|[A-Z][a-z0-9]*", missing.owner)[:_MOST_WORDS]
    runs = (words[start:end] for start, end in combinations(range(len(words) + 1), 2) if end - start > 1)
    for base in map("".join, runs):
        life = table.has_class(base) and lifetime(table, Missing("member", base, missing.name))
        if life and life.works:
            return stale_class(table.heading, missing, base, _installed(table, scene))
    return None


def _spells_out(missing: Missing, line: str) -> bool:
    return missing.kind == "keyword" and f"{missing.name}=" in line


def _hands_on(missing: Missing, line: str) -> bool:
    """Whether the last frame only passes on what it was given, as a decorator does."""
    return not _spells_out(missing, line) and any(star in line for star in ("(*", ", *"))
