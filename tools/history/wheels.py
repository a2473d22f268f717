"""A package's releases, from its wheels."""

import subprocess
import sys
import zipfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from packaging.utils import parse_wheel_filename

from fixbook_kb.environment.versions import numbers
from fixbook_kb.history.table import Release
from tools.history.build import Snapshot, SourceFile
from tools.history.projects import Project

# The sources are the same on every platform, and the wheels for this one are the smallest.
_TARGET = ("--only-binary=:all:", "--platform=macosx_14_0_arm64")
_PYTHONS = ("3.10", "3.13")


def wheel_snapshots(project: Project, folder: Path) -> Iterator[Snapshot]:
    wheels, before = _at_hand(project, folder), ""
    for version in _chosen(project, list(wheels)):
        with zipfile.ZipFile(wheels[version]) as wheel:
            files = [
                SourceFile(each.filename, (each.CRC, each.file_size), partial(wheel.read, each))
                for each in wheel.infolist()
            ]
            yield Release(version, None, _series(project, before, version)), files
        before = version


def download(project: Project, folder: Path) -> None:
    """With pip, from wherever it is set up to look. A wheel that is already in the folder is kept."""
    listing = _pip("index", "versions", project.name).stdout
    offered = listing.partition("Available versions: ")[2].partition("\n")[0].replace(",", " ").split()
    at_hand = _at_hand(project, folder)
    for version in _chosen(project, offered):
        wanted = ("download", "--no-deps", f"--dest={folder}", f"{project.name}=={version}", *_TARGET)
        tries = (_pip(*wanted, f"--python-version={python}") for python in _PYTHONS)
        if version not in at_hand and all(done.returncode for done in tries):
            print(f"pip got no wheel of {project.name} {version}, so it is passed over.", file=sys.stderr)


def _pip(*arguments: str) -> subprocess.CompletedProcess[str]:
    command = [sys.executable, "-m", "pip", *arguments, "--ignore-requires-python"]
    return subprocess.run(command, capture_output=True, text=True, check=False)


def _at_hand(project: Project, folder: Path) -> dict[str, Path]:
    named = ((parse_wheel_filename(path.name), path) for path in sorted(folder.glob("*.whl")))
    return {parts[1].public: path for parts, path in named if parts[0] == project.name}


def _group(project: Project, version: str) -> tuple[int, ...]:
    return (*numbers(version), 0, 0)[: 3 if project.every_patch else 2]


def _chosen(project: Project, versions: list[str]) -> list[str]:
    """The last release of each minor series: a change between two of them is then in the later series."""
    wanted = [each for each in sorted(versions, key=numbers) if numbers(each) >= numbers(project.since)]
    last = list({_group(project, version): version for version in wanted}.values())
    listed = set(map(numbers, project.only))
    return [each for each in last if not listed or _group(project, each) in listed or each == last[-1]]


def _series(project: Project, before: str, version: str) -> str | None:
    old, new = _group(project, before), _group(project, version)
    follows = new == (*old[:-1], old[-1] + 1)
    # The numbers cannot tell whether the old major version had further series. The list of those read can.
    starts_anew = new[-1] == 0 and not project.only
    return ".".join(map(str, new)) if before and (follows or starts_anew) else None
