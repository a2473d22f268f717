"""From the files of each release to a table."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

from fixbook_kb.environment.versions import Numbers, numbers
from fixbook_kb.history.table import SUFFIX, Heading, NameEntry, Release, write_table
from tools.history.names import Names, read_names, skim
from tools.history.projects import Project


@dataclass(frozen=True)
class SourceFile:
    path: str
    digest: Hashable  # Equal for equal contents, so that each is parsed once.
    read: Callable[[], bytes]


Snapshot = tuple[Release, list[SourceFile]]


def build(project: Project, snapshots: Iterable[Snapshot], folder: Path) -> Path:
    masks: dict[NameEntry, int] = defaultdict(int)
    releases: list[Release] = []
    reader = _Reader(project)
    for release, files in snapshots:
        for entry in chain(reader.entries(files), _served(project, numbers(release.version))):
            masks[entry] |= 1 << len(releases)
        releases.append(release)
    if not releases:
        raise ValueError(f"No release of {project.name} was found.")
    tops = tuple(sorted({entry.module.partition(".")[0] for entry in masks}))
    heading = Heading(project.name, project.title or project.name, project.app, tops, tuple(releases))
    path = folder / f"{project.name}{SUFFIX}"
    write_table(path, heading, masks)
    return path


def _served(project: Project, version: Numbers) -> Iterator[NameEntry]:
    names = [name for name, since in project.served_since.items() if version >= numbers(since)]
    names += [name for name, until in project.served_until.items() if version < numbers(until)]
    for module, _, head in (name.rpartition(".") for name in names):
        yield NameEntry(head, "value", module)


class _Reader:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._parsed: dict[tuple[str, Hashable], tuple[Names | None, list[NameEntry]]] = {}

    def entries(self, files: list[SourceFile]) -> Iterator[NameEntry]:
        found: dict[str, list[tuple[bool, Names]]] = defaultdict(list)
        modules: set[str] = set()
        read = set()
        parsed, self._parsed = self._parsed, {}
        for file in files:
            stem, _, ending = file.path.removeprefix("src/").partition(".")
            parts = stem.removesuffix("/__init__").split("/")
            module, ending = ".".join(parts), ending.rpartition(".")[2]
            if ending not in ("py", "pyi", "so", "pyd") or not all(map(str.isidentifier, parts)):
                continue
            if self._project.skips(module):
                continue
            modules.update(".".join(parts[: end + 1]) for end in range(len(parts)))
            if ending in ("so", "pyd"):
                continue
            key, is_package = (file.path, file.digest), stem.endswith("/__init__")
            names, entries = self._parsed[key] = parsed.get(key) or self._parse(module, file, is_package)
            found[module].append((is_package, names or Names()))
            if names and not self._project.skims(module):
                read.add(module)
            yield from entries
        # A folder without `__init__.py` is a module too, and holds nothing but modules.
        folders = {module.rpartition(".")[0] for module in modules} - found.keys()
        read |= {folder for folder in folders if not self._project.skims(folder)}
        yield from (NameEntry("", "read" if module in read else "unread", module) for module in modules)
        stars = _Stars(found)
        for module in read & found.keys():
            yield from (NameEntry(name, "import", module) for name in stars.brought(module))

    def _parse(self, module: str, file: SourceFile, is_package: bool) -> tuple[Names | None, list[NameEntry]]:
        if self._project.skims(module):
            return (read_names if is_package else skim)(file.read()), []
        names = read_names(file.read())
        return names, [NameEntry(head, shape, module) for head, shape in names.shapes] if names else []


class _Stars:
    """What `import *` brings into each module of one release."""

    def __init__(self, modules: dict[str, list[tuple[bool, Names]]]) -> None:
        self._modules = modules
        self._brought: dict[str, set[str]] = {}

    def brought(self, module: str) -> set[str]:
        if module not in self._brought:
            brought = self._brought[module] = set()
            for is_package, names in self._modules.get(module, ()):
                for level, source in names.stars:
                    parts = module.split(".")
                    parents = parts[: len(parts) - level + is_package] if level else []
                    brought |= self._offered(".".join(filter(None, [*parents, source])))
        return self._brought[module]

    def _offered(self, module: str) -> set[str]:
        offered: set[str] = set()
        for _, names in self._modules.get(module, ()):
            if names.exports is None:
                heads = {head for head, _ in names.shapes if "." not in head} | self.brought(module)
                offered |= {head for head in heads if head[0] != "_"}
            else:
                offered |= names.exports
        return offered
