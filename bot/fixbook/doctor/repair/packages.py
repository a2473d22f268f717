"""Which packages would change, by pip's own dry run, and what that would break."""

import posixpath
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from fixbook.doctor.probes.dependencies import Demands, Distribution, Installed, unmet
from fixbook.doctor.probes.files import Facts
from fixbook.doctor.probes.requirements import MAX_REQUIREMENT_FILES, package_name, parse_requirements
from fixbook.doctor.repair.model import PackageChange, PackagePlan, RepairRefused
from fixbook.doctor.repair.pip import AppPython, pin_of
from fixbook.doctor.repair.programs import ProgramFailed
from fixbook_kb.advice.recipe import Recipe

_INCLUDE = r"(?:-r|--requirement)[ =]*(\S+)"
# pip builds these inside their own folder even in a dry run, and they follow that folder anyway.
_OWN_CODE = r"-e|--editable|\.[\\/]?(?:\[.*)?$"
_SOURCE = r"-i|-f|--(?:index-url|extra-index-url|no-index|find-links|pre|trusted-host|no-binary|only-binary)"


@dataclass(frozen=True)
class Wish:
    """What pip is asked for."""

    folder: Path  # Relative paths start here.
    lines: Sequence[str]
    recipe: Recipe = field(default_factory=Recipe)


def requirement_lines(names: Sequence[str], read: Callable[[str], str]) -> list[str]:
    """The lines of these files, and of those that they include."""
    files, lines = list(names), []
    for name in files:
        for written in re.sub(r"\\\r?\n", " ", read(name)).splitlines():
            line = re.split(r"(?:^|\s)#", written)[0].strip()
            if included := re.fullmatch(_INCLUDE, line):
                path = posixpath.normpath(posixpath.join(posixpath.dirname(name), included[1]))
                files += [path] if path not in files and len(files) < MAX_REQUIREMENT_FILES else []
            elif other := re.fullmatch(r"(?:-c|--constraint)[ =]*(\S+)", line):
                lines += [
                    f"-c {each}"
                    for each in read(posixpath.join(posixpath.dirname(name), other[1])).splitlines()
                ]
            elif line and not re.match(_OWN_CODE, line):
                lines.append(line)
    return lines


def plan_packages(
    wish: Wish, python: AppPython, demands: Demands, *, replace_torch: bool
) -> PackagePlan | None:
    """None if nothing would change. `demands` are the requirements of the app and of each add-on."""
    torch = None if replace_torch else python.installed.get("torch")
    named = {each.package for each in parse_requirements(wish.recipe.install, python.markers)}
    if torch and "torch" in wish.recipe.remove:
        raise _keeping(torch)
    limits = [f"torch=={torch.version}"] if torch and "torch" not in named else []
    try:
        plan, broken = _resolve(wish, python, demands, limits)
    except ProgramFailed as failure:
        if torch and re.search(r"\(constraint\) torch==", failure.output):
            raise _keeping(torch) from None
        raise
    if broken and wish.lines:
        # pip looks only at what it is asked for. Told of the others, it may find versions that suit all.
        try:
            gentler, still = _resolve(wish, python, demands, limits + broken)
        except ProgramFailed:
            gentler, still = plan, broken
        if len(still) < len(broken) and named & _names(plan) <= _names(gentler) and gentler.changes:
            plan = gentler
    if torch and "torch" in _names(plan):
        raise _keeping(torch)
    for change in plan.changes:
        python.files_of(change.name)  # It raises now, and not after the download.
    return plan if plan.changes else None


def _keeping(torch: Distribution) -> RepairRefused:
    return RepairRefused(
        f"that would replace torch {torch.version}, perhaps with a build that cannot use your card; "
        "add --replace-torch if you want that"
    )


def _names(plan: PackagePlan) -> set[str]:
    return {change.name for change in plan.changes}


def _resolve(
    wish: Wish, python: AppPython, demands: Demands, limits: list[str]
) -> tuple[PackagePlan, list[str]]:
    """The plan, and the requirements that it breaks."""
    recipe, installed = wish.recipe, python.installed
    after = {name: each for name, each in installed.items() if name not in recipe.remove}
    items = _items(wish, python, limits)
    for name, item in items.items():
        needs = [line for line in item["metadata"].get("requires_dist", []) if "extra ==" not in line]
        after[name] = Distribution(item["metadata"]["version"], parse_requirements(needs, python.markers))
    changes = [
        PackageChange(name=name, before=_version(installed, name), after=_version(after, name))
        for name in sorted({*items, *(installed.keys() - after.keys())})
    ]
    earlier = {(owner, each["package"]) for owner, each in _unmet(installed, demands)}
    broken = [
        (owner, each) for owner, each in _unmet(after, demands) if (owner, each["package"]) not in earlier
    ]
    plan = PackagePlan(
        folder=wish.folder,
        changes=changes,
        breaks=[f"{owner} needs {each['package']}{each['wants'] or ''}" for owner, each in broken],
        options=[line for line in wish.lines if re.match(_SOURCE, line)],
        pins=[pin_of(item) for item in items.values()],
    )
    return plan, [each["package"] + (each["wants"] or "") for _, each in broken]


def _items(wish: Wish, python: AppPython, limits: list[str]) -> dict[str, Facts]:
    recipe = wish.recipe
    lines = [line for line in wish.lines if not line.startswith("-c ")]
    limits = [*limits, *(line[3:] for line in wish.lines if line.startswith("-c "))]

    def report(wanted: Sequence[str], *options: str) -> dict[str, Facts]:
        items = python.dry_run(wanted, *options, limits=limits, folder=wish.folder)
        return {package_name(item["metadata"]["name"]): item for item in items}

    if all(re.match(_SOURCE, line) for line in lines):
        return {}
    if recipe.remove or recipe.reinstall:
        # Only the named ones are fetched afresh: pip's own --force-reinstall takes torch and NumPy along.
        if not recipe.remove and not recipe.upgrade and not recipe.index:
            versions = {line: _version(python.installed, package_name(line)) for line in lines}
            lines = [f"{line}=={version}" if version else line for line, version in versions.items()]
        fresh = report(lines, "--no-deps", "--ignore-installed")
        pins = [*(line for line in lines if re.match(_SOURCE, line)), *map(pin_of, fresh.values())]
        return fresh if recipe.alone else report(pins) | fresh
    items = report(lines, *["--upgrade"] * recipe.upgrade, *["--no-deps"] * recipe.alone)
    # pip lists a package from an address every time, even if that version is installed.
    return {
        name: e for name, e in items.items() if e["metadata"]["version"] != _version(python.installed, name)
    }


def _version(installed: Installed, name: str) -> str | None:
    return installed[name].version if name in installed else None


def _unmet(installed: Installed, demands: Demands) -> Iterator[tuple[str, Facts]]:
    for owner, requirements in (*demands.items(), *((name, e.requires) for name, e in installed.items())):
        yield from ((owner, each) for each in unmet(requirements, installed))
