"""An app's releases, from its git history."""

import re
import subprocess
from collections.abc import Iterator
from datetime import date, timedelta
from functools import partial
from pathlib import Path

from fixbook_kb.environment.versions import numbers
from fixbook_kb.history.table import Release
from tools.history.build import Snapshot, SourceFile
from tools.history.projects import Project


def git_snapshots(project: Project, repository: Path, ref: str) -> Iterator[Snapshot]:
    command = ["git", "-C", str(repository), "cat-file", "--batch"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as objects:

        def read(blob: str) -> bytes:
            assert objects.stdin and objects.stdout
            objects.stdin.write(f"{blob}\n".encode())
            objects.stdin.flush()
            return objects.stdout.read(int(objects.stdout.readline().split()[2]) + 1)[:-1]

        for commit, release in _points(project, repository, ref):
            listed = re.findall(r"blob (\w+)\t(.+\.pyi?)\n", _git(repository, "ls-tree", "-r", commit))
            yield release, [SourceFile(path, blob, partial(read, blob)) for blob, path in listed]


def _git(repository: Path, *arguments: str) -> str:
    command = ["git", "-C", str(repository), *arguments]
    return subprocess.run(command, stdout=subprocess.PIPE, check=True, encoding="utf-8").stdout


def _points(project: Project, repository: Path, ref: str) -> list[tuple[str, Release]]:
    """Every release; before the first and after the last, a commit every few days; and the newest commit."""
    released = _releases(project, repository, ref)
    log = _git(repository, "log", "--first-parent", "--reverse", "--format=%H %cs", ref, "--")
    commits = [(commit, day) for commit, day in map(str.split, log.splitlines()) if day >= project.since]
    dated, due = [], ""
    for commit, day in commits:
        if day >= due or commit == commits[-1][0]:
            dated.append((commit, Release(None, day, None)))
            due = str(date.fromisoformat(day) + timedelta(project.days))
    if not released or not project.app:
        return released or dated
    first, last = str(released[0][1].date), str(released[-1][1].date)
    before = [point for point in dated if str(point[1].date) < first]
    return [*before, *released, *(point for point in dated if str(point[1].date) > last)]


def _releases(project: Project, repository: Path, ref: str) -> list[tuple[str, Release]]:
    found: dict[str, tuple[str, str]] = {}
    if project.version_file:
        log = _git(repository, "log", "--reverse", "--format=%H %cs", ref, "--", project.version_file)
        for commit, day in map(str.split, log.splitlines()):
            text = _git(repository, "show", f"{commit}:{project.version_file}")
            if version := re.search(r"""(?m)(?:version\w* = ["']|^## )(\d+(?:\.\d+)+)""", text):
                found[version[1]] = commit, day
    elif project.tags:
        tags = _git(repository, "tag", "--merged", ref, "--format=%(refname:strip=2)")
        for tag in tags.split():
            if version := re.fullmatch(r"v?(\d+(?:\.\d+)+)", tag):
                commit, day = _git(repository, "log", "-1", "--format=%H %cs", tag, "--").split()
                found[version[1]] = commit, day
    versions = [version for version in sorted(found, key=numbers) if found[version][1] >= project.since]
    return [
        (
            found[version][0],
            Release(version, found[version][1], version if _follows(before, version) else None),
        )
        for before, version in zip(["", *versions], versions, strict=False)
    ]


def _follows(before: str, version: str) -> bool:
    """Whether no number was passed over. A history may lack releases that were cut from a branch."""
    for place, (old, new) in enumerate(zip(numbers(before), numbers(version), strict=False)):
        if old != new:
            return new == old + 1 and not any(numbers(version)[place + 1 :])
    return False
