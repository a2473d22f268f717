"""Case files, and the library that they add up to."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from pydantic import ValidationError

from fixbook_kb.apps.library import Apps, bundled_apps
from fixbook_kb.cases.conditions import apps_in
from fixbook_kb.cases.model import CASE_FORMAT, Case, CaseId
from fixbook_kb.cases.patterns import compile_pattern
from fixbook_kb.cases.unfinished import publishable
from fixbook_kb.problems import BadInput, BrokenCase
from fixbook_kb.record import Record, describe_invalid
from fixbook_kb.tomlfile import parse_toml

BUNDLED = Path(__file__).parent / "bundled"


@dataclass(frozen=True)
class CaseFile:
    path: Path
    data: bytes


class Disabled(Record):
    """A file that turns a case off."""

    id: CaseId


def case_files(path: Path) -> list[CaseFile]:
    """The case files at or below a path. Hidden files are editors' and archivers' litter."""
    paths = [path] if path.is_file() else sorted(path.rglob("*.[tT][oO][mM][lL]"), key=str)
    try:
        return [CaseFile(each, each.read_bytes()) for each in paths if not each.name.startswith(".")]
    except OSError as failure:
        raise BrokenCase(f"{failure.filename}: cannot be read: {failure.strerror}") from failure


@cache
def bundled_ids() -> frozenset[str]:
    return frozenset(path.stem for path in BUNDLED.rglob("*.toml"))


def read_case(file: CaseFile, apps: Apps | None = None) -> Case | Disabled:
    try:
        text = file.data.decode() if file.path.is_relative_to(BUNDLED) else file.data
        values = parse_toml(text, name=str(file.path))
    except BadInput as problem:
        raise BrokenCase(str(problem)) from None
    if isinstance(version := values.get("format"), int) and version > CASE_FORMAT:
        raise BrokenCase(f"{file.path}: format: version {version} needs a newer fixbook")
    if not isinstance(disabled := values.pop("disabled", False), bool):
        raise BrokenCase(f"{file.path}: disabled: write true or false, without quotes")
    try:
        if disabled:
            return Disabled.model_validate({"id": values.get("id")})
        case = Case.model_validate(values)
    except ValidationError as invalid:
        raise BrokenCase(f"{file.path}: {describe_invalid(invalid)}") from None
    for field, pattern in _patterns(case):
        try:
            compile_pattern(pattern)
        except ValueError as failure:
            raise BrokenCase(f"{file.path}: {field}: {failure}") from None
    apps = apps or bundled_apps()
    for field, conditions in _conditions(case):
        if unknown := [app for condition in conditions for app in apps_in(condition) if not apps.get(app)]:
            known = ", ".join(profile.id for profile in apps)
            raise BrokenCase(f"{file.path}: {field}: app is one of {known}, not {unknown[0]!r}")
    return case


def _conditions(case: Case) -> Iterator[tuple[str, list[str]]]:
    yield "conditions", case.conditions
    yield from ((f"signatures[{number}].needs", each.needs) for number, each in enumerate(case.signatures))
    for number, fix in enumerate(case.fixes):
        yield f"fixes[{number}].conditions", fix.conditions
        yield f"fixes[{number}].not_for", fix.not_for


def _patterns(case: Case) -> Iterator[tuple[str, str]]:
    if case.topic:
        yield "topic", case.topic
    for number, fix in enumerate(case.fixes):
        for name in ("when", "unless"):
            if pattern := getattr(fix, name):
                yield f"fixes[{number}].{name}", pattern
    for number, signature in enumerate(case.signatures):
        yield f"signatures[{number}].pattern", signature.pattern
        for name in ("also", "unless", "unless_line", "unless_error"):
            yield from ((f"signatures[{number}].{name}", pattern) for pattern in getattr(signature, name))


def load_library(
    layers: Iterable[Iterable[CaseFile]], apps: Apps | None = None, *, unfinished: bool = False
) -> list[Case]:
    """The cases of each layer add to those before, and replace or disable them by id or alias.

    A case that still holds placeholders is left out, unless it is wanted for lint or a trial.
    """
    cases: dict[str, Case] = {}
    for layer in layers:
        renamed = {alias: case.id for case in cases.values() for alias in case.aliases}
        seen: dict[str, Path] = {}
        for file in layer:
            entry = read_case(file, apps)
            if entry.id in seen:
                raise BrokenCase(f"{file.path}: id: {entry.id} is also the id in {seen[entry.id]}")
            seen[entry.id] = file.path
            if isinstance(entry, Case) and not unfinished:
                if not (finished := publishable(entry)):
                    continue
                entry = finished
            for name in [entry.id, *(entry.aliases if isinstance(entry, Case) else [])]:
                if name == entry.id or name not in seen:
                    cases.pop(renamed.get(name, name), None)
            if isinstance(entry, Case):
                cases[entry.id] = entry
    return sorted(cases.values(), key=lambda case: case.id)
