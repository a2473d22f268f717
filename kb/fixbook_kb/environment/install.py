"""What the doctor saw in the app's folder. `docs/doctor.md` explains each field."""

from typing import Annotated, NamedTuple

from pydantic import ConfigDict, Field

from fixbook_kb.environment.model_files import HASH_LENGTH, name_hash
from fixbook_kb.record import Record

Amount = Annotated[int, Field(ge=0, le=2**50)]


class _Seen(Record):
    # A later doctor may add keys without changing the format's number.
    model_config = ConfigDict(extra="ignore")


class Unmet(_Seen):
    package: str
    wants: str = ""  # A specifier, such as `>=1.2,<2`.
    has: str | None = None  # None: it is not installed.
    by: str | None = None  # The installed package that asks for it.


class Clash(_Seen):
    """Two pins that no version can meet together."""

    addon: str
    package: str
    wants: str
    rival: str | None = None  # Another add-on, or else the app.
    rival_wants: str


class InstalledAddon(_Seen):
    folder: str
    id: str | None = None  # In the Comfy registry.
    origin: str | None = None
    version: str | None = None
    commit: str | None = None
    branch: str | None = None
    date: str | None = None  # Of its commit.
    installed: str | None = None  # The day of its oldest file, for one without git.
    unfinished: str | None = None
    disabled: bool = False
    inner: str | None = None  # The folder inside, where its files lie one level too deep.
    unmet: list[Unmet] = []


class BadModel(_Seen):
    path: str
    problem: str
    kind: str | None = None
    family: str | None = None
    size: Amount | None = None
    expected: Amount | None = None


class TrainingProblem(_Seen):
    key: str
    problem: str
    path: str
    extension: str | None = None


class Skipped(_Seen):
    path: str
    why: str


class AppLog(_Seen):
    path: str
    date: str


class ModelFile(NamedTuple):
    """Each is empty where it is unknown."""

    folder: str  # The kind that its folder is for.
    kind: str
    family: str


class Install(_Seen):
    branch: str | None = None
    date: str | None = None
    unfinished: str | None = None  # `merge` or `rebase`.
    edited: list[str] = []
    conflicted: list[str] = []

    unmet: list[Unmet] = []
    conflicts: list[Unmet] = []
    clashes: list[Clash] = []
    twins: list[dict[str, str]] = []
    leftovers: list[str] = []
    addons: list[InstalledAddon] = []
    node_map: str | None = None  # The Manager's map of node types, from the folder of the app's code.

    model_count: Amount | None = None
    bad_models: list[BadModel] = []
    models: dict[str, str] = {}  # By `folder/kind/family`: the hashes of the files' names, run together.

    unknown_flags: list[str] = []
    busy_port: Amount | None = None
    log: AppLog | None = None
    training: list[TrainingProblem] = []
    skipped: list[Skipped] = []
    left_out: dict[str, Amount] = {}  # By list: how many entries did not fit into the report.

    @property
    def lists_all_models(self) -> bool:
        """Whether a file that `model_files` does not find is really not there."""
        is_whole = all(each.why == "loop" for each in self.skipped)
        return is_whole and (self.model_count == 0 or bool(self.models))

    def model_files(self, name: str) -> list[ModelFile]:
        """The files of this name, in any folder."""
        wanted = name_hash(name)
        return [
            ModelFile(*group.split("/"))
            for group, hashes in self.models.items()
            if any(hashes.startswith(wanted, start) for start in range(0, len(hashes), HASH_LENGTH))
        ]
