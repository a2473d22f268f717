"""What to read of each project, as projects.toml says."""

import re
import tomllib
from fnmatch import translate
from functools import cached_property
from pathlib import Path

from pydantic import BaseModel, ConfigDict

PROJECTS = Path(__file__).with_name("projects.toml")


class Project(BaseModel):
    model_config = ConfigDict(extra="forbid")

    name: str
    title: str | None = None
    app: bool = False
    since: str = "0"  # A version; for a repository, a date.
    skip: list[str] = []  # Modules that are left out,
    skim: list[str] = []  # those of which only the existence is kept,
    read: list[str] = []  # and the exceptions to `skim`. All are globs.
    # Names that a module serves by code, which reading cannot see, and the version that began or ended that.
    served_since: dict[str, str] = {}
    served_until: dict[str, str] = {}

    version_file: str | None = None  # Where an app states its version, or its changelog.
    tags: bool = False  # Whether its tags name its releases instead.
    days: int = 14  # Between the commits that are read where there are no releases.

    only: list[str] = []  # The minor series to read, where reading all would cost too much.
    every_patch: bool = False  # For a package that makes its changes in patch releases.

    def skips(self, module: str) -> bool:
        return bool(self._globs[0].match(module))

    def skims(self, module: str) -> bool:
        return bool(self._globs[1].match(module)) and not self._globs[2].match(module)

    @cached_property
    def _globs(self) -> list[re.Pattern[str]]:
        tests = ["test", "tests", "tests.*", "*.tests", "*.tests.*", "test.*", "*.conftest", "setup"]
        lists = (self.skip + tests, self.skim, self.read)
        return [re.compile("|".join(map(translate, globs)) or "(?!)") for globs in lists]


def read_projects(path: Path) -> dict[str, Project]:
    listed = tomllib.loads(path.read_text(encoding="utf-8"))
    return {name: Project(name=name, **fields) for name, fields in listed.items()}
